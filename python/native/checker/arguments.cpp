#include "checker/arguments.h"

#include <cstdlib>
#include <cstring>

#include <nanobind/ndarray.h>

extern "C" {
#include "check/base/memory.h"
#include "check/case/generate.h"
#include "check/reference/bind.h"
#include "check/reference/pin.h"
}

namespace checker {
namespace {

using TensorMaker = std::function<nb::object(int position)>;

nb::tuple tuple_of(const int64_t *items, size_t count) {
    nb::list list;
    for (size_t i = 0; i < count; i++)
        list.append(items[i]);
    return nb::tuple(list);
}

nb::tuple layout_of(const chk_arg &tensor) {
    const osm_tensor &layout = tensor.layout;
    const char *dtype = tensor.fp8 == CHK_E4M3   ? "float8_e4m3fn"
                        : tensor.fp8 == CHK_E5M2 ? "float8_e5m2"
                                                 : chk_dtype(layout.dtype)->numpy_name;
    return nb::make_tuple(dtype, tuple_of(layout.shape, size_t(layout.rank)),
                          tuple_of(layout.strides, size_t(layout.rank)),
                          chk_count(&layout) > 0 ? tensor.offset : 0);
}

size_t storage_bytes(const chk_arg &tensor) {
    return size_t(chk_storage_count(&tensor) * chk_dtype(tensor.layout.dtype)->width);
}

// A name that is no dtype's is passed on as the case spells it.
nb::object attribute_object(const osm_value &value, const char *spelling, nb::handle kind) {
    switch (value.kind) {
    case OSM_VALUE_NONE: break;
    case OSM_VALUE_INT: return nb::int_(value.as.i);
    case OSM_VALUE_UINT: return nb::int_(value.as.u);
    case OSM_VALUE_REAL: return nb::float_(value.as.real);
    case OSM_VALUE_COMPLEX: return nb::steal(PyComplex_FromDoubles(value.as.parts[0], value.as.parts[1]));
    case OSM_VALUE_STRING: return text_or_none(value.as.string);
    case OSM_VALUE_DTYPE:
        return value.as.dtype == OSM_NO_DTYPE
                   ? text_or_none(spelling)
                   : call_python(kind.attr("dtype"), nb::make_tuple(chk_dtype(value.as.dtype)->numpy_name));
    case OSM_VALUE_INTS: return tuple_of(value.as.ints.items, value.as.ints.count);
    }
    return nb::none();
}

nb::object number_object(osm_dtype dtype, long double real, double imaginary) {
    switch (chk_kind_of(dtype)) {
    case CHK_BOOL_KIND: return nb::bool_(real != 0);
    case CHK_INTEGER_KIND: return real < 0 ? nb::int_(int64_t(real)) : nb::int_(uint64_t(real));
    case CHK_REAL_KIND: return nb::float_(double(real));
    default: return nb::steal(PyComplex_FromDoubles(double(real), imaginary));
    }
}

nb::object input_object(const chk_call &call, int index, const std::function<nb::object(int)> &make_tensor) {
    const osm_tensor &input = call.inputs[index];
    if (!chk_is_number(&input))
        return chk_is_tensor(&input) ? make_tensor(index) : nb::none();
    const double imaginary = input.dtype == OSM_COMPLEX128 ? static_cast<const double *>(input.data)[1] : 0;
    return number_object(input.dtype, chk_load_one(chk_dtype(input.dtype)->part, input.data), imaginary);
}

// A bool that is neither 0 nor 1 keeps its value.
osm_dtype type_in_file(const chk_arg &number, long double value) {
    const bool fits = number.written_as != OSM_BOOL || value == 0 || value == 1;
    return number.written_as && fits ? number.written_as : number.layout.dtype;
}

// Unless it `keeps_types`, a constant that is a whole number is an int, and a tuple is a list.
nb::object written_value(const chk_case &c, int position, const TensorMaker &make_tensor, bool keeps_types) {
    const chk_arg &arg = c.args[position];
    if (arg.kind == CHK_TENSOR)
        return make_tensor(position);
    if (arg.kind == CHK_NUMBER) {
        const long double value = chk_generate_number(&c, position, seed);
        const osm_dtype dtype = keeps_types ? type_in_file(arg, value) : arg.layout.dtype;
        return number_object(arg.imaginary != 0 ? OSM_COMPLEX128 : dtype, value, arg.imaginary);
    }
    if (arg.kind != CHK_LIST)
        return text_or_none(arg.string);
    nb::list items;
    for (int a = position + 1; a < c.arg_count; a++)
        if (c.args[a].owner == position)
            items.append(written_value(c, a, make_tensor, keeps_types));
    if (keeps_types && std::strstr(arg.type, "tuple"))
        return nb::tuple(items);
    return nb::borrow(items);
}

// A dtype that is left out may follow the case's out, which fn does not get.
bool takes_default(const chk_binding &binding, size_t p, const osm_value &value) {
    const int position = binding.param_args[p];
    const osm_value usual = osm_param_default(osm_op_param(binding.call.op, p));
    return (position < 0 || binding.c->args[position].kind == CHK_ABSENT) &&
           (value.kind != OSM_VALUE_DTYPE || (usual.kind == value.kind && usual.as.dtype == value.as.dtype));
}

void require_memory(const chk_case &c) {
    constexpr double copies = 4; // the original, fn's, the reference's, and about as much for results
    double need = 0;
    for (int a = 0; a < c.arg_count; a++)
        if (c.args[a].kind == CHK_TENSOR)
            need += copies * double(chk_storage_count(&c.args[a])) *
                    double(chk_dtype(c.args[a].layout.dtype)->width);
    if (need > 1 << 20 && need > chk_available_memory("")) {
        PyErr_Format(PyExc_MemoryError, "needs %s of memory, and %s is available", chk_bytes_text(need).text,
                     chk_bytes_text(chk_available_memory("")).text);
        throw nb::python_error();
    }
}

} // namespace

Block::Block(size_t bytes) {
    constexpr size_t alignment = 64;
    void *memory = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
    if (!memory)
        throw std::bad_alloc();
    owner_ = nb::capsule(memory, [](void *held) noexcept { std::free(held); });
}

nb::object Block::array(nb::handle kind, const chk_arg &tensor, size_t start) const {
    nb::ndarray<nb::numpy, uint8_t> storage(data() + start, {storage_bytes(tensor)}, owner_);
    return call_python(kind.attr("array"), nb::tuple(nb::make_tuple(storage.cast()) + layout_of(tensor)));
}

nb::list declared_arguments(const chk_binding &binding, nb::handle kind,
                            const std::function<nb::object(int index)> &make_input) {
    nb::list arguments;
    size_t needed = 0;
    int inputs = 0, attributes = 0;
    for (size_t p = 0; const osm_param *param = osm_op_param(binding.call.op, p); p++) {
        if (chk_param_is(param, OSM_PARAM_LIST)) {
            nb::list tensors;
            while (inputs < binding.call.input_count)
                tensors.append(make_input(inputs++));
            arguments.append(nb::make_tuple(osm_param_name(param), tensors));
            needed = arguments.size();
        } else if (osm_param_role(param) == OSM_ROLE_INPUT) {
            const nb::object input = input_object(binding.call, inputs++, make_input);
            arguments.append(nb::make_tuple(osm_param_name(param), input));
            needed = input.is_none() ? needed : arguments.size();
        } else if (osm_param_role(param) == OSM_ROLE_ATTRIBUTE) {
            const osm_value &value = binding.call.attributes[attributes++];
            const int position = binding.param_args[p];
            const char *spelling = position < 0 ? nullptr : binding.c->args[position].string;
            const bool is_truth =
                chk_param_is(param, OSM_PARAM_BOOLEAN) && value.kind == OSM_VALUE_INT && value.as.u <= 1;
            arguments.append(
                nb::make_tuple(osm_param_name(param), is_truth ? nb::bool_(value.as.i != 0)
                                                               : attribute_object(value, spelling, kind)));
            needed = takes_default(binding, p, value) ? needed : arguments.size();
        }
    }
    return nb::steal<nb::list>(PyList_GetSlice(arguments.ptr(), 0, Py_ssize_t(needed)));
}

nb::list generate_arguments(const Case &original, nb::handle kind) {
    const Case fitted = fitted_to(original.c, Abilities(kind));
    const chk_case &c = fitted.c;
    require_memory(c);
    const TensorMaker generate = [&](int position) {
        const chk_arg &tensor = c.args[position];
        const Block block(storage_bytes(tensor));
        chk_generate(&c, position, seed, chk_storage_count(&tensor), block.data());
        return block.array(kind, tensor, 0);
    };
    chk_binding binding;
    if (bind_declared(c, &binding))
        return declared_arguments(binding, kind, [&](int i) { return generate(binding.input_args[i]); });
    int end = c.arg_count;
    while (end > 0 && (!chk_is_passed(&c.args[end - 1]) || c.args[end - 1].kind == CHK_ABSENT))
        end--;
    nb::list arguments;
    for (int a = 0; a < end; a++)
        if (chk_is_passed(&c.args[a]))
            arguments.append(
                nb::make_tuple(text_or_none(c.args[a].name), written_value(c, a, generate, true)));
    return arguments;
}

nb::dict typed_numbers(const Case &original) {
    const chk_case &c = original.c;
    nb::dict numbers;
    chk_binding binding;
    if (!bind_declared(c, &binding))
        return numbers;
    const bool has_floats = chk_is_floating(binding.call.inputs[binding.call.main_input].dtype);
    for (size_t p = 0; const osm_param *param = osm_op_param(binding.call.op, p); p++) {
        const int a = binding.param_args[p];
        if (osm_param_kind(param) == OSM_VALUE_NUMBER && a >= 0 && c.args[a].kind == CHK_NUMBER &&
            (has_floats || c.args[a].written_as == OSM_BOOL))
            numbers[osm_param_name(param)] = written_value(c, a, nullptr, true);
    }
    return numbers;
}

nb::list describe_arguments(const Case &original, const nb::callable &describe) {
    const chk_case &c = original.c;
    const Case named(chk_pin_case(&c, seed));
    const TensorMaker describe_tensor = [&](int position) {
        return call_python(describe, layout_of(c.args[position]));
    };
    nb::list arguments;
    for (int a = 0; a < c.arg_count && c.args[a].owner < 0; a++)
        arguments.append(nb::make_tuple(text_or_none(c.args[a].name ? c.args[a].name : named.c.args[a].name),
                                        written_value(c, a, describe_tensor, false)));
    return arguments;
}

} // namespace checker
