/* From text to json-c's trees. Its own parser hides repeated keys, cuts keys at a NUL, survives no failed
 * allocation, and changes with its version in what it makes of large integers and of text beyond ASCII. So
 * lists and objects are walked here, and it gets only the escapes, reals and words. */
#ifndef CHK_PARSE_JSON_H
#define CHK_PARSE_JSON_H

#include "check/base/json_tree.h"

#define CHK_TOO_MANY_OBJECTS "has more objects than the limit of 65536 and one for each 32 bytes"

/* Declare it as CHK_SCOPED_READER, and set the first group. */
typedef struct chk_json_reader {
    const char *start, *at, *end; /* *end must be NUL */
    chk_text *problem;            /* with its line and column, once a function has returned false */
    chk_warnings *warnings;       /* may be NULL */
    bool is_lenient;              /* takes comments, single quotes, a last comma and words in any case */
    bool opens_all_it_uses;       /* whether its user passes every field to chk_open_json */

    const char *tree_start, *tree_limit;
    size_t objects, values, skipped_values, unopened;
    json_tokener *tokener;
} chk_json_reader;

#define CHK_SCOPED_READER __attribute__((cleanup(chk_close_json_reader)))
void chk_close_json_reader(chk_json_reader *reader);

/* Reads one value, and gives up once it is `most_bytes` into it. Release *tree either way.
 *
 * Of a key that is given twice the last value counts, and a key with a NUL is dropped; both are warnings.
 * An integer beyond 64 bits is a real. A field of more than 65536 values is only checked, and stays empty
 * until it is opened, so one that nobody asks for takes no memory. With opens_all_it_uses, so is any field
 * that would take the tree past half as many. */
bool chk_read_json(chk_json_reader *reader, size_t most_bytes, json_object **tree);

bool chk_is_unopened(json_object *value);

/* Fills in an unopened field of the latest tree, and leaves any other value alone. It fails only with
 * CHK_TOO_MANY_OBJECTS. */
bool chk_open_json(chk_json_reader *reader, json_object *value);

/* Both move past white space, and the second past that character too, if it is next. */
void chk_skip_json_space(chk_json_reader *reader);
bool chk_take_json_char(chk_json_reader *reader, char wanted);

/* "line 3, column 10" */
chk_text chk_json_place(const chk_json_reader *reader, const char *at);

/* Sets the problem at the present place, and returns false. */
bool chk_json_error(const chk_json_reader *reader, const char *cause);

__attribute__((format(printf, 3, 4))) void chk_json_warning(const chk_json_reader *reader, const char *at,
                                                            const char *format, ...);

#endif
