/* Each table starts as a copy of the one below it, so a missing vector kernel is only slower. */
#include "core/cpu.h"
#include "core/once.h"
#include "kernels/kernels.h"
#include "kernels/shuffles.h"

static osm_kernels tables[OSM_ISA_SLOTS];

static void fill_tables(void) {
    osm_shuffles_init();
    osm_kernels table = {0};
    osm_install_compact_scalar(&table);
    osm_install_copy_scalar(&table);
    osm_install_portable_scalar(&table);
    osm_install_order_scalar(&table);
    tables[OSM_ISA_SCALAR] = table;

    /* An installer is compiled for its ISA, so it must not run without it either. */
    const osm_cpu *cpu = osm_cpu_get();
#if defined(__x86_64__)
    if (cpu->isa >= OSM_ISA_AVX2) {
        osm_install_compact_avx2(&table);
        osm_install_copy_avx2(&table);
        osm_install_sqrt_avx2(&table);
        osm_install_portable_avx2(&table);
        osm_install_order_avx2(&table);
        tables[OSM_ISA_AVX2] = table;
    }
    if (cpu->isa >= OSM_ISA_AVX512) {
        osm_install_portable_avx512(&table);
        osm_install_order_avx512(&table);
        osm_install_compact_avx512(&table);
        osm_install_copy_avx512(&table);
        osm_install_sqrt_avx512(&table);
        if (cpu->has_vbmi2)
            osm_install_compact_avx512vbmi2(&table);
        tables[OSM_ISA_AVX512] = table;
    }
#else
    if (cpu->isa == OSM_ISA_NEON) {
        osm_install_compact_neon(&table);
        osm_install_copy_neon(&table);
        osm_install_sqrt_neon(&table);
        osm_install_portable_neon(&table);
        tables[OSM_ISA_NEON] = table;
    }
#endif
}

const osm_kernels *osm_kernels_for(osm_isa isa) {
    static osm_once once = OSM_ONCE_INIT;
    osm_run_once(&once, fill_tables);
    return &tables[isa];
}
