#include "core/cpu.h"
#include "core/default_threads.h"
#include "core/once.h"

#include <stdlib.h>
#include <strings.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

static osm_cpu cpu;

const char *osm_isa_name(osm_isa isa) {
    static const char *const names[OSM_ISA_SLOTS] = {[OSM_ISA_SCALAR] = "scalar",
                                                     [OSM_ISA_AVX2] = "avx2",
                                                     [OSM_ISA_AVX512] = "avx512",
                                                     [OSM_ISA_NEON] = "neon"};
    return (unsigned)isa < OSM_ISA_SLOTS ? names[isa] : NULL;
}

osm_isa osm_isa_common(osm_isa a, osm_isa b) {
    if ((a == OSM_ISA_NEON) != (b == OSM_ISA_NEON))
        return OSM_ISA_SCALAR;
    return a < b ? a : b;
}

static osm_isa detect_isa(void) {
#if defined(__x86_64__)
    /* The builtin also checks that the system saves the registers. Not every compiler's knows F16C. */
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    __builtin_cpu_init();
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_F16C) || !__builtin_cpu_supports("avx2") ||
        !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
        return OSM_ISA_SCALAR;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return OSM_ISA_AVX2;
    cpu.has_vbmi2 = __builtin_cpu_supports("avx512vbmi2");
    return OSM_ISA_AVX512;
#else
    return OSM_ISA_NEON; /* every AArch64 has it */
#endif
}

static osm_isa allowed_isa(osm_isa detected) {
    const char *cap = getenv("OPSMITH_ISA");
    for (osm_isa isa = OSM_ISA_SCALAR; cap && osm_isa_name(isa); isa++)
        if (strcasecmp(cap, osm_isa_name(isa)) == 0)
            return osm_isa_common(detected, isa);
    return detected;
}

static void detect(void) {
    cpu.isa = allowed_isa(detect_isa());
    cpu.threads = osm_default_threads();
}

const osm_cpu *osm_cpu_get(void) {
    static osm_once once = OSM_ONCE_INIT;
    osm_run_once(&once, detect);
    return &cpu;
}
