/* Reading JSON fields the way that case files need: keys and words in any letter case, null as absent, and
 * every complaint with the path of its field. Functions return false once there is a complaint. */
#ifndef CHK_FIELDS_H
#define CHK_FIELDS_H

#include "check/base/parse_json.h"
#include "check/case/case.h"

typedef struct chk_parser {
    chk_json_reader *json; /* whose latest tree is the case */
    chk_case *c;
    int input; /* the one being read, or -1 */
    bool failed;
    chk_text problem;
} chk_parser;

/* Records the first complaint: the field, what it holds (if `value` is not NULL), and then the given
 * words. */
bool chk_complain(chk_parser *parser, const char *field, json_object *value, const char *words);

/* Likewise for a field that is ignored, though its author can hardly have meant that. */
void chk_warn_of_field(chk_parser *parser, const char *field, const char *words);

/* Warns of each key that is none of `keys`, such as "acc, perf", but looks like a slip for one. `path` is the
 * object's own, with its dot, or "". Anything but an object is passed over. */
void chk_warn_of_slips(chk_parser *parser, const char *path, json_object *object, const char *keys);

/* Records the first reason why the case is well formed but cannot run. Takes over `reason`, and returns
 * true. */
bool chk_unsupported(chk_parser *parser, char *reason);

/* NULL if absent. Two keys that differ only in letter case are a complaint. */
json_object *chk_field(chk_parser *parser, json_object *object, const char *key);

/* The `opsmith` field of a case or an input, or NULL. `keys` are those that have a meaning here, such as
 * "seed, repeat"; any other is a warning. */
json_object *chk_own_object(chk_parser *parser, json_object *object, const char *keys);

/* NULL if absent or empty. */
const char *chk_string_field(chk_parser *parser, json_object *object, const char *key);

bool chk_is_word(json_object *value, const char *word);

/* A JSON number or boolean, or a string that spells one, such as "-inf". Never complains. */
bool chk_as_number(json_object *value, long double *number);

/* A number that is whole and fits. */
bool chk_integer(chk_parser *parser, const char *field, json_object *value, int64_t *integer);

/* At most OSM_MAX_RANK of them are stored, but all are counted. */
bool chk_integers(chk_parser *parser, const char *field, json_object *value, int64_t *items, size_t *count);

#endif
