#include "subset.h"

#include <algorithm>

#include "arrow.h"
#include "recycling.h"
#include "terms.h"

namespace binding {
namespace {

template <typename Call> void run(double elements, Call call) {
    osm_status status = OSM_OK;
    {
        const ReleasedGil gil(elements);
        status = call();
    }
    check(status);
}

class Subset {
  public:
    // False if the terms need settling first.
    bool find(const nb::tuple &given, bool settled) {
        Terms terms;
        if (!terms.read(given, settled))
            return false;
        osm_subset *found = nullptr;
        const size_t count = given.size();
        run(terms.rows(), [&] { return osm_subset_create(context(), terms.data(), count, &found); });
        rows_.reset(found);
        rank_ = osm_subset_shape(found, &sizes_);
        for (int axis = 0; axis < rank_; axis++)
            size_ *= sizes_[axis];
        return true;
    }

    int64_t count() const {
        return osm_subset_count(rows_.get());
    }

    int rank() const {
        return rank_;
    }

    nb::tuple shape() const {
        nb::list sizes;
        for (int axis = 0; axis < rank_; axis++)
            sizes.append(sizes_[axis]);
        return nb::tuple(sizes);
    }

    // None unless it is an ndarray that holds no objects, and has the subset's shape from `axis` on.
    nb::object compress(nb::handle array, int axis) const {
        osm_tensor self, out;
        int rank = 0;
        if (!describe_opaque(array, self, rank) || axis < 0 || axis + rank_ > rank || rank_ == 0 ||
            !std::equal(sizes_, sizes_ + rank_, self.shape + axis))
            return nb::none();
        out = self;
        nb::object result = new_spliced(array, axis, rank_, count(), out);
        run(broadcast_elements(&self, 1),
            [&] { return osm_subset_compress(context(), rows_.get(), &self, axis, &out); });
        return result;
    }

    nb::object nonzero() const {
        const int64_t shape[] = {count(), rank_};
        return written(osm_dense(nullptr, OSM_INT64, 2, shape), count() * rank_, osm_subset_nonzero);
    }

    nb::object mask() const {
        return written(osm_dense(nullptr, OSM_BOOL, rank_, sizes_), size_, osm_subset_mask);
    }

    ArrowChunks packed() const {
        osm_column *column = nullptr;
        check(osm_subset_column(rows_.get(), &column));
        return {{column, osm_column_release}};
    }

    void filter(ArrowChunks &data, bool shares_views) const {
        static const osm_memory recycled = {[](void *, size_t bytes) { return take_block(bytes); },
                                            [](void *, void *block, size_t) { give_block_back(block); }};
        const auto apply = shares_views ? osm_subset_filter_sharing : osm_subset_filter;
        run(double(size_), [&] { return apply(context(), rows_.get(), data.column.get(), &recycled); });
    }

  private:
    nb::object written(osm_tensor out, int64_t elements, decltype(osm_subset_mask) write) const {
        nb::object result = new_array(out, size_t(elements) * osm_dtype_size(out.dtype), {}, &out.data);
        if (!result)
            throw std::bad_alloc();
        run(double(size_), [&] { return write(context(), rows_.get(), &out); });
        return result;
    }

    std::unique_ptr<osm_subset, void (*)(osm_subset *)> rows_{nullptr, osm_subset_release};
    const int64_t *sizes_ = nullptr;
    int rank_ = 0;
    int64_t size_ = 1;
};

nb::object find_subset(const nb::tuple &terms, bool settled) {
    Subset subset;
    return subset.find(terms, settled) ? nb::cast(std::move(subset)) : nb::none();
}

// Both steps in one call, for a small one's sake, on an array or a tuple of them. None if any step gives
// that.
nb::object filter_plain(nb::handle data, const nb::tuple &terms) {
    const bool is_tuple = PyTuple_CheckExact(data.ptr());
    const size_t count = is_tuple ? size_t(PyTuple_GET_SIZE(data.ptr())) : 0;
    for (size_t i = 0; i < count; i++)
        if (!is_opaque(PyTuple_GET_ITEM(data.ptr(), i)))
            return nb::none();
    Subset subset;
    if ((!is_tuple && !is_opaque(data)) || !subset.find(terms, false) || subset.rank() != 1)
        return nb::none();
    if (!is_tuple)
        return subset.compress(data, 0);
    nb::object results = nb::steal(PyTuple_New(Py_ssize_t(count)));
    if (!results)
        throw nb::python_error();
    for (size_t i = 0; i < count; i++) {
        nb::object result = subset.compress(PyTuple_GET_ITEM(data.ptr(), i), 0);
        if (result.is_none())
            return result;
        PyTuple_SET_ITEM(results.ptr(), i, result.release().ptr());
    }
    return results;
}

// The same for compress of a tuple. Whatever that refuses gives None.
nb::object compress_plain(const nb::tuple &arrays, nb::handle mask) {
    osm_tensor tensor;
    osm_dtype dtype = OSM_NO_DTYPE;
    for (const nb::handle array : arrays)
        if (!describe_numbers(array, dtype, tensor))
            return nb::none();
    if (!describe_numbers(mask, dtype, tensor) || dtype != OSM_BOOL)
        return nb::none();
    return filter_plain(arrays,
                        nb::make_tuple(nb::make_tuple(int(OSM_TEST_TRUE), mask, nb::none(), nb::tuple())));
}

} // namespace

void define_subset(nb::module_ &module) {
    nb::class_<Subset>(module, "Subset")
        .def_prop_ro("count", &Subset::count)
        .def_prop_ro("shape", &Subset::shape)
        .def("compress", &Subset::compress)
        .def("nonzero", &Subset::nonzero)
        .def("mask", &Subset::mask)
        .def("packed", &Subset::packed)
        .def("filter", &Subset::filter, nb::arg(), nb::arg("shares_views") = false);
    module.def("find_subset", find_subset);
    module.def("compress_plain", compress_plain);
    module.def("filter_plain", filter_plain);
    module.attr("max_terms") = OSM_MAX_TERMS;
}

} // namespace binding
