#include "checker/arguments.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#include <nanobind/ndarray.h>

extern "C" {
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

nb::object input_object(const chk_binding &binding, int index, const TensorMaker &make_tensor) {
    const osm_tensor &input = binding.call.inputs[index];
    if (!chk_is_number(&input))
        return chk_is_tensor(&input) ? make_tensor(binding.input_args[index]) : nb::none();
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

// With `keeps_types`, one that may be any number, such as alpha, has the file's type. Where the data are
// integers, 2.0 stays the 2 that the declaration reads.
nb::object declared_attribute(const chk_binding &binding, size_t p, const osm_value &value, nb::handle kind,
                              bool keeps_types) {
    const osm_param *param = osm_op_param(binding.call.op, p);
    const chk_arg *arg = binding.param_args[p] < 0 ? nullptr : &binding.c->args[binding.param_args[p]];
    if (keeps_types && osm_param_kind(param) == OSM_VALUE_NUMBER && arg && arg->kind == CHK_NUMBER &&
        (arg->written_as == OSM_BOOL || chk_is_floating(binding.call.inputs[binding.call.main_input].dtype)))
        return written_value(*binding.c, binding.param_args[p], nullptr, true);
    if (chk_param_is(param, OSM_PARAM_BOOLEAN) && value.kind == OSM_VALUE_INT && value.as.u <= 1)
        return nb::bool_(value.as.i != 0);
    return attribute_object(value, arg ? arg->string : nullptr, kind);
}

nb::list declared_arguments(const chk_binding &binding, nb::handle kind, const TensorMaker &make_tensor,
                            bool keeps_types) {
    nb::list arguments;
    size_t needed = 0;
    int inputs = 0, attributes = 0;
    for (size_t p = 0; const osm_param *param = osm_op_param(binding.call.op, p); p++) {
        if (chk_param_is(param, OSM_PARAM_LIST)) {
            nb::list tensors;
            while (inputs < binding.call.input_count)
                tensors.append(input_object(binding, inputs++, make_tensor));
            arguments.append(nb::make_tuple(osm_param_name(param), tensors));
            needed = arguments.size();
        } else if (osm_param_role(param) == OSM_ROLE_INPUT) {
            const nb::object input = input_object(binding, inputs++, make_tensor);
            arguments.append(nb::make_tuple(osm_param_name(param), input));
            needed = input.is_none() ? needed : arguments.size();
        } else if (osm_param_role(param) == OSM_ROLE_ATTRIBUTE) {
            const osm_value &value = binding.call.attributes[attributes++];
            arguments.append(nb::make_tuple(osm_param_name(param),
                                            declared_attribute(binding, p, value, kind, keeps_types)));
            needed = takes_default(binding, p, value) ? needed : arguments.size();
        }
    }
    return nb::steal<nb::list>(PyList_GetSlice(arguments.ptr(), 0, Py_ssize_t(needed)));
}

nb::list written_arguments(const chk_case &c, const TensorMaker &make_tensor) {
    int end = c.arg_count;
    while (end > 0 && (!chk_is_passed(&c.args[end - 1]) || c.args[end - 1].kind == CHK_ABSENT))
        end--;
    nb::list arguments;
    for (int a = 0; a < end; a++)
        if (chk_is_passed(&c.args[a]))
            arguments.append(
                nb::make_tuple(text_or_none(c.args[a].name), written_value(c, a, make_tensor, true)));
    return arguments;
}

bool wants_gradient(const chk_case &c, const chk_arg &tensor) {
    const auto asks = [&](const chk_arg &arg) {
        return chk_is_floating(arg.layout.dtype) && arg.kind == CHK_TENSOR &&
               (arg.backward || (arg.owner >= 0 && c.args[arg.owner].backward));
    };
    return c.backward && chk_is_floating(tensor.layout.dtype) &&
           (asks(tensor) || std::none_of(c.args, c.args + c.arg_count, asks));
}

} // namespace

void Copies::copy(int index, chk_region live) {
    constexpr size_t alignment = 64; // as the checker's own memory has
    Block &block = blocks_[index];
    if (block.bytes != size_of(live) || Py_REFCNT(block.owner.ptr()) > 1) {
        void *memory = std::aligned_alloc(alignment, (size_of(live) / alignment + 1) * alignment);
        if (!memory)
            throw std::bad_alloc();
        block = {nb::capsule(memory, [](void *held) noexcept { std::free(held); }), size_of(live)};
    }
    std::memcpy(data(index), live.start, block.bytes);
}

nb::list Copies::arguments(const chk_binding &binding, const chk_place *places, nb::handle kind,
                           bool is_declared) {
    const chk_case &c = *binding.c;
    std::vector<nb::object> tensors(size_t(c.arg_count));
    for (int i = 0; i < binding.call.input_count; i++) {
        const int position = binding.input_args[i];
        if (position < 0)
            continue;
        const chk_arg &tensor = c.args[position];
        const chk_place &place = places[i];
        int first = 0;
        while (places[first].live.start != place.live.start)
            first++;
        if (first < i) {
            blocks_[i] = blocks_[first];
            tensors[size_t(position)] = tensors[size_t(binding.input_args[first])];
            continue;
        }
        copy(i, place.live);
        nb::ndarray<nb::numpy, uint8_t> storage(data(i) + (place.storage.start - place.live.start),
                                                {size_of(place.storage)}, blocks_[i].owner);
        const nb::tuple rest = nb::make_tuple(storage.cast(), chk_dtype(tensor.layout.dtype)->width,
                                              text_or_none(chk_input_name(&binding, i).text), tensor.result,
                                              wants_gradient(c, tensor));
        tensors[size_t(position)] = call_python(kind.attr("stored"), nb::tuple(layout_of(tensor) + rest));
    }
    const TensorMaker tensor_at = [&](int position) { return tensors[size_t(position)]; };
    const chk_case declared = as_declared(c);
    chk_binding by_declaration;
    return is_declared && bind_declared(declared, &by_declaration)
               ? declared_arguments(by_declaration, kind, tensor_at, c.is_outside)
               : written_arguments(c, tensor_at);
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
