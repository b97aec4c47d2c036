#include "check/explore/mutants.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "check/reference/reference.h"

enum {
    VECTOR_BYTES = 32
};

typedef enum scope {
    NAMED,    /* the operator in `op` */
    WRITER,   /* any that writes an output */
    READER,   /* any of those that reads its input */
    MOVER,    /* any writer that only moves data */
    CARRIER,  /* any mover that is a reader too */
    MASKED,   /* any whose mask is true or false */
    OUTSIDE,  /* any under an outside reference */
    FLOATING, /* any of those with a floating result: of `dtype`, if that is set */
    BACKWARD  /* any of those that could have gradients, which are all that it changes */
} scope;

/* A mutant changes the call before it is made, or the result afterwards, or each real number of it. */
struct chk_mutant {
    const char *name;
    scope scope;
    const char *op;
    void (*before)(chk_call *call, void **scratch);
    void (*after)(const osm_tensor *result, uint8_t poison);
    double (*each)(double value, osm_dtype dtype);
    osm_dtype dtype;
    bool (*misread)(chk_arg *tensor); /* an outside case's `before`. False refuses the call */
};

static int mask_index(const osm_op *op) {
    const osm_param *param = NULL;
    for (int index = 0; (param = chk_param_at(op, OSM_ROLE_INPUT, index)); index++)
        if (chk_use_of(param) == CHK_MASK && !chk_param_allows(param, OSM_FP32))
            return index;
    return -1;
}

static char *element_at(const osm_tensor *tensor, int64_t position) {
    return (char *)tensor->data + chk_offset(tensor, position) * chk_dtype(tensor->dtype)->width;
}

static void unwrite_from(int64_t first, const osm_tensor *result, uint8_t poison) {
    for (int64_t i = first, count = chk_count(result); i < count; i++)
        memset(element_at(result, i), poison, (size_t)chk_dtype(result->dtype)->width);
}

static void drop_tail(const osm_tensor *result, uint8_t poison) {
    const int64_t lanes = VECTOR_BYTES / chk_dtype(result->dtype)->width;
    unwrite_from(chk_count(result) / lanes * lanes, result, poison);
}

static void count_in_16_bits(const osm_tensor *result, uint8_t poison) {
    unwrite_from(1 << 16, result, poison);
}

static void overrun(const osm_tensor *result, uint8_t poison) {
    const int64_t bytes = chk_count(result) * chk_dtype(result->dtype)->width;
    if (chk_is_dense(result))
        memset((char *)result->data + bytes, ~poison, (size_t)(-bytes & (VECTOR_BYTES - 1)));
}

static void as_if_dense(osm_tensor *tensor, const chk_place *place) {
    const chk_shape shape = chk_shape_of(tensor);
    if (chk_is_dense(tensor) ||
        chk_count(tensor) * chk_dtype(tensor->dtype)->width > place->storage.end - place->storage.start)
        return;
    *tensor = chk_dense(tensor->dtype, &shape);
    tensor->data = place->storage.start;
}

static void read_in_memory_order(chk_call *call, void **scratch) {
    (void)scratch;
    for (int i = 0; i < call->input_count; i++)
        as_if_dense(&call->inputs[i], &call->input_places[i]);
}

static void write_in_memory_order(chk_call *call, void **scratch) {
    (void)scratch;
    as_if_dense(&call->outputs[0], &call->output_places[0]);
}

static void refuse_empty(chk_call *call, void **scratch) {
    (void)scratch;
    for (int i = 0; i < call->input_count; i++)
        if (chk_count(&call->inputs[i]) == 0)
            call->op = NULL;
}

/* Replaces an input with a dense copy that may be changed. */
static osm_tensor *own_copy(osm_tensor *input, void **scratch) {
    const chk_shape shape = chk_shape_of(input);
    osm_tensor copy = chk_dense(input->dtype, &shape);
    copy.device = input->device;
    copy.data = *scratch = chk_allocate((size_t)chk_count(input), (size_t)chk_dtype(input->dtype)->width);
    chk_copy_elements(input, &copy);
    *input = copy;
    return input;
}

static void take_only_1_as_true(chk_call *call, void **scratch) {
    const osm_tensor *mask = own_copy(&call->inputs[mask_index(call->op)], scratch);
    uint8_t *bytes = mask->data;
    for (int64_t i = 0, count = chk_count(mask); chk_dtype(mask->dtype)->width == 1 && i < count; i++)
        bytes[i] = bytes[i] == 1;
}

static void flip_uniform_mask(chk_call *call, void **scratch, bool value) {
    const osm_tensor *mask = own_copy(&call->inputs[mask_index(call->op)], scratch);
    const int64_t count = chk_count(mask), width = chk_dtype(mask->dtype)->width;
    int64_t alike = 0;
    while (alike < count && (chk_load_one(mask->dtype, (char *)mask->data + alike * width) != 0) == value)
        alike++;
    if (alike == count && count > 1)
        chk_store_one(mask->dtype, !value, mask->data);
}

static void mistake_all_false(chk_call *call, void **scratch) {
    flip_uniform_mask(call, scratch, false);
}

static void mistake_all_true(chk_call *call, void **scratch) {
    flip_uniform_mask(call, scratch, true);
}

static void refuse_broadcast_of_self(chk_call *call, void **scratch) {
    (void)scratch;
    if (chk_count(&call->inputs[0]) < chk_shape_count(&call->domain))
        call->op = NULL;
}

static void invert_shuffle(chk_call *call, void **scratch) {
    (void)scratch;
    if (call->inputs[0].shape[1] > 0)
        call->attributes[0].as.i = call->inputs[0].shape[1] / call->attributes[0].as.i;
}

static void copy_for_shuffle(chk_call *call, void **scratch) {
    (void)scratch;
    call->attributes[0].as.i = 1;
}

static void compare_inclusively(chk_call *call, void **scratch) {
    (void)scratch;
    const char **mode = &call->attributes[0].as.string;
    *mode = strcasecmp(*mode, "LT") == 0 ? "LEQ" : strcasecmp(*mode, "GT") == 0 ? "GEQ" : *mode;
}

static void ignore_eps(chk_call *call, void **scratch) {
    (void)scratch;
    call->attributes[2].as.real = 1e-6;
}

static void clamp_negative_index(chk_call *call, void **scratch) {
    (void)scratch;
    call->attributes[1].as.i = chk_max(call->attributes[1].as.i, 0);
}

static void root_of_magnitude(chk_call *call, void **scratch) {
    const osm_tensor *self = own_copy(&call->inputs[0], scratch);
    for (int64_t i = 0, count = chk_count(self); chk_parts(self->dtype) == 1 && i < count; i++)
        chk_store_one(self->dtype, fabsl(chk_load_one(self->dtype, element_at(self, i))),
                      element_at(self, i));
}

static void ignore_second_attribute(chk_call *call, void **scratch) {
    (void)scratch;
    call->attributes[1] = (osm_value){OSM_VALUE_NONE};
}

static void ignore_first_attribute(chk_call *call, void **scratch) {
    (void)scratch;
    call->attributes[0] = (osm_value){OSM_VALUE_NONE};
}

static void pass_value_as_double(chk_call *call, void **scratch) {
    (void)scratch;
    osm_value *value = &call->attributes[0];
    if (value->kind == OSM_VALUE_INT || value->kind == OSM_VALUE_UINT)
        *value = (osm_value){OSM_VALUE_REAL, .as.real = value->kind == OSM_VALUE_INT ? (double)value->as.i
                                                                                     : (double)value->as.u};
}

static void swap_inputs(chk_call *call, int first) {
    const osm_tensor self = call->inputs[first];
    call->inputs[first] = call->inputs[first + 1];
    call->inputs[first + 1] = self;
}

static void swap_branches(chk_call *call, void **scratch) {
    (void)scratch;
    swap_inputs(call, 1);
}

static void invert_permutation(chk_call *call, void **scratch) {
    const int rank = call->inputs[0].rank;
    int64_t *inverse = *scratch = chk_allocate((size_t)rank, sizeof *inverse);
    for (int axis = 0; axis < rank; axis++)
        inverse[chk_from_either_end(call->attributes[0].as.ints.items[axis], rank)] = axis;
    call->attributes[0].as.ints.items = inverse;
}

/* Changes each element of a real floating input 0. */
static void change_input(chk_call *call, void **scratch, double (*each)(double value, osm_dtype dtype)) {
    const osm_tensor *self = own_copy(&call->inputs[0], scratch);
    for (int64_t i = 0, count = chk_count(self); chk_dtype(self->dtype)->family == CHK_FLOAT && i < count;
         i++)
        chk_store_one(self->dtype, each((double)chk_load_one(self->dtype, element_at(self, i)), self->dtype),
                      element_at(self, i));
}

static double to_12_bits(double value, osm_dtype dtype) {
    (void)dtype;
    int exponent = 0;
    const double fraction = frexp(value, &exponent);
    return ldexp(trunc(fraction * 0x1p12), exponent - 12);
}

static double times_reciprocal_root(double value, osm_dtype dtype) {
    (void)dtype;
    return value == 0 || isinf(value) ? NAN : value;
}

static double through_fp32(double value, osm_dtype dtype) {
    (void)dtype;
    return (float)value;
}

static double flush_subnormal(double value, osm_dtype dtype) {
    return fabs(value) < (dtype == OSM_FP16   ? 0x1p-14
                          : dtype == OSM_FP64 ? 0x1p-1022
                                              : 0x1p-126)
               ? copysign(0, value)
               : value;
}

static double add_zero(double value, osm_dtype dtype) {
    (void)dtype;
    return value + 0.0;
}

static double saturate(double value, osm_dtype dtype) {
    return isinf(value) ? copysign((double)chk_dtype(dtype)->greatest, value) : value;
}

static double one_nan(double value, osm_dtype dtype) {
    (void)dtype;
    return isnan(value) ? NAN : value;
}

static double zero_for_nan(double value, osm_dtype dtype) {
    (void)dtype;
    return isnan(value) ? 0 : value;
}

static void round_twice(chk_call *call, void **scratch) {
    if (call->outputs[0].dtype == OSM_FP16 || call->outputs[0].dtype == OSM_BF16)
        change_input(call, scratch, through_fp32);
}

static void compare_with_zero(chk_call *call, void **scratch) {
    change_input(call, scratch, add_zero);
}

static void take_nan_for_zero(chk_call *call, void **scratch) {
    change_input(call, scratch, zero_for_nan);
}

static void swap_operands(chk_call *call, void **scratch) {
    (void)scratch;
    if (call->input_count > 1)
        swap_inputs(call, 0);
}

static void flush_input(chk_call *call, void **scratch) {
    change_input(call, scratch, flush_subnormal);
}

static void narrow_input(chk_call *call, void **scratch) {
    change_input(call, scratch, through_fp32);
}

static void zero_all(const osm_tensor *result, uint8_t poison) {
    (void)poison;
    chk_set_bytes(result, 0);
}

static void zero_end(const osm_tensor *result, uint8_t poison) {
    (void)poison;
    unwrite_from(chk_count(result) - chk_count(result) / 100, result, 0);
}

static double enlarge(double value, osm_dtype dtype) {
    (void)dtype;
    return value * 1.05;
}

/* With fp32's range, so that no overflow gives it away. */
static double to_precision_of_fp16(double value, osm_dtype dtype) {
    int exponent = 0;
    const double fraction = frexp(value, &exponent);
    return dtype == OSM_FP32 ? ldexp(nearbyint(fraction * 0x1p11), exponent - 11) : value;
}

static bool ignore_strides(chk_arg *tensor) {
    const chk_shape shape = chk_shape_of(&tensor->layout);
    if (!tensor->result && chk_count(&tensor->layout) <= chk_storage_count(tensor) &&
        !chk_is_dense(&tensor->layout)) {
        tensor->layout = chk_dense(tensor->layout.dtype, &shape);
        tensor->offset = 0;
    }
    return true;
}

static bool has_elements(chk_arg *tensor) {
    return chk_count(&tensor->layout) > 0;
}

static const chk_mutant mutants[] = {
    {"drops the tail that does not fill a vector", WRITER, .after = drop_tail},
    {"writes a whole vector past the end", WRITER, .after = overrun},
    {"counts elements in 16 bits", WRITER, .after = count_in_16_bits},
    {"reads in memory order, not logical order", READER, .before = read_in_memory_order},
    {"ignores the output's strides", WRITER, .before = write_in_memory_order},
    {"refuses an empty tensor", WRITER, .before = refuse_empty},
    {"moves fp64 through fp32", MOVER, .each = through_fp32},
    {"flushes subnormals to zero", MOVER, .each = flush_subnormal},
    {"loses the sign of zero", MOVER, .each = add_zero},
    {"saturates infinities", MOVER, .each = saturate},
    {"replaces NaN payloads", CARRIER, .each = one_nan},
    {"takes only 1 as true", MASKED, .before = take_only_1_as_true},
    {"goes wrong when the mask is all false", MASKED, .before = mistake_all_false},
    {"goes wrong when the mask is all true", MASKED, .before = mistake_all_true},
    {"does not broadcast self", .op = "masked_select", .before = refuse_broadcast_of_self},
    {"does the inverse shuffle", .op = "channel_shuffle", .before = invert_shuffle},
    {"only copies", .op = "channel_shuffle", .before = copy_for_shuffle},
    {"takes LT for LEQ and GT for GEQ", .op = "cond_take", .before = compare_inclusively},
    {"ignores eps", .op = "cond_take", .before = ignore_eps},
    {"does not count an index from the end", .op = "select", .before = clamp_negative_index},
    {"gives an approximate root, of 12 bits", .op = "sqrt", .each = to_12_bits},
    {"computes x * rsqrt(x), which is NaN at 0 and inf", .op = "sqrt", .each = times_reciprocal_root},
    {"computes fp64 in fp32", .op = "sqrt", .each = through_fp32},
    {"takes the root of the magnitude", .op = "sqrt", .before = root_of_magnitude},
    {"gives an approximate root, of 12 bits", .op = "rsqrt", .each = to_12_bits},
    {"computes fp64 in fp32", .op = "rsqrt", .each = through_fp32},
    {"ignores dim", .op = "compress", .before = ignore_first_attribute},
    {"ignores fill_value", .op = "uncompress", .before = ignore_second_attribute},
    {"ignores fill_value", .op = "masked_select_static", .before = ignore_second_attribute},
    {"takes NaN for zero", .op = "nonzero", .before = take_nan_for_zero},
    {"does not broadcast self", .op = "masked_scatter", .before = refuse_broadcast_of_self},
    {"swaps self and other", .op = "where", .before = swap_branches},
    {"passes the value as a double", .op = "fill_", .before = pass_value_as_double},
    {"rounds twice, through fp32", .op = "cast", .before = round_twice},
    {"compares with 0, which misses -0", .op = "signbit", .before = compare_with_zero},
    {"does not broadcast self", .op = "copy", .before = refuse_broadcast_of_self},
    {"does not count start from the end", .op = "narrow", .before = clamp_negative_index},
    {"ignores dim", .op = "squeeze", .before = ignore_first_attribute},
    {"does the inverse permutation", .op = "permute", .before = invert_permutation},
    {"ignores alpha", .op = "add", .before = ignore_first_attribute},
    {"flushes subnormals to zero", .op = "add", .each = flush_subnormal},
    {"swaps self and other", .op = "sub", .before = swap_operands},
    {"computes fp64 in fp32", .op = "mul", .each = through_fp32},
    {"gives an approximate quotient, of 12 bits", .op = "div", .each = to_12_bits},
    {"takes NaN for zero", .op = "maximum", .before = take_nan_for_zero},
    {"takes NaN for zero", .op = "clamp", .before = take_nan_for_zero},
    {"takes subnormals for zero", .op = "eq", .before = flush_input},
    {"swaps self and other", .op = "lt", .before = swap_operands},
    {"reads fp64 as fp32", .op = "sum", .before = narrow_input},
    {"takes NaN for zero", .op = "amax", .before = take_nan_for_zero},
    {"takes NaN for zero", .op = "argmax", .before = take_nan_for_zero},
    {"swaps the first two tensors", .op = "cat", .before = swap_operands},
    {"returns zeros", OUTSIDE, .after = zero_all},
    {"zeroes the last 1% of a result", OUTSIDE, .after = zero_end},
    {"drops the tail that does not fill a vector", OUTSIDE, .after = drop_tail},
    {"counts elements in 16 bits", OUTSIDE, .after = count_in_16_bits},
    {"reads in memory order, not logical order", OUTSIDE, .misread = ignore_strides},
    {"refuses an empty tensor", OUTSIDE, .misread = has_elements},
    {"is 5% too large", FLOATING, .each = enlarge},
    {"gives 0 for NaN", FLOATING, .each = zero_for_nan},
    {"gives fp32 the precision of fp16", FLOATING, .each = to_precision_of_fp16, .dtype = OSM_FP32},
    {"gives fp64 the precision of fp32", FLOATING, .each = through_fp32, .dtype = OSM_FP64},
    {"returns zeros for the gradients", BACKWARD, .after = zero_all},
    {"has gradients that are 5% too large", BACKWARD, .each = enlarge},
};

const chk_mutant *chk_mutant_at(size_t index) {
    return index < CHK_LENGTH(mutants) ? &mutants[index] : NULL;
}

const char *chk_mutant_name(const chk_mutant *mutant) {
    return mutant->name;
}

static bool applies_to_op(const chk_mutant *mutant, const chk_op *op) {
    const osm_op *declaration = osm_op_find(op->name);
    bool writes = true;
    for (size_t p = 0; osm_op_param(declaration, p); p++)
        writes &= (osm_param_flags(osm_op_param(declaration, p)) & OSM_PARAM_VIEW) == 0;
    switch (mutant->scope) {
    case NAMED: return strcmp(mutant->op, op->name) == 0;
    case READER: return writes && !op->reads_nothing;
    case MOVER: return writes && op->moves_data;
    case CARRIER: return writes && op->moves_data && !op->reads_nothing;
    case MASKED: return mask_index(declaration) >= 0;
    case WRITER: return writes;
    default: return false;
    }
}

bool chk_mutant_applies(const chk_mutant *mutant, const chk_subject *subject) {
    if (subject->op)
        return applies_to_op(mutant, subject->op);
    bool has_floats = false;
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
        has_floats |= (subject->result_dtypes >> dtype & 1) && chk_is_floating(dtype) &&
                      (!mutant->dtype || chk_dtype(dtype)->part == mutant->dtype);
    return mutant->scope == OUTSIDE || (mutant->scope == FLOATING && has_floats) ||
           (mutant->scope == BACKWARD && has_floats && subject->has_gradients);
}

static void change_each(const chk_mutant *mutant, const osm_tensor *result) {
    const osm_dtype part = chk_dtype(result->dtype)->part;
    for (int64_t i = 0, count = chk_count(result); chk_is_floating(part) && i < count; i++) {
        for (int64_t k = 0; k < chk_parts(result->dtype); k++) {
            char *number = element_at(result, i) + k * chk_dtype(part)->width;
            const double value = (double)chk_load_one(part, number), changed = mutant->each(value, part);
            /* A NaN's bits do not survive the way there and back, so only a mutant that is about NaNs may
             * touch them. */
            if (!isnan(value) || !isnan(changed) || mutant->each == one_nan)
                chk_store(part, &changed, 1, number);
        }
    }
}

static void change_result(const chk_mutant *mutant, const osm_tensor *result, uint8_t poison) {
    if (mutant->after)
        mutant->after(result, poison);
    if (mutant->each)
        change_each(mutant, result);
}

static osm_status call_mutant(const chk_target *target, chk_call *call, chk_text *refusal) {
    const chk_mutant *mutant = target->state;
    const uint8_t poison = (uint8_t)*call->output_places[0].live.start;
    chk_call made = *call;
    void *scratch = NULL;
    if (mutant->before)
        mutant->before(&made, &scratch);
    const osm_status status = chk_cpu_target.call(&chk_cpu_target, &made, refusal);
    free(scratch);
    if (!call->outputs[0].data) /* a view */
        call->outputs[0] = made.outputs[0];
    /* The library may find that a misread mask no longer fits the values. A kernel would not, and a refusal
     * would excuse it from a variant. */
    if (status != OSM_OK)
        return mutant->scope == MASKED && status == OSM_ERR_ARGUMENT ? OSM_OK : status;
    const osm_tensor result = chk_result_of(call, 0);
    change_result(mutant, &result, poison);
    return status;
}

chk_target chk_mutant_target(const chk_mutant *mutant) {
    return (chk_target){.name = mutant->name, .call = call_mutant, .state = (void *)mutant};
}

bool chk_mutate_case(const chk_mutant *mutant, chk_case *c) {
    for (int a = chk_next_tensor(c, -1); mutant->misread && a >= 0; a = chk_next_tensor(c, a))
        if (!mutant->misread(&c->args[a]))
            return false;
    return true;
}

void chk_mutate_answer(const chk_mutant *mutant, const chk_answer *answer, uint8_t poison) {
    for (int i = 0; i < answer->count; i++)
        if ((strstr(answer->names[i], "gradient") != NULL) == (mutant->scope == BACKWARD))
            change_result(mutant, &answer->tensors[i], poison);
}
