// A predicate's terms, from the tuples that _tables/predicates.py describes.
#ifndef OSM_PYTHON_TERMS_H
#define OSM_PYTHON_TERMS_H

#include <memory_resource>

#include "library.h"

namespace binding {

// It borrows from the tuples.
class Terms {
  public:
    // Unless they are `settled`, false if any holds more than plain arrays, Arrow data and numbers.
    bool read(nb::handle terms, bool settled);

    const osm_term *data() const {
        return terms_;
    }
    double rows() const {
        return rows_;
    }

  private:
    template <typename T> T *make(size_t count) {
        return static_cast<T *>(arena_.allocate(count * sizeof(T) + 1, alignof(T)));
    }

    bool read_tensor(nb::handle array, osm_operand &operand);
    bool read_column(nb::handle data, osm_operand &operand);
    bool read_operand(nb::handle given, bool settled, osm_operand &operand);

    alignas(16) char first_bytes_[8192];
    std::pmr::monotonic_buffer_resource arena_{first_bytes_, sizeof first_bytes_};
    osm_term *terms_ = nullptr;
    double rows_ = 0;
};

} // namespace binding

#endif
