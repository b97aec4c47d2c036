#include "checker/side.h"

#include <cstring>
#include <sys/mman.h>

#include "checker/poison.h"

extern "C" {
#include "check/run/results.h"
}

namespace checker {
namespace {

// False, with the cause, if the checker cannot read it.
bool describe(nb::handle array, const char *name, osm_tensor &tensor, chk_text *problem) {
    try {
        nb::object read = nb::borrow(array);
        return (binding::describe_ndarray(read, name, false, tensor) && read.is(array)) ||
               chk_say(problem, "%s is not an aligned ndarray in native byte order", name);
    } catch (const nb::python_error &error) {
        if (!error.matches(PyExc_TypeError) && !error.matches(PyExc_ValueError))
            throw;
        return chk_say(problem, "%s", nb::str(error.value()).c_str());
    }
}

// A floating result may be wider than the reference's, which has no further digits to hold it to.
osm_dtype judged_dtype(osm_dtype got, osm_dtype expected) {
    const bool is_wider = chk_is_floating(got) && chk_dtype(got)->family == chk_dtype(expected)->family &&
                          chk_dtype(got)->width > chk_dtype(expected)->width;
    return is_wider ? expected : got;
}

osm_tensor dense_copy(const osm_tensor &tensor, osm_dtype dtype, char *memory) {
    const chk_shape shape = chk_shape_of(&tensor);
    const int64_t count = chk_count(&tensor);
    osm_tensor copy = chk_dense(dtype, &shape);
    copy.data = memory;
    chk_block block;
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_write(&copy, begin, n, chk_read_rounded(&tensor, dtype, begin, n, &block));
    }
    return copy;
}

} // namespace

Side::Side(Run &run, nb::object side, bool is_target) : run_(run), side_(std::move(side)) {
    server.ask = ask;
    server.state = this;
    server.is_target = is_target;
}

void Side::ask(chk_server *server, const char *task, const chk_case *c, uint64_t seed,
               const chk_place *places, uint8_t poison, chk_answer *answer) {
    Side &self = *static_cast<Side *>(server->state);
    chk_binding binding;
    answer->reply = CHK_CANNOT;
    if (!chk_bind(c, seed, &binding, &answer->message))
        return;
    if (server->is_target)
        fesetenv(&self.run_.runner.target_mode);
    self.answer(binding, places, std::strcmp(task, "benchmark") == 0, poison, *answer);
    if (server->is_target)
        chk_leave_target_mode(&self.run_.runner);
}

void Side::answer(const chk_binding &binding, const chk_place *places, bool widens, uint8_t poison,
                  chk_answer &answer) noexcept {
    answer.reply = CHK_CANNOT;
    if (run_.interruption)
        return;
    try {
        error = nb::none();
        const nb::list arguments = copies_.arguments(binding, places, side_.attr("kind"), run_.is_declared);
        const nb::object call = side_.attr("answer");
        const nb::object given =
            server.is_target ? call_poisoned(call, nb::make_tuple(arguments, poison), poison)
                             : call_python(call, nb::make_tuple(arguments, binding.c->is_variant, widens));
        if (nb::isinstance<nb::list>(given)) {
            read_results(nb::borrow<nb::list>(given), answer);
        } else {
            answer.reply = nb::cast<chk_reply>(given.attr("reply"));
            chk_say(&answer.message, "%s", nb::str(given.attr("message")).c_str());
            error = given.attr("error");
        }
        keep(binding, places, answer);
        if (!server.is_target && !widens) {
            run_.expected.clear();
            for (int i = 0; i < answer.count; i++)
                run_.expected.push_back(answer.tensors[i].dtype);
        }
    } catch (...) {
        run_.interruption = std::current_exception();
        answer.reply = CHK_CANNOT;
    }
}

// The answer's tensors then lie in the arrays, and its listing owns their names.
void Side::read_results(const nb::list &results, chk_answer &answer) const {
    chk_case *listing = chk_add_case(&answer.listing);
    answer.reply = CHK_BROKE;
    if (results.size() > CHK_MAX_ENTRIES) {
        chk_say(&answer.message, "there are more than %d results", CHK_MAX_ENTRIES);
        return;
    }
    for (size_t i = 0; i < results.size(); i++) {
        const nb::object result = results[i], array = result[1];
        const char *name = answer.names[i] = chk_add_arg(listing, CHK_TENSOR)->name =
            chk_format("%s", nb::str(result[0]).c_str());
        if (!describe(array, name, answer.tensors[i], &answer.message))
            return;
        if (server.is_target && was_overrun(array)) {
            answer.reply = CHK_OVERRAN;
            chk_say(&answer.message, "memory just before or after %s was written", name);
            return;
        }
        answer.aliases |= uint64_t(nb::cast<bool>(result[2])) << i;
    }
    answer.count = int(results.size());
    answer.reply = CHK_ANSWERED;
}

// Moves the inputs' copies and the results to the answer's own memory, which the callable cannot reach.
void Side::keep(const chk_binding &binding, const chk_place *places, chk_answer &answer) const {
    constexpr size_t alignment = 64;
    size_t end = alignment, starts[CHK_MAX_ENTRIES];
    const auto reserve = [&](size_t bytes) {
        return std::exchange(end, end + (bytes / alignment + 1) * alignment);
    };
    for (int i = 0; i < binding.call.input_count; i++)
        answer.places[i] = reserve(size_of(places[i].live));
    for (int i = 0; i < answer.count; i++)
        starts[i] =
            reserve(size_t(chk_count(&answer.tensors[i]) * chk_dtype(answer.tensors[i].dtype)->width));
    void *memory = mmap(nullptr, end, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        answer.reply = CHK_LACKS_ROOM;
        answer.count = 0;
        chk_say(&answer.message, "the results need %s of memory", chk_bytes_text(double(end)).text);
        return;
    }
    answer.memory = static_cast<char *>(memory);
    answer.bytes = end;
    for (int i = 0; i < binding.call.input_count; i++)
        if (binding.input_args[i] >= 0)
            std::memcpy(answer.memory + answer.places[i], copies_.data(i), size_of(places[i].live));
    for (size_t i = 0; i < size_t(answer.count); i++) {
        const osm_dtype own = answer.tensors[i].dtype, dtype = server.is_target && i < run_.expected.size()
                                                                   ? judged_dtype(own, run_.expected[i])
                                                                   : own;
        answer.tensors[i] = dense_copy(answer.tensors[i], dtype, answer.memory + starts[i]);
    }
}

} // namespace checker
