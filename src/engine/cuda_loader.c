/* Finds libopsmith_cuda.so when the first CUDA tensor arrives. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/once.h"
#include "engine/backend.h"

static const osm_backend *backend;
static char problem[300];

/* Beside the file that holds this code, then in the lib beside its folder, then where the loader looks. */
static void *open_by_search(void) {
    static const char *const places[] = {"libopsmith_cuda.so", "../lib/libopsmith_cuda.so"};
    Dl_info info;
    struct link_map *object = NULL;
    char own[PATH_MAX], path[PATH_MAX + 32];
    const bool knows = dladdr1(&backend, &info, (void **)&object, RTLD_DL_LINKMAP) &&
                       realpath(*object->l_name ? object->l_name : "/proc/self/exe", own);
    void *library = NULL;
    for (size_t i = 0; knows && !library && i < OSM_LENGTH(places); i++) {
        snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(own, '/') - own), own, places[i]);
        library = dlopen(path, RTLD_NOW);
    }
    return library ? library : dlopen(places[0], RTLD_NOW);
}

static void load(void) {
    const char *named = secure_getenv("OPSMITH_CUDA_LIBRARY");
    void *library = named && *named ? dlopen(named, RTLD_NOW) : open_by_search();
    const osm_backend *found = library ? dlsym(library, "osm_cuda_backend") : NULL;
    if (!found)
        snprintf(problem, sizeof problem, "%s", dlerror());
    else if (strcmp(found->version, OSM_VERSION) != 0 || found->engines_size != sizeof(osm_engines))
        snprintf(problem, sizeof problem, "the one found is from another build, of version %s",
                 found->version);
    else
        backend = found;
}

osm_status osm_cuda_engines(const char *name, int32_t device, const osm_engines **engines) {
    static const osm_host host = {osm_set_error, osm_context_stream};
    static osm_once once = OSM_ONCE_INIT;
    osm_run_once(&once, load);
    if (!backend)
        return OSM_FAIL(
            OSM_ERR_UNSUPPORTED,
            "%s is on a CUDA device, and there is no CUDA back end (%s); build with -DOPSMITH_CUDA=ON", name,
            problem);
    *engines = backend->engines;
    return backend->enter(&host, device);
}
