#include "kernels/scalar/halves.h"
#include "kernels/scalar/words.h"

#include "kernels/loops/order.h"

void osm_install_order_scalar(osm_kernels *table) {
    table->order = &order_kernels;
}
