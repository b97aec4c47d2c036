// A predicate's terms, from the tuples that _filter/predicates.py describes.
#ifndef OSM_PYTHON_TERMS_H
#define OSM_PYTHON_TERMS_H

#include <memory_resource>

#include "base/gil.h"
#include "base/ndarray.h"

namespace binding {

// It borrows from the tuples.
class Terms {
  public:
    // Without `is_lowered`, false if any holds more than ndarrays of numbers, Arrow data and numbers.
    bool read(nb::handle terms, bool is_lowered);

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

    const char *read_text(nb::handle text, size_t &length);
    bool read_literal(nb::handle given, bool is_lowered, osm_literal &literal);
    bool read_tensor(nb::handle array, osm_operand &operand);
    bool read_column(nb::handle data, osm_operand &operand);
    bool read_operand(nb::handle given, bool is_lowered, osm_operand &operand);

    alignas(16) char first_bytes_[8192];
    std::pmr::monotonic_buffer_resource arena_{first_bytes_, sizeof first_bytes_};
    osm_term *terms_ = nullptr;
    double rows_ = 0;
};

} // namespace binding

#endif
