#include "checker/case.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <strings.h>
#include <unistd.h>

extern "C" {
#include "check/atk/case_file.h"
#include "check/suite/suite.h"
}

namespace checker {
namespace {

struct Cases : chk_cases {
    Cases() : chk_cases() {}
    Cases(const Cases &) = delete;
    ~Cases() {
        chk_free_cases(this);
    }

    // Moves out those of one operator, or with null, all.
    nb::list take(const char *op_name) {
        nb::list taken;
        for (size_t i = 0; i < count; i++)
            if (!op_name || std::strcmp(chk_op_name(&items[i]), op_name) == 0)
                taken.append(Case(std::exchange(items[i], chk_case{})));
        return taken;
    }
};

void normalise_bools(chk_data &data) {
    if (data.kind == CHK_RANDOM_BITS) {
        data.kind = CHK_UNIFORM;
        data.low = 0;
        data.high = 1;
    }
    for (int64_t i = 0; i < data.listed_count; i++)
        data.listed[i] = char(data.listed[i] != 0);
}

bool is_output(const chk_binding *binding, int position) {
    return binding &&
           std::count(binding->output_args, binding->output_args + binding->call.output_count, position) > 0;
}

// A function has no `out`. The case can do without its own if that only says where the usual result goes.
bool depends_on_out(const chk_binding &binding) {
    const int *given = binding.output_args, count = binding.call.output_count;
    if (std::count(given, given + count, -1) == count)
        return false;
    if (binding.invalid || binding.c->expects_error)
        return true;
    chk_call usual = binding.call;
    usual.domain = {};
    std::fill_n(usual.outputs, count, osm_tensor{});
    usual.reference->describe(&usual);
    for (int i = 0; i < count; i++) {
        const osm_tensor &output = binding.call.outputs[i];
        if (output.dtype != usual.outputs[i].dtype ||
            !(chk_output_is(&binding, i, OSM_PARAM_VARIABLE_LENGTH) ||
              chk_same_shape(&output, &usual.outputs[i])))
            return true;
    }
    return false;
}

// Whether a declaration would take an argument for another, as it does the max of clamp(input, max).
bool has_misplaced_names(const chk_case &c) {
    bool in_place = false;
    const chk_op *known = chk_op_matching(c.op_name, &in_place);
    const osm_op *op = known ? osm_op_find(known->name) : nullptr;
    int args[CHK_MAX_PARAMS];
    chk_text reason;
    if (!op || !chk_assign_args(&c, op, args, &reason))
        return false;
    for (size_t p = 0; const osm_param *param = osm_op_param(op, p); p++)
        for (int a = 0; a < c.arg_count && osm_param_role(param) != OSM_ROLE_OUTPUT; a++)
            if (a != args[p] && chk_is_passed(&c.args[a]) && c.args[a].name &&
                strcasecmp(c.args[a].name, osm_param_name(param)) == 0)
                return true;
    return false;
}

// A function gets only the case's `inputs`.
bool needs_outside_reading(const chk_case &c) {
    const chk_arg *begin = c.args, *end = c.args + c.arg_count;
    return (std::any_of(begin, end, [](const chk_arg &arg) { return arg.result > 0 || arg.fp8; }) ||
            has_misplaced_names(c)) &&
           std::all_of(begin, end, [](const chk_arg &arg) { return arg.group == CHK_INPUTS; });
}

// As fill_ is.
bool is_only_in_place(const osm_op *op) {
    return std::string_view(osm_op_name(op)).back() == '_';
}

} // namespace

Abilities::Abilities(nb::handle kind)
    : negative_strides(nb::cast<bool>(kind.attr("has_negative_strides"))),
      bfloat16(nb::cast<bool>(kind.attr("has_bfloat16"))),
      any_bool_byte(nb::cast<bool>(kind.attr("has_any_bool_byte"))),
      numpy_promotion(nb::cast<bool>(kind.attr("has_numpy_promotion"))) {}

nb::list read_cases(const nb::bytes &path, nb::list &warnings) {
    Cases cases, outside;
    chk_text problem;
    size_t length = 0;
    const std::unique_ptr<char, void (*)(void *)> text(chk_read_text_file(path.c_str(), &length, &problem),
                                                       std::free);
    const bool read = text && chk_read_case_text(text.get(), length, &cases, &problem);
    for (size_t i = 0; const char *warning = chk_warning_at(&cases.warnings, i); i++)
        warnings.append(warning);
    if (!read)
        throw nb::value_error(problem.text);
    nb::list taken = cases.take(nullptr);
    chk_free_cases(&cases);
    outside.are_outside = true;
    chk_read_case_text(text.get(), length, &outside, &problem); // which leaves none if it fails
    for (size_t i = 0; i < outside.count; i++)
        if (needs_outside_reading(outside.items[i]))
            nb::cast<Case &>(taken[i]).outside = std::make_unique<Case>(chk_copy_case(&outside.items[i]));
    return taken;
}

nb::list built_in_cases(const char *op_name) {
    bool in_place = false;
    const chk_op *op = chk_op_matching(op_name, &in_place);
    if (!op)
        return {};
    Cases cases;
    chk_build_suite(&cases);
    return cases.take(op->name);
}

Case with_standard(const Case &original, const char *name) {
    chk_standard standard = CHK_MIXED_TOLERANCE;
    uint64_t ulps = 0;
    if (!chk_standard_named(name, &standard, &ulps)) {
        chk_text problem;
        chk_say(&problem,
                "standard is \"%s\"; expected md5, bits, equal, single_bm, mixed_tolerance_bm or ulp:N",
                name);
        throw nb::value_error(problem.text);
    }
    Case copy(chk_copy_case(&original.c));
    chk_set_standard(&copy.c, standard, ulps);
    return copy;
}

Case fitted_to(const chk_case &c, const Abilities &abilities) {
    Case copy(chk_copy_case(&c));
    copy.c.promotion = abilities.numpy_promotion ? OSM_PROMOTE_NUMPY : OSM_PROMOTE_TORCH;
    for (int a = 0; a < c.arg_count && !abilities.any_bool_byte; a++)
        if (c.args[a].kind == CHK_TENSOR && c.args[a].layout.dtype == OSM_BOOL)
            normalise_bools(copy.c.args[a].data);
    return copy;
}

bool bind_declared(const chk_case &c, chk_binding *binding) {
    chk_text reason;
    return !c.is_outside && chk_bind(&c, seed, binding, &reason);
}

Case as_outside(const chk_case &c) {
    Case copy(chk_copy_case(&c));
    const chk_case declared = as_declared(c);
    chk_binding binding;
    if (!c.is_outside && bind_declared(declared, &binding)) {
        if (binding.call.in_place_input >= 0)
            copy.c.args[binding.input_args[binding.call.in_place_input]].result = 1;
        copy.c.changed_arg = -1;
        if (binding.call.reference->moves_data && !c.unknown_standard)
            chk_set_standard(&copy.c, CHK_MD5, 0);
    }
    copy.c.is_outside = true;
    copy.c.optional = false;
    copy.c.label = c.backward ? nullptr : c.label; // the suite's variants of a gradient need a declaration
    return copy;
}

chk_case as_declared(const chk_case &c) {
    chk_case declared = c;
    declared.is_outside = false;
    declared.unknown_standard = nullptr;
    return declared;
}

bool is_expressible(const chk_case &c, const chk_binding *binding, const Abilities &abilities,
                    chk_text *reason) {
    static const char lacks_bfloat16[] = "NumPy has bfloat16 only through the ml_dtypes package; install it";
    const bool in_place = c.changed_arg >= 0 || (binding && binding->call.in_place_input >= 0);
    if (in_place != (binding && is_only_in_place(binding->call.op)))
        return chk_say(reason, in_place ? "the case works in place, and fn returns its result"
                                        : "the operator's function works in place, and the case does not");
    if (binding && binding->invalid && c.label && !c.expects_error && c.promotion == OSM_PROMOTE_NUMPY)
        return chk_say(reason, "the case is valid by PyTorch's rules alone: %s", binding->invalid);
    if (binding && depends_on_out(*binding))
        return chk_say(reason, "the case tests an out argument, and fn gets none");
    for (int a = 0; a < c.arg_count; a++) {
        const osm_tensor &layout = c.args[a].layout;
        if (c.args[a].kind != CHK_TENSOR || (is_output(binding, a) && !in_place))
            continue;
        if (layout.dtype == OSM_BF16 && !abilities.bfloat16)
            return chk_say(reason, "%s", lacks_bfloat16);
        if (c.args[a].fp8 && !abilities.bfloat16)
            return chk_say(reason, "NumPy has fp8 only through the ml_dtypes package; install it");
        for (int axis = 0; axis < layout.rank && !abilities.negative_strides; axis++)
            if (layout.strides[axis] < 0)
                return chk_say(reason, "a torch tensor cannot have a negative stride");
    }
    for (int i = 0; binding && i < binding->call.output_count && !abilities.bfloat16; i++)
        if (binding->call.outputs[i].dtype == OSM_BF16)
            return chk_say(reason, "%s", lacks_bfloat16);
    return true;
}

nb::object call_python(nb::handle function, const nb::tuple &arguments) {
    PyObject *result = nullptr;
    try {
        result = PyObject_CallObject(function.ptr(), arguments.ptr());
    } catch (...) { // nothing else comes out of the interpreter
        for (;;)
            pause();
    }
    if (!result)
        throw nb::python_error();
    return nb::steal(result);
}

nb::object text_or_none(const char *text) {
    if (!text)
        return nb::none();
    PyObject *decoded = PyUnicode_DecodeUTF8(text, Py_ssize_t(std::strlen(text)), "replace");
    if (!decoded)
        throw nb::python_error();
    return nb::steal(decoded);
}

} // namespace checker
