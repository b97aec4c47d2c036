#include "check/python/host.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const unsigned char archive[] = {
#include "python_host.inc"
};

/* The archive takes the place of the current folder, so that no file there is imported by accident. */
static const char bootstrap[] =
    "import sys\n"
    "sys.path[:] = [sys.argv.pop(1), *filter(None, sys.path)]\n"
    "if sys.version_info < (3, 10): sys.exit('opsmith: Python 3.10 or later is needed')\n"
    "from _host.main import main\n"
    "main()";

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 && text[strlen(prefix)];
}

bool chk_has_outside_reference(const chk_python_parts *parts) {
    return parts->reference || parts->plugin_count > 0 || starts_with(parts->target, "executor:");
}

bool chk_is_python_target(const char *name) {
    return starts_with(name, "python:") || starts_with(name, "executor:");
}

/* To be freed. An environment has its interpreter beside the commands that it installed. */
static char *interpreter(void) {
    const char *chosen = getenv("OPSMITH_PYTHON");
    if (chosen && *chosen)
        return chk_format("%s", chosen);
    CHK_SCOPED_TEXT char *own = CHK_IS_IN_WHEEL ? realpath("/proc/self/exe", NULL) : NULL;
    if (own) {
        char *beside = chk_format("%.*s/python3", (int)(strrchr(own, '/') - own), own);
        if (access(beside, X_OK) == 0)
            return beside;
        free(beside);
    }
    return chk_format("python3");
}

/* Returns 0 if it failed. Whatever plug-ins print goes to standard error, unless `output` is another. */
static pid_t spawn(const char *const *arguments, int count, int output, bool has_own_group,
                   chk_text *problem) {
    CHK_SCOPED_TEXT char *python = interpreter();
    const int code = memfd_create("opsmith-host", 0);
    int error = code < 0 || write(code, archive, sizeof archive) != sizeof archive ? errno : 0;
    CHK_SCOPED_TEXT char *path = chk_format("/proc/self/fd/%d", code);
    const char **argv = chk_allocate((size_t)count + 5, sizeof *argv);
    memcpy(argv, (const char *[]){python, "-c", bootstrap, path}, 4 * sizeof *argv);
    memcpy(argv + 4, arguments, (size_t)count * sizeof *argv);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t pid = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawnattr_setflags(&attributes, has_own_group ? POSIX_SPAWN_SETSID : 0);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the child's status would be lost */
    error = error ? error : posix_spawnp(&pid, python, &actions, &attributes, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(argv);
    if (code >= 0)
        close(code);
    if (error)
        chk_say(problem, "the Python \"%s\" could not be started: %s; name one with OPSMITH_PYTHON", python,
                strerror(error));
    return error ? 0 : pid;
}

static int wait_for(pid_t pid) {
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

bool chk_start_host(chk_host *host, chk_text *problem) {
    const chk_python_parts *parts = &host->parts;
    int ends[2];
    if (!chk_has_outside_reference(parts) && !chk_is_python_target(parts->target))
        return true;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 || fcntl(ends[1], F_SETFD, 0) != 0)
        return chk_say(problem, "Python could not be started: %s", strerror(errno));
    CHK_SCOPED_TEXT char *socket = chk_format("%d", ends[1]);
    CHK_SCOPED_TEXT char *device = chk_format("%d", parts->device);
    const char *const fixed[] = {"serve",
                                 socket,
                                 parts->reference ? parts->reference : "",
                                 parts->target,
                                 parts->second ? parts->second : "",
                                 device};
    const char **arguments = chk_allocate(CHK_LENGTH(fixed) + (size_t)parts->plugin_count, sizeof *arguments);
    memcpy(arguments, fixed, sizeof fixed);
    for (int i = 0; i < parts->plugin_count; i++)
        arguments[CHK_LENGTH(fixed) + (size_t)i] = parts->plugins[i];
    /* In a session of its own, a terminal's signals leave it to this process. */
    host->pid = spawn(arguments, (int)CHK_LENGTH(fixed) + parts->plugin_count, STDERR_FILENO, true, problem);
    host->socket = ends[0];
    free(arguments);
    close(ends[1]);
    if (host->pid == 0)
        close(ends[0]);
    return host->pid != 0;
}

void chk_stop_host(chk_host *host) {
    if (host->pid == 0)
        return;
    close(host->socket);
    kill(-host->pid, SIGKILL); /* with its servers, and whatever they started */
    wait_for(host->pid);
    host->pid = 0;
}

int chk_run_host(const char *const *arguments, int count, int output, chk_text *problem) {
    const pid_t pid = spawn(arguments, count, output, false, problem);
    const int status = pid ? wait_for(pid) : 0;
    if (WIFSIGNALED(status))
        chk_say(problem, "Python died of signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    return pid && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
