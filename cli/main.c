#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "check/base/files.h"
#include "cli/commands.h"
#include "opsmith/opsmith.h"

static const char usage[] =
    "Usage: opsmith COMMAND [OPTION...]\n"
    "\n"
    "  run [FILE...]    run ATK case files; with none, the built-in suite\n"
    "  bench [FILE...]  check the cases, then time them beside a copy; with none, typical calls\n"
    "  audit [FILE...]  say what the cases cannot detect\n"
    "  gen SOURCE       write an ATK case file\n"
    "  merge REPORT...  join the JSON reports of shards (--json, --junit, --html)\n"
    "  npu -- COMMAND   run a torch_npu or aclnn program on the CPU (--strict: also fail on races;\n"
    "                   --env: print the settings for a shell)\n"
    "  ops [OP]         list the operators, or show one (--markdown: show all)\n"
    "  info             show the version, instruction set, threads and devices\n"
    "\n"
    "Options of run, bench and audit:\n"
    "  --id LIST          only these ids, such as 3,7,10-19\n"
    "  --op NAME          only this operator\n"
    "  --dtype LIST       only these dtypes, such as fp16,fp32\n"
    "  --max-elements N   only cases whose largest tensor, broadcast, has at most N (or 2^K) elements\n"
    "  --seed N           other data for the same cases (default 0)\n"
    "  --standard NAME    md5, equal, single_bm, mixed_tolerance_bm, bits or ulp:N, for every case\n"
    "  --as-written       only the file's cases, under its standards alone: no variants, scale or precision\n"
    "  --harden           try other layouts, sizes and values even so, or on cpu and cuda\n"
    "  --reference NAME   what judges any operator: torch, by each case's name, or FILE.py:NAME\n"
    "  --second SIDE      the double benchmark's second implementation, as python:... or executor:...\n"
    "  -p, --plugin PATH  ATK plug-ins, in a file or a folder, whose executors are the reference\n"
    "  --timeout SECONDS  for each case (default 600; 0 for none)\n"
    "\n"
    "Options of run and bench:\n"
    "  --target TARGET    what is tested: cpu, cuda, aclnn:PATH for a library with that interface,\n"
    "                     python:FILE.py:NAME, executor:DEVICE for a plug-in's side, or files:DIR\n"
    "  --device N         the card to use (default 0)\n"
    "  --expect FILE      known failures: lines such as \"sqrt.json: 3,10-19\", or an earlier report\n"
    "  --quiet            show only the cases that need attention, and the summary\n"
    "  --list             read and list the cases, and run nothing\n"
    "  --save DIR         write tensors to DIR/<file stem>/<id>/ as .npy files; with --list, inputs only\n"
    "  --failures DIR     where shrunk cases go (default opsmith-failures); --no-shrink makes none\n"
    "  --json FILE, --junit FILE, --html FILE   write reports\n"
    "  --shard I/N        only part I, from 0, of N parts of equal cost\n"
    "  ATK's own: -s|--start A, -e|--end B, -wl|--white_list LIST, -bl|--black_list LIST, -rn N,\n"
    "             -to SECONDS, --devices N, -tk|--task accuracy|accuracy_dc|performance_e2e|run\n"
    "\n"
    "Sources of gen (or -f FILE), with its options --cases N, --max-elements N, --dtype LIST, --seed N, "
    "--output FILE:\n"
    "  OP                 one of Opsmith's operators\n"
    "  FILE.yaml          an ATK design file (-p PATH for its generator, -dt N, -en N|all)\n"
    "  FILE.h             a REG_OP prototype (--attr NAME=VALUE)\n"
    "  opinfo:NAME        PyTorch's samples and error inputs for that operator\n"
    "\n"
    "Exit status: 0 if a case ran and all passed, 1 if not, 2 for a wrong call or an unreadable file.\n"
    "OPSMITH_ISA=scalar|avx2|avx512|neon caps the instruction set; OPSMITH_NUM_THREADS sets the threads.\n";

/* The library ignores a setting that it cannot read. A run that was meant to test another path must not. */
static int check_environment(void) {
    const char *isa = getenv("OPSMITH_ISA"), *threads = getenv("OPSMITH_NUM_THREADS");
    bool known = !isa || !*isa;
    for (osm_isa each = OSM_ISA_SCALAR; !known && osm_isa_name(each); each++)
        known = strcasecmp(isa, osm_isa_name(each)) == 0;
    if (!known)
        return cli_refuse("OPSMITH_ISA is \"%s\"; expected scalar, avx2, avx512 or neon", isa);
    if (threads && threads[strspn(threads, "0123456789")] != '\0')
        return cli_refuse("OPSMITH_NUM_THREADS is \"%s\"; expected a number of threads", threads);
    return CLI_SUCCESS;
}

static bool asks_for_help(int argc, char **argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    return strcmp(argv[1], "help") == 0;
}

static int dispatch(int argc, char **argv) {
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } commands[] = {{"run", cli_run},     {"bench", cli_run}, {"audit", cli_audit}, {"gen", cli_gen},
                    {"merge", cli_merge}, {"ops", cli_ops},   {"info", cli_info}};
    if (argc < 2 || asks_for_help(argc, argv)) {
        fputs(usage, argc < 2 ? stderr : stdout);
        return argc < 2 ? CLI_WRONG_CALL : CLI_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("opsmith %s\n", osm_version());
        return CLI_SUCCESS;
    }
    for (size_t i = 0; i < CHK_LENGTH(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return check_environment() == CLI_SUCCESS ? commands[i].run(argc, argv) : CLI_WRONG_CALL;
    return cli_refuse("unknown command \"%s\"; see opsmith --help", argv[1]);
}

int main(int argc, char **argv) {
    /* npu's command must inherit this process's streams and signals as they are. */
    if (argc > 1 && strcmp(argv[1], "npu") == 0 && !asks_for_help(argc < 3 ? argc : 3, argv))
        return cli_npu(argc, argv);
    cli_reserve_streams();
    chk_shortage_handler = chk_remove_unfinished_file;
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is a failed write like any other */
    const int status = dispatch(argc, argv), cause = cli_flush_stdout();
    return cause == 0
               ? status
               : cli_refuse("standard output%s: %s", cause == EBADF ? " is closed" : "", strerror(cause));
}
