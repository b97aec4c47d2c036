#include "kernels/loops/copy.h"

OSM_INLINE void copy_elements(const osm_box *box, int64_t width) {
    for_each_row(box, copy_row_by_element, width);
}

void osm_copy_any(const osm_box *box, int width) {
    const bool short_rows = box->columns < 8 && box->rows > box->columns;
    const osm_box ordered = short_rows ? with_rows_innermost(box) : *box;
    with_constant_width(&ordered, width, copy_elements);
}

OSM_INLINE void copy_row(const osm_box *box, const char *src, char *dst, int64_t width) {
    memcpy(dst, src, (size_t)(box->columns * width));
}

static void copy_rows(const osm_box *box, int width) {
    for_each_row(box, copy_row, width);
}

void osm_install_copy_scalar(osm_kernels *table) {
    table->copy[OSM_COPY_ANY] = osm_copy_any;
    table->copy[OSM_COPY_ROWS] = table->copy[OSM_COPY_STREAM] = copy_rows;
    table->copy[OSM_COPY_SPLAT] = osm_copy_any;
    table->copy[OSM_COPY_TRANSPOSE] = osm_copy_any;
}
