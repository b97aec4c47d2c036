#include "kernels/avx2/halves.h"
#include "kernels/avx2/sums.h"
#include "kernels/plain_loops.h"

void osm_install_plain_avx2(osm_kernels *table) {
    install_plain(table);
}
