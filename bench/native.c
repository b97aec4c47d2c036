/* What the benchmark needs from C, loaded with ctypes: the limit, and Opsmith without Python around it. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include "opsmith/opsmith.h"

double copy_seconds(void *dst, const char *src, size_t bytes, int repeats);
double stream_seconds(void *dst, size_t written, const char *src, size_t bytes);
size_t opsmith_select(const void *values, const uint8_t *mask, size_t n, size_t width, void *out);
double small_call_seconds(const char *name, int repeats);
double call_seconds(const char *name, const osm_tensor *inputs, size_t input_count, size_t sets,
                    const osm_value *attributes, size_t attribute_count, osm_tensor *outputs,
                    size_t output_count);
const char *isa_name(void);

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

typedef struct half {
    char *dst;
    const char *src;
    size_t bytes;
    int repeats;
    size_t written; /* by stream_half, which reads `bytes` */
    atomic_int *ready;
    double seconds;
} half;

static void *copy_half(void *half_pointer) {
    half *h = half_pointer;
    for (++*h->ready; *h->ready < 2;)
        continue;
    const double start = now();
    for (int i = 0; i < h->repeats; i++) {
        memcpy(h->dst, h->src, h->bytes);
        __asm__ volatile("" : : : "memory");
    }
    h->seconds = now() - start;
    return NULL;
}

static void stream_line(char *dst, const char *src) {
#if defined(__x86_64__)
    for (int i = 0; i < 64; i += 16)
        _mm_stream_si128((void *)(dst + i), _mm_loadu_si128((const void *)(src + i)));
#else
    memcpy(dst, src, 64);
#endif
}

/* Reads a byte of every cache line, and streams out an even share of the lines. */
static void *stream_half(void *half_pointer) {
    half *h = half_pointer;
    const size_t bytes = h->bytes, written = h->written;
    char *dst = h->dst + -(uintptr_t)h->dst % 64;
    for (++*h->ready; *h->ready < 2;)
        continue;
    const double start = now();
    size_t owed = 0;
    for (const char *page = h->src, *end = page + bytes; page + 4096 <= end; page += 4096) {
        owed += written * 64;
        for (const char *line = page; line < page + 4096; line += 64) {
            __builtin_prefetch(line + 6144);
            (void)*(const volatile char *)line;
            if (owed >= bytes)
                stream_line(dst, line), dst += 64, owed -= bytes;
        }
    }
    h->seconds = now() - start;
    return NULL;
}

/* Starting and joining the threads is left out, so no threaded loop can do better. */
static double on_two_threads(void *(*run)(void *), half whole) {
    atomic_int ready = 0;
    half first = {whole.dst, whole.src, whole.bytes / 2, whole.repeats, whole.written / 2, &ready},
         second = first;
    second.dst += first.written;
    second.src += first.bytes;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, &second) != 0)
        abort();
    run(&first);
    pthread_join(thread, NULL);
    return (first.seconds > second.seconds ? first.seconds : second.seconds) / whole.repeats;
}

double copy_seconds(void *dst, const char *src, size_t bytes, int repeats) {
    return on_two_threads(copy_half, (half){dst, src, bytes, repeats, bytes});
}

/* The least that a filter does. dst has a cache line to spare. */
double stream_seconds(void *dst, size_t written, const char *src, size_t bytes) {
    return on_two_threads(stream_half, (half){dst, src, bytes, 1, written});
}

/* On one thread, with the signature of those in highway.cpp. */
size_t opsmith_select(const void *values, const uint8_t *mask, size_t n, size_t width, void *out) {
    static osm_context *context;
    if (!context && (osm_context_create(&context) != OSM_OK || osm_context_set_threads(context, 1) != OSM_OK))
        abort();
    const osm_dtype dtype = width == 1   ? OSM_UINT8
                            : width == 2 ? OSM_UINT16
                            : width == 4 ? OSM_UINT32
                                         : OSM_UINT64;
    int64_t count = 0;
    const osm_tensor self = osm_vector(values, dtype, (int64_t)n),
                     flags = osm_vector(mask, OSM_BOOL, (int64_t)n);
    const osm_tensor result = osm_vector(out, dtype, (int64_t)n), length = osm_scalar(&count, OSM_INT64);
    if (osm_masked_select(context, &self, &flags, &result, &length) != OSM_OK)
        abort();
    return (size_t)count;
}

/* One call of the named operator on 8 elements. */
double small_call_seconds(const char *name, int repeats) {
    float values[8] = {1, 2, 3, 4, 5, 6, 7, 8}, results[8];
    const bool flags[8] = {1, 0, 1, 1, 0, 0, 1, 0};
    int32_t indices[8], n = 0;
    const int64_t shape[] = {1, 4, 2};
    const osm_tensor x = osm_vector(values, OSM_FP32, 8), out = osm_vector(results, OSM_FP32, 8);
    const osm_tensor image = osm_dense(values, OSM_FP32, 3, shape),
                     shuffled = osm_dense(results, OSM_FP32, 3, shape);
    const osm_tensor mask = osm_vector(flags, OSM_BOOL, 8), index = osm_vector(indices, OSM_INT32, 8),
                     count = osm_scalar(&n, OSM_INT32);
    const bool selects = strcmp(name, "masked_select") == 0, takes = strcmp(name, "cond_take") == 0;
    const bool roots = strcmp(name, "sqrt") == 0, views = strcmp(name, "select") == 0;
    osm_tensor view;
    const double start = now();
    for (int i = 0; i < repeats; i++) {
        const osm_status status = selects ? osm_masked_select(NULL, &x, &mask, &out, &count)
                                  : takes ? osm_cond_take(NULL, &x, &x, "GT", 4, 1e-6, &out, &index, &count)
                                  : roots ? osm_sqrt(NULL, &x, &out)
                                  : views ? osm_select(NULL, &image, 1, 2, &view)
                                          : osm_channel_shuffle(NULL, &image, 2, &shuffled);
        if (status != OSM_OK)
            abort();
    }
    return (now() - start) / repeats;
}

/* The mean time of a call on each of several sets of inputs in turn, over a few milliseconds. */
double call_seconds(const char *name, const osm_tensor *inputs, size_t input_count, size_t sets,
                    const osm_value *attributes, size_t attribute_count, osm_tensor *outputs,
                    size_t output_count) {
    const osm_op *op = osm_op_find(name);
    const osm_tensor *ins[OSM_MAX_OPERANDS];
    osm_tensor *outs[OSM_MAX_OPERANDS];
    for (size_t i = 0; i < output_count; i++)
        outs[i] = &outputs[i];
    const double start = now();
    size_t calls = 0;
    do {
        for (size_t set = 0; set < sets; set++, calls++) {
            for (size_t i = 0; i < input_count; i++)
                ins[i] = &inputs[set * input_count + i];
            if (osm_op_call(NULL, op, ins, input_count, attributes, attribute_count, outs, output_count) !=
                OSM_OK)
                abort();
        }
    } while (now() < start + 0.002);
    return (now() - start) / (double)calls;
}

const char *isa_name(void) {
    return osm_isa_name(osm_context_isa(NULL));
}
