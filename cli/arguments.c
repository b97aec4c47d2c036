#include "cli/arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "check/base/numbers.h"
#include "cli/commands.h"

bool cli_take_integer(const char **text, int64_t *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(*text, &end, 10);
    const bool taken = end != *text && errno == 0;
    *text = end + strspn(end, " \t");
    return taken;
}

bool cli_take_char(const char **text, char wanted) {
    if (**text != wanted)
        return false;
    ++*text;
    return true;
}

bool cli_read_text(const char *value, void *destination) {
    *(const char **)destination = value;
    return *value != '\0';
}

bool cli_read_amount(const char *value, void *destination) {
    int64_t power = 0, *amount = destination;
    if (!cli_take_integer(&value, amount) || *amount < 0)
        return false;
    if (*amount == 2 && cli_take_char(&value, '^')) {
        if (!cli_take_integer(&value, &power) || power < 0 || power > 62)
            return false;
        *amount = (int64_t)1 << power;
    }
    return *value == '\0';
}

bool cli_read_dtypes(const char *value, void *destination) {
    do {
        char name[16];
        value += strspn(value, " ");
        const size_t length = strcspn(value, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, value);
        if (chk_dtype_named(name) == OSM_NO_DTYPE)
            return false;
        *(uint64_t *)destination |= (uint64_t)1 << chk_dtype_named(name);
        value += length + strspn(value + length, " ");
    } while (cli_take_char(&value, ','));
    return *value == '\0';
}

int cli_read_arguments(int argc, char **argv, const cli_option *options, int *word_count) {
    bool only_words = false;
    *word_count = 0;
    for (int at = 2; at < argc; at++) {
        char *word = argv[at];
        if (only_words || word[0] != '-' || word[1] == '\0') {
            argv[2 + (*word_count)++] = word;
            continue;
        }
        only_words = strcmp(word, "--") == 0;
        if (only_words)
            continue;
        const size_t length = strcspn(word, "=");
        const cli_option *option = options;
        while (option->name && !(strlen(option->name) == length && strncmp(option->name, word, length) == 0))
            option++;
        if (!option->name || (!option->read && word[length]))
            return cli_refuse("unknown option %s; see opsmith --help", word);
        if (!option->read) {
            *(bool *)option->destination = true;
            continue;
        }
        if (!word[length] && at + 1 == argc)
            return cli_refuse("%s needs a value", word);
        const char *value = word[length] ? word + length + 1 : argv[++at];
        if (!option->read(value, option->destination))
            return cli_refuse("%s is \"%s\"; expected %s", option->name, value, option->expected);
    }
    return CLI_SUCCESS;
}

bool cli_read_another(const char *value, void *destination) {
    cli_texts *texts = destination;
    texts->items = chk_resize(texts->items, (size_t)texts->count + 1, sizeof *texts->items);
    return cli_read_text(value, &texts->items[texts->count++]);
}
