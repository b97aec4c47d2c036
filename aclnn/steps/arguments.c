#include <string.h>

#include "dtypes.h"
#include "steps/steps.h"

/* The count of parameters, if none has that name. */
static size_t index_named(const osm_acl_call *c, const char *name) {
    const osm_acl_signature *signature = pass_of(c)->signature;
    size_t index = 0;
    while (index < signature->count && strcmp(signature->parameters[index].name, name) != 0)
        index++;
    return index;
}

static const osm_acl_argument *argument_at(const osm_acl_call *c, size_t index) {
    static const osm_acl_argument absent;
    return index < pass_of(c)->signature->count ? &pass_of(c)->arguments[index] : &absent;
}

const osm_acl_argument *argument_named(const osm_acl_call *c, const char *name) {
    return argument_at(c, index_named(c, name));
}

tensor_ref given_at(osm_acl_call *c, size_t index) {
    const osm_acl_argument *argument = argument_at(c, index);
    if (argument->has_scalar) {
        const osm_tensor scalar =
            osm_number(argument->scalar.bytes, osm_from_acl_dtype(argument->scalar.dtype));
        return view_of(c, &scalar);
    }
    return argument->count > 0 ? &pass_of(c)->operands[argument->first].layout : NULL;
}

tensor_ref given(osm_acl_call *c, const char *name) {
    return given_at(c, index_named(c, name));
}

tensor_ref output(osm_acl_call *c) {
    size_t index = 0;
    while (!(pass_of(c)->signature->parameters[index].flags & OSM_ACL_WRITTEN))
        index++;
    return given_at(c, index);
}

tensor_ref of_rank(osm_acl_call *c, const char *name, int least, int most) {
    tensor_ref x = given(c, name);
    if (x && (x->rank < least || x->rank > most))
        refuse(c, "%s has rank %d; expected %s%d", name, x->rank,
               least == most     ? ""
               : x->rank < least ? "at least "
                                 : "at most ",
               x->rank < least ? least : most);
    return x;
}

tensor_ref floating(osm_acl_call *c, const char *name, int least, int most) {
    tensor_ref x = of_rank(c, name, least, most);
    if (x && !is_floating(x))
        refuse(c, "%s has the dtype %s; expected a real floating one", name,
               pass_of(c)->operands[argument_named(c, name)->first].is_int4 ? "int4"
                                                                            : osm_dtype_name(x->dtype));
    return x;
}

void expect_channels_first(osm_acl_call *c) {
    const osm_acl_pass *pass = pass_of(c);
    for (size_t i = 0; i < pass->signature->count; i++)
        if (pass->arguments[i].count > 0 && pass->operands[pass->arguments[i].first].has_channels_last)
            refuse(c, "%s has a format whose channels are not on axis 1, which is not supported here",
                   pass->signature->parameters[i].name);
}

void expect_index_output(osm_acl_call *c) {
    const osm_dtype dtype = output(c)->dtype;
    if (dtype != OSM_INT32 && dtype != OSM_INT64)
        refuse(c, "out has the dtype %s; expected int32 or int64", osm_dtype_name(dtype));
}

osm_value value_at(osm_acl_call *c, size_t index) {
    static const osm_dtype widest[] = {[OSM_VALUE_INT] = OSM_INT64,
                                       [OSM_VALUE_UINT] = OSM_UINT64,
                                       [OSM_VALUE_REAL] = OSM_FP64,
                                       [OSM_VALUE_COMPLEX] = OSM_COMPLEX128};
    const osm_acl_argument *argument = argument_at(c, index);
    if (!argument->has_scalar)
        return argument->value;
    const osm_dtype dtype = osm_from_acl_dtype(argument->scalar.dtype);
    osm_value value = {dtype == OSM_UINT64     ? OSM_VALUE_UINT
                       : dtype < OSM_FP16      ? OSM_VALUE_INT
                       : dtype < OSM_COMPLEX64 ? OSM_VALUE_REAL
                                               : OSM_VALUE_COMPLEX};
    const osm_tensor scalar = osm_scalar(argument->scalar.bytes, dtype),
                     wide = osm_scalar(&value.as, widest[value.kind]);
    check(c, osm_copy(NULL, &scalar, &wide));
    return value;
}

osm_value value_of(osm_acl_call *c, const char *name) {
    return value_at(c, index_named(c, name));
}

int64_t integer(osm_acl_call *c, const char *name) {
    return value_of(c, name).as.i;
}

int64_t integer_within(osm_acl_call *c, const char *name, int64_t least, int64_t most) {
    const int64_t value = integer(c, name);
    if (value < least || value > most)
        refuse(c, "%s is %" PRId64 "; expected %" PRId64 " to %" PRId64, name, value, least, most);
    return value;
}

double real(osm_acl_call *c, const char *name) {
    const osm_value value = value_of(c, name);
    if (value.kind == OSM_VALUE_COMPLEX)
        refuse(c, "%s is complex; expected a real number", name);
    return value.kind == OSM_VALUE_REAL   ? value.as.real
           : value.kind == OSM_VALUE_UINT ? (double)value.as.u
                                          : (double)value.as.i;
}

int axis_from(osm_acl_call *c, const char *name, int64_t dim, tensor_ref x) {
    const int rank = x->rank > 0 ? x->rank : 1;
    if (dim < -rank || dim >= rank)
        refuse(c, "%s is %" PRId64 "; expected %d to %d", name, dim, -rank, rank - 1);
    return (int)(dim < 0 ? dim + rank : dim);
}

int axis_named(osm_acl_call *c, const char *name, tensor_ref x) {
    return axis_from(c, name, integer(c, name), x);
}

osm_value axes_or_all(osm_acl_call *c, const char *name) {
    const osm_value axes = value_of(c, name);
    return axes.kind == OSM_VALUE_INTS && axes.as.ints.count > 0 ? axes : (osm_value){OSM_VALUE_NONE};
}

counts counts_of(osm_acl_call *c, const char *name, int64_t least) {
    const osm_value array = value_of(c, name);
    counts result = {0};
    if (array.kind != OSM_VALUE_INTS)
        return result;
    if (array.as.ints.count > OSM_MAX_RANK)
        refuse(c, "%s has %zu entries, which is too many", name, array.as.ints.count);
    for (; result.length < (int)array.as.ints.count; result.length++) {
        const int64_t entry = result.at[result.length] = array.as.ints.items[result.length];
        if (entry < least || entry > MOST_COUNT)
            refuse(c, "%s holds %" PRId64 "; expected %" PRId64 " to %" PRId64, name, entry, least,
                   MOST_COUNT);
    }
    return result;
}

counts count_per_axis(osm_acl_call *c, const char *name, int64_t least, int length) {
    counts result = counts_of(c, name, least);
    if (result.length != 1 && result.length != length)
        refuse(c, "%s has %d entries; expected %d", name, result.length, length);
    for (; result.length < length; result.length++)
        result.at[result.length] = result.at[0];
    return result;
}
