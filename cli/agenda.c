#include "cli/agenda.h"

#include <stdlib.h>

#include "check/bind.h"
#include "check/case_file.h"
#include "check/suite.h"
#include "cli/commands.h"

static bool wants_id(const cli_options *options, int64_t id) {
    for (size_t i = 0; i < options->id_count; i++)
        if (id >= options->ids[i].first && id <= options->ids[i].last)
            return true;
    return options->id_count == 0;
}

static void add_wanted(const cli_options *options, const char *path, const chk_cases *cases,
                       cli_agenda *agenda) {
    agenda->items = chk_resize(agenda->items, agenda->count + cases->count, sizeof *agenda->items);
    for (size_t i = 0; i < cases->count; i++) {
        const chk_case *c = &cases->items[i];
        if (!wants_id(options, c->id))
            continue;
        const int64_t elements = chk_case_elements(c);
        if (elements <= options->max_elements)
            agenda->items[agenda->count++] = (cli_item){path, path ? path : "built-in", c, elements};
    }
}

int cli_load_agenda(const cli_options *options, cli_agenda *agenda) {
    int status = CLI_SUCCESS;
    *agenda = (cli_agenda){.file_count = (size_t)chk_max(options->file_count, 1)};
    agenda->files = chk_allocate(agenda->file_count, sizeof *agenda->files);
    for (size_t i = 0; i < agenda->file_count; i++) {
        const char *path = options->file_count > 0 ? options->files[i] : NULL;
        chk_text problem;
        if (!path)
            (options->benchmarks ? chk_build_timed_suite : chk_build_suite)(&agenda->files[i]);
        else if (!chk_read_case_file(path, &agenda->files[i], &problem))
            status = cli_refuse("%s: %s", path, problem.text);
        add_wanted(options, path, &agenda->files[i], agenda);
    }
    return status;
}

void cli_free_agenda(cli_agenda *agenda) {
    for (size_t i = 0; i < agenda->file_count; i++)
        chk_free_cases(&agenda->files[i]);
    free(agenda->files);
    free(agenda->items);
}
