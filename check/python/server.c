#include "check/python/server.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check/atk/case_file.h"
#include "check/atk/write_case.h"
#include "check/reference/pin.h"

enum {
    ALIGNMENT = 64,
    MOST_KEPT_BYTES = 64 << 20
};

static const char no_answer[] = "Python ended without an answer";

static bool send_with_file(int socket, const char *text, int file) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file)] = {0};
    struct iovec part = {(char *)text, strlen(text)};
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &file, sizeof file);
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) >= 0;
}

/* A reply is "REPLY SECONDS NUMBER MESSAGE". Returns the number: where the answer's text is, or a wait
 * status. */
static int64_t receive(const chk_server *server, chk_answer *answer) {
    char text[4096] = "", *rest = text;
    const bool is_alive = TEMP_FAILURE_RETRY(recv(server->socket, text, sizeof text - 1, 0)) > 0;
    const long reply = strtol(rest, &rest, 10);
    answer->reply = is_alive && reply >= 0 && reply < CHK_REPLIES ? (chk_reply)reply : CHK_CANNOT;
    answer->seconds = strtod(rest, &rest);
    const int64_t number = strtoll(rest, &rest, 10);
    chk_say(&answer->message, "%s", is_alive ? rest + (*rest == ' ') : no_answer);
    return number;
}

static size_t size_of(chk_region region) {
    return (size_t)(region.end - region.start);
}

static bool write_at(int file, const char *bytes, size_t count, size_t place) {
    for (ssize_t written = 0; count > 0; bytes += written, count -= (size_t)written, place += (size_t)written)
        if ((written = TEMP_FAILURE_RETRY(pwrite(file, bytes, count, (off_t)place))) <= 0)
            return false;
    return true;
}

/* Returns where the text starts, or -1. */
static int64_t write_request(int file, const chk_case *c, uint64_t seed, const chk_place *places,
                             chk_answer *answer) {
    chk_new_text text;
    chk_begin_text(&text);
    size_t end = 0;
    bool is_written = true;
    for (int a = chk_next_tensor(c, -1), i = 0; a >= 0; a = chk_next_tensor(c, a), i++) {
        int first = 0;
        while (places[first].live.start != places[i].live.start)
            first++;
        answer->places[i] = first < i ? answer->places[first] : end;
        fprintf(text.file, "%zu ",
                answer->places[i] + (size_t)(places[i].storage.start - places[i].live.start));
        if (first < i)
            continue;
        is_written = is_written && write_at(file, places[i].live.start, size_of(places[i].live), end);
        end += (size_of(places[i].live) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    chk_case pinned = chk_pin_case(c, seed);
    fputc('\n', text.file);
    chk_write_case(&pinned, false, text.file);
    chk_free_case(&pinned);
    CHK_SCOPED_TEXT char *written = chk_end_text(&text);
    return is_written && write_at(file, written, strlen(written) + 1, end) ? (int64_t)end : -1;
}

/* Nothing is taken on trust, since the user's code ran in the process that wrote it. */
static bool read_listing(chk_answer *answer, size_t start) {
    CHK_SCOPED_TEXT char *text = chk_format("%.*s", (int)(answer->bytes - start), answer->memory + start);
    char *places = text, *listing = strchr(text, '\n');
    answer->listing.are_outside = true;
    if (!listing || !chk_read_case_text(listing, strlen(listing), &answer->listing, &answer->message) ||
        answer->listing.count != 1)
        return false;
    const chk_case *c = answer->listing.items;
    answer->aliases = strtoull(places, &places, 10);
    if (c->unsupported)
        return chk_say(&answer->message, "among the results, %s", c->unsupported);
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a)) {
        const size_t place = strtoull(places, &places, 10),
                     width = (size_t)chk_dtype(c->args[a].layout.dtype)->width;
        const char *name = c->args[a].name ? c->args[a].name : "";
        const bool is_result = strcmp(name, "incoming gradient") != 0;
        if ((is_result && answer->count == CHK_MAX_ENTRIES) || place > start ||
            (size_t)chk_storage_count(&c->args[a]) > (start - place) / width)
            return chk_say(&answer->message, "there are more than %d results, or they cannot be read",
                           CHK_MAX_ENTRIES);
        osm_tensor *tensor = is_result ? &answer->tensors[answer->count] : &answer->incoming;
        *tensor = c->args[a].layout;
        tensor->data = answer->memory + place + (size_t)c->args[a].offset * width;
        if (is_result)
            answer->names[answer->count++] = name;
    }
    return true;
}

static _Noreturn void end_like(int status) {
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

static bool map_file(int file, chk_answer *answer) {
    struct stat status;
    void *memory = fstat(file, &status) == 0
                       ? mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (memory != MAP_FAILED) {
        answer->memory = memory;
        answer->bytes = (size_t)status.st_size;
    }
    return memory != MAP_FAILED;
}

static void ask_process(chk_server *server, const char *task, const chk_case *c, uint64_t seed,
                        const chk_place *places, uint8_t poison, chk_answer *answer) {
    const int file = server->file >= 0 ? server->file : memfd_create("opsmith-call", MFD_CLOEXEC);
    const int64_t start = file >= 0 ? write_request(file, c, seed, places, answer) : -1;
    int64_t number = 0;
    if (start >= 0) {
        CHK_SCOPED_TEXT char *request = chk_format("%s %" PRId64 " %d", task, start, poison);
        send_with_file(server->socket, request, file); /* a failure shows in the reply */
        number = receive(server, answer);
    }
    if (answer->reply == CHK_DIED && server->is_target)
        end_like((int)number);
    if (start < 0 || !map_file(file, answer)) {
        answer->reply = CHK_LACKS_ROOM;
        chk_say(&answer->message, "no memory to share with Python: %s", strerror(errno));
    } else if (answer->reply == CHK_ANSWERED &&
               !((size_t)number < answer->bytes && read_listing(answer, (size_t)number))) {
        answer->reply = CHK_CANNOT;
    }
    server->file = server->is_target && answer->bytes <= MOST_KEPT_BYTES ? file : -1;
    if (file >= 0 && server->file < 0)
        close(file);
}

bool chk_open_server(chk_server *server, const chk_host *host, chk_side side, chk_text *problem) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return chk_say(problem, "%s", strerror(errno));
    *server = (chk_server){ask_process, NULL, ends[0], -1, true, side == CHK_TARGET_SIDE};
    static const char *const names[] = {"reference", "target", "second"};
    send_with_file(host->socket, names[side], ends[1]); /* a failure shows in the reply */
    close(ends[1]);
    chk_answer *greeting = chk_allocate(1, sizeof *greeting);
    receive(server, greeting);
    const bool is_ready = greeting->reply == CHK_ANSWERED;
    *problem = greeting->message;
    if (strcmp(problem->text, no_answer) == 0)
        chk_append(problem, "; name another with OPSMITH_PYTHON");
    free(greeting);
    if (!is_ready)
        chk_close_server(server);
    return is_ready;
}

void chk_close_server(chk_server *server) {
    if (server->is_open)
        close(server->socket);
    if (server->is_open && server->file >= 0)
        close(server->file);
    server->is_open = false;
}

bool chk_was_changed(const chk_answer *answer, int index, const chk_place *place) {
    return answer->memory &&
           memcmp(answer->memory + answer->places[index], place->live.start, size_of(place->live)) != 0;
}

void chk_take_change(const chk_answer *answer, int index, const chk_place *place) {
    if (chk_was_changed(answer, index, place))
        memcpy(place->live.start, answer->memory + answer->places[index], size_of(place->live));
}

void chk_free_answer(chk_answer *answer) {
    if (answer->memory)
        munmap(answer->memory, answer->bytes);
    chk_free_cases(&answer->listing);
    answer->memory = NULL;
    answer->count = 0;
    answer->incoming = (osm_tensor){0};
}

osm_status chk_take_reply(const chk_answer *answer, chk_call *call) {
    static const osm_status statuses[CHK_REPLIES] = {
        [CHK_RAISED] = OSM_ERR_ARGUMENT,    [CHK_DECLINED] = OSM_ERR_ARGUMENT,
        [CHK_BROKE] = OSM_ERR_DEVICE,       [CHK_OVERRAN] = OSM_ERR_DEVICE,
        [CHK_CANNOT] = OSM_ERR_UNSUPPORTED, [CHK_LACKS_ROOM] = OSM_ERR_NO_MEMORY};
    call->seconds = answer->seconds;
    call->overran_scratch = answer->reply == CHK_OVERRAN;
    call->has_raised = answer->reply == CHK_RAISED;
    call->is_aliased = answer->aliases != 0;
    return statuses[answer->reply];
}
