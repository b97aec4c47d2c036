#include "filter/subset.h"

#include <algorithm>

#include "base/cache.h"
#include "call/operator.h"
#include "call/subset.h"
#include "filter/arrow.h"
#include "filter/terms.h"

namespace binding {
namespace {

template <typename Work> void run(double elements, Work work) {
    osm_status status = OSM_OK;
    {
        const ReleasedGil gil(elements);
        status = work();
    }
    check(status);
}

// False if the terms have to be lowered first.
bool find(const nb::tuple &given, bool are_lowered, Subset &subset) {
    Terms terms;
    if (!terms.read(given, are_lowered))
        return false;
    osm_subset *found = nullptr;
    const size_t count = given.size();
    run(terms.rows(), [&] { return osm_subset_create(context(), terms.data(), count, &found); });
    subset.rows.reset(found);
    return true;
}

nb::object find_subset(const nb::tuple &terms, bool are_lowered) {
    Subset subset;
    return find(terms, are_lowered, subset) ? nb::cast(std::move(subset)) : nb::none();
}

nb::tuple shape_of(const Subset &subset) {
    return nb::tuple(layout_of(osm_subset_as_mask(subset.rows.get()))[1]);
}

// Its first row, and whether the others follow without a gap.
nb::tuple span_of(const Subset &subset) {
    int64_t first = 0;
    const bool is_run = osm_subset_is_run(subset.rows.get(), &first);
    return nb::make_tuple(first, is_run);
}

// Reads an ndarray of any dtype that holds no objects as bytes to move, and gives results that dtype again.
class OpaqueArrays final : public NdArrays {
  public:
    bool read(nb::object &array, const Parameter &, bool /*is_written*/, osm_tensor &tensor) override {
        model_ = array;
        return describe_opaque(array, tensor);
    }

    nb::object allocate(size_t /*index*/, osm_tensor &layout, size_t bytes) override {
        return new_opaque(model_, layout, bytes);
    }

  private:
    nb::handle model_;
};

// None unless it is such an array, with an axis to match a subset of rank 1.
nb::object rows_of(const Subset &subset, nb::handle array, int axis) {
    static const Operator &compress = *new Operator("compress"); // which must outlive Python
    const osm_tensor mask = osm_subset_as_mask(subset.rows.get());
    OpaqueArrays arrays;
    Call call(arrays);
    if (!call.add(compress.signature[0], array) || mask.rank != 1 || axis >= rank_of(array) ||
        call.inputs[0]->shape[axis] != mask.shape[0])
        return nb::none();
    static_cast<osm_tensor &>(call.inputs.add()) = mask;
    call.add(compress.signature[2], nb::int_(axis));
    call.add(compress.signature[3], nb::none());
    call.add_count();
    return compress.run(call);
}

ArrowChunks packed(const Subset &subset) {
    osm_column *column = nullptr;
    check(osm_subset_column(subset.rows.get(), &column));
    return {{column, osm_column_release}};
}

void filter(const Subset &subset, ArrowChunks &data, bool shares_views) {
    static const osm_memory cached = {[](void *, size_t bytes) { return take_block(bytes); },
                                      [](void *, void *block, size_t) { give_block_back(block); }};
    const auto apply = shares_views ? osm_subset_filter_sharing : osm_subset_filter;
    run(double(osm_column_length(data.column.get())),
        [&] { return apply(context(), subset.rows.get(), data.column.get(), &cached); });
}

// find_subset and rows_of in one call, for a small one's sake, on an array or a tuple of them. None if either
// gives that.
nb::object filter_arrays(nb::handle data, const nb::tuple &terms) {
    const bool is_tuple = PyTuple_CheckExact(data.ptr());
    PyObject *const one = data.ptr(), *const *arrays = is_tuple ? PySequence_Fast_ITEMS(one) : &one;
    const size_t count = is_tuple ? size_t(PyTuple_GET_SIZE(one)) : 1;
    Subset subset;
    if (!std::all_of(arrays, arrays + count, is_opaque) || !find(terms, false, subset))
        return nb::none();
    if (!is_tuple)
        return rows_of(subset, data, 0);
    nb::list results;
    for (size_t i = 0; i < count; i++) {
        nb::object result = rows_of(subset, arrays[i], 0);
        if (result.is_none())
            return result;
        results.append(result);
    }
    return nb::tuple(results);
}

} // namespace

void define_subset(nb::module_ &module) {
    subset_type =
        nb::class_<Subset>(module, "Subset")
            .def_prop_ro("count", [](const Subset &subset) { return osm_subset_count(subset.rows.get()); })
            .def_prop_ro("shape", shape_of)
            .def_prop_ro("span", span_of)
            .def("rows_of", rows_of)
            .def("packed", packed)
            .def("filter", filter, nb::arg(), nb::arg("shares_views") = false);
    module.def("find_subset", find_subset);
    module.def("filter_arrays", filter_arrays);
    module.attr("max_terms") = OSM_MAX_TERMS;
}

} // namespace binding
