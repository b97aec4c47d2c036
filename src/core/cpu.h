/* What the machine offers, and what the environment allows. Read once per process. */
#ifndef OSM_CORE_CPU_H
#define OSM_CORE_CPU_H

#include "core/common.h"
#include "opsmith/context.h"

enum {
    OSM_ISA_SLOTS = OSM_ISA_NEON + 1
};

typedef struct osm_cpu {
    osm_isa isa;    /* the best one that the CPU has and OPSMITH_ISA allows */
    bool has_vbmi2; /* which some AVX-512 CPUs lack */
    int threads;    /* the default count */
} osm_cpu;

const osm_cpu *osm_cpu_get(void);

/* The best ISA that both include. */
osm_isa osm_isa_common(osm_isa a, osm_isa b);

#endif
