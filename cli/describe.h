/* The declarations in words. */
#ifndef CLI_DESCRIBE_H
#define CLI_DESCRIBE_H

#include "opsmith/registry.h"

void cli_list_operators(void);
void cli_describe_operator(const osm_op *op);
/* docs/operators.md */
void cli_print_reference_page(void);

#endif
