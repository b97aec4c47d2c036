/* The declarations in words. This needs only the library, so that scripts/generate.c can use it before the
 * checker knows a new operator. */
#ifndef CLI_DESCRIBE_H
#define CLI_DESCRIBE_H

#include "opsmith/registry.h"

/* Prints `text` in lines of at most `columns`, counting the `margin` that starts each but the first. It does
 * not end the last line. */
void cli_print_wrapped(const char *text, const char *margin, size_t columns);

void cli_list_operators(void);
void cli_describe_operator(const osm_op *op);
/* docs/operators.md */
void cli_print_reference_page(void);

#endif
