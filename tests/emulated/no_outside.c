/* In place of the route to outside references, which needs json-c. No built-in case takes it. */
#include <stdlib.h>

#include "check/run/outside.h"

void chk_run_outside(chk_runner *runner, const chk_case *c, bool other_poison, const char *save_folder,
                     chk_result *result) {
    (void)runner, (void)c, (void)other_poison, (void)save_folder, (void)result;
    abort();
}
