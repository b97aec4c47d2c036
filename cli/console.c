#include "cli/console.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "check/bind.h"

/* A case costs its elements, and about this many more for being a case. */
static double weight_of(const cli_item *item) {
    return (double)item->elements + 20000;
}

void cli_open_console(cli_console *console, const cli_agenda *agenda, const cli_options *options) {
    const char *terminal = getenv("TERM");
    *console = (cli_console){.cases = agenda->count, .started_at = chk_seconds()};
    console->shows_times = options->benchmarks && !options->list;
    if (console->shows_times)
        printf("%12s %8s %8s  case (%s, %d threads)\n", "time/us", "GB/s", "of copy",
               osm_isa_name(osm_context_isa(NULL)), osm_context_threads(NULL));
    console->shows_bar =
        !options->list && isatty(STDOUT_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    for (size_t i = 0; i < agenda->count; i++)
        console->weight += weight_of(&agenda->items[i]);
}

chk_text cli_call_text(const chk_case *c) {
    chk_text text;
    chk_say(&text, "%s(%s)", chk_op_name(c), chk_arguments_text(c).text);
    return text;
}

void cli_erase_bar(const cli_console *console) {
    if (console->shows_bar) {
        fputs("\r\033[K", stdout);
        fflush(stdout);
    }
}

void cli_show_start(cli_console *console, const cli_item *item) {
    enum {
        BAR = 30,
        SLOW_ELEMENTS = 1 << 24
    };
    if (!console->shows_bar || (chk_seconds() < console->drawn_at + 0.05 && item->elements < SLOW_ELEMENTS))
        return;
    console->drawn_at = chk_seconds();
    const double share = console->finished_weight / console->weight;
    char bar[BAR + 1] = {0};
    for (int i = 0; i < BAR; i++)
        bar[i] = i < share * BAR - 0.5 ? '#' : '.';
    chk_text line;
    chk_say(&line, "[%s] %3d%%  %zu/%zu  %.0f s  %s", bar, (int)(100 * share), console->finished,
            console->cases, console->drawn_at - console->started_at, cli_call_text(item->c).text);
    struct winsize window = {0};
    const int columns =
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
    printf("\r%.*s\033[K", columns - 1, line.text);
    fflush(stdout);
}

static chk_text times_text(const chk_result *result) {
    chk_text text;
    chk_say(&text, "%12.3f ", result->seconds * 1e6);
    if (result->copy_seconds > 0)
        chk_append(&text, "%8.1f %7.0f%% ", (double)result->bytes / result->seconds * 1e-9,
                   100 * result->copy_seconds / result->seconds);
    else
        chk_append(&text, "%8s %8s ", "-", "-");
    return text;
}

void cli_show_result(cli_console *console, const cli_item *item, const chk_result *result,
                     const char *replay) {
    console->finished++;
    console->finished_weight += weight_of(item);
    console->verdicts[result->verdict]++;
    console->checked += (double)result->checked;
    console->max_ulp = result->max_ulp > console->max_ulp ? result->max_ulp : console->max_ulp;
    if (console->shows_bar && result->verdict == CHK_PASSED && !console->shows_times)
        return;
    cli_erase_bar(console);
    console->drawn_at = 0;

    chk_text line;
    chk_say(&line, "%-11s %s #%" PRId64 " %s",
            console->shows_times && result->verdict == CHK_PASSED ? times_text(result).text
                                                                  : chk_verdict_name(result->verdict),
            item->source, item->c->id, cli_call_text(item->c).text);
    if (item->c->label)
        chk_append(&line, ": %s", item->c->label);
    puts(line.text);
    if (*result->message.text)
        printf("    %s%s\n", result->verdict == CHK_PASSED ? "refused, as expected: " : "",
               result->message.text);
    if (result->wrong.output)
        printf("    first wrong element: %s%s (index %" PRId64 "): got %s, expected %s\n",
               result->wrong.output, result->wrong.place.text, result->wrong.index, result->wrong.got.text,
               result->wrong.expected.text);
    if (replay)
        printf("    replay: %s\n", replay);
    if (result->verdict != CHK_LISTED_ONLY)
        fflush(stdout);
}

void cli_show_summary(const cli_console *console, bool lists) {
    cli_erase_bar(console);
    if (lists) {
        printf("%zu listed\n", console->finished);
        return;
    }
    if (console->cases == 0)
        puts("No case ran: the files hold none, or the filters left none.");
    else
        printf("Checked %.0f elements in %.1f s; the largest error was %" PRIu64 " ULP.\n", console->checked,
               chk_seconds() - console->started_at, console->max_ulp);
    printf("%zu passed, %zu failed, %zu skipped", console->verdicts[CHK_PASSED],
           console->verdicts[CHK_FAILED], console->verdicts[CHK_SKIPPED]);
    if (console->verdicts[CHK_UNSUPPORTED] > 0)
        printf(", %zu unsupported", console->verdicts[CHK_UNSUPPORTED]);
    printf("\n");
}
