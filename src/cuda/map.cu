// The map engine. An element is computed by the same body as in the CPU's kernels, and so has the same bits.
#include "cuda/pointwise.h"

namespace osm_cuda {
namespace {

OSM_ON_DEVICE Element converted(const Element &value, osm_dtype from, osm_dtype to) {
    if (from == to)
        return value;
    Element result = {};
    osm_cast_any(value.bytes(), from, result.bytes(), to);
    return result;
}

#define BODY_CASE(name, body, ...)                                                                           \
    case OSM_FUNCTION_##name: return body(x);

OSM_ON_DEVICE osm_lane body_of(osm_function function, const osm_lane *x) {
    switch (function) {
        OSM_FUNCTIONS(BODY_CASE) // NOLINT(bugprone-branch-clone): functions may share a body
    case OSM_FUNCTION_IDENTITY:
    case OSM_FUNCTION_SLOTS: break;
    }
    return x[0];
}

#define FIXED_CASE(name, body, ...)                                                                          \
    if constexpr (Function == OSM_FUNCTION_##name)                                                           \
        result = body(x);

// The same for a constant, which spares the compiler the other bodies.
template <osm_function Function> OSM_ON_DEVICE osm_lane body_of(const osm_lane *x) {
    osm_lane result = x[0];
    OSM_FUNCTIONS(FIXED_CASE)
    return result;
}

// Any formula. Its function and dtypes are looked at for each element, which takes longer than the memory
// does.
struct Apply {
    osm_function function;
    osm_signature signature;
    osm_dtype dtype, rounding, to, from[OSM_MAX_ARITY];

    template <typename... Elements> OSM_ON_DEVICE Element operator()(const Elements &...elements) const {
        const Element given[] = {elements...};
        osm_lane x[OSM_MAX_ARITY] = {};
        OSM_UNROLL
        for (size_t i = 0; i < sizeof...(Elements); i++) {
            const int form = signature.takes[i];
            if (form != 0)
                x[i] = osm_load_lane(converted(given[i], from[i], osm_resolve(form, dtype)).bytes(),
                                     osm_resolve(form, dtype), osm_held_as(form, signature.traits, dtype));
        }
        Element result = {};
        osm_store_lane(result.bytes(), body_of(function, x),
                       osm_held_as(signature.gives, signature.traits, dtype));
        return converted(converted(result, osm_resolve(signature.gives, dtype), rounding), rounding, to);
    }
};

// A formula whose operands need no cast, with all that as constants.
template <osm_function Function, osm_dtype Dtype, osm_dtype To> struct Fixed {
    template <typename... Elements> OSM_ON_DEVICE Element operator()(const Elements &...elements) const {
        constexpr osm_signature signature = osm_signatures[Function];
        return apply(std::index_sequence_for<Elements...>{}, signature, elements...);
    }

    template <size_t... I, typename... Elements>
    static OSM_ON_DEVICE Element apply(std::index_sequence<I...>, const osm_signature &signature,
                                       const Elements &...elements) {
        const osm_lane x[OSM_MAX_ARITY] = {
            osm_load_lane(elements.bytes(), osm_resolve(signature.takes[I], Dtype),
                          osm_held_as(signature.takes[I], signature.traits, Dtype))...};
        Element result = {};
        osm_store_lane(result.bytes(), body_of<Function>(x),
                       osm_held_as(signature.gives, signature.traits, Dtype));
        return converted(result, osm_resolve(signature.gives, Dtype), To);
    }
};

struct Put : Masked {
    OSM_ON_DEVICE Element operator()(const Element &, const Element &value) const {
        return value;
    }
};

struct PutConverted : Masked {
    osm_dtype from, to;

    OSM_ON_DEVICE Element operator()(const Element &, const Element &value) const {
        return converted(value, from, to);
    }
};

// `kept` is as osm_kept_operand gives it.
osm_status write_masked(const osm_context *context, const osm_formula &formula, int kept,
                        const osm_view &dst) {
    std::array<osm_view, 3> views = {dst, *formula.operands[0], *formula.operands[3 - kept]};
    const Masked masked = {kept == 2};
    const osm_dtype from = views[2].dtype;
    if (views[2].data == dst.data && from == dst.dtype)
        return OSM_OK;
    follow_first(views);
    return on_device(context, dst.device, [&](const Queue &queue) {
        if (views[1].width > 1 || from != dst.dtype)
            return launch_pointwise<1, any_width, any_width, any_width>(
                queue, PutConverted{masked, from, dst.dtype}, views.data());
        return with_width(dst.width, [&](auto width) {
            constexpr int Width = decltype(width)::value;
            OSM_CUDA_TRY(
                (launch_groups<Width, 1, Width>(queue, Put{masked}, views.data(), int(views.size()))));
            return launch_pointwise<1, Width, 1, Width>(queue, Put{masked}, views.data());
        });
    });
}

using Views = std::array<osm_view, 1 + OSM_MAX_ARITY>;

class MapCall {
  public:
    MapCall(const osm_context *context, const osm_formula &formula, const osm_view &dst)
        : context_(context), apply_{formula.function, osm_signatures[formula.function], formula.dtype,
                                    formula.rounding, dst.dtype} {
        static const Element nothing = {};
        if (apply_.rounding == OSM_NO_DTYPE)
            apply_.rounding = dst.dtype;
        views_[0] = dst;
        for (int i = 0; i < OSM_MAX_ARITY; i++) {
            if (formula.operands[i])
                views_[1 + i] = *formula.operands[i];
            else
                osm_view_constant(&views_[1 + i], &nothing, &dst);
            apply_.from[i] = views_[1 + i].dtype;
        }
    }

    // Common calls get a kernel of their own, for the columns that it can take in groups.
    osm_status launch() {
        follow_first(views_);
        return on_device(context_, views_[0].device, [&](const Queue &queue) {
            queue_ = &queue;
            try_all(std::make_index_sequence<OSM_FUNCTION_SLOTS>{});
            try_as<OSM_FUNCTION_CHOOSE, OSM_BOOL, OSM_UINT8, OSM_INT32, OSM_INT64, OSM_FP64>();
            try_as<OSM_FUNCTION_SQRT, OSM_INT32, OSM_INT64, OSM_FP64, OSM_COMPLEX64, OSM_COMPLEX128>();
            try_casts<OSM_FP32, OSM_FP16, OSM_BF16, OSM_FP64, OSM_BOOL, OSM_UINT8, OSM_INT32, OSM_INT64>();
            try_casts<OSM_INT32, OSM_FP32, OSM_INT64>();
            try_casts<OSM_INT64, OSM_FP32, OSM_INT32>();
            try_casts<OSM_FP64, OSM_FP32>();
            try_casts<OSM_FP16, OSM_FP32>();
            try_casts<OSM_BF16, OSM_FP32>();
            OSM_CUDA_TRY(status_);
            return launch_pointwise<1, any_width, any_width, any_width, any_width, any_width>(queue, apply_,
                                                                                              views_.data());
        });
    }

  private:
    template <osm_function Function, osm_dtype Dtype, osm_dtype To, size_t... I>
    void try_fixed(std::index_sequence<I...>) {
        constexpr const osm_signature &signature = osm_signatures[Function];
        if (apply_.function == Function && apply_.dtype == Dtype && apply_.rounding == To &&
            apply_.to == To && ((apply_.from[I] == osm_resolve(signature.takes[I], Dtype)) && ...))
            status_ = launch_groups<osm_width(To), osm_width(osm_resolve(signature.takes[I], Dtype))...>(
                *queue_, Fixed<Function, Dtype, To>{}, views_.data(), int(views_.size()));
    }

    template <osm_function Function, osm_dtype Dtype, osm_dtype... Rest> void try_as() {
        constexpr const osm_signature &signature = osm_signatures[Function];
        constexpr osm_dtype to = signature.gives == OSM_WIDE ? Dtype : osm_resolve(signature.gives, Dtype);
        if constexpr (osm_dtype_in(Dtype, uint64_t(signature.dtypes)))
            try_fixed<Function, Dtype, to>(std::make_index_sequence<osm_arity(&signature)>{});
        if constexpr (sizeof...(Rest) > 0)
            try_as<Function, Rest...>();
    }

    template <osm_function Function> void try_usual() {
        if constexpr (osm_signatures[Function].dtypes == OSM_SET_BOOL)
            try_as<Function, OSM_BOOL>();
        else if constexpr (Function != OSM_FUNCTION_IDENTITY &&
                           osm_signatures[Function].takes[0] != OSM_FACTOR &&
                           osm_signatures[Function].takes[3] == 0)
            try_as<Function, OSM_FP16, OSM_BF16, OSM_FP32>();
    }

    template <size_t... Function> void try_all(std::index_sequence<Function...>) {
        (try_usual<osm_function(Function)>(), ...);
    }

    template <osm_dtype To, osm_dtype... From> void try_casts() {
        (try_fixed<OSM_FUNCTION_IDENTITY, From, To>(std::index_sequence<0>{}), ...);
    }

    const osm_context *context_;
    Apply apply_;
    Views views_;
    const Queue *queue_ = nullptr;
    osm_status status_ = OSM_OK;
};

} // namespace

osm_status map(const osm_context *context, const osm_formula *formula, osm_view *dst) {
    const bool needs_long_double =
        formula->function == OSM_FUNCTION_RSQRT && osm_dtype_in(formula->dtype, OSM_SET_COMPLEX);
    if (needs_long_double ||
        !osm_dtype_in(formula->dtype, uint64_t(osm_signatures[formula->function].dtypes)))
        return refuse_uncovered();
    if (dst->count == 0)
        return OSM_OK;
    const int kept = osm_kept_operand(formula, dst);
    return kept > 0 ? write_masked(context, *formula, kept, *dst) : MapCall(context, *formula, *dst).launch();
}

} // namespace osm_cuda
