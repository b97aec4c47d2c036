/* A plug-in that uses the library's threads, both when it is called and while it is being unloaded. */
#include <opsmith/opsmith.h>

int take_roots(void);

int take_roots(void) {
    static float values[1 << 21];
    const osm_tensor tensor = osm_vector(values, OSM_FP32, 1 << 21);
    return (int)osm_sqrt(NULL, &tensor, &tensor);
}

__attribute__((destructor(101))) static void take_roots_last(void) {
    take_roots();
}
