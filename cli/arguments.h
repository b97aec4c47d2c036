/* Reading a command line from a table of options. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "check/base/util.h"

/* Stores an option's value. False if it is not what the option expects. */
typedef bool cli_read_fn(const char *value, void *destination);

typedef struct cli_option {
    const char *name;  /* with its dashes; NULL ends a table */
    cli_read_fn *read; /* NULL for a switch, which sets a bool */
    void *destination;
    const char *expected; /* for the message when `read` fails */
} cli_option;

/* Reads argv[2] on, and moves the words that are no options to the front of that range. Returns the exit
 * status, having explained any but CLI_SUCCESS. Names must be spelled out: a later option could make an
 * abbreviation ambiguous in somebody's script. */
int cli_read_arguments(int argc, char **argv, const cli_option *options, int *word_count);

cli_read_fn cli_read_text;   /* a const char *, not empty */
cli_read_fn cli_read_amount; /* an int64_t from 0, as N or 2^K */
cli_read_fn cli_read_dtypes; /* a uint64_t with a bit for each dtype of a list */

/* These move *text past what they take. */
bool cli_take_integer(const char **text, int64_t *value);
bool cli_take_char(const char **text, char wanted);

/* The values of an option that may be repeated. Free `items`. */
typedef struct cli_texts {
    const char **items;
    int count;
} cli_texts;

bool cli_read_another(const char *value, void *destination);

#endif
