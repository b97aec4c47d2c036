#include "cli/console.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "check/reference/bind.h"
#include "cli/streams.h"

void cli_open_console(cli_console *console, const cli_case_list *list, const cli_options *options) {
    const char *terminal = getenv("TERM");
    *console =
        (cli_console){options, .quiet = options->quiet, .cases = list->count, .started_at = chk_seconds()};
    console->shows_times = options->task == CLI_PERFORMANCE && !options->list;
    if (console->shows_times)
        printf("%12s %8s %8s  case (%s, %d threads)\n", "time/us", "GB/s", "of copy",
               osm_isa_name(osm_context_isa(NULL)), osm_context_threads(NULL));
    console->shows_bar =
        !options->list && isatty(STDOUT_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    for (size_t i = 0; i < list->count; i++)
        console->weight += cli_cost(&list->items[i]);
}

void cli_close_console(cli_console *console) {
    cli_free_failing(&console->failing);
    cli_free_repeats(&console->repeats);
}

chk_text cli_call_text(const chk_case *c) {
    chk_text text;
    chk_say(&text, "%s(%s)", chk_op_name(c), chk_arguments_text(c).text);
    return text;
}

void cli_erase_bar(const cli_console *console) {
    if (console->shows_bar) {
        fputs("\r\033[K", stdout);
        cli_flush_stdout();
    }
}

/* In place of the bar, for a long run that would otherwise be silent. */
static void tell_progress(cli_console *console) {
    enum {
        PATIENCE = 5 /* seconds */
    };
    const double share = console->finished_weight / console->weight,
                 seconds = chk_seconds() - console->started_at;
    if (!(4 * share >= console->quarters_told + 1) || seconds < PATIENCE)
        return;
    console->quarters_told = (int)(4 * share);
    fprintf(stderr, "%d%%  %zu/%zu  %.0f s\n", (int)(100 * share), console->finished, console->cases,
            seconds);
}

void cli_show_start(cli_console *console, const cli_item *item) {
    enum {
        BAR = 30,
        SLOW_ELEMENTS = 1 << 24
    };
    if (console->quiet && !console->shows_bar)
        tell_progress(console);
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
    cli_flush_stdout();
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

static void show_cause(const char *indent, const chk_result *result) {
    if (*result->message.text)
        printf("%s%s%s\n", indent, result->verdict == CHK_PASSED ? "refused, as expected: " : "",
               result->message.text);
    if (*result->wrong.output)
        printf("%sfirst wrong element: %s%s (index %" PRId64 "): got %s, expected %s\n", indent,
               result->wrong.output, result->wrong.place.text, result->wrong.index, result->wrong.got.text,
               result->wrong.expected.text);
}

/* The values of an input that is short enough to read. */
static void show_values(const chk_arg *arg, int index) {
    enum {
        MOST_SHOWN = 12
    };
    if (arg->data.kind != CHK_LISTED || chk_count(&arg->layout) > MOST_SHOWN)
        return;
    chk_text line;
    chk_say(&line, "input %d =", index);
    if (arg->name)
        chk_say(&line, "%s =", arg->name);
    for (int64_t i = 0; i < chk_count(&arg->layout); i++) {
        const int64_t stored = (arg->offset + chk_offset(&arg->layout, i)) % arg->data.listed_count;
        const char *element = arg->data.listed + stored * chk_dtype(arg->layout.dtype)->width;
        chk_text shown = chk_element_text(arg->layout.dtype, element);
        if (arg->fp8)
            chk_say(&shown, "0x%02x", (uint8_t)*element);
        chk_append(&line, "%s %s", i > 0 ? "," : "", shown.text);
    }
    printf("        %s\n", line.text);
}

static void show_details(const cli_outcome *outcome) {
    if (outcome->expected_to_fail)
        puts(outcome->result.verdict == CHK_PASSED ? "    an unexpected pass: --expect lists it as failing"
                                                   : "    as --expect says");
    if (outcome->is_worse)
        puts("    --expect lists it, but not as ending in this way");
    if (*outcome->variant.text)
        printf("    variant: %s\n", outcome->variant.text);
    show_cause("    ", &outcome->result);
    if (chk_step_note(&outcome->result))
        printf("    step: %s\n", chk_step_note(&outcome->result));
    if (outcome->replay)
        printf("    replay: %s\n", outcome->replay);
    if (!outcome->smallest_file)
        return;
    printf("    smallest: %s\n", cli_call_text(&outcome->smallest).text);
    const chk_case *smallest = &outcome->smallest;
    for (int a = chk_next_tensor(smallest, -1), i = 0; a >= 0; a = chk_next_tensor(smallest, a), i++)
        show_values(&smallest->args[a], i);
    show_cause("        ", &outcome->smallest_result);
    printf("        replay: %s\n", outcome->smallest_replay);
}

void cli_show_outcome(cli_console *console, const cli_item *item, const cli_outcome *outcome) {
    const chk_result *result = &outcome->result;
    const bool passed = result->verdict == CHK_PASSED;
    console->finished++;
    console->finished_weight += cli_cost(item);
    console->left_out += result->left_out;
    if (result->left_out)
        return;
    console->verdicts[result->verdict]++;
    *(passed ? &console->passed_unexpectedly : &console->failed_as_expected) += outcome->expected_to_fail;
    console->checked += (double)result->checked;
    console->max_ulp = result->max_ulp > console->max_ulp ? result->max_ulp : console->max_ulp;
    console->passed_by_zeros += passed && result->passes_zeros;
    console->variants.passed += outcome->variants.passed;
    for (chk_omission each = 0; each < CHK_OMISSIONS; each++)
        console->variants.omitted[each] += outcome->variants.omitted[each];
    const bool needs_attention = result->verdict == CHK_LISTED_ONLY ? *result->message.text != '\0'
                                                                    : passed == outcome->expected_to_fail;
    if (needs_attention)
        cli_add_failing(&console->failing, item->source, item->c->id);
    if ((console->quiet || console->shows_bar) && !needs_attention && !console->shows_times)
        return;
    cli_erase_bar(console);
    console->drawn_at = 0;

    chk_text line;
    chk_say(&line, "%-11s %s #%" PRId64 " %s",
            console->shows_times && passed ? times_text(result).text : chk_verdict_name(result->verdict),
            item->source, item->c->id, cli_call_text(item->c).text);
    if (item->c->label)
        chk_append(&line, ": %s", item->c->label);
    puts(line.text);
    const cli_item *first = cli_first_alike(&console->repeats, item, outcome);
    if (first == item) {
        show_details(outcome);
    } else {
        chk_say(&line, "    shrinks to the same case as %s #%" PRId64, first->source, first->c->id);
        puts(line.text);
    }
    if (result->verdict != CHK_LISTED_ONLY)
        cli_flush_stdout();
}

bool cli_is_green(const cli_console *console) {
    const size_t ran = console->cases - console->left_out;
    return ran > 0 && console->passed_unexpectedly == 0 &&
           console->verdicts[CHK_PASSED] + console->failed_as_expected == ran;
}

const char *cli_reference_name(const cli_options *options) {
    if (options->reference || options->plugins.count > 0)
        return options->reference ? options->reference : options->plugins.items[0];
    return chk_target_path(options->target, "executor:") ? "torch" : "";
}

static void show_sides(const cli_options *options) {
    const char *reference = cli_reference_name(options);
    chk_text line;
    chk_say(&line, "Target: %.400s%s. Reference: %.400s.", options->target,
            cli_is_opsmith(options->target) ? " (Opsmith's own operators)" : "",
            *reference ? reference : "built-in");
    puts(line.text);
}

void cli_put_counts(const size_t verdicts[CHK_VERDICTS], size_t known, size_t unexpected, FILE *file) {
    for (chk_verdict each = CHK_PASSED; each < CHK_VERDICTS; each++)
        if (each <= CHK_SKIPPED || verdicts[each] > 0)
            fprintf(file, "%s%zu %s", each == CHK_PASSED ? "" : ", ", verdicts[each],
                    each == CHK_TIMED_OUT ? "timed out" : chk_verdict_name(each));
    if (known + unexpected > 0)
        fprintf(file, "; %zu known failures, %zu unexpected passes", known, unexpected);
}

void cli_end_summary(bool interrupted, FILE *file) {
    fputs(interrupted ? "; the run was interrupted\n" : "\n", file);
}

static void show_variants(const chk_variant_counts *variants) {
    static const char *const causes[CHK_OMISSIONS] = {"the target's interface lacks", "the target refused",
                                                      "the reference refused",
                                                      "are too ill-conditioned to judge", "are too large"};
    chk_text omitted = {""};
    for (chk_omission each = 0; each < CHK_OMISSIONS; each++)
        if (variants->omitted[each] > 0)
            chk_append(&omitted, "%s %zu that %s", *omitted.text ? "," : "; left out",
                       variants->omitted[each], causes[each]);
    if (variants->passed > 0 || *omitted.text)
        printf("Variants: %zu passed%s.\n", variants->passed, omitted.text);
}

void cli_show_summary(cli_console *console, bool lists) {
    const bool interrupted = console->finished < console->cases;
    cli_erase_bar(console);
    if (interrupted)
        printf("Interrupted after %zu of %zu cases.\n", console->finished, console->cases);
    if (lists) {
        printf("%zu listed", console->verdicts[CHK_LISTED_ONLY]);
        if (console->verdicts[CHK_SKIPPED] > 0)
            printf(", %zu skipped", console->verdicts[CHK_SKIPPED]);
        cli_end_summary(interrupted, stdout);
        return;
    }
    show_sides(console->options);
    cli_put_failing(&console->failing, stdout);
    if (console->left_out > 0)
        printf("Left out %zu built-in cases: the target lacks their calls, or does not promise what they "
               "test.\n",
               console->left_out);
    show_variants(&console->variants);
    if (console->passed_by_zeros > 0)
        printf("As written, %zu of the cases that passed would also pass a result of zeros.\n",
               console->passed_by_zeros);
    if (console->cases == console->left_out)
        puts(console->left_out > 0 ? "No case ran."
                                   : "No case ran: the files hold none, or the filters left none.");
    else
        printf("Checked %.0f elements in %.1f s; the largest error was %" PRIu64 " ULP.\n", console->checked,
               chk_seconds() - console->started_at, console->max_ulp);
    cli_put_counts(console->verdicts, console->failed_as_expected, console->passed_unexpectedly, stdout);
    cli_end_summary(interrupted, stdout);
    cli_flush_stdout();
}
