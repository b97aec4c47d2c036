#include "check/base/memory.h"
#include "cli/commands.h"
#include "opsmith/opsmith.h"

int cli_info(int argc, char **argv) {
    if (argc > 2)
        return cli_refuse("info takes no arguments, and got \"%s\"", argv[2]);
    printf("version: %s\n", osm_version());
    printf("isa:     %s\n", osm_isa_name(osm_context_isa(NULL)));
    printf("threads: %d\n", osm_context_threads(NULL));
    printf("devices: cpu\n");
    printf("memory:  %s available\n", chk_bytes_text(chk_available_memory("")).text);
    return CLI_SUCCESS;
}
