#include "base/ndarray.h"

#include <algorithm>
#include <cstring>

#include <nanobind/ndarray.h>

#include "base/cache.h"

#define NPY_TARGET_VERSION NPY_1_22_API_VERSION
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

namespace binding {
namespace {

using code = nb::dlpack::dtype_code;

struct dtype_row {
    osm_dtype dtype;
    const char *name;
    int number;
    code dlpack_code;
};

constexpr dtype_row dtype_rows[] = {
    {OSM_BOOL, "bool", NPY_BOOL, code::Bool},
    {OSM_INT8, "int8", NPY_INT8, code::Int},
    {OSM_INT16, "int16", NPY_INT16, code::Int},
    {OSM_INT32, "int32", NPY_INT32, code::Int},
    {OSM_INT64, "int64", NPY_INT64, code::Int},
    {OSM_UINT8, "uint8", NPY_UINT8, code::UInt},
    {OSM_UINT16, "uint16", NPY_UINT16, code::UInt},
    {OSM_UINT32, "uint32", NPY_UINT32, code::UInt},
    {OSM_UINT64, "uint64", NPY_UINT64, code::UInt},
    {OSM_FP16, "float16", NPY_FLOAT16, code::Float},
    {OSM_BF16, "bfloat16", NPY_NOTYPE, code::Bfloat},
    {OSM_FP32, "float32", NPY_FLOAT32, code::Float},
    {OSM_FP64, "float64", NPY_FLOAT64, code::Float},
    {OSM_COMPLEX64, "complex64", NPY_COMPLEX64, code::Complex},
    {OSM_COMPLEX128, "complex128", NPY_COMPLEX128, code::Complex},
};

PyDataMem_Handler cache_handler = {
    "opsmith",
    1,
    {nullptr, [](void *, size_t bytes) { return take_block(bytes); },
     [](void *, size_t count, size_t size) { return std::calloc(count, size); },
     [](void *, void *block, size_t bytes) { return std::realloc(block, bytes); },
     [](void *, void *block, size_t) { give_block_back(block); }}};

PyObject *handler_capsule;
PyArray_Descr *stand_in, *ml_bfloat16; // the second once it has been seen
osm_dtype dtypes_by_number[NPY_HALF + 1];

// While it lives, NumPy takes a block of that size from the cache.
class CacheInUse {
  public:
    explicit CacheInUse(size_t bytes)
        : usual_(nb::steal(bytes >= min_cached_bytes ? PyDataMem_SetHandler(handler_capsule) : nullptr)) {}
    CacheInUse(const CacheInUse &) = delete;
    ~CacheInUse() {
        if (usual_)
            Py_XDECREF(PyDataMem_SetHandler(usual_.ptr()));
    }

  private:
    nb::object usual_;
};

PyArrayObject *as_array(nb::handle object) {
    return reinterpret_cast<PyArrayObject *>(object.ptr());
}

osm_dtype dtype_of(PyArray_Descr *descr) {
    if (descr->type_num >= 0 && descr->type_num <= NPY_HALF && descr != stand_in)
        return dtypes_by_number[descr->type_num];
    if (descr != stand_in && std::strcmp(descr->typeobj->tp_name, "ml_dtypes.bfloat16") != 0)
        return OSM_NO_DTYPE;
    if (descr != stand_in && !ml_bfloat16)
        ml_bfloat16 = PyArray_DescrFromType(descr->type_num);
    return OSM_BF16;
}

void import_bfloat16() {
    const nb::object module = nb::steal(PyImport_ImportModule("ml_dtypes"));
    if (!module)
        raise(PyExc_TypeError,
              "the result is bfloat16, which NumPy has only through the %s package; install it", "ml_dtypes");
    if (!PyArray_DescrConverter(nb::object(module.attr("bfloat16")).ptr(), &ml_bfloat16))
        throw nb::python_error();
}

// Fills in all but the strides.
void describe_shape(PyArrayObject *array, const char *name, osm_tensor &tensor) {
    tensor.data = PyArray_DATA(array);
    tensor.dtype = dtype_of(PyArray_DESCR(array));
    tensor.device = {OSM_DEVICE_CPU, 0};
    tensor.rank = PyArray_NDIM(array);
    if (tensor.dtype == OSM_NO_DTYPE)
        raise(PyExc_TypeError,
              "%s has dtype %S; expected bool, an integer, a float or a complex of at most 64 bits a part",
              name, PyArray_DESCR(array));
    if (tensor.rank > OSM_MAX_RANK)
        raise(PyExc_ValueError, "%s has rank %d; expected 0 to %d", name, tensor.rank, OSM_MAX_RANK);
    for (int axis = 0; axis < tensor.rank; axis++)
        tensor.shape[axis] = PyArray_DIM(array, axis);
}

// False unless its elements are in native byte order, aligned, and whole elements apart.
bool describe_strides(PyArrayObject *array, osm_tensor &tensor) {
    const int shift = __builtin_ctzll(uint64_t(PyArray_ITEMSIZE(array)));
    for (int axis = 0; axis < tensor.rank; axis++) {
        const int64_t bytes = PyArray_STRIDE(array, axis);
        if (tensor.shape[axis] > 1 && (bytes & ((1 << shift) - 1)) != 0)
            return false;
        tensor.strides[axis] = bytes >> shift;
    }
    return PyArray_ISBEHAVED_RO(array);
}

// Returns a new reference.
PyArray_Descr *descr_for(osm_dtype dtype, PyArray_Descr *bfloat16) {
    if (dtype != OSM_BF16)
        return PyArray_DescrFromType(dtype_rows[dtype - OSM_BOOL].number);
    Py_INCREF(bfloat16);
    return bfloat16;
}

// Of the layout's first `rank` axes. Takes over `descr`. NumPy allocates if `data` is null.
nb::object make_array(PyArray_Descr *descr, const osm_tensor &layout, int rank, int64_t stride_unit,
                      void *data, bool writeable) {
    npy_intp shape[OSM_MAX_RANK], strides[OSM_MAX_RANK];
    for (int axis = 0; axis < layout.rank; axis++) {
        shape[axis] = layout.shape[axis];
        strides[axis] = layout.strides[axis] * stride_unit;
    }
    return nb::steal(PyArray_NewFromDescr(&PyArray_Type, descr, rank, shape, strides, data,
                                          data && writeable ? NPY_ARRAY_WRITEABLE : 0, nullptr));
}

nb::object allocated(PyArray_Descr *descr, osm_tensor &layout, int rank, size_t bytes) {
    const CacheInUse cache(bytes);
    nb::object array = make_array(descr, layout, rank, int64_t(osm_dtype_size(layout.dtype)), nullptr, true);
    layout.data = array ? PyArray_DATA(as_array(array)) : nullptr;
    if (!array)
        PyErr_Clear();
    return array;
}

nb::object with_base(nb::object array, nb::handle base) {
    if (!array || PyArray_SetBaseObject(as_array(array), base.inc_ref().ptr()) < 0)
        throw nb::python_error();
    return array;
}

// The start of DLManagedTensorVersioned. Only the version is sure to stay where it is in another major one.
struct DlpackHeader {
    uint32_t major, minor;
    void *manager, *deleter;
    uint64_t flags;
};

constexpr uint64_t dlpack_read_only = 1, dlpack_is_copied = 2;

using Source = nb::ndarray<nb::ro>;

nb::object array_over(Source source, bool writeable) {
    if (source.device_type() != nb::device::cpu::value &&
        source.device_type() != nb::device::cuda_host::value)
        throw nb::value_error("the array is not in the CPU's memory; copy it there first");
    if (source.ndim() > OSM_MAX_RANK)
        throw nb::value_error("the array has a rank above 16");
    osm_tensor layout = {source.size() > 0 ? const_cast<void *>(source.data()) : nullptr};
    if (source.size() > 0 && !layout.data)
        throw nb::value_error("the array has no memory behind it");
    for (const dtype_row &row : dtype_rows)
        if (source.dtype() ==
            nb::dlpack::dtype{uint8_t(row.dlpack_code), uint8_t(8 * osm_dtype_size(row.dtype)), 1})
            layout.dtype = row.dtype;
    if (layout.dtype == OSM_NO_DTYPE)
        throw nb::type_error("the array has a dtype that Opsmith lacks; convert it first");
    for (; size_t(layout.rank) < source.ndim(); layout.rank++) {
        layout.shape[layout.rank] = int64_t(source.shape(size_t(layout.rank)));
        layout.strides[layout.rank] = source.stride(size_t(layout.rank));
    }
    const nb::capsule owner(new Source(std::move(source)),
                            [](void *held) noexcept { delete static_cast<Source *>(held); });
    static std::max_align_t nothing;
    return with_base(make_array(descr_for(layout.dtype, stand_in), layout, layout.rank,
                                int64_t(osm_dtype_size(layout.dtype)), layout.data ? layout.data : &nothing,
                                writeable),
                     owner);
}

} // namespace

void import_numpy() {
    if (_import_array() < 0)
        throw nb::python_error();
    handler_capsule = nb::capsule(&cache_handler, "mem_handler").release().ptr();
    nb::list fields;
    fields.append(nb::make_tuple("bfloat16", "u2"));
    if (!PyArray_DescrAlignConverter(fields.ptr(), &stand_in))
        throw nb::python_error();
    for (const dtype_row &row : dtype_rows)
        if (row.dtype != OSM_BF16)
            dtypes_by_number[row.number] = row.dtype;
    dtypes_by_number[NPY_LONGLONG] = OSM_INT64;
    dtypes_by_number[NPY_ULONGLONG] = OSM_UINT64;
}

nb::handle bfloat16_stand_in() {
    return reinterpret_cast<PyObject *>(stand_in);
}

osm_dtype dtype_named(const char *name) {
    for (const dtype_row &row : dtype_rows)
        if (std::strcmp(name, row.name) == 0)
            return row.dtype;
    return OSM_NO_DTYPE;
}

const char *numpy_name(osm_dtype dtype) {
    return dtype_rows[dtype - OSM_BOOL].name;
}

bool is_complex(nb::handle object) {
    return PyComplex_Check(object.ptr()) || PyArray_IsScalar(object.ptr(), ComplexFloating);
}

bool is_numpy_bool(nb::handle object) {
    return PyArray_IsScalar(object.ptr(), Bool);
}

bool is_numpy_real(nb::handle object) {
    PyObject *scalar = object.ptr();
    return PyArray_IsScalar(scalar, Float) || PyArray_IsScalar(scalar, Half) ||
           (PyArray_IsScalar(scalar, Integer) && !PyArray_IsScalar(scalar, Timedelta));
}

nb::object only_element(nb::handle object) {
    if (!PyArray_CheckExact(object.ptr()) || PyArray_NDIM(as_array(object)) != 0)
        return {};
    nb::object element = nb::steal(PyArray_GETITEM(as_array(object), PyArray_BYTES(as_array(object))));
    if (!element)
        throw nb::python_error();
    return element;
}

bool is_masked(nb::handle object) {
    // The first test is the quickest way out for a scalar.
    return PySequence_Check(object.ptr()) && !PyArray_CheckExact(object.ptr()) &&
           PyArray_Check(object.ptr()) && nb::hasattr(object, "mask") &&
           bool(nb::bool_(object.attr("mask").attr("any")()));
}

bool is_ndarray(nb::handle object) {
    return PyArray_CheckExact(object.ptr());
}

bool is_any_ndarray(nb::handle object) {
    return PyArray_Check(object.ptr());
}

int rank_of(nb::handle ndarray) {
    return PyArray_NDIM(as_array(ndarray));
}

bool describe_ndarray(nb::object &object, const char *name, bool is_written, osm_tensor &tensor) {
    if (!PyArray_CheckExact(object.ptr()))
        return false;
    PyArrayObject *array = as_array(object);
    describe_shape(array, name, tensor);
    if (is_written && !PyArray_ISWRITEABLE(array))
        raise(PyExc_ValueError, "%s is read-only; pass a writeable array, or no out", name);
    if (describe_strides(array, tensor))
        return true;
    const bool is_swapped = !PyArray_ISNOTSWAPPED(array);
    if (is_written)
        raise(PyExc_ValueError, "%s is %s, or assign %s[...] = result", name,
              is_swapped ? "byte-swapped; pass an array in native byte order"
                         : "misaligned; pass an aligned array",
              name);
    PyArray_Descr *descr = is_swapped ? PyArray_DescrNewByteorder(PyArray_DESCR(array), NPY_NATIVE) : nullptr;
    object = nb::steal(PyArray_FromArray(array, descr, NPY_ARRAY_ENSURECOPY));
    if (!object)
        throw nb::python_error();
    return describe_ndarray(object, name, false, tensor);
}

nb::object new_array(osm_tensor &layout, size_t bytes) {
    if (layout.dtype == OSM_BF16 && !ml_bfloat16)
        import_bfloat16();
    return allocated(descr_for(layout.dtype, ml_bfloat16), layout, layout.rank, bytes);
}

bool describe_bytes(nb::handle object, osm_tensor &tensor) {
    if (!PyArray_CheckExact(object.ptr()))
        return false;
    describe_shape(as_array(object), "self", tensor);
    tensor.dtype = OSM_UINT8;
    for (int axis = 0; axis < tensor.rank; axis++)
        tensor.strides[axis] = PyArray_STRIDE(as_array(object), axis);
    return true;
}

nb::object view_of_bytes(nb::handle array, const osm_tensor &view) {
    PyArray_Descr *descr = PyArray_DESCR(as_array(array));
    Py_INCREF(descr);
    return with_base(make_array(descr, view, view.rank, 1, view.data, PyArray_ISWRITEABLE(as_array(array))),
                     array);
}

bool describe_numbers(nb::handle object, osm_dtype &unaligned, osm_tensor &tensor) {
    if (!PyArray_CheckExact(object.ptr()) || !PyArray_ISNOTSWAPPED(as_array(object)))
        return false;
    unaligned = dtype_of(PyArray_DESCR(as_array(object)));
    return unaligned != OSM_NO_DTYPE && describe_bytes(object, tensor);
}

bool is_opaque(nb::handle object) {
    return PyArray_CheckExact(object.ptr()) && !PyDataType_REFCHK(PyArray_DESCR(as_array(object)));
}

bool describe_opaque(nb::handle object, osm_tensor &tensor) {
    if (!is_opaque(object))
        return false;
    PyArrayObject *array = as_array(object);
    const int rank = PyArray_NDIM(array);
    const int64_t bytes = PyArray_ITEMSIZE(array);
    const uint64_t address = reinterpret_cast<uintptr_t>(PyArray_DATA(array));
    uint64_t multiples = 16 | uint64_t(bytes) | (address & 7);
    for (int axis = 0; axis < rank; axis++)
        multiples |= PyArray_DIM(array, axis) > 1 ? uint64_t(PyArray_STRIDE(array, axis)) : 0;
    const int shift = __builtin_ctzll(multiples);
    tensor.rank = rank + (bytes != 1 << shift);
    if (tensor.rank > OSM_MAX_RANK)
        return false;
    tensor.data = PyArray_DATA(array);
    tensor.dtype = shift == 4 ? OSM_COMPLEX128 : osm_dtype(OSM_UINT8 + shift);
    tensor.device = {OSM_DEVICE_CPU, 0};
    for (int axis = 0; axis < tensor.rank; axis++) {
        tensor.shape[axis] = axis < rank ? PyArray_DIM(array, axis) : bytes >> shift;
        tensor.strides[axis] = axis < rank ? PyArray_STRIDE(array, axis) >> shift : 1;
    }
    return true;
}

nb::object new_opaque(nb::handle model, osm_tensor &layout, size_t bytes) {
    PyArray_Descr *descr = PyArray_DESCR(as_array(model));
    Py_INCREF(descr);
    return allocated(descr, layout, rank_of(model), bytes);
}

nb::object array_from_capsule(nb::handle capsule, bool is_known_writeable) {
    bool writeable = is_known_writeable;
    if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned")) {
        const auto *header =
            static_cast<const DlpackHeader *>(PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
        if (header->major != 1)
            raise(PyExc_ValueError, "the array came by DLPack version %u.%u; expected version 1",
                  header->major, header->minor);
        writeable = (header->flags & (dlpack_read_only | dlpack_is_copied)) == 0;
    }
    Source source;
    if (!PyCapsule_CheckExact(capsule.ptr()) || !nb::try_cast(capsule, source, false))
        throw nb::type_error("__dlpack__ did not return a usable capsule");
    return array_over(std::move(source), writeable);
}

} // namespace binding
