// The map engine. An element is computed by the same code as in the CPU's scalar kernels, and so has the same
// bits.
#include "kernels/casts.h"
#include "kernels/complex_sqrt.h"
#include "kernels/root_gradients.h"
#include "kernels/rsqrt.h"
#include "platform.h"

namespace osm_cuda {
namespace {

OSM_ANYWHERE Element converted(const Element &value, osm_dtype from, osm_dtype to) {
    const osm_dtype from_part = osm_part_dtype(from), to_part = osm_part_dtype(to);
    if (from == to)
        return value;
    Element result = {}, imaginary = {};
    osm_cast_element(value.bytes, from_part, result.bytes, to_part);
    if (from != from_part && (to != to_part || to == OSM_BOOL))
        osm_cast_element(value.bytes + osm_width(from_part), from_part,
                         to == OSM_BOOL ? imaginary.bytes : result.bytes + osm_width(to_part), to_part);
    result.bytes[0] = char(result.bytes[0] | imaginary.bytes[0]);
    return result;
}

OSM_ANYWHERE Element computed(osm_function function, const Element &value, osm_dtype from, osm_dtype result) {
    Element out = {};
    if (function == OSM_FUNCTION_IDENTITY)
        return converted(value, from, result);
    if (function == OSM_FUNCTION_SIGNBIT) {
        out.bytes[0] = char(uint8_t(value.bytes[osm_width(from) - 1]) >> 7);
    } else if (from == OSM_COMPLEX64) {
        osm_sqrt_one_complex64(value.bytes, out.bytes);
    } else if (from == OSM_COMPLEX128) {
        osm_sqrt_one_complex128(value.bytes, out.bytes);
    } else if (from == OSM_FP64) {
        const double x = osm_load_fp64(value.bytes),
                     root = function == OSM_FUNCTION_SQRT ? sqrt(x) : osm_rsqrt_fp64(x);
        memcpy(out.bytes, &root, sizeof root);
    } else {
        const float x = osm_load_as_fp32(value.bytes, from);
        osm_store_from_fp32(out.bytes, function == OSM_FUNCTION_SQRT ? sqrtf(x) : osm_rsqrt_fp32(x), result);
    }
    return out;
}

// Any function, dtypes and layouts, an element to a thread.
struct Map {
    Operand src, dst;
    osm_function function;
    osm_dtype from, result, to;

    OSM_ANYWHERE void operator()(int64_t position) const {
        dst.store(position, converted(computed(function, src.load(position), from, result), result, to));
    }
};

// Flat and aligned operands: a thread takes 16 bytes of the wider side. The last one takes what is left.
template <osm_function Function, osm_dtype From, osm_dtype To> struct MapVectors {
    static constexpr int in = OSM_WIDTH_OF(From), out = OSM_WIDTH_OF(To),
                         lanes = OSM_MAX_WIDTH / (in > out ? in : out);

    const char *src;
    char *dst;
    int64_t count;

    template <int Lanes> OSM_ANYWHERE void step(int64_t first) const {
        const Bits<Lanes *in> values = *reinterpret_cast<const Bits<Lanes * in> *>(src + first * in);
        Bits<Lanes * out> results;
        for (int lane = 0; lane < Lanes; lane++) {
            Element value = {};
            memcpy(value.bytes, values.bytes + lane * in, in);
            memcpy(results.bytes + lane * out, computed(Function, value, From, To).bytes, out);
        }
        *reinterpret_cast<Bits<Lanes * out> *>(dst + first * out) = results;
    }

    OSM_ANYWHERE void operator()(int64_t index) const {
        if ((index + 1) * lanes <= count)
            step<lanes>(index * lanes);
        else
            for (int64_t position = index * lanes; position < count; position++)
                step<1>(position);
    }
};

struct Request {
    const Queue &queue;
    const Map &map;
    int64_t count;
    osm_status status;

    template <osm_function Function, osm_dtype From, osm_dtype To> bool launched_as() {
        using Work = MapVectors<Function, From, To>;
        if (map.function != Function || map.from != From || map.result != To || map.to != To ||
            !map.src.is_flat_and_aligned(Work::lanes * Work::in) ||
            !map.dst.is_flat_and_aligned(Work::lanes * Work::out))
            return false;
        status = queue.for_each(osm_ceil_div(count, Work::lanes), Work{map.src.data, map.dst.data, count});
        return true;
    }

    template <osm_function Function, osm_dtype... Dtypes> bool launched_keeping() {
        return (launched_as<Function, Dtypes, Dtypes>() || ...);
    }

    template <osm_function Function, osm_dtype To, osm_dtype... From> bool launched_giving() {
        return (launched_as<Function, From, To>() || ...);
    }

    osm_status launch() {
        const bool has_vectors =
            launched_keeping<OSM_FUNCTION_SQRT, OSM_FP16, OSM_BF16, OSM_FP32, OSM_FP64, OSM_COMPLEX64,
                             OSM_COMPLEX128>() ||
            launched_giving<OSM_FUNCTION_SQRT, OSM_FP32, OSM_BOOL, OSM_INT8, OSM_INT16, OSM_INT32, OSM_INT64,
                            OSM_UINT8, OSM_UINT16, OSM_UINT32, OSM_UINT64>() ||
            launched_keeping<OSM_FUNCTION_RSQRT, OSM_FP16, OSM_BF16, OSM_FP32, OSM_FP64>() ||
            launched_giving<OSM_FUNCTION_SIGNBIT, OSM_BOOL, OSM_FP16, OSM_BF16, OSM_FP32, OSM_FP64>() ||
            launched_giving<OSM_FUNCTION_IDENTITY, OSM_FP32, OSM_FP16, OSM_BF16, OSM_FP64>() ||
            launched_giving<OSM_FUNCTION_IDENTITY, OSM_FP16, OSM_FP32>() ||
            launched_giving<OSM_FUNCTION_IDENTITY, OSM_BF16, OSM_FP32>();
        return has_vectors ? status : queue.for_each(count, map);
    }
};

struct Derive {
    Operand grad, result, dst;
    osm_dtype from, to;
    bool is_sqrt;

    OSM_ANYWHERE void operator()(int64_t position) const {
        osm_pair g, r;
        memcpy(&g, converted(grad.load(position), from, OSM_COMPLEX128).bytes, sizeof g);
        memcpy(&r, converted(result.load(position), from, OSM_COMPLEX128).bytes, sizeof r);
        if (osm_dtype_in(to, OSM_SET_COMPLEX))
            g = osm_complex_root_gradient(is_sqrt, g, r);
        else
            g.re = osm_real_root_gradient(is_sqrt, g.re, r.re);
        Element wide;
        memcpy(wide.bytes, &g, sizeof g);
        dst.store(position, converted(wide, OSM_COMPLEX128, to));
    }
};

struct Blend {
    Operand mask, if_true, if_false, dst;

    OSM_ANYWHERE void operator()(int64_t position) const {
        const bool is_true = osm_load_bits(mask.load(position).bytes, size_t(mask.width)) != 0;
        dst.store(position, is_true ? if_true.load(position) : if_false.load(position));
    }
};

} // namespace

osm_status map(const osm_context *context, osm_function function, osm_dtype result, osm_view *src,
               osm_view *dst) {
    if (function == OSM_FUNCTION_RSQRT &&
        osm_dtype_in(src->dtype, OSM_SET_COMPLEX)) // the CPU's uses long double
        return refuse_uncovered();
    if (dst->count == 0)
        return OSM_OK;
    osm_view *const views[] = {dst, src};
    osm_views_follow_first(views, 2);
    const Map work = {Operand::of(*src), Operand::of(*dst), function, src->dtype, result, dst->dtype};
    Queue queue(context, dst->device);
    return queue.run([&] { return Request{queue, work, dst->count, OSM_OK}.launch(); });
}

osm_status derive(const osm_context *context, osm_function function, osm_view *grad, osm_view *result,
                  osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    const Derive work = {Operand::of(*grad), Operand::of(*result), Operand::of(*dst),
                         grad->dtype,        dst->dtype,           function == OSM_FUNCTION_SQRT};
    Queue queue(context, dst->device);
    return queue.run([&] { return queue.for_each(dst->count, work); });
}

osm_status blend(const osm_context *context, osm_view *mask, osm_view *if_true, osm_view *if_false,
                 osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    osm_view *const views[] = {dst, mask, if_true, if_false};
    osm_views_follow_first(views, 4);
    Queue queue(context, dst->device);
    return queue.run([&] {
        return queue.for_each(dst->count, Blend{Operand::of(*mask), Operand::of(*if_true),
                                                Operand::of(*if_false), Operand::of(*dst)});
    });
}

} // namespace osm_cuda
