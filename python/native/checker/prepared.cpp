#include "checker/prepared.h"

#include <cstring>

namespace checker {
namespace {

// Keeps the strides, and the distance from an address that malloc could have given.
void freeze(chk_arg &arg, nb::object array) {
    binding::describe_ndarray(array, "an array from prepare", false, arg.layout);
    const char *data = static_cast<char *>(std::exchange(arg.layout.data, nullptr));
    int64_t lowest = 0, highest = 0;
    if (chk_count(&arg.layout) == 0 || !chk_reach(&arg.layout, &lowest, &highest))
        return;
    const int64_t width = chk_dtype(arg.layout.dtype)->width;
    const int64_t lead = int64_t(uintptr_t(data + lowest * width) % alignof(std::max_align_t)) / width;
    arg.offset = lead - lowest;
    arg.data.kind = CHK_LISTED;
    arg.data.listed = static_cast<char *>(chk_allocate(size_t(chk_storage_count(&arg)), size_t(width)));
    arg.data.listed_count = chk_storage_count(&arg);
    std::memcpy(arg.data.listed + lead * width, data + lowest * width,
                size_t((highest - lowest + 1) * width));
}

} // namespace

Case with_tensors(const chk_case &c, const nb::list &tensors) {
    chk_case bare = c;
    bare.arg_count = 0;
    bare.changed_arg = -1;
    Case made(chk_copy_case(&bare));
    for (const nb::handle tensor : tensors) {
        chk_arg &arg = *chk_add_arg(&made.c, CHK_TENSOR);
        arg.name = chk_format("%s", nb::str(tensor[0]).c_str());
        freeze(arg, tensor[1]);
        arg.fp8 = chk_format8_named(nb::str(tensor[2]).c_str());
        arg.result = nb::cast<int>(tensor[3]);
        arg.backward = nb::cast<bool>(tensor[4]);
    }
    uint64_t named = 0;
    for (int a = chk_next_tensor(&c, -1); a >= 0; a = chk_next_tensor(&c, a)) {
        const osm_dtype dtype = c.args[a].layout.dtype;
        if (chk_is_floating(dtype) && !(std::exchange(named, named | uint64_t(1) << dtype) >> dtype & 1))
            chk_add_arg(&made.c, CHK_TENSOR)->layout = osm_vector(nullptr, dtype, 0);
    }
    return made;
}

} // namespace checker
