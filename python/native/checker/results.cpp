#include "checker/results.h"

#include <vector>

extern "C" {
#include "check/run/results.h"
#include "check/target/target.h"
}

namespace checker {
namespace {

// Throws what is not the array's fault.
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

bool compare_one(const chk_comparison &each, chk_text *problem) {
    // A result that is wider than the reference's is held to its own dtype's limits.
    const chk_dtype_facts *got = chk_dtype(each.got->dtype), *expected = chk_dtype(each.expected->dtype);
    const bool is_wider =
        got->family >= CHK_FLOAT && got->family == expected->family && got->width > expected->width;
    chk_result result = {};
    if ((is_wider ? chk_require_shape(each.name, each.got, each.expected, &result.message)
                  : chk_judge_layout(&each, &result)) &&
        chk_judge_values(&each, &result))
        return true;
    *problem = explain(result);
    return false;
}

} // namespace

bool store_results(const nb::tuple &results, const chk_binding &binding, chk_call &call, chk_text *problem) {
    std::vector<osm_tensor> tensors(results.size());
    for (size_t i = 0; i < tensors.size(); i++)
        if (!describe(results[i],
                      int(i) < call.output_count ? osm_param_name(binding.output_params[i]) : "a result",
                      tensors[i], problem))
            return false;
    return chk_store_results(tensors.data(), int(tensors.size()), &binding, &call, problem);
}

chk_text explain(const chk_result &result) {
    chk_text text = result.message;
    const chk_wrong_element &wrong = result.wrong;
    if (*wrong.output)
        chk_append(&text, "; the first, at %s, is %s; expected %s", wrong.place.text, wrong.got.text,
                   wrong.expected.text);
    return text;
}

bool compare_results(const nb::tuple &results, const nb::tuple &expected, const nb::tuple &precise,
                     const chk_case &c, chk_text *problem) {
    if (!chk_require_count(int(results.size()), int(expected.size()), problem))
        return false;
    bool in_place = false;
    const chk_op *op = chk_op_matching(c.op_name, &in_place);
    for (size_t i = 0; i < results.size(); i++) {
        chk_text name;
        chk_say(&name, "result %zu", i);
        osm_tensor result, wanted, truth;
        if (!describe(expected[i], "the reference's result", wanted, problem))
            throw nb::type_error(problem->text);
        const bool has_truth = chk_has_two_benchmarks(&c);
        if (has_truth &&
            !(precise.size() == expected.size() && describe(precise[i], name.text, truth, problem) &&
              chk_same_shape(&truth, &wanted) && chk_kind_of(truth.dtype) == chk_kind_of(wanted.dtype)))
            throw nb::type_error(
                "the reference's results differ in number, shape or kind between its two precisions");
        if (!describe(results[i], name.text, result, problem) ||
            !compare_one({&c, int(i), name.text, &result, &wanted, has_truth ? &truth : nullptr,
                          op && op->moves_data, 0xff},
                         problem))
            return false;
    }
    return true;
}

} // namespace checker
