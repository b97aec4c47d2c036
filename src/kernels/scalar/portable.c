#include "kernels/scalar/halves.h"

#include "kernels/loops/portable.h"

void osm_install_portable_scalar(osm_kernels *table) {
    install_portable(table);
}
