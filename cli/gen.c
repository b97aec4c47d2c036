#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check/atk/case_file.h"
#include "check/atk/seal.h"
#include "check/atk/write_case.h"
#include "check/base/files.h"
#include "check/explore/compose.h"
#include "check/python/host.h"
#include "cli/arguments.h"
#include "cli/commands.h"

enum {
    MOST_CASES = 100000
};

typedef struct request {
    chk_wishes wishes; /* whose numbers are -1 where no option gives them */
    const char *source, *output, *extra_numbers;
    int64_t seed, dtype_numbers;
    cli_texts plugins, attributes;
} request;

static int write_file(const char *path, const char *text) {
    chk_text problem;
    if (!path)
        chk_put_sealed(text, stdout);
    return !path || chk_save_sealed(path, text, &problem) ? CLI_SUCCESS : cli_refuse("%s", problem.text);
}

static int generate_own(const chk_op *op, const request *r) {
    chk_wishes wishes = r->wishes;
    wishes.count = wishes.count < 0 ? 200 : wishes.count;
    wishes.max_elements = wishes.max_elements < 0 ? 1 << 18 : wishes.max_elements;
    wishes.seed = (uint64_t)chk_max(r->seed, 0);
    chk_cases cases = {0};
    if (!chk_compose_cases(op, &wishes, &cases)) {
        chk_free_cases(&cases);
        return cli_refuse("no case of %s fits those dtypes and %" PRId64 " elements", op->name,
                          wishes.max_elements);
    }
    chk_new_text text;
    chk_begin_text(&text);
    chk_write_cases(cases.items, cases.count, text.file);
    chk_free_cases(&cases);
    CHK_SCOPED_TEXT char *written = chk_end_text(&text);
    return write_file(r->output, written);
}

/* The module of _host/ that reads it, or NULL. */
static const char *form_of(const char *source) {
    const char *dot = strrchr(source, '.');
    if (strncmp(source, "opinfo:", strlen("opinfo:")) == 0)
        return "opinfo";
    if (dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0))
        return "design";
    return dot && (strcasecmp(dot, ".h") == 0 || strcasecmp(dot, ".hpp") == 0) ? "prototype" : NULL;
}

static void add_option(cli_texts *options, const char *name, const char *value) {
    if (value)
        cli_read_another(chk_format("--%s=%s", name, value), options);
}

static void add_number(cli_texts *options, const char *name, int64_t value) {
    if (value >= 0)
        cli_read_another(chk_format("--%s=%" PRId64, name, value), options);
}

/* Each is to be freed. */
static cli_texts host_arguments(const char *form, const request *r) {
    cli_texts options = {0};
    char command[PATH_MAX] = "";
    cli_read_another(chk_format("gen"), &options);
    add_option(&options, "form", form);
    add_option(&options, "source", r->source);
    add_option(&options, "command",
               readlink("/proc/self/exe", command, sizeof command - 1) > 0 ? command : "opsmith");
    add_option(&options, "extra-numbers", r->extra_numbers);
    add_number(&options, "seed", r->seed);
    add_number(&options, "cases", r->wishes.count);
    add_number(&options, "max-elements", r->wishes.max_elements);
    add_number(&options, "dtype-numbers", r->dtype_numbers);
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
        add_option(&options, "dtypes", r->wishes.dtypes >> dtype & 1 ? osm_dtype_name(dtype) : NULL);
    for (int i = 0; i < r->plugins.count; i++)
        add_option(&options, "plugins", r->plugins.items[i]);
    for (int i = 0; i < r->attributes.count; i++)
        add_option(&options, "attributes", r->attributes.items[i]);
    return options;
}

/* What Python wrote is read as `run` would, so no file comes out that it would refuse. */
static int generate_in_python(const char *form, const request *r) {
    const int output = memfd_create("opsmith-cases", MFD_CLOEXEC);
    if (output < 0)
        return cli_refuse("Python could not be started: %s", strerror(errno));
    setenv("PYTHONHASHSEED", "0", 0); /* or a generator that walks a set would give another file each time */
    const cli_texts arguments = host_arguments(form, r);
    chk_text problem;
    const int status = chk_run_host(arguments.items, arguments.count, output, &problem);
    for (int i = 0; i < arguments.count; i++)
        free((char *)arguments.items[i]);
    free(arguments.items);
    size_t length = 0;
    CHK_SCOPED_TEXT char *path = chk_format("/proc/self/fd/%d", output);
    CHK_SCOPED_TEXT char *text = status == 0 ? chk_read_text_file(path, &length, &problem) : NULL;
    close(output);
    if (!text)
        return status > 0 ? CLI_WRONG_CALL : cli_refuse("%s", problem.text);
    chk_cases cases = {.are_outside = true};
    const bool is_readable = chk_read_case_text(text, length, &cases, &problem);
    cli_warn(r->source, &cases.warnings);
    chk_free_cases(&cases);
    return is_readable ? write_file(r->output, text)
                       : cli_refuse("%s gives a case that cannot be read: %s", r->source, problem.text);
}

static int generate(const request *r) {
    const char *form = form_of(r->source);
    bool in_place = false;
    const chk_op *op = form ? NULL : chk_op_matching(r->source, &in_place);
    if (!form && !op)
        return cli_refuse(
            "there is no operator \"%s\"; see opsmith ops, or name a .yaml file, a .h file or opinfo:NAME",
            r->source);
    if (r->wishes.count == 0 || r->wishes.count > MOST_CASES || r->wishes.max_elements == 0 ||
        r->wishes.max_elements > (int64_t)1 << 40)
        return cli_refuse("expected --cases from 1 to %d, and --max-elements from 1 to 2^40", MOST_CASES);
    if ((r->plugins.count > 0 || r->dtype_numbers >= 0 || r->extra_numbers) &&
        !(form && strcmp(form, "design") == 0))
        return cli_refuse("-p, -dt and -en are for a design file");
    if (r->attributes.count > 0 && !(form && strcmp(form, "prototype") == 0))
        return cli_refuse("--attr is for a prototype");
    return op ? generate_own(op, r) : generate_in_python(form, r);
}

int cli_gen(int argc, char **argv) {
    request r = {{.count = -1, .max_elements = -1}, .seed = -1, .dtype_numbers = -1};
    cli_texts named = {0};
    const cli_option known[] = {
        {"--cases", cli_read_amount, &r.wishes.count, "a count"},
        {"--max-elements", cli_read_amount, &r.wishes.max_elements, "a count such as 1000000 or 2^24"},
        {"--dtype", cli_read_dtypes, &r.wishes.dtypes, "a list such as fp16,fp32"},
        {"--seed", cli_read_amount, &r.seed, "an integer from 0"},
        {"--output", cli_read_text, &r.output, "a path"},
        {"--attr", cli_read_another, &r.attributes, "NAME=VALUE"},
        {"-f", cli_read_another, &named, "a path"},
        {"-p", cli_read_another, &r.plugins, "a path"},
        {"--plugin", cli_read_another, &r.plugins, "a path"},
        {"-s", cli_read_amount, &r.seed, "an integer from 0"},
        {"-dt", cli_read_amount, &r.dtype_numbers, "a count"},
        {"-en", cli_read_text, &r.extra_numbers, "a count, or all"},
        {0}};
    int words = 0, status = cli_read_arguments(argc, argv, known, &words);
    r.source = named.count > 0 ? named.items[0] : argv[2];
    if (status == CLI_SUCCESS)
        status = words + named.count == 1
                     ? generate(&r)
                     : cli_refuse("gen takes one operator, design file or prototype; see opsmith ops");
    free(named.items);
    free(r.plugins.items);
    free(r.attributes.items);
    return status;
}
