/* The child is a fork without exec. So structs travel as they are, and pointers to constants stay valid. */
#include "check/run/worker.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check/base/files.h"

typedef struct message {
    char *bytes;
    size_t length, capacity, taken;
} message;

static void put(message *m, const void *bytes, size_t count) {
    if (m->length + count > m->capacity)
        m->bytes = chk_resize(m->bytes, m->capacity = 2 * (m->length + count), 1);
    memcpy(m->bytes + m->length, bytes, count);
    m->length += count;
}

/* Moves a pointer's target into the message, or if `takes`, out of it into new memory. */
static void carry(message *m, bool takes, void *pointer_address, size_t bytes) {
    void **pointer = pointer_address;
    if (!*pointer)
        return;
    if (!takes) {
        put(m, &bytes, sizeof bytes);
        put(m, *pointer, bytes);
        return;
    }
    memcpy(&bytes, m->bytes + m->taken, sizeof bytes);
    *pointer = memcpy(chk_resize(NULL, bytes, 1), m->bytes + m->taken + sizeof bytes, bytes);
    m->taken += sizeof bytes + bytes;
}

static void carry_string(message *m, bool takes, char **string) {
    carry(m, takes, string, !takes && *string ? strlen(*string) + 1 : 0);
}

typedef struct request {
    size_t rest; /* bytes that follow */
    chk_case c;
    char *save_folder, *recorded_folder;
    chk_job job;
} request;

static void carry_request(message *m, bool takes, request *r) {
    char **const strings[] = {&r->save_folder,   &r->recorded_folder,    &r->c.op_name,
                              &r->c.unsupported, &r->c.unknown_standard, &r->c.expected_message,
                              &r->c.labels};
    for (size_t i = 0; i < CHK_LENGTH(strings); i++)
        carry_string(m, takes, strings[i]);
    carry(m, takes, &r->c.options, sizeof *r->c.options);
    carry(m, takes, &r->c.args, (size_t)r->c.arg_count * sizeof *r->c.args);
    for (int a = 0; a < r->c.arg_count; a++) {
        chk_arg *arg = &r->c.args[a];
        carry_string(m, takes, &arg->name);
        carry_string(m, takes, &arg->string);
        carry(m, takes, &arg->data.listed,
              (size_t)(arg->data.listed_count * chk_dtype(arg->layout.dtype)->width));
    }
}

static bool transfer(int socket, bool sends, void *bytes, size_t count) {
    for (size_t done = 0; done < count;) {
        char *at = (char *)bytes + done;
        const ssize_t moved =
            sends ? send(socket, at, count - done, MSG_NOSIGNAL) : recv(socket, at, count - done, 0);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        done += moved > 0 ? (size_t)moved : 0;
    }
    return true;
}

/* Most variants take less time than waking a process does, so each side looks for a moment before it
 * sleeps. */
static bool linger(int socket) {
    for (const double end = chk_seconds() + 300e-6; chk_seconds() < end; sched_yield())
        if (poll(&(struct pollfd){socket, POLLIN}, 1, 0) > 0)
            return true;
    return false;
}

static bool receive_request(int socket, request *r) {
    linger(socket);
    return transfer(socket, false, r, sizeof *r);
}

static int socket_to_parent;

/* The checker's own need is no crash of the target. */
static void skip_for_lack_of_memory(void) {
    chk_result result = {.verdict = CHK_SKIPPED, .ends_worker = true, .message = {"out of memory"}};
    chk_remove_unfinished_file();
    transfer(socket_to_parent, true, &result, sizeof result);
    _exit(0);
}

static bool open_sides(const chk_worker *worker, chk_target *target, chk_runner *runner, chk_text *problem) {
    static chk_server reference, second, preparer;
    const chk_python_parts *parts = &worker->host.parts;
    chk_text cause;
    if (chk_has_outside_reference(parts)) {
        runner->reference = &reference;
        runner->has_own_function = parts->reference && strcmp(parts->reference, "torch") != 0;
        runner->awaits_reference = worker->awaits_reference;
        if (!chk_open_server(&reference, &worker->host, CHK_REFERENCE_SIDE, &cause))
            return chk_say(problem, "the reference could not be opened: %s", cause.text);
    }
    runner->second = parts->second ? &second : NULL;
    if (parts->second && !chk_open_server(&second, &worker->host, CHK_SECOND_SIDE, &cause))
        return chk_say(problem, "%s could not be opened: %s", parts->second, cause.text);
    if (parts->plugin_count > 0 && chk_target_path(parts->target, "aclnn:"))
        runner->preparer = &preparer;
    return (chk_open_target(target, &worker->host, &cause) &&
            (!runner->preparer || chk_open_server(&preparer, &worker->host, CHK_TARGET_SIDE, &cause))) ||
           chk_say(problem, "%s could not be opened: %s", parts->target, cause.text);
}

static _Noreturn void serve(const chk_worker *worker, int socket) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_IGN); /* these three are for the parent to act on */
    signal(SIGHUP, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    socket_to_parent = socket;
    chk_shortage_handler = skip_for_lack_of_memory;
    chk_target target = {0};
    chk_result result = {0};
    chk_runner runner = {&target, worker->seed, worker->as_written, worker->times_calls};
    result.stops_run = !open_sides(worker, &target, &runner, &result.message);
    const bool opened = !result.stops_run;
    request r;
    while (transfer(socket, true, &result, sizeof result) && opened && receive_request(socket, &r)) {
        message rest = {chk_resize(NULL, r.rest, 1)};
        if (!transfer(socket, false, rest.bytes, r.rest))
            _exit(1);
        carry_request(&rest, true, &r);
        free(rest.bytes);
        runner.folder = r.recorded_folder;
        if (r.job.run)
            r.job.run(&runner, &r.c, r.job.argument, &result);
        else
            chk_run_case(&runner, &r.c, r.save_folder, &result);
        chk_free_case(&r.c);
        free(r.save_folder);
        free(r.recorded_folder);
        fflush(stdout); /* whatever the target printed */
    }
    if (opened && target.close)
        target.close(&target);
    fflush(stdout);
    _exit(0);
}

/* Returns the wait status. */
static int end_process(chk_worker *worker) {
    int status = 0;
    kill(worker->pid, SIGKILL);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(worker->socket);
    worker->pid = 0;
    return status;
}

static bool has_ended(const chk_worker *worker) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)worker->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

typedef struct stopwatch {
    double last_look, total;
} stopwatch;

/* Every wait looks at least each 20 ms. So a much longer gap means that the run was stopped or frozen, and
 * that time is not the target's. */
static double seconds_waited(stopwatch *watch) {
    const double now = chk_seconds();
    watch->total += fmin(now - watch->last_look, 0.1);
    watch->last_look = now;
    return watch->total;
}

static void wait_for_end(const chk_worker *worker, double seconds) {
    for (stopwatch watch = {chk_seconds()};
         !has_ended(worker) && seconds_waited(&watch) < seconds && !*worker->interrupted;)
        usleep(500);
}

static void describe_end(int status, chk_result *result) {
    *result = (chk_result){.verdict = CHK_CRASHED};
    if (WIFEXITED(status))
        chk_say(&result->message, "the target ended the process, with exit status %d", WEXITSTATUS(status));
    else
        chk_say(&result->message, "the process died of signal %d (%s)%s", WTERMSIG(status),
                strsignal(WTERMSIG(status)),
                WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
}

/* The socket alone would not tell: a process that the target started may hold it open. */
static bool await_result(chk_worker *worker, chk_result *result) {
    stopwatch watch = {chk_seconds()};
    for (bool is_early = linger(worker->socket);; is_early = false) {
        const bool readable = is_early || poll(&(struct pollfd){worker->socket, POLLIN}, 1, 20) > 0;
        if (*worker->interrupted) {
            end_process(worker);
            return false;
        }
        if (readable && transfer(worker->socket, false, result, sizeof *result))
            return true;
        if (readable || has_ended(worker)) {
            wait_for_end(worker, 5);
            describe_end(end_process(worker), result);
            return !*worker->interrupted;
        }
        if (worker->timeout > 0 && seconds_waited(&watch) > worker->timeout) {
            end_process(worker);
            *result = (chk_result){.verdict = *worker->awaits_reference ? CHK_SKIPPED : CHK_TIMED_OUT};
            chk_say(&result->message, "no result %safter %g s",
                    *worker->awaits_reference ? "from the reference " : "", worker->timeout);
            return true;
        }
    }
}

bool chk_start_worker(chk_worker *worker, chk_text *problem) {
    int ends[2];
    if (!worker->awaits_reference) {
        void *shared = mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        worker->awaits_reference = chk_allocated(shared == MAP_FAILED ? NULL : shared);
    }
    *worker->awaits_reference = false;
    if (worker->host.pid == 0 && !chk_start_host(&worker->host, problem))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return chk_say(problem, "no worker could be started: %s", strerror(errno));
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the child's status would be lost */
    const pid_t pid = fork();
    close(ends[pid == 0 ? 0 : 1]);
    if (pid == 0)
        serve(worker, ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return chk_say(problem, "no worker could be started: %s", strerror(errno));
    }
    worker->pid = pid;
    worker->socket = ends[0];
    /* Loading a toolkit may take far longer than a case. */
    const double timeout = worker->timeout;
    worker->timeout = timeout > 0 ? timeout + 60 : 0;
    chk_result greeting = {0};
    const bool answered = await_result(worker, &greeting);
    worker->timeout = timeout;
    if (answered && greeting.verdict == CHK_PASSED && !greeting.stops_run)
        return true;
    chk_stop_worker(worker);
    if (greeting.stops_run)
        return chk_say(problem, "%s", greeting.message.text);
    return chk_say(problem, "%s could not be opened: %s", worker->host.parts.target,
                   answered ? greeting.message.text : "interrupted");
}

bool chk_run_in_worker(chk_worker *worker, const chk_case *c, const char *save_folder,
                       const char *recorded_folder, chk_result *result) {
    *result = (chk_result){.verdict = CHK_CRASHED};
    if (worker->pid == 0 && !chk_start_worker(worker, &result->message))
        return !*worker->interrupted;
    request r = {0, *c, (char *)save_folder, (char *)recorded_folder, worker->job};
    message m = {0};
    put(&m, &r, sizeof r);
    carry_request(&m, false, &r);
    r.rest = m.length - sizeof r;
    memcpy(m.bytes, &r, sizeof r);
    transfer(worker->socket, true, m.bytes, m.length); /* a failure shows in the wait */
    free(m.bytes);
    if (!await_result(worker, result))
        return false;
    /* What else it wrote over must not be blamed on a later case, nor a fault that a device remembers. */
    if (result->ends_worker || (result->verdict == CHK_FAILED &&
                                (result->fault == CHK_STRAY_WRITE || result->fault == CHK_CHANGED_INPUT ||
                                 result->fault == CHK_DEVICE_ERROR)))
        end_process(worker);
    return true;
}

void chk_stop_worker(chk_worker *worker) {
    if (worker->pid != 0) {
        shutdown(worker->socket, SHUT_WR);
        wait_for_end(worker, 10);
        end_process(worker);
    }
    chk_stop_host(&worker->host);
}

static bool run_isolated(void *worker, const chk_case *c, chk_result *result) {
    return chk_run_in_worker(worker, c, NULL, NULL, result);
}

chk_trier chk_isolated(chk_worker *worker) {
    return (chk_trier){run_isolated, worker};
}
