// A Python callable as one side of a comparison, in this process. opsmith/testing/_sides.py makes the calls.
#ifndef OSM_PYTHON_CHECKER_SIDE_H
#define OSM_PYTHON_CHECKER_SIDE_H

#include <exception>
#include <vector>

#include "checker/arguments.h"

extern "C" {
#include "check/run/target_call.h"
}

namespace checker {

// What the sides of one run share.
struct Run {
    chk_runner runner = {};
    bool is_declared = false; // whether the sides get a declaration's arguments
    // An exception that crossed the checker's frames would leak, so it is kept until they have returned.
    std::exception_ptr interruption;
    std::vector<osm_dtype> expected; // the dtypes of the reference's latest results
};

class Side {
  public:
    Side(Run &run, nb::object side, bool is_target);
    Side(const Side &) = delete;

    // As chk_ask, for the binding's inputs. `widens` is the task "benchmark".
    void answer(const chk_binding &binding, const chk_place *places, bool widens, uint8_t poison,
                chk_answer &answer) noexcept;

    chk_server server = {};
    nb::object error = nb::none(); // that ended the latest call

  private:
    static void ask(chk_server *server, const char *task, const chk_case *c, uint64_t seed,
                    const chk_place *places, uint8_t poison, chk_answer *answer);
    void read_results(const nb::list &results, chk_answer &answer) const;
    void keep(const chk_binding &binding, const chk_place *places, chk_answer &answer) const;

    Run &run_;
    nb::object side_;
    Copies copies_;
};

} // namespace checker

#endif
