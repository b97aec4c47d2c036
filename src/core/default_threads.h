/* How many threads a call uses when its context does not say. */
#ifndef OSM_CORE_DEFAULT_THREADS_H
#define OSM_CORE_DEFAULT_THREADS_H

/* From 1 to OSM_MAX_THREADS, as osm_context_set_threads describes. Each call reads the system anew. */
int osm_default_threads(void);

/* The tightest CPU quota of the process's cgroups, v1 or v2, and of those that enclose them, in CPUs rounded
 * up, or LONG_MAX if there is none. `root` is the folder that holds proc and sys: "" for the real ones. */
long osm_cpu_quota(const char *root);

#endif
