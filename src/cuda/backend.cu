// The table of engines, and the one symbol that the back end exports.
#include <atomic>

#include "platform.h"

namespace osm_cuda {
namespace {

std::atomic<const osm_host *> current_host;

osm_status enter(const osm_host *library, int32_t device) {
    current_host = library;
    int count = 0;
    OSM_CUDA_TRY(count_devices(&count));
    if (device >= 0 && device < count)
        return OSM_OK;
    library->set_error("there is no CUDA device %d; this machine has %d", device, count);
    return OSM_ERR_DEVICE;
}

template <typename... Arguments> osm_status uncovered(Arguments...) {
    return refuse_uncovered();
}

constexpr osm_engines make_engines() {
    osm_engines table = {};
    table.keeps_counts = true;
    table.map = map;
    table.reduce = uncovered;
    table.copy = copy;
    table.index = uncovered;
    table.rank = uncovered;
    table.group = uncovered;
    table.search = uncovered;
    table.build_selection = build_selection;
    table.compress = compress;
    table.release = release;
    table.truncate = [](const osm_context *, osm_selection *selection, int64_t most) {
        selection->count = osm_min(selection->count, most);
        return OSM_OK;
    };
    table.select_into = select_into;
    table.store_count = store_count;
    table.list_coordinates = list_coordinates;
    table.expand = expand;
    table.compress_rows = compress_rows;
    table.expand_rows = expand_rows;
    return table;
}

constexpr osm_engines engines = make_engines();

} // namespace

const osm_host &host() {
    return *current_host;
}

osm_status refuse_uncovered() {
    host().set_error("the CUDA back end does not cover this call; make it on CPU tensors");
    return OSM_ERR_UNSUPPORTED;
}

} // namespace osm_cuda

extern "C" OSM_API const osm_backend osm_cuda_backend = {OSM_VERSION, sizeof(osm_engines), &osm_cuda::engines,
                                                         osm_cuda::enter};
