/* Runs any command on the aclnn tree. The command takes this process's place, so its status and signals are
 * its own. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"

enum {
    CANNOT_RUN = 126, /* as from a shell */
    NOT_FOUND = 127
};

#ifdef CLI_TREE_HAS_NN
static const bool has_nn = true;
#else
static const bool has_nn = false;
#endif

static const char without_nn[] = "This tree was built without OpenBLAS and SLEEF. torch_npu does not need "
                                 "them, but llama.cpp and its kin do: "
                                 "build Opsmith with make, which installs them, and use build/opsmith npu.";

typedef struct setting {
    const char *name;
    const char *value; /* after the tree's folder, unless it `is_whole` */
    bool is_whole, is_list;
} setting;

static const setting settings[] = {
    {"ASCEND_HOME_PATH", ""},
    {"ASCEND_TOOLKIT_HOME", ""},
    {"ASCEND_OPP_PATH", "/opp"},
    {"LD_LIBRARY_PATH", "/lib64", .is_list = true},
    {"PYTHONPATH", "/python/startup", .is_list = true},
    {"OPSMITH_ACL_STRICT", "device", .is_whole = true}, /* last, for --strict */
};

/* Beside the command in a build folder, or where it is installed. */
static bool find_tree(char *tree) {
    static const char *const places[] = {"/cann", "/../lib/opsmith/cann"};
    char own[PATH_MAX], path[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", own))
        return false;
    *strrchr(own, '/') = '\0';
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        snprintf(path, sizeof path, "%s%s", own, places[i]);
        if (realpath(path, tree))
            return true;
    }
    return false;
}

static bool apply(const setting *each, const char *tree) {
    const char *earlier = each->is_list ? getenv(each->name) : NULL;
    char *value = NULL;
    const bool is_set = asprintf(&value, "%s%s%s%s", each->is_whole ? "" : tree, each->value,
                                 earlier && *earlier ? ":" : "", earlier ? earlier : "") >= 0 &&
                        setenv(each->name, value, 1) == 0;
    free(value);
    return is_set;
}

static void print_export(const char *name) {
    printf("export %s='", name);
    for (const char *next = getenv(name); *next; next++) // NOLINT: it has been set
        *next == '\'' ? fputs("'\\''", stdout) : putchar(*next);
    puts("'");
}

static bool is_of_ggml(char **command) {
    while (*command && !strstr(*command, "llama-") && !strstr(*command, "llama_cpp") &&
           !strstr(*command, "llama.cpp") && !strstr(*command, "ggml") && !strstr(*command, ".gguf"))
        command++;
    return *command != NULL;
}

int cli_npu(int argc, char **argv) {
    bool is_strict = false, prints = false;
    char **command = argv + 2, tree[PATH_MAX];
    for (; *command && **command == '-'; command++) {
        if (strcmp(*command, "--") == 0) {
            command++;
            break;
        }
        if (strcmp(*command, "--strict") != 0 && strcmp(*command, "--env") != 0)
            return cli_refuse("npu has no option %s; expected --strict or --env", *command);
        *(strcmp(*command, "--env") == 0 ? &prints : &is_strict) = true;
    }
    if (prints == (command < argv + argc))
        return cli_refuse("npu takes a command, as in opsmith npu -- python train.py, or else --env");
    if (!find_tree(tree))
        return cli_refuse("there is no aclnn tree beside this command; it was built with OPSMITH_ACLNN off");
    if (strchr(tree, ':'))
        return cli_refuse("the tree is at %s, and a search path cannot hold a colon", tree);
    for (size_t i = 0; i < sizeof settings / sizeof *settings - !is_strict; i++) {
        if (!apply(&settings[i], tree))
            return cli_refuse("%s: %s", settings[i].name, strerror(errno));
        if (prints)
            print_export(settings[i].name);
    }
    if (!has_nn && (prints || is_of_ggml(command)))
        fprintf(stderr, "opsmith: %s\n", without_nn);
    if (prints)
        return CLI_SUCCESS;
    execvp(*command, command);
    const int cause = errno;
    cli_refuse("%s: %s", *command, strerror(cause));
    return cause == ENOENT ? NOT_FOUND : CANNOT_RUN;
}
