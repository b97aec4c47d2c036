#include "kernels/avx2/halves.h"
#include "kernels/avx2/words.h"

#include "kernels/loops/order.h"

void osm_install_order_avx2(osm_kernels *table) {
    table->order = &order_kernels;
}
