/* Cases written inline, with ' for ". */
#ifndef TEST_CASES_H
#define TEST_CASES_H

#include "check/atk/case_file.h"
#include "unit.h"

static inline bool try_cases(const char *text, chk_cases *cases, chk_text *problem) {
    char *json = chk_format("%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    *cases = (chk_cases){0};
    const bool read = chk_read_case_text(json, strlen(json), cases, problem);
    free(json);
    return read;
}

static inline chk_cases read_cases(const char *text) {
    chk_cases cases;
    chk_text problem;
    if (!try_cases(text, &cases, &problem)) {
        fail_msg("%s", problem.text);
        abort();
    }
    return cases;
}

/* A file of one sqrt case, whose input has these fields. Free it. */
static inline char *one_input(const char *fields) {
    return chk_format("[{'id': 7, 'aclnn_name': 'Sqrt', 'inputs': [{%s}]}]", fields);
}

#endif
