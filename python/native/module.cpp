// opsmith._native. Its types are in _native.pyi.
#include "accelerate/served.h"
#include "base/cache.h"
#include "base/ndarray.h"
#include "base/threads.h"
#include "call/define.h"
#include "filter/arrow.h"
#include "filter/subset.h"

NB_MODULE(_native, module) { // NOLINT(performance-unnecessary-value-param): nanobind's signature
    binding::import_numpy();
    binding::start_caching();
    // Operators are module-level objects that other libraries may keep until after shutdown.
    nb::set_leak_warnings(false);
    module.attr("version") = osm_version();
    module.attr("max_threads") = OSM_MAX_THREADS;
    module.attr("bfloat16") = binding::bfloat16_stand_in();
    module.def("aligned", [](nb::object array) { // itself, or a copy if it is misaligned or byte-swapped
        osm_tensor unused;
        binding::describe_ndarray(array, "the array", false, unused);
        return array;
    });
    module.def("from_capsule", binding::array_from_capsule);
    module.def("empty_cache", binding::empty_cache);
    module.def("get_threads", binding::get_threads);
    module.def("set_threads", binding::set_threads);
    binding::define_calls(module);
    binding::define_arrow(module);
    binding::define_subset(module);
    binding::torch::define_serving(module);
}
