#include "kernels/avx2/halves.h"
#include "kernels/avx512/sums.h"

#include "kernels/loops/portable.h"

void osm_install_portable_avx512(osm_kernels *table) {
    install_portable(table);
}
