#include "check/atk/write_case.h"
#include "check/base/files.h"
#include "check/explore/compose.h"
#include "cli/arguments.h"
#include "cli/commands.h"

enum {
    MOST_CASES = 100000
};

static int write_file(const char *path, const chk_cases *cases) {
    chk_new_file file = {stdout};
    chk_text problem;
    if (path && !chk_begin_file(&file, path, &problem))
        return cli_refuse("%s", problem.text);
    chk_write_cases(cases->items, cases->count, file.file);
    return !path || chk_commit_file(&file, &problem) ? CLI_SUCCESS : cli_refuse("%s", problem.text);
}

int cli_gen(int argc, char **argv) {
    chk_wishes wishes = {.count = 200, .max_elements = 1 << 18};
    const char *output = NULL;
    const cli_option known[] = {
        {"--cases", cli_read_amount, &wishes.count, "a count"},
        {"--max-elements", cli_read_amount, &wishes.max_elements, "a count such as 1000000 or 2^24"},
        {"--dtype", cli_read_dtypes, &wishes.dtypes, "a list such as fp16,fp32"},
        {"--seed", cli_read_amount, &wishes.seed, "an integer from 0"},
        {"--output", cli_read_text, &output, "a path"},
        {0}};
    int words = 0;
    if (cli_read_arguments(argc, argv, known, &words) != CLI_SUCCESS)
        return CLI_WRONG_CALL;
    bool in_place = false;
    const chk_op *op = words == 1 ? chk_op_matching(argv[2], &in_place) : NULL;
    if (!op)
        return words == 1 ? cli_refuse("there is no operator \"%s\"; see opsmith ops", argv[2])
                          : cli_refuse("gen takes one operator; see opsmith ops");
    if (wishes.count < 1 || wishes.count > MOST_CASES || wishes.max_elements < 1 ||
        wishes.max_elements > (int64_t)1 << 40)
        return cli_refuse("expected --cases from 1 to %d, and --max-elements from 1 to 2^40", MOST_CASES);
    chk_cases cases = {0};
    const int status = chk_compose_cases(op, &wishes, &cases)
                           ? write_file(output, &cases)
                           : cli_refuse("no case of %s fits those dtypes and %" PRId64 " elements", op->name,
                                        wishes.max_elements);
    chk_free_cases(&cases);
    return status;
}
