#include "kernels/avx2/halves.h"
#include "kernels/avx512/sums.h"
#include "kernels/plain_loops.h"

void osm_install_plain_avx512(osm_kernels *table) {
    install_plain(table);
}
