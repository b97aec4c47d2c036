// The map engine. An element is computed by the same code as in the CPU's scalar kernels, and so has the same
// bits.
#include "cuda/pointwise.h"
#include "kernels/casts.h"
#include "kernels/complex_sqrt.h"
#include "kernels/root_gradients.h"
#include "kernels/rsqrt.h"

namespace osm_cuda {
namespace {

OSM_ON_DEVICE Element converted(const Element &value, osm_dtype from, osm_dtype to) {
    const osm_dtype from_part = osm_part_dtype(from), to_part = osm_part_dtype(to);
    if (from == to)
        return value;
    Element result = {};
    osm_cast_element(value.bytes(), from_part, result.bytes(), to_part);
    if (from == from_part || (to == to_part && to != OSM_BOOL))
        return result;
    Element imaginary = {};
    osm_cast_element(from == OSM_COMPLEX64 ? Element{value.words[1]}.bytes()
                                           : Element{value.words[2], value.words[3]}.bytes(),
                     from_part, imaginary.bytes(), to_part);
    return to == OSM_BOOL ? Element{result.words[0] | imaginary.words[0]}
           : to == OSM_COMPLEX64
               ? Element{result.words[0], imaginary.words[0]}
               : Element{result.words[0], result.words[1], imaginary.words[0], imaginary.words[1]};
}

OSM_ON_DEVICE Element root(bool is_sqrt, const Element &value, osm_dtype from, osm_dtype result) {
    Element out = {};
    if (from == OSM_COMPLEX64) {
        osm_sqrt_one_complex64(value.bytes(), out.bytes());
    } else if (from == OSM_COMPLEX128) {
        osm_sqrt_one_complex128(value.bytes(), out.bytes());
    } else if (from == OSM_FP64) {
        const double x = osm_load_fp64(value.bytes()), y = is_sqrt ? sqrt(x) : osm_rsqrt_fp64(x);
        memcpy(&out, &y, sizeof y);
    } else {
        const float x = osm_load_as_fp32(value.bytes(), from);
        osm_store_from_fp32(out.bytes(), is_sqrt ? sqrtf(x) : osm_rsqrt_fp32(x), result);
    }
    return out;
}

struct Map {
    osm_function function;
    osm_dtype from, result, to;

    bool is_covered() const {
        switch (function) {
        case OSM_FUNCTION_IDENTITY:
        case OSM_FUNCTION_SIGNBIT:
        case OSM_FUNCTION_SQRT: return true;
        case OSM_FUNCTION_RSQRT: return !osm_dtype_in(from, OSM_SET_COMPLEX); // the CPU's uses long double
        }
        return false;
    }

    OSM_ON_DEVICE Element operator()(const Element &value) const {
        Element out = {};
        switch (function) {
        case OSM_FUNCTION_IDENTITY: out = converted(value, from, result); break;
        case OSM_FUNCTION_SIGNBIT:
            out.words[0] = uint32_t(osm_load_bits(&value, 8) >> (8 * osm_width(from) - 1));
            break;
        case OSM_FUNCTION_SQRT:
        case OSM_FUNCTION_RSQRT: out = root(function == OSM_FUNCTION_SQRT, value, from, result); break;
        }
        return converted(out, result, to);
    }
};

template <osm_function Function, osm_dtype From, osm_dtype To> struct FixedMap {
    OSM_ON_DEVICE Element operator()(const Element &value) const {
        return Map{Function, From, To, To}(value);
    }
};

// Common calls get a kernel in which the function and the dtypes are constants.
struct MapCall {
    const osm_context *context;
    Map map;
    const osm_view &src, &dst;
    osm_status status;

    template <osm_function Function, osm_dtype From, osm_dtype To> bool launched_as() {
        if (map.function != Function || map.from != From || map.result != To || map.to != To)
            return false;
        status = pointwise<OSM_WIDTH_OF(To), OSM_WIDTH_OF(From)>(context, FixedMap<Function, From, To>{},
                                                                 {dst, src});
        return true;
    }

    template <osm_function Function, osm_dtype... Dtypes> bool launched_keeping() {
        return (launched_as<Function, Dtypes, Dtypes>() || ...);
    }

    template <osm_function Function, osm_dtype To, osm_dtype... From> bool launched_giving() {
        return (launched_as<Function, From, To>() || ...);
    }

    osm_status launch() {
        const bool is_common =
            launched_keeping<OSM_FUNCTION_SQRT, OSM_FP16, OSM_BF16, OSM_FP32, OSM_FP64, OSM_COMPLEX64,
                             OSM_COMPLEX128>() ||
            launched_giving<OSM_FUNCTION_SQRT, OSM_FP32, OSM_BOOL, OSM_INT8, OSM_INT16, OSM_INT32, OSM_INT64,
                            OSM_UINT8, OSM_UINT16, OSM_UINT32, OSM_UINT64>() ||
            launched_keeping<OSM_FUNCTION_RSQRT, OSM_FP16, OSM_BF16, OSM_FP32, OSM_FP64>() ||
            launched_giving<OSM_FUNCTION_SIGNBIT, OSM_BOOL, OSM_FP16, OSM_BF16, OSM_FP32, OSM_FP64>() ||
            launched_giving<OSM_FUNCTION_IDENTITY, OSM_FP32, OSM_FP16, OSM_BF16, OSM_FP64, OSM_BOOL,
                            OSM_UINT8, OSM_INT32, OSM_INT64>() ||
            launched_giving<OSM_FUNCTION_IDENTITY, OSM_INT32, OSM_FP32, OSM_INT64>() ||
            launched_giving<OSM_FUNCTION_IDENTITY, OSM_INT64, OSM_FP32, OSM_INT32>() ||
            launched_giving<OSM_FUNCTION_IDENTITY, OSM_FP64, OSM_FP32>() ||
            launched_giving<OSM_FUNCTION_IDENTITY, OSM_FP16, OSM_FP32>() ||
            launched_giving<OSM_FUNCTION_IDENTITY, OSM_BF16, OSM_FP32>();
        return is_common ? status : pointwise<any_width, any_width>(context, map, {dst, src});
    }
};

struct Derive {
    bool is_sqrt;
    osm_dtype from, to;

    OSM_ON_DEVICE Element operator()(const Element &grad, const Element &result) const {
        osm_pair g, r;
        memcpy(&g, converted(grad, from, OSM_COMPLEX128).bytes(), sizeof g);
        memcpy(&r, converted(result, from, OSM_COMPLEX128).bytes(), sizeof r);
        if (osm_dtype_in(to, OSM_SET_COMPLEX))
            g = osm_complex_root_gradient(is_sqrt, g, r);
        else
            g.re = osm_real_root_gradient(is_sqrt, g.re, r.re);
        Element wide;
        memcpy(&wide, &g, sizeof g);
        return converted(wide, OSM_COMPLEX128, to);
    }
};

template <osm_dtype Dtype> struct FixedDerive {
    bool is_sqrt;

    OSM_ON_DEVICE Element operator()(const Element &grad, const Element &result) const {
        return Derive{is_sqrt, Dtype, Dtype}(grad, result);
    }

    osm_status launch(const osm_context *context, const std::array<osm_view, 3> &views) const {
        constexpr int width = OSM_WIDTH_OF(Dtype);
        return pointwise<width, width, width>(context, *this, views);
    }
};

struct Blend {
    OSM_ON_DEVICE Element operator()(const Element &mask, const Element &if_true,
                                     const Element &if_false) const {
        Element chosen;
        OSM_UNROLL
        for (size_t i = 0; i < OSM_LENGTH(chosen.words); i++)
            chosen.words[i] = (mask.words[0] | mask.words[1]) != 0 ? if_true.words[i] : if_false.words[i];
        return chosen;
    }
};

} // namespace

osm_status map(const osm_context *context, osm_function function, osm_dtype result, osm_view *src,
               osm_view *dst) {
    const Map body = {function, src->dtype, result, dst->dtype};
    return body.is_covered() ? MapCall{context, body, *src, *dst, OSM_OK}.launch() : refuse_uncovered();
}

osm_status derive(const osm_context *context, osm_function function, osm_view *grad, osm_view *result,
                  osm_view *dst) {
    const bool is_sqrt = function == OSM_FUNCTION_SQRT;
    if (!is_sqrt && function != OSM_FUNCTION_RSQRT)
        return refuse_uncovered();
    const std::array<osm_view, 3> views = {*dst, *grad, *result};
    switch (grad->dtype == dst->dtype ? dst->dtype : OSM_NO_DTYPE) {
    case OSM_FP16: return FixedDerive<OSM_FP16>{is_sqrt}.launch(context, views);
    case OSM_BF16: return FixedDerive<OSM_BF16>{is_sqrt}.launch(context, views);
    case OSM_FP32: return FixedDerive<OSM_FP32>{is_sqrt}.launch(context, views);
    default:
        return pointwise<any_width, any_width, any_width>(context, Derive{is_sqrt, grad->dtype, dst->dtype},
                                                          views);
    }
}

osm_status blend(const osm_context *context, osm_view *mask, osm_view *if_true, osm_view *if_false,
                 osm_view *dst) {
    const std::array<osm_view, 4> views = {*dst, *mask, *if_true, *if_false};
    if (mask->width > 1)
        return pointwise<any_width, any_width, any_width, any_width>(context, Blend{}, views);
    return with_width(dst->width, [&](auto width) {
        constexpr int Width = decltype(width)::value;
        return pointwise<Width, 1, Width, Width>(context, Blend{}, views);
    });
}

} // namespace osm_cuda
