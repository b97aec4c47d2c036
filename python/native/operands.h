// The tensors of a call. An input is an array, a number, a list of arrays, or None if it is absent.
#ifndef OSM_PYTHON_OPERANDS_H
#define OSM_PYTHON_OPERANDS_H

#include <vector>

#include "attributes.h"

namespace binding {

// Only what a call uses is ever written: zeroing it all would double the cost of a small one.
class Inputs {
  public:
    Inputs() = default;
    Inputs(const Inputs &) = delete;

    // Arrays are left to describe(array, tensor). False if that returns false, and for a number beyond 64
    // bits or a list that is neither a list nor a tuple.
    template <typename Describe>
    bool add(const Parameter &parameter, nb::handle argument, Describe describe) {
        if (parameter.flags & (OSM_PARAM_LIST | OSM_PARAM_OPTIONAL | OSM_PARAM_NUMBER)) {
            if (parameter.flags & OSM_PARAM_LIST)
                return add_list(argument, describe);
            if ((parameter.flags & OSM_PARAM_OPTIONAL) && argument.is_none()) {
                next().rank = 0;
                pointers_[count_ - 1] = nullptr;
                return true;
            }
            if ((parameter.flags & OSM_PARAM_NUMBER) && is_number(argument))
                return add_number(argument);
        }
        return describe(argument, next());
    }

    // As osm_op_call takes them.
    const osm_tensor *const *pointers() const {
        return pointers_;
    }
    size_t count() const {
        return count_;
    }
    // An absent one has rank 0 here.
    const osm_tensor *tensors() const {
        return tensors_;
    }

  private:
    // Not a subclass, as NumPy's float64 is.
    static bool is_number(nb::handle object) {
        PyObject *number = object.ptr();
        return PyFloat_CheckExact(number) || PyLong_CheckExact(number) || PyBool_Check(number) ||
               PyComplex_CheckExact(number);
    }

    osm_tensor &next() {
        pointers_[count_] = &tensors_[count_];
        return tensors_[count_++];
    }

    template <typename Describe> bool add_list(nb::handle list, Describe describe) {
        if (!PyList_Check(list.ptr()) && !PyTuple_Check(list.ptr()))
            return false;
        for (const nb::handle array : make_room_for(list))
            if (!describe(array, next()))
                return false;
        return true;
    }

    bool add_number(nb::handle number);
    nb::tuple make_room_for(nb::handle list);

    osm_tensor few_tensors_[OSM_MAX_OPERANDS], *tensors_ = few_tensors_;
    const osm_tensor *few_pointers_[OSM_MAX_OPERANDS], **pointers_ = few_pointers_;
    size_t count_ = 0;
    union {
        bool truth;
        int64_t integer;
        uint64_t natural;
        Py_complex parts;
    } numbers_[OSM_MAX_OPERANDS];
    std::vector<osm_tensor> many_tensors_;
    std::vector<const osm_tensor *> many_pointers_;
    nb::object listed_; // keeps the arrays alive, should another thread empty their list
};

struct Outputs {
    osm_tensor &add() {
        pointers[count] = &tensors[count];
        return tensors[count++];
    }

    osm_tensor tensors[OSM_MAX_OPERANDS], *pointers[OSM_MAX_OPERANDS];
    size_t count = 0;
};

} // namespace binding

#endif
