/* json-c's trees, with every allocation checked. It reports a failed one by a value that is easily taken for
 * JSON's null, or not at all, so nothing else builds a tree or turns one into text. */
#ifndef CHK_JSON_TREE_H
#define CHK_JSON_TREE_H

#include <errno.h>
#include <json-c/json.h>

#include "check/base/util.h"

static inline void chk_release_json(json_object **value) {
    json_object_put(*value);
}

/* For a variable whose tree is released however its scope is left. */
#define CHK_SCOPED_JSON __attribute__((cleanup(chk_release_json)))

/* Takes what a json_object_new_* function returned. */
static inline json_object *chk_json_made(json_object *value) {
    return chk_allocated(value);
}

/* These two take over `made`, which comes straight from such a function, and return it. */
static inline json_object *chk_json_add(json_object *object, const char *key, json_object *made) {
    if (json_object_object_add(object, key, chk_json_made(made)) != 0)
        chk_out_of_memory();
    return made;
}

static inline json_object *chk_json_append(json_object *array, json_object *made) {
    if (json_object_array_add(array, chk_json_made(made)) != 0)
        chk_out_of_memory();
    return made;
}

/* As JSON, with these JSON_C_TO_STRING_* flags. The text lives as long as the value. */
static inline const char *chk_json_source(json_object *value, int flags) {
    const int earlier = errno;
    errno = 0;
    const char *text = json_object_to_json_string_ext(value, flags);
    if (!text || errno == ENOMEM)
        chk_out_of_memory();
    errno = earlier;
    return text;
}

/* A string's characters, and any other value as JSON. */
static inline const char *chk_json_text(json_object *value) {
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value)
                                                        : chk_json_source(value, JSON_C_TO_STRING_SPACED);
}

#endif
