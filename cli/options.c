#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"

static bool take_integer(const char **text, int64_t *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(*text, &end, 10);
    const bool taken = end != *text && errno == 0;
    *text = end + strspn(end, " ");
    return taken;
}

static bool take_char(const char **text, char wanted) {
    if (**text != wanted)
        return false;
    ++*text;
    return true;
}

/* N or 2^K */
static bool parse_amount(const char *text, int64_t *amount) {
    int64_t power = 0;
    if (!take_integer(&text, amount) || *amount < 0)
        return false;
    if (*amount == 2 && take_char(&text, '^')) {
        if (!take_integer(&text, &power) || power < 0 || power > 62)
            return false;
        *amount = (int64_t)1 << power;
    }
    return *text == '\0';
}

static bool parse_ids(const char *text, cli_options *options) {
    do {
        cli_id_range range;
        if (!take_integer(&text, &range.first))
            return false;
        range.last = range.first;
        if (take_char(&text, '-') && (!take_integer(&text, &range.last) || range.last < range.first))
            return false;
        options->ids = chk_resize(options->ids, options->id_count + 1, sizeof range);
        options->ids[options->id_count++] = range;
    } while (take_char(&text, ','));
    return *text == '\0';
}

enum {
    ID = 256,
    MAX_ELEMENTS,
    LIST,
    JSON,
    SAVE,
    SEED,
    TARGET
};

static int apply(int option, const char *value, cli_options *options) {
    int64_t seed = 0;
    switch (option) {
    case ID:
        return parse_ids(value, options)
                   ? CLI_SUCCESS
                   : cli_refuse("--id is \"%s\"; expected a list such as 3,7,10-19", value);
    case MAX_ELEMENTS:
        return parse_amount(value, &options->max_elements)
                   ? CLI_SUCCESS
                   : cli_refuse("--max-elements is \"%s\"; expected a count such as 1000000 or 2^24", value);
    case SEED:
        if (!parse_amount(value, &seed))
            return cli_refuse("--seed is \"%s\"; expected an integer from 0", value);
        options->seed = (uint64_t)seed;
        return CLI_SUCCESS;
    case TARGET:
        options->target = value;
        return strcmp(value, "cpu") == 0 || (strncmp(value, "aclnn:", 6) == 0 && value[6])
                   ? CLI_SUCCESS
                   : cli_refuse("--target is \"%s\"; expected cpu or aclnn:PATH", value);
    case JSON: options->json = value; return CLI_SUCCESS;
    case SAVE:
        options->save = value;
        return *value ? CLI_SUCCESS : cli_refuse("--save is empty; expected a folder");
    default: options->list = true; return CLI_SUCCESS;
    }
}

/* getopt takes any unambiguous prefix, which a later option could make ambiguous in somebody's script. */
static bool is_spelled_out(const char *word, const char *name) {
    return strcspn(word, "=") == strlen("--") + strlen(name);
}

int cli_parse_options(int argc, char **argv, cli_options *options) {
    static const struct option known[] = {
        {"id", required_argument, NULL, ID},         {"max-elements", required_argument, NULL, MAX_ELEMENTS},
        {"list", no_argument, NULL, LIST},           {"json", required_argument, NULL, JSON},
        {"save", required_argument, NULL, SAVE},     {"seed", required_argument, NULL, SEED},
        {"target", required_argument, NULL, TARGET}, {0}};
    *options = (cli_options){.program = argv[0],
                             .benchmarks = strcmp(argv[1], "bench") == 0,
                             .max_elements = INT64_MAX,
                             .target = "cpu"};
    options->files = chk_allocate((size_t)argc, sizeof *options->files);
    optind = 2;
    for (int option, which = 0, at = optind; (option = getopt_long(argc, argv, "-:", known, &which)) != -1;
         at = optind) {
        if (option == 1)
            options->files[options->file_count++] = optarg;
        else if (option == ':')
            return cli_refuse("%s needs a value", argv[at]);
        else if (option == '?' || !is_spelled_out(argv[at], known[which].name))
            return cli_refuse("unknown option %s; see opsmith --help", argv[at]);
        else if (apply(option, optarg, options) != CLI_SUCCESS)
            return CLI_WRONG_CALL;
    }
    while (optind < argc)
        options->files[options->file_count++] = argv[optind++];
    return CLI_SUCCESS;
}

void cli_free_options(cli_options *options) {
    free(options->files);
    free(options->ids);
}

static void put_quoted(const char *word, FILE *command) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,";
    if (*word && word[strspn(word, plain)] == '\0') {
        fputs(word, command);
        return;
    }
    chk_text printable;
    chk_say(&printable, "%s", word);
    const bool escapes = strcmp(printable.text, word) != 0;
    fputs(escapes ? "$'" : "'", command);
    for (; *word; word++) {
        if (escapes && !strchr(plain, *word))
            fprintf(command, "\\%03o", (unsigned char)*word);
        else if (*word == '\'')
            fputs("'\\''", command);
        else
            fputc(*word, command);
    }
    fputc('\'', command);
}

char *cli_replay_command(const cli_options *options, const char *file, int64_t id) {
    static const char *const settings[] = {"OPSMITH_ISA", "OPSMITH_NUM_THREADS"};
    char *text = NULL;
    size_t length = 0;
    FILE *command = open_memstream(&text, &length);
    if (!command)
        return NULL;
    for (size_t i = 0; i < CHK_LENGTH(settings); i++) {
        const char *value = getenv(settings[i]); /* main has checked that it is a plain word */
        if (value)
            fprintf(command, "%s=%s ", settings[i], value);
    }
    put_quoted(options->program, command);
    fprintf(command, " %s --id %" PRId64, options->benchmarks ? "bench" : "run", id);
    if (options->seed != 0)
        fprintf(command, " --seed %" PRIu64, options->seed);
    if (strcmp(options->target, "cpu") != 0) {
        fputs(" --target ", command);
        put_quoted(options->target, command);
    }
    if (file) {
        fputs(*file == '-' ? " -- " : " ", command);
        put_quoted(file, command);
    }
    fclose(command);
    return text;
}
