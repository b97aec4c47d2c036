/* Version and error reporting. */
#ifndef OPSMITH_BASE_H
#define OPSMITH_BASE_H

#define OSM_VERSION "0.2.0"

#if defined(__GNUC__)
#define OSM_API __attribute__((visibility("default")))
#define OSM_NODISCARD __attribute__((warn_unused_result))
#else
#define OSM_API
#define OSM_NODISCARD
#endif

/* Otherwise gcc takes a const pointer to be read, and warns if its memory has no value yet. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__) && !defined(__CUDACC__)
#define OSM_UNREAD(position) __attribute__((access(none, position)))
#else
#define OSM_UNREAD(position)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum osm_status {
    OSM_OK = 0,
    OSM_ERR_DTYPE = 1,       /* a tensor has a dtype that the operator does not take */
    OSM_ERR_INDEX = 2,       /* an index or a dim is out of range */
    OSM_ERR_ARGUMENT = 3,    /* any other bad argument */
    OSM_ERR_CAPACITY = 4,    /* an output is too short for the result */
    OSM_ERR_NO_MEMORY = 5,   /* an allocator returned NULL */
    OSM_ERR_UNSUPPORTED = 6, /* a valid request that this build cannot serve */
    OSM_ERR_DEVICE = 7       /* a device reported a fault */
} osm_status;

/* The version of the library that is loaded; OSM_VERSION is that of the headers. */
OSM_API const char *osm_version(void);

/* A few fixed words for a status, such as "bad dtype". Never NULL. */
OSM_API const char *osm_status_name(osm_status status);

/* Explains the latest failure on this thread, and stays valid until its next one. Never NULL. */
OSM_API const char *osm_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
