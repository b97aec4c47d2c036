#include "cli/replay.h"

#include <stdlib.h>
#include <string.h>

static void put_quoted(const char *word, FILE *command) {
    static const char shell_safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,";
    if (*word && word[strspn(word, shell_safe)] == '\0') {
        fputs(word, command);
        return;
    }
    chk_text printable;
    chk_say(&printable, "%s", word);
    const bool escapes = strcmp(printable.text, word) != 0;
    fputs(escapes ? "$'" : "'", command);
    for (; *word; word++) {
        if (escapes && !strchr(shell_safe, *word))
            fprintf(command, "\\%03o", (unsigned char)*word);
        else if (*word == '\'')
            fputs("'\\''", command);
        else
            fputc(*word, command);
    }
    fputc('\'', command);
}

static void put_option(const char *name, const char *value, FILE *command) {
    fprintf(command, " %s ", name);
    put_quoted(value, command);
}

/* `choice` is the options that pick the case and say how it runs. */
static char *command_for(const cli_options *options, const char *subcommand, const char *choice,
                         const char *file) {
    static const char *const settings[] = {"OPSMITH_ISA", "OPSMITH_NUM_THREADS"};
    chk_new_text text;
    chk_begin_text(&text);
    FILE *command = text.file;
    for (size_t i = 0; i < CHK_LENGTH(settings); i++) {
        const char *value = getenv(settings[i]); /* main has checked that it is a plain word */
        if (value)
            fprintf(command, "%s=%s ", settings[i], value);
    }
    put_quoted(options->program, command);
    fprintf(command, " %s%s", subcommand, choice);
    if (strcmp(options->target, "cpu") != 0)
        put_option("--target", options->target, command);
    if (options->reference)
        put_option("--reference", options->reference, command);
    if (options->second)
        put_option("--second", options->second, command);
    if (options->as_written)
        fputs(" --as-written", command);
    for (int i = 0; i < options->plugins.count; i++)
        put_option("-p", options->plugins.items[i], command);
    if (options->device != 0)
        fprintf(command, " --device %" PRId64, options->device);
    if (options->timeout != CLI_DEFAULT_TIMEOUT)
        fprintf(command, " --timeout %g", options->timeout);
    if (file) {
        fputs(*file == '-' ? " -- " : " ", command);
        put_quoted(file, command);
    }
    return chk_end_text(&text);
}

char *cli_replay_command(const cli_options *options, const char *file, int64_t id) {
    chk_text choice;
    chk_say(&choice, " --id %" PRId64, id);
    if (options->seed != 0)
        chk_append(&choice, " --seed %" PRId64, options->seed);
    if (options->standard) /* a plain word, since it is a known one */
        chk_append(&choice, " --standard %s", options->standard);
    chk_append(&choice, "%s%s", options->harden ? " --harden" : "",
               options->task == CLI_DETERMINISM ? " --task accuracy_dc" : "");
    return command_for(options, options->command, choice.text, file);
}

char *cli_replay_shrunk(const cli_options *options, const char *file) {
    return command_for(options, "run", " --no-shrink", file);
}
