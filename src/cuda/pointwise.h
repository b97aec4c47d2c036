// The one loop for work that takes the same position of each operand: any number of inputs, in any layouts.
#ifndef OSM_CUDA_POINTWISE_H
#define OSM_CUDA_POINTWISE_H

#include <algorithm>
#include <array>
#include <utility>

#include "cuda/operand.h"
#include "platform.h"

namespace osm_cuda {

// A body that derives from this has a mask as its first input. Its result is stored only where the mask's
// truth is `stores_where`.
struct Masked {
    bool stores_where;
};

template <typename Body, int Lanes, int Out, int... In> struct Pointwise {
    static constexpr int widest = Lanes * std::max({Out, In...});
    static constexpr int batch = Out == any_width                    ? 1
                                 : widest == 16                      ? 2
                                 : widest <= 2 && sizeof...(In) == 1 ? 8
                                                                     : 4;
    static constexpr int per_block = batch * block_threads;

    struct Shared {};

    Body body;
    int64_t count;
    Operand dst, sources[sizeof...(In)];

    OSM_ON_DEVICE void operator()(Block &block, int64_t index, Shared &) const {
        const int64_t base = index * per_block;
        const int end = int(osm_min(count - base, per_block));
        block.each([&](int thread) {
            if (thread < end)
                load(batch_from<batch>(base, thread, end), std::make_index_sequence<sizeof...(In)>{});
        });
    }

  private:
    template <size_t... Source>
    OSM_ON_DEVICE void load(const Positions<batch> &positions, std::index_sequence<Source...>) const {
        compute(positions, sources[Source].template load<In, Lanes>(positions)...);
    }

    OSM_ON_DEVICE void compute(const Positions<batch> &positions,
                               const Batch<Value<In * Lanes>, batch> &...values) const {
        Batch<Value<Out * Lanes>, batch> results;
        OSM_UNROLL
        for (int i = 0; i < batch; i++) {
            OSM_UNROLL
            for (int lane = 0; lane < Lanes; lane++) {
                const Element result = body(element_in<In>(values[i].bytes(), lane)...);
                memcpy(results[i].bytes() + lane * Out, &result, sizeof(Value<Out>));
            }
        }
        if constexpr (std::is_base_of_v<Masked, Body>)
            store_masked<In...>(dst.locate(positions), results, values...);
        else
            dst.store<Out, Lanes>(positions, results);
    }

    template <int Mask, int Other>
    OSM_ON_DEVICE void store_masked(const Batch<char *, batch> &places,
                                    const Batch<Value<Out * Lanes>, batch> &results,
                                    const Batch<Value<Mask * Lanes>, batch> &masks,
                                    const Batch<Value<Other * Lanes>, batch> &) const {
        OSM_UNROLL
        for (int i = 0; i < batch; i++) {
            Batch<bool, Lanes> stores;
            bool stores_all = true;
            OSM_UNROLL
            for (int lane = 0; lane < Lanes; lane++) {
                const Element mask = element_in<Mask>(masks[i].bytes(), lane); // an integer or bool
                stores[lane] = ((mask.words[0] | mask.words[1]) != 0) == body.stores_where;
                stores_all &= stores[lane];
            }
            if (stores_all) {
                dst.write<Out, Lanes, 1>({places[i]}, {results[i]});
            } else if constexpr (Lanes > 1) {
                OSM_UNROLL
                for (int lane = 0; lane < Lanes; lane++) {
                    Bits<Out> result;
                    memcpy(&result, results[i].bytes() + lane * Out, Out);
                    if (stores[lane])
                        *reinterpret_cast<Bits<Out> *>(places[i] + lane * Out) = result;
                }
            }
        }
    }

    template <int Width> static OSM_ON_DEVICE Element element_in(const char *group, int lane) {
        Element element = {};
        memcpy(&element, group + lane * Width, sizeof(Value<Width>));
        return element;
    }
};

// Orders the axes of views of one shape, which are not empty, for the first of them.
template <size_t Count> void follow_first(std::array<osm_view, Count> &views) {
    std::array<osm_view *, Count> group;
    std::transform(views.begin(), views.end(), group.begin(), [](osm_view &view) { return &view; });
    osm_views_follow_first(group.data(), int(Count));
}

// views[0] = body(views[1], ...), on Elements that are extended by zeros. The widths are the views', or all
// any_width, which is slower.
template <int Lanes, int Out, int... In, typename Body>
osm_status launch_pointwise(const Queue &queue, const Body &body, const osm_view *views) {
    if (views[0].count == 0)
        return OSM_OK;
    const int64_t columns = views[0].shape[views[0].rank - 1];
    Pointwise<Body, Lanes, Out, In...> work = {body, views[0].count / columns * (columns / Lanes),
                                               Operand::of(views[0], Lanes)};
    for (size_t source = 0; source < sizeof...(In); source++)
        work.sources[source] = Operand::of(views[1 + source], Lanes);
    return queue.for_each_block(osm_ceil_div(work.count, work.per_block), work);
}

// The same, with a thread taking 16 bytes of the widest at a time, as far as the layouts allow. It leaves the
// views as the columns that remain.
template <int Out, int... In, typename Body>
osm_status launch_groups(const Queue &queue, const Body &body, osm_view *views, int count) {
    constexpr int lanes = OSM_MAX_WIDTH / std::max({Out, In...});
    const int64_t columns = views[0].shape[views[0].rank - 1], grouped = columns - columns % lanes;
    if (grouped == 0 || (lanes > 1 && !std::all_of(views, views + count, [](const osm_view &view) {
                             return can_group(view, lanes);
                         })))
        return OSM_OK;
    OSM_CUDA_TRY((launch_pointwise<lanes, Out, In...>(queue, body, views)));
    for (int i = 0; i < count; i++)
        views[i] = columns_of(views[i], grouped, columns);
    return OSM_OK;
}

} // namespace osm_cuda

#endif
