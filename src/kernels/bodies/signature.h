/* What a function of the map engine takes and gives. It is applied *as* one dtype, and the rest follow. */
#ifndef OSM_KERNELS_SIGNATURE_H
#define OSM_KERNELS_SIGNATURE_H

#include "core/dtype.h"
#include "opsmith/registry.h"

/* The most operands of a function. */
enum {
    OSM_MAX_ARITY = 4
};

/* Stands for a dtype. So does any osm_dtype, for itself. */
typedef enum osm_form {
    OSM_SAME = OSM_DTYPE_SLOTS,
    OSM_PART,     /* of a complex number */
    OSM_FLOATING, /* fp32 in place of an integer or bool */
    OSM_FACTOR,   /* fp32 in place of fp16 or bf16 */
    OSM_WIDE      /* fp64 or complex128 */
} osm_form;

typedef enum osm_function_trait {
    OSM_SLOW = 1,    /* it takes about as long as moving four times its bytes */
    OSM_ON_BITS = 2, /* a lane's `i64` has the element's bits, unless it is a complex128 */
    /* As fp32 and fp64 it has a second loop, in which the operands after the first are broadcast scalars. */
    OSM_BROADCAST_LOOP = 4
} osm_function_trait;

typedef struct osm_signature {
    int dtypes; /* that it can be applied as */
    int traits;
    int gives, takes[OSM_MAX_ARITY]; /* forms; 0 past the last operand */
} osm_signature;

OSM_PURE osm_dtype osm_resolve(int form, osm_dtype dtype) {
    switch (form) {
    case OSM_SAME: return dtype;
    case OSM_PART: return osm_part_dtype(dtype);
    case OSM_FLOATING: return osm_dtype_in(dtype, OSM_SET_INTEGRAL) ? OSM_FP32 : dtype;
    case OSM_FACTOR: return osm_dtype_in(dtype, OSM_SET_HALF) ? OSM_FP32 : dtype;
    case OSM_WIDE: return osm_dtype_in(dtype, OSM_SET_COMPLEX) ? OSM_COMPLEX128 : OSM_FP64;
    default: return (osm_dtype)form;
    }
}

/* The dtype that an operand or result of that form is loaded or stored as. */
OSM_PURE osm_dtype osm_held_as(int form, int traits, osm_dtype dtype) {
    if (form != OSM_SAME || (traits & OSM_ON_BITS) == 0 || dtype == OSM_COMPLEX128)
        return osm_resolve(form, dtype);
    return osm_integer_dtype(osm_width(dtype), false);
}

OSM_PURE bool osm_has_broadcast_loop(int traits, osm_dtype dtype) {
    return (traits & OSM_BROADCAST_LOOP) != 0 && (dtype == OSM_FP32 || dtype == OSM_FP64);
}

OSM_PURE int osm_arity(const osm_signature *signature) {
    int arity = 0;
    while (arity < OSM_MAX_ARITY && signature->takes[arity] != 0)
        arity++;
    return arity;
}

#endif
