#include "table/result.h"

#include <stdlib.h>

enum {
    OWN_BUFFERS = 3,
    LINE = 64
};

/* A result's private data. The pointers to its children and buffers follow the children. */
typedef struct holdings {
    osm_memory memory;
    void *blocks[OWN_BUFFERS];
    size_t sizes[OWN_BUFFERS];
    int64_t *view_sizes; /* of the buffers behind string views. The pointers to all buffers follow them */
    struct ArrowArray kept, children[];
} holdings;

static void *allocate_lines(void *user, size_t bytes) {
    (void)user;
    return aligned_alloc(LINE, bytes);
}

static void release_lines(void *user, void *block, size_t bytes) {
    (void)user, (void)bytes;
    free(block);
}

static void release_result(struct ArrowArray *result) {
    holdings *own = result->private_data;
    for (int64_t i = 0; i < result->n_children; i++)
        osm_release_array(&own->children[i]);
    osm_release_array(&own->kept);
    for (int i = 0; i < OWN_BUFFERS; i++)
        if (own->blocks[i])
            own->memory.release(own->memory.user, own->blocks[i], own->sizes[i]);
    result->release = NULL;
    free(own->view_sizes);
    free(own);
}

osm_status osm_open_result(struct ArrowArray *result, int64_t length, int64_t buffers, int64_t children,
                           const osm_memory *memory) {
    static _Alignas(LINE) const char zeros[LINE];
    holdings *own = calloc(1, sizeof *own + (size_t)children * sizeof *own->children +
                                  (size_t)(children + buffers) * sizeof(void *));
    if (!own)
        return OSM_FAIL_FOR_MEMORY();
    own->memory = memory ? *memory : (osm_memory){allocate_lines, release_lines};
    struct ArrowArray **pointers = (struct ArrowArray **)&own->children[children];
    *result = (struct ArrowArray){
        length,         0,  0, buffers, children, (const void **)&pointers[children], pointers, NULL,
        release_result, own};
    for (int64_t i = 0; i < children; i++)
        pointers[i] = &own->children[i];
    for (int64_t i = 1; i < buffers; i++)
        result->buffers[i] = zeros;
    return OSM_OK;
}

osm_status osm_add_buffer(struct ArrowArray *result, int index, int64_t bytes) {
    holdings *own = result->private_data;
    if (bytes == 0)
        return OSM_OK;
    own->sizes[index] = (size_t)(osm_ceil_div(bytes, LINE) * LINE);
    result->buffers[index] = own->blocks[index] = own->memory.allocate(own->memory.user, own->sizes[index]);
    return own->blocks[index]
               ? OSM_OK
               : OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory for a result of %zu bytes", own->sizes[index]);
}

osm_status osm_add_view_buffers(struct ArrowArray *result, int64_t bytes, int64_t longest) {
    holdings *own = result->private_data;
    const int64_t windows = osm_ceil_div(bytes, OSM_VIEW_WINDOW);
    if (windows == 0)
        return OSM_OK;
    OSM_TRY(osm_add_buffer(result, 2, bytes));
    own->view_sizes = malloc((size_t)windows * sizeof(int64_t) + (size_t)(windows + 3) * sizeof(void *));
    if (!own->view_sizes)
        return OSM_FAIL_FOR_MEMORY();
    const void **buffers = (const void **)(own->view_sizes + windows);
    buffers[0] = result->buffers[0];
    buffers[1] = result->buffers[1];
    for (int64_t i = 0; i < windows; i++) {
        buffers[2 + i] = (const char *)own->blocks[2] + i * OSM_VIEW_WINDOW;
        own->view_sizes[i] = osm_min(bytes - i * OSM_VIEW_WINDOW, OSM_VIEW_WINDOW + longest);
    }
    buffers[2 + windows] = own->view_sizes;
    result->buffers = buffers;
    result->n_buffers = windows + 3;
    return OSM_OK;
}

struct ArrowArray *osm_keep_in_result(struct ArrowArray *result, struct ArrowArray *array) {
    holdings *own = result->private_data;
    osm_move_array(array, &own->kept);
    return &own->kept;
}
