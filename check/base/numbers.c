#include "check/base/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

_Static_assert(LDBL_MANT_DIG >= 64, "long double must hold every 64-bit integer");

static const chk_dtype_facts facts[] = {
    [OSM_BOOL] = {"bool", "|b1", CHK_BOOL, 1, OSM_BOOL, 0, 1},
    [OSM_INT8] = {"int8", "|i1", CHK_SIGNED, 1, OSM_INT8, INT8_MIN, INT8_MAX},
    [OSM_INT16] = {"int16", "<i2", CHK_SIGNED, 2, OSM_INT16, INT16_MIN, INT16_MAX},
    [OSM_INT32] = {"int32", "<i4", CHK_SIGNED, 4, OSM_INT32, INT32_MIN, INT32_MAX},
    [OSM_INT64] = {"int64", "<i8", CHK_SIGNED, 8, OSM_INT64, INT64_MIN, INT64_MAX},
    [OSM_UINT8] = {"uint8", "|u1", CHK_UNSIGNED, 1, OSM_UINT8, 0, UINT8_MAX},
    [OSM_UINT16] = {"uint16", "<u2", CHK_UNSIGNED, 2, OSM_UINT16, 0, UINT16_MAX},
    [OSM_UINT32] = {"uint32", "<u4", CHK_UNSIGNED, 4, OSM_UINT32, 0, UINT32_MAX},
    [OSM_UINT64] = {"uint64", "<u8", CHK_UNSIGNED, 8, OSM_UINT64, 0, UINT64_MAX},
    [OSM_FP16] = {"float16", "<f2", CHK_FLOAT, 2, OSM_FP16, -65504, 65504, 11},
    [OSM_BF16] = {"bfloat16", "<u2", CHK_FLOAT, 2, OSM_BF16, -0x1.fep127, 0x1.fep127, 8},
    [OSM_FP32] = {"float32", "<f4", CHK_FLOAT, 4, OSM_FP32, -FLT_MAX, FLT_MAX, 24},
    [OSM_FP64] = {"float64", "<f8", CHK_FLOAT, 8, OSM_FP64, -DBL_MAX, DBL_MAX, 53},
    [OSM_COMPLEX64] = {"complex64", "<c8", CHK_COMPLEX, 8, OSM_FP32, -FLT_MAX, FLT_MAX, 24},
    [OSM_COMPLEX128] = {"complex128", "<c16", CHK_COMPLEX, 16, OSM_FP64, -DBL_MAX, DBL_MAX, 53},
};

const chk_dtype_facts *chk_dtype(osm_dtype dtype) {
    return &facts[dtype];
}

chk_kind chk_kind_of(osm_dtype dtype) {
    static const chk_kind kinds[] = {[CHK_BOOL] = CHK_BOOL_KIND,
                                     [CHK_SIGNED] = CHK_INTEGER_KIND,
                                     [CHK_UNSIGNED] = CHK_INTEGER_KIND,
                                     [CHK_FLOAT] = CHK_REAL_KIND,
                                     [CHK_COMPLEX] = CHK_COMPLEX_KIND};
    return kinds[facts[dtype].family];
}

osm_dtype chk_dtype_named(const char *name) {
    static const struct {
        const char *name;
        osm_dtype dtype;
    } aliases[] = {{"half", OSM_FP16}, {"float", OSM_FP32}, {"double", OSM_FP64}};
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
        if (strcasecmp(name, osm_dtype_name(dtype)) == 0 || strcasecmp(name, facts[dtype].numpy_name) == 0)
            return dtype;
    for (size_t i = 0; i < CHK_LENGTH(aliases); i++)
        if (strcasecmp(name, aliases[i].name) == 0)
            return aliases[i].dtype;
    return OSM_NO_DTYPE;
}

typedef union pun32 {
    float value;
    uint32_t bits;
} pun32;

typedef union pun64 {
    double value;
    uint64_t bits;
} pun64;

long double chk_ulp(osm_dtype dtype, long double magnitude) {
    if (!isfinite(magnitude))
        return INFINITY;
    const double least_normal = (double)(4 / facts[dtype].greatest);
    const double normal = magnitude < least_normal ? least_normal
                          : magnitude < DBL_MAX    ? (double)magnitude
                                                   : DBL_MAX;
    const long double binade = (pun64){.bits = (pun64){normal}.bits & 0x7ff0000000000000}.value;
    return binade / (long double)((int64_t)1 << (facts[dtype].digits - 1));
}

static inline float decode_fp16(uint32_t bits) {
    const int32_t exponent = (int32_t)(bits >> 10 & 31), fraction = (int32_t)(bits & 1023);
    const float unit = (pun32){.bits = (uint32_t)(exponent + (exponent == 0) - 25 + 127) << 23}.value;
    const float finite = (float)(fraction + (exponent == 0 ? 0 : 1024)) * unit;
    const float magnitude = exponent < 31 ? finite : fraction == 0 ? INFINITY : NAN;
    return (pun32){.bits = (pun32){magnitude}.bits | (bits & 0x8000) << 16}.value;
}

/* The nearest value with that many fraction bits, and no finer spacing than `least_normal` has. Adding a
 * number whose own spacing is the wanted one makes the hardware do the rounding. */
static inline float round_to_format(double value, int fraction_bits, double least_normal) {
    const double binade = (pun64){.bits = (pun64){value}.bits & 0x7ff0000000000000}.value;
    const double bounded = binade < least_normal ? least_normal : binade > 0x1p200 ? 0x1p200 : binade;
    const double shifter = bounded * (double)((int64_t)1 << (52 - fraction_bits));
    return (float)copysign((fabs(value) + shifter) - shifter, value);
}

static inline uint16_t encode_fp16(double value) {
    const float rounded = round_to_format(value, 10, 0x1p-14), magnitude = fabsf(rounded);
    const uint32_t subnormal = (uint32_t)(int32_t)((magnitude < 1 ? magnitude : 1) * 0x1p24F);
    const uint32_t normal = ((pun32){magnitude}.bits >> 13) - ((127 - 15) << 10);
    const uint32_t finite = magnitude < 0x1p-14F ? subnormal : normal;
    const uint32_t beyond = magnitude > 65504 ? 0x7c00 : 0x7e00;
    return (uint16_t)(((pun32){rounded}.bits >> 16 & 0x8000) | (magnitude <= 65504 ? finite : beyond));
}

static inline double load_at(osm_dtype dtype, const void *src, int64_t i) {
    switch (dtype) {
    case OSM_BOOL: return ((const uint8_t *)src)[i] != 0;
    case OSM_INT8: return ((const int8_t *)src)[i];
    case OSM_INT16: return ((const int16_t *)src)[i];
    case OSM_INT32: return ((const int32_t *)src)[i];
    case OSM_INT64: return (double)((const int64_t *)src)[i];
    case OSM_UINT8: return ((const uint8_t *)src)[i];
    case OSM_UINT16: return ((const uint16_t *)src)[i];
    case OSM_UINT32: return ((const uint32_t *)src)[i];
    case OSM_UINT64: return (double)((const uint64_t *)src)[i];
    case OSM_FP16: return decode_fp16(((const uint16_t *)src)[i]);
    case OSM_BF16: return (pun32){.bits = (uint32_t)((const uint16_t *)src)[i] << 16}.value;
    case OSM_FP32: return ((const float *)src)[i];
    default: return ((const double *)src)[i];
    }
}

static inline double saturate(double value, double least, double greatest) {
    const double number = isnan(value) ? 0 : value;
    const double raised = number > least ? number : least;
    return raised < greatest ? raised : greatest;
}

static inline void store_at(osm_dtype dtype, double value, void *dst, int64_t i) {
    switch (dtype) {
    case OSM_BOOL: ((uint8_t *)dst)[i] = value > 0; break;
    case OSM_INT8: ((int8_t *)dst)[i] = (int8_t)(int32_t)saturate(value, INT8_MIN, INT8_MAX); break;
    case OSM_INT16: ((int16_t *)dst)[i] = (int16_t)(int32_t)saturate(value, INT16_MIN, INT16_MAX); break;
    case OSM_INT32: ((int32_t *)dst)[i] = (int32_t)saturate(value, INT32_MIN, INT32_MAX); break;
    case OSM_INT64:
        ((int64_t *)dst)[i] = value >= 0x1p63 ? INT64_MAX : (int64_t)saturate(value, -0x1p63, 0x1p63);
        break;
    case OSM_UINT8: ((uint8_t *)dst)[i] = (uint8_t)(int32_t)saturate(value, 0, UINT8_MAX); break;
    case OSM_UINT16: ((uint16_t *)dst)[i] = (uint16_t)(int32_t)saturate(value, 0, UINT16_MAX); break;
    case OSM_UINT32: ((uint32_t *)dst)[i] = (uint32_t)saturate(value, 0, UINT32_MAX); break;
    case OSM_UINT64:
        ((uint64_t *)dst)[i] = value >= 0x1p64 ? UINT64_MAX : (uint64_t)saturate(value, 0, 0x1p64);
        break;
    case OSM_FP16: ((uint16_t *)dst)[i] = encode_fp16(value); break;
    case OSM_BF16:
        ((uint16_t *)dst)[i] = (uint16_t)((pun32){round_to_format(value, 7, 0x1p-126)}.bits >> 16);
        break;
    case OSM_FP32: ((float *)dst)[i] = (float)value; break;
    default: ((double *)dst)[i] = value; break;
    }
}

/* Loads from `elements` or stores to them. */
static inline __attribute__((always_inline)) void
transfer(osm_dtype dtype, bool stores, void *restrict elements, double *restrict values, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        if (stores)
            store_at(dtype, values[i], elements, i);
        else
            values[i] = load_at(dtype, elements, i);
    }
}

/* A loop vectorises only once its dtype is a constant. */
static inline __attribute__((always_inline)) void transfer_any(osm_dtype dtype, bool stores, void *elements,
                                                               double *values, int64_t n) {
    switch (dtype) {
    case OSM_BOOL: transfer(OSM_BOOL, stores, elements, values, n); break;
    case OSM_INT8: transfer(OSM_INT8, stores, elements, values, n); break;
    case OSM_INT16: transfer(OSM_INT16, stores, elements, values, n); break;
    case OSM_INT32: transfer(OSM_INT32, stores, elements, values, n); break;
    case OSM_UINT8: transfer(OSM_UINT8, stores, elements, values, n); break;
    case OSM_UINT16: transfer(OSM_UINT16, stores, elements, values, n); break;
    case OSM_FP16: transfer(OSM_FP16, stores, elements, values, n); break;
    case OSM_BF16: transfer(OSM_BF16, stores, elements, values, n); break;
    case OSM_FP32: transfer(OSM_FP32, stores, elements, values, n); break;
    case OSM_FP64: transfer(OSM_FP64, stores, elements, values, n); break;
    default: transfer(dtype, stores, elements, values, n); break;
    }
}

CHK_VECTORISED __attribute__((flatten)) void chk_load(osm_dtype dtype, const void *src, int64_t n,
                                                      double *values) {
    transfer_any(dtype, false, (void *)src, values, n);
}

CHK_VECTORISED __attribute__((flatten)) void chk_store(osm_dtype dtype, const double *values, int64_t n,
                                                       void *dst) {
    transfer_any(dtype, true, dst, (double *)values, n);
}

long double chk_load_one(osm_dtype dtype, const void *src) {
    if (dtype == OSM_INT64)
        return *(const int64_t *)src;
    if (dtype == OSM_UINT64)
        return *(const uint64_t *)src;
    return load_at(dtype, src, 0);
}

/* The neighbouring double with an odd significand, which a narrower float can be rounded from without
 * harm. */
static double round_to_odd(long double value) {
    const pun64 nearest = {(double)value};
    if (!isfinite(nearest.value) || nearest.value == value || nearest.bits % 2 == 1)
        return nearest.value;
    return (pun64){.bits = fabsl(value) > fabs(nearest.value) ? nearest.bits + 1 : nearest.bits - 1}.value;
}

void chk_store_one(osm_dtype dtype, long double value, void *dst) {
    if (dtype == OSM_INT64 && fabsl(value) < 0x1p63L)
        *(int64_t *)dst = (int64_t)value;
    else if (dtype == OSM_UINT64 && value >= 0 && value < 0x1p64L)
        *(uint64_t *)dst = (uint64_t)value;
    else if (chk_is_floating(dtype) && dtype != OSM_FP64)
        store_at(dtype, round_to_odd(value), dst, 0);
    else
        store_at(dtype, (double)value, dst, 0);
}

chk_text chk_element_text(osm_dtype dtype, const void *element) {
    const osm_dtype part = facts[dtype].part;
    const int width = (int)facts[part].width;
    chk_text result = {""};
    for (int64_t i = 0; i < chk_parts(dtype); i++) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)element + i * width, (size_t)width);
        const long double value = dtype == OSM_BOOL ? bits : chk_load_one(part, &bits);
        if (chk_is_floating(dtype))
            chk_append(&result, "%s%.*Lg (0x%0*" PRIx64 ")", i > 0 ? " + i " : "", 2 * width + 1, value,
                       2 * width, bits);
        else
            chk_append(&result, "%.0Lf", value);
    }
    return result;
}
