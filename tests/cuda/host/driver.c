/* The few calls of libcuda.so.1 that `--target cuda` makes, over host memory. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* With FAULTS_WHEN_LARGE set, a large case faults. As on a GPU, the context never recovers. */
static bool has_faulted;

int cuInit(unsigned flags) {
    return (int)flags;
}

int cuDeviceGet(int *handle, int ordinal) {
    *handle = ordinal;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int handle) {
    *context = context;
    return handle;
}

int cuCtxSetCurrent(const void *context) {
    return context == NULL;
}

int cuCtxSynchronize(void) {
    return has_faulted ? 700 : 0;
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
    has_faulted |= bytes > 1 << 20 && getenv("FAULTS_WHEN_LARGE");
    return posix_memalign(memory, 256, bytes) == 0 ? 0 : 2;
}

int cuMemFree_v2(void *memory) {
    free(memory);
    return 0;
}

int cuMemcpyHtoD_v2(void *device, const void *host, size_t bytes) {
    memcpy(device, host, bytes);
    return 0;
}

int cuMemcpyDtoH_v2(void *host, const void *device, size_t bytes) {
    memcpy(host, device, bytes);
    return 0;
}

int cuGetErrorName(int code, const char **name) {
    *name = code == 2 ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_UNKNOWN";
    return 0;
}
