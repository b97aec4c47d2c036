#include "checker_results.h"

#include <vector>

extern "C" {
#include "check/run/compare.h"
}

namespace checker {
namespace {

// Throws what is not the array's fault.
bool describe(nb::handle array, const char *name, osm_tensor &tensor, chk_text *problem) {
    try {
        return binding::describe_plain(array, name, false, tensor) ||
               chk_say(problem, "%s is not a plain array", name);
    } catch (const nb::python_error &error) {
        if (!error.matches(PyExc_TypeError) && !error.matches(PyExc_ValueError))
            throw;
        return chk_say(problem, "%s", nb::str(error.value()).c_str());
    }
}

bool has_count(const nb::tuple &results, size_t count, chk_text *problem) {
    return results.size() == count ||
           chk_say(problem, "the number of results is %zu; expected %zu", results.size(), count);
}

bool has_dtype(const char *name, const osm_tensor &result, osm_dtype dtype, chk_text *problem) {
    return result.dtype == dtype ||
           chk_say(problem, "%s has dtype %s; expected %s", name, chk_dtype(result.dtype)->numpy_name,
                   chk_dtype(dtype)->numpy_name);
}

bool has_shape(const char *name, const osm_tensor &result, const osm_tensor &wanted, chk_text *problem) {
    return chk_same_shape(&result, &wanted) || chk_say(problem, "%s has shape %s; expected %s", name,
                                                       chk_list_text(result.rank, result.shape).text,
                                                       chk_list_text(wanted.rank, wanted.shape).text);
}

osm_tensor output_of_length(chk_call &call, int index, int64_t length) {
    const osm_tensor &count = call.outputs[call.output_count - 1];
    chk_store_one(count.dtype, length, count.data);
    return chk_result_of(&call, index);
}

// Sets the count from a selection's result: its size along the axis that the count decides.
bool store_length(const char *name, const osm_tensor &result, chk_call &call, int index, chk_text *problem) {
    const osm_tensor &capacity = call.outputs[index];
    const osm_tensor one = output_of_length(call, index, 1), none = output_of_length(call, index, 0);
    bool fits = result.rank == capacity.rank;
    for (int axis = 0; fits && axis < result.rank; axis++) {
        fits = result.shape[axis] <= capacity.shape[axis];
        if (fits && one.shape[axis] != none.shape[axis])
            output_of_length(call, index, result.shape[axis]);
    }
    return fits || chk_say(problem, "%s has shape %s; expected rank %d, and at most %s", name,
                           chk_list_text(result.rank, result.shape).text, capacity.rank,
                           chk_list_text(capacity.rank, capacity.shape).text);
}

chk_tally tally_of(const chk_rule &rule, const osm_tensor &result, const osm_tensor &expected) {
    const chk_shape shape = chk_shape_of(&result);
    const int64_t count = chk_count(&result), parts = chk_parts(result.dtype);
    std::vector<double> exact(size_t(CHK_BLOCK * parts));
    chk_block got_block, expected_block;
    chk_tally tally = {};
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        const void *wanted = chk_read(&expected, &shape, begin, n, &expected_block);
        if (expected.dtype != result.dtype) {
            chk_load(chk_dtype(expected.dtype)->part, wanted, n * parts, exact.data());
            chk_store(chk_dtype(result.dtype)->part, exact.data(), n * parts, expected_block.bytes);
            wanted = expected_block.bytes;
        }
        chk_compare(&rule, begin, n, chk_read(&result, &shape, begin, n, &got_block), wanted, &tally);
    }
    return tally;
}

bool compare_one(const char *name, const osm_tensor &result, const osm_tensor &expected, const chk_case &c,
                 chk_text *problem) {
    const bool rounds =
        chk_is_floating(result.dtype) && chk_dtype(result.dtype)->family == chk_dtype(expected.dtype)->family;
    if (!(rounds || has_dtype(name, result, expected.dtype, problem)) ||
        !has_shape(name, result, expected, problem))
        return false;
    bool in_place = false;
    const chk_op *op = chk_op_matching(c.op_name, &in_place);
    chk_rule rule = {result.dtype, c.standard};
    rule.by_bits = op && op->moves_data && result.dtype == expected.dtype;
    rule.ulps = c.ulps;
    const chk_tally tally = tally_of(rule, result, expected);
    chk_text why;
    const chk_offenders *offenders = chk_find_fault(&rule, &tally, &why);
    if (!offenders)
        return true;
    int64_t place[OSM_MAX_RANK], rest = offenders->index;
    for (int axis = result.rank - 1; axis >= 0; rest /= result.shape[axis--])
        place[axis] = rest % result.shape[axis];
    return chk_say(problem, "%s: %s; the first, at %s, is %s; expected %s", name, why.text,
                   chk_list_text(result.rank, place).text,
                   chk_element_text(result.dtype, offenders->got).text,
                   chk_element_text(result.dtype, offenders->expected).text);
}

} // namespace

bool store_results(const nb::tuple &results, const chk_binding &binding, chk_call &call, chk_text *problem) {
    // A selection's count comes last, and is the length of what is returned.
    const int count = call.output_count - (binding.selects ? 1 : 0);
    if (!has_count(results, size_t(count), problem))
        return false;
    bool counted = false;
    for (int i = 0; i < count; i++) {
        const char *name = osm_param_name(binding.output_params[i]);
        osm_tensor result;
        if (!describe(results[i], name, result, problem) ||
            !has_dtype(name, result, call.outputs[i].dtype, problem))
            return false;
        if (chk_output_is(&binding, i, OSM_PARAM_VARIABLE_LENGTH) && !std::exchange(counted, true) &&
            !store_length(name, result, call, i, problem))
            return false;
        const osm_tensor output = chk_result_of(&call, i);
        if (!has_shape(name, result, output, problem))
            return false;
        if (chk_count(&output) > chk_count(&call.outputs[i]))
            return chk_say(problem, "%s is longer than the case's out", name);
        chk_copy_elements(&result, &output);
    }
    return true;
}

bool compare_results(const nb::tuple &results, const nb::tuple &expected, const chk_case &c,
                     chk_text *problem) {
    if (!has_count(results, expected.size(), problem))
        return false;
    for (size_t i = 0; i < results.size(); i++) {
        chk_text name;
        chk_say(&name, "result %zu", i);
        osm_tensor result, wanted;
        if (!describe(expected[i], "the reference's result", wanted, problem))
            throw nb::type_error(problem->text);
        if (!describe(results[i], name.text, result, problem) ||
            !compare_one(name.text, result, wanted, c, problem))
            return false;
    }
    return true;
}

} // namespace checker
