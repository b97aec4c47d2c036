/* Computing in the default floating-point mode (nearest-even, subnormals kept, no traps) whatever the thread
 * was set to. The mode register is slow to write, so it is written only if it differs. */
#ifndef OSM_CORE_FPMODE_H
#define OSM_CORE_FPMODE_H

#include "core/common.h"

#if defined(__x86_64__)

typedef uint32_t osm_fpmode;
enum {
    OSM_FPMODE_DEFAULT = 0x1f80,
    OSM_FPMODE_STATUS_FLAGS = 0x3f
};

OSM_INLINE osm_fpmode osm_fpmode_read(void) {
    osm_fpmode mode;
    __asm__ volatile("stmxcsr %0" : "=m"(mode));
    return mode;
}

OSM_INLINE void osm_fpmode_write(osm_fpmode mode) {
    __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
}

#elif defined(__aarch64__)

typedef uint64_t osm_fpmode;
enum {
    OSM_FPMODE_DEFAULT = 0,
    OSM_FPMODE_STATUS_FLAGS = 0
};

OSM_INLINE osm_fpmode osm_fpmode_read(void) {
    osm_fpmode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

OSM_INLINE void osm_fpmode_write(osm_fpmode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#else
#error "Opsmith runs on x86-64 and AArch64"
#endif

OSM_INLINE bool osm_fpmode_is_default(osm_fpmode mode) {
    return (mode & ~(osm_fpmode)OSM_FPMODE_STATUS_FLAGS) == OSM_FPMODE_DEFAULT;
}

/* Returns the mode to give to osm_fpmode_leave. */
OSM_INLINE osm_fpmode osm_fpmode_enter(void) {
    const osm_fpmode saved = osm_fpmode_read();
    if (!osm_fpmode_is_default(saved))
        osm_fpmode_write(OSM_FPMODE_DEFAULT);
    return saved;
}

OSM_INLINE void osm_fpmode_leave(osm_fpmode saved) {
    if (!osm_fpmode_is_default(saved))
        osm_fpmode_write(saved);
}

#endif
