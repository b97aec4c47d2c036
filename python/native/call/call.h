// The one way from Python objects to a call of the library, for every kind of array.
#ifndef OSM_PYTHON_CALL_H
#define OSM_PYTHON_CALL_H

#include <exception>
#include <memory>

#include "base/gil.h"
#include "call/arrays.h"

namespace binding {

// A tensor of a call, with what keeps its data alive.
struct Operand : osm_tensor {
    nb::object object;
    union {
        bool truth;
        int64_t integer;
        uint64_t natural;
        Py_complex parts;
    } number;
    bool is_given; // for an output: whether the caller gave it, or else the allocator does
    bool is_cut;   // and whether only its front is the result
};

// The inputs or the outputs. Only what a call uses is ever written: zeroing it all would double the cost of a
// small one.
class Operands {
  public:
    Operands() = default;
    Operands(const Operands &) = delete;

    // Once, before adding more than the OSM_MAX_OPERANDS that there is room for.
    void reserve(size_t more);

    Operand &add() {
        return *static_cast<Operand *>(pointers_[size_++] = next_++);
    }
    void add_absent() {
        pointers_[size_++] = nullptr;
    }

    // Null if it is absent.
    Operand *operator[](size_t index) const {
        return static_cast<Operand *>(pointers_[index]);
    }
    osm_tensor *const *data() const {
        return pointers_;
    }
    size_t size() const {
        return size_;
    }

  private:
    Operand few_[OSM_MAX_OPERANDS], *next_ = few_;
    osm_tensor *few_pointers_[OSM_MAX_OPERANDS], **pointers_ = few_pointers_;
    size_t size_ = 0;
    std::unique_ptr<Operand[]> many_;
    std::unique_ptr<osm_tensor *[]> many_pointers_;
};

// Python's own bool, int, float or complex. Not a subclass, as NumPy's float64 is.
inline bool is_number(nb::handle object) {
    PyObject *number = object.ptr();
    return PyFloat_CheckExact(number) || PyLong_CheckExact(number) || PyBool_Check(number) ||
           PyComplex_CheckExact(number);
}

class Call {
  public:
    // With `takes_layouts`, an input that is a tuple is a layout.
    explicit Call(Arrays &arrays, bool takes_layouts = false)
        : arrays(arrays), takes_layouts_(takes_layouts) {}

    // An input is an array, a number, a Subset, a list of arrays, or None if it is absent. An output is an
    // array, or None to allocate it. False if the reader declines an array, or a number has more than 64
    // bits.
    bool add(const Parameter &parameter, nb::handle argument);

    // Reads an array into one of this call's operands.
    bool read(const Parameter &parameter, nb::handle array, bool is_written, Operand &operand) {
        operand.object = nb::borrow(array);
        return arrays.read(operand.object, parameter, is_written, operand);
    }

    // The last output of a selection, which `result` reads.
    void add_count();

    // Raises unless work(context, provide, user) succeeds. The GIL is released if it may take long.
    template <typename Work> void run(Work work) {
        osm_status status = OSM_OK;
        {
            ReleasedGil released(elements());
            gil_ = &released;
            status = work(arrays.context(), provide, this);
            gil_ = nullptr;
        }
        if (failure_)
            std::rethrow_exception(failure_);
        check(status);
    }

    // After `run`. In a selection, a buffer that the caller gave is cut to the length used.
    // Its axis may count from the end of input number `source`.
    nb::object result(size_t index, size_t source = 0);

    Arrays &arrays;
    Operands inputs, outputs;
    Attributes attributes;

  private:
    bool add_input(const Parameter &parameter, nb::handle argument);
    bool add_number(nb::handle number);
    double elements() const;
    static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes);

    const bool takes_layouts_;
    Operand *count_ = nullptr;
    int64_t length_axis_ = 0;
    ReleasedGil *gil_ = nullptr;
    std::exception_ptr failure_; // of the allocator, which must not pass through C
};

} // namespace binding

#endif
