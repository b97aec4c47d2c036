/* A libFuzzer target: any text is refused or read, and what was read can be bound, described, written and
 * read again. */
#include <stdlib.h>
#include <string.h>

#include "check/atk/case_file.h"
#include "check/atk/write_case.h"
#include "check/reference/bind.h"
#include "check/reference/pin.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_and_read_back(const chk_case *c) {
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    chk_write_cases(c, 1, file);
    fclose(file);
    chk_cases again = {.are_outside = c->is_outside};
    chk_text problem;
    if (!chk_read_case_text(text, length, &again, &problem) || again.items[0].id != c->id) {
        fprintf(stderr, "%s\n%s", problem.text, text);
        abort();
    }
    chk_free_cases(&again);
    free(text);
}

static void read_text(const uint8_t *data, size_t size, bool are_outside) {
    char *text = memcpy(chk_allocate(size + 1, 1), data, size);
    chk_cases cases = {.are_outside = are_outside};
    chk_text problem = {""};
    if (!chk_read_case_text(text, size, &cases, &problem) && !*problem.text)
        abort();
    for (size_t i = 0; i < cases.count; i++) {
        chk_case pinned = chk_pin_case(&cases.items[i], 0);
        chk_case_elements(&pinned);
        chk_arguments_text(&pinned);
        if (!pinned.unsupported)
            write_and_read_back(&pinned);
        chk_free_case(&pinned);
    }
    chk_free_cases(&cases);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_text(data, size, false);
    read_text(data, size, true);
    return 0;
}
