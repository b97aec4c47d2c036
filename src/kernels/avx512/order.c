#include "kernels/avx2/halves.h"
#include "kernels/avx512/words.h"

#include "kernels/loops/order.h"

void osm_install_order_avx512(osm_kernels *table) {
    table->order = &order_kernels;
}
