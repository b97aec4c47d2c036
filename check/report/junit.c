/* JUnit XML, with a suite for each case file. It shows a failure or an error for exactly the cases that fail
 * the run. */
#include <string.h>

#include "check/report/report.h"

typedef enum outcome {
    SUCCESS,
    FAILURE,
    ERROR,
    SKIPPED,
    OUTCOMES
} outcome;

typedef struct totals {
    size_t outcomes[OUTCOMES];
    double seconds;
} totals;

static bool has_status(json_object *entry, const char *status) {
    return strcmp(chk_report_text(entry, "status"), status) == 0;
}

static outcome outcome_of(json_object *entry) {
    if (chk_entry_is_green(entry))
        return has_status(entry, "passed") ? SUCCESS : SKIPPED;
    return has_status(entry, "failed") || has_status(entry, "passed") ? FAILURE : ERROR;
}

static double seconds_of(json_object *entry) {
    return json_object_get_double(json_object_object_get(entry, "seconds"));
}

/* Of the characters that a chk_text can hold, XML forbids only U+FFFE and U+FFFF. */
static void put_escaped(const chk_text *piece, FILE *file) {
    for (const char *next = piece->text; *next; next++) {
        if (strncmp(next, "\xef\xbf\xbe", 3) == 0 || strncmp(next, "\xef\xbf\xbf", 3) == 0) {
            fputc('?', file);
            next += 2;
            continue;
        }
        switch (*next) {
        case '<': fputs("&lt;", file); break;
        case '>': fputs("&gt;", file); break;
        case '&': fputs("&amp;", file); break;
        case '"': fputs("&quot;", file); break;
        default: fputc(*next, file);
        }
    }
}

/* A report that was read back can hold any bytes at any length, so the text is cleaned in pieces that end
 * between characters. */
static void put_field(const char *before, json_object *object, const char *key, FILE *file) {
    const char *text = chk_report_text(object, key);
    fputs(*text ? before : "", file);
    while (*text) {
        chk_text piece;
        size_t length = strnlen(text, sizeof piece.text / 2);
        while (length + 1 < sizeof piece.text && (text[length] & 0xc0) == 0x80)
            length++;
        chk_say(&piece, "%.*s", (int)length, text);
        put_escaped(&piece, file);
        text += length;
    }
}

/* The fields that a case and its smallest case share. */
static void put_finding(json_object *finding, FILE *file) {
    json_object *wrong = json_object_object_get(finding, "first_wrong");
    put_field("\n  arguments: ", finding, "arguments", file);
    put_field("\n  message: ", finding, "message", file);
    put_field("\n  first wrong element: ", wrong, "output", file);
    put_field(" at index ", wrong, "index", file);
    put_field(": got ", wrong, "got", file);
    put_field(", expected ", wrong, "expected", file);
    put_field("\n  replay: ", finding, "replay", file);
}

static void put_details(json_object *entry, FILE *file) {
    json_object *smallest = json_object_object_get(entry, "smallest");
    put_field("", entry, "status", file);
    put_field("\n  fault: ", entry, "fault", file);
    put_field("\n  variant: ", entry, "variant", file);
    put_field("\n  label: ", entry, "label", file);
    put_finding(entry, file);
    put_field("\nsmallest case: ", smallest, "file", file);
    put_field("\n  elements: ", smallest, "elements", file);
    put_finding(smallest, file);
}

static void put_verdict(json_object *entry, outcome result, FILE *file) {
    static const char *const tags[OUTCOMES] = {
        [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};
    fprintf(file, "      <%s type=\"", tags[result]);
    if (has_status(entry, "passed")) {
        fputs("unexpected_pass\" message=\"passed, but was expected to fail", file);
    } else {
        put_field("", entry, *chk_report_text(entry, "fault") ? "fault" : "status", file);
        fputs("\" message=\"", file);
        put_field(result == SKIPPED && !has_status(entry, "listed") ? "expected failure: " : "", entry,
                  *chk_report_text(entry, "message") ? "message" : "status", file);
    }
    fputs("\">", file);
    put_details(entry, file);
    fprintf(file, "</%s>\n", tags[result]);
}

/* Counts one more use of the entry's id, and returns how many there were before. */
static int64_t earlier_uses(json_object *uses, json_object *entry) {
    const char *id = chk_report_text(entry, "id");
    const int64_t count = json_object_get_int64(json_object_object_get(uses, id));
    chk_json_add(uses, id, json_object_new_int64(count + 1));
    return count;
}

/* A CI system takes cases of one name for one case, and may show only the last verdict. */
static void put_case(json_object *entry, int64_t namesakes, FILE *file) {
    fputs("    <testcase classname=\"", file);
    put_field("", entry, "file", file);
    fputs("\" name=\"", file);
    put_field("#", entry, "id", file);
    if (namesakes > 0)
        fprintf(file, "+%" PRId64, namesakes);
    put_field(" ", entry, "op", file);
    put_field(" ", entry, "arguments", file);
    fprintf(file, "\" time=\"%.6f\"", seconds_of(entry));
    const outcome result = outcome_of(entry);
    if (result == SUCCESS) {
        fputs("/>\n", file);
        return;
    }
    fputs(">\n", file);
    put_verdict(entry, result, file);
    fputs("    </testcase>\n", file);
}

static totals totals_of(json_object *entries) {
    totals sum = {0};
    for (size_t i = 0; i < json_object_array_length(entries); i++) {
        json_object *entry = json_object_array_get_idx(entries, i);
        sum.outcomes[outcome_of(entry)]++;
        sum.seconds += seconds_of(entry);
    }
    return sum;
}

/* Ends the opening tag of a suite, or of them all. */
static void put_totals(totals sum, FILE *file) {
    const size_t *count = sum.outcomes;
    fprintf(file, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.6f\">\n",
            count[SUCCESS] + count[FAILURE] + count[ERROR] + count[SKIPPED], count[FAILURE], count[ERROR],
            count[SKIPPED], sum.seconds);
}

static void put_suite(json_object *entries, FILE *file) {
    fputs("  <testsuite name=\"", file);
    put_field("", json_object_array_get_idx(entries, 0), "file", file);
    fputc('"', file);
    put_totals(totals_of(entries), file);
    CHK_SCOPED_JSON json_object *uses = chk_json_made(json_object_new_object());
    for (size_t i = 0; i < json_object_array_length(entries); i++) {
        json_object *entry = json_object_array_get_idx(entries, i);
        put_case(entry, earlier_uses(uses, entry), file);
    }
    fputs("  </testsuite>\n", file);
}

/* In the order in which the files first appear. */
static void put_suites(json_object *cases, FILE *file) {
    CHK_SCOPED_JSON json_object *by_file = chk_json_made(json_object_new_object());
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *entry = json_object_array_get_idx(cases, i);
        const char *name = chk_report_text(entry, "file");
        if (!json_object_object_get(by_file, name))
            chk_json_add(by_file, name, json_object_new_array());
        chk_json_append(json_object_object_get(by_file, name), json_object_get(entry));
    }
    json_object_iter suite;
    json_object_object_foreachC(by_file, suite) {
        put_suite(suite.val, file);
    }
}

/* JUnit has no place for a run that fails as a whole, so that becomes a case of its own. */
static void put_failed_run(const char *cause, FILE *file) {
    fputs("  <testsuite name=\"opsmith\"", file);
    put_totals((totals){.outcomes[ERROR] = 1}, file);
    fprintf(file,
            "    <testcase classname=\"opsmith\" name=\"run\" time=\"0\">\n"
            "      <error type=\"incomplete\" message=\"%s\"/>\n"
            "    </testcase>\n"
            "  </testsuite>\n",
            cause);
}

void chk_write_junit(json_object *report, FILE *file) {
    json_object *cases = json_object_object_get(report, "cases");
    const bool interrupted = json_object_get_boolean(json_object_object_get(report, "interrupted"));
    /* A shard may be empty while its run is not. */
    const bool empty = json_object_array_length(cases) == 0 && !json_object_object_get(report, "shard");
    totals sum = totals_of(cases);
    sum.outcomes[ERROR] += interrupted || empty;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"opsmith\"", file);
    put_totals(sum, file);
    put_suites(cases, file);
    if (interrupted || empty)
        put_failed_run(interrupted ? "the run was interrupted" : "no case ran", file);
    fputs("</testsuites>\n", file);
}
