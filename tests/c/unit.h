/* cmocka, with the headers that it needs first. */
#ifndef TEST_UNIT_H
#define TEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "support.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* In place of cmocka's skip(), which ctest would show as a pass. */
static inline void skip_test(const char *test, const char *reason) {
    say_skipped(test, reason);
    skip();
}
#undef skip

static inline void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static inline void assert_ok(osm_status status) {
    if (status != OSM_OK)
        fail_msg("%s", osm_last_error());
}

static inline void assert_refused(osm_status status, osm_status expected, const char *words) {
    assert_string_equal(osm_status_name(status), osm_status_name(expected));
    assert_contains(osm_last_error(), words);
}

#endif
