#include "check/target/aclnn_arguments.h"

#include <math.h>
#include <string.h>

#include "aclnn/dtypes.h"
#include "check/case/generate.h"
#include "check/target/target.h"

static void refuse(chk_aclnn_call *v, int position, const char *why) {
    if (v->status == OSM_OK)
        chk_say(v->refusal, "inputs[%d] %s, which a C call cannot express", position, why);
    v->status = v->status == OSM_OK ? OSM_ERR_UNSUPPORTED : v->status;
}

/* The widest of its kind, unless the file names another. */
static osm_dtype dtype_of_number(const chk_arg *arg) {
    if (arg->imaginary != 0 && chk_parts(chk_dtype_named(arg->dtype)) == 1)
        return OSM_COMPLEX128;
    if (chk_dtype_named(arg->dtype))
        return chk_dtype_named(arg->dtype);
    return arg->written_as ? arg->written_as : arg->layout.dtype;
}

/* Passes a number as the parameter's type, which is none of a tensor, a list or a string. */
static void add_number_as(chk_aclnn_call *v, long double value, osm_acl_type type, int position) {
    if (type == OSM_ACL_TAKES_REAL)
        chk_add_value(v, &ffi_type_double, (chk_c_value){.real = (double)value});
    else if (type == OSM_ACL_TAKES_BOOL)
        chk_add_value(v, &ffi_type_uint8, (chk_c_value){.truth = value != 0});
    else if (value != truncl(value) || value < INT64_MIN || value > INT64_MAX)
        refuse(v, position, "is no int64_t, in the place of one");
    else if (type == OSM_ACL_TAKES_ARRAY)
        chk_add_array(v, "IntArray", &(int64_t){(int64_t)value}, 1);
    else
        chk_add_value(v, &ffi_type_sint64, (chk_c_value){.integer = (int64_t)value});
}

static void add_number(chk_aclnn_call *v, const chk_aclnn_source *source, int position,
                       const osm_acl_parameter *known) {
    const chk_arg *arg = &source->c->args[position];
    const long double value = chk_generate_number(source->c, position, source->seed);
    const osm_dtype dtype = dtype_of_number(arg), part = chk_dtype(dtype)->part;
    _Alignas(8) char element[16] = {0};
    chk_store_one(part, value, element);
    if (dtype != part)
        chk_store_one(part, arg->imaginary, element + chk_dtype(part)->width);
    if (known ? known->type == OSM_ACL_TAKES_SCALAR : *arg->type == 's')
        chk_add_scalar(v, element, dtype);
    else if (known)
        add_number_as(v, value, known->type, position);
    else if (dtype == OSM_BOOL)
        chk_add_value(v, &ffi_type_uint8, (chk_c_value){.truth = value != 0});
    else if (dtype == OSM_FP32)
        chk_add_value(v, &ffi_type_float, (chk_c_value){.single = (float)value});
    else if (dtype == OSM_FP64)
        chk_add_value(v, &ffi_type_double, (chk_c_value){.real = (double)value});
    else if (!chk_is_floating(dtype)) /* a narrower integer is passed in the low part of the same slot */
        chk_add_value(v, &ffi_type_sint64,
                      (chk_c_value){.integer = value < 0 ? (int64_t)value : (int64_t)(uint64_t)value});
    else
        refuse(v, position, "is an attribute of that dtype");
}

/* A dtype has PyTorch's prefix, or an argument whose name says so. _host/sides.py has the same rule. */
static osm_dtype dtype_in_string(const chk_arg *arg, bool is_expected) {
    const char *bare = chk_target_path(arg->string, "torch.");
    const bool may_be_dtype = is_expected || bare || (arg->name && strcasestr(arg->name, "dtype"));
    return may_be_dtype ? chk_dtype_named(bare ? bare : arg->string) : OSM_NO_DTYPE;
}

static void add_string(chk_aclnn_call *v, const chk_arg *arg, const osm_acl_parameter *known) {
    const osm_dtype dtype = dtype_in_string(arg, known && known->type == OSM_ACL_TAKES_DTYPE);
    if (dtype)
        chk_add_value(v, &ffi_type_sint32, (chk_c_value){.enumerator = osm_to_acl_dtype(dtype)});
    else
        chk_add_value(v, &ffi_type_pointer, (chk_c_value){arg->string});
}

static aclTensor *send(chk_aclnn_call *v, const chk_aclnn_source *source, const chk_arg *arg) {
    const chk_aclnn_operand *operand = source->operands;
    while (operand->position != arg - source->c->args)
        operand++;
    const aclDataType dtype = arg->fp8 == CHK_E4M3   ? ACL_FLOAT8_E4M3FN
                              : arg->fp8 == CHK_E5M2 ? ACL_FLOAT8_E5M2
                                                     : osm_to_acl_dtype(arg->layout.dtype);
    return chk_send_tensor(v, operand->tensor, dtype, operand->place);
}

static void add_numbers(chk_aclnn_call *v, const chk_aclnn_source *source, int position, chk_kind kind) {
    static const struct {
        const char *name;
        osm_dtype dtype;
    } arrays[] = {[CHK_BOOL_KIND] = {"BoolArray", OSM_BOOL},
                  [CHK_INTEGER_KIND] = {"IntArray", OSM_INT64},
                  [CHK_REAL_KIND] = {"FloatArray", OSM_FP32}};
    const chk_case *c = source->c;
    const size_t width = (size_t)chk_dtype(arrays[kind].dtype)->width;
    CHK_SCOPED_TEXT char *items = chk_allocate((size_t)c->arg_count, width);
    size_t count = 0;
    for (int a = position + 1; a < c->arg_count; a++)
        if (c->args[a].owner == position)
            chk_store_one(arrays[kind].dtype, chk_generate_number(c, a, source->seed),
                          items + width * count++);
    chk_add_array(v, arrays[kind].name, items, count);
}

static void add_list(chk_aclnn_call *v, const chk_aclnn_source *source, int position,
                     const osm_acl_parameter *known) {
    const chk_case *c = source->c;
    int counts[CHK_DROPPED + 1] = {0}, count = 0;
    chk_kind kind = CHK_BOOL_KIND;
    for (const chk_arg *item = c->args; item < c->args + c->arg_count; item++) {
        if (item->owner != position)
            continue;
        count++;
        counts[item->kind]++;
        if (item->kind == CHK_NUMBER && chk_kind_of(dtype_of_number(item)) > kind)
            kind = chk_kind_of(dtype_of_number(item));
        if (item->kind == CHK_TENSOR)
            send(v, source, item);
    }
    if (counts[CHK_TENSOR] == count && (count > 0 || (known && known->type == OSM_ACL_TAKES_LIST)))
        chk_add_tensor_list(v, count);
    else if (count > 0 && counts[CHK_ABSENT] == count)
        chk_add_value(v, &ffi_type_pointer, (chk_c_value){NULL});
    else if (counts[CHK_NUMBER] == count && kind != CHK_COMPLEX_KIND && *c->args[position].type != 's')
        add_numbers(v, source, position, count > 0 ? kind : CHK_INTEGER_KIND);
    else
        refuse(v, position, "is a list of something else than tensors or plain numbers");
}

static bool can_stand_for(const chk_case *c, int position, osm_acl_type type) {
    const chk_arg *arg = &c->args[position];
    bool are_tensors = false, are_integers = true, are_absent = true;
    for (const chk_arg *item = c->args; item < c->args + c->arg_count; item++)
        if (item->owner == position) {
            are_tensors |= item->kind == CHK_TENSOR;
            are_absent &= item->kind == CHK_ABSENT;
            are_integers &=
                item->kind == CHK_NUMBER && chk_kind_of(dtype_of_number(item)) == CHK_INTEGER_KIND;
        }
    switch (arg->kind) {
    case CHK_TENSOR: return type == OSM_ACL_TAKES_TENSOR;
    case CHK_NUMBER:
        return type != OSM_ACL_TAKES_TENSOR && type != OSM_ACL_TAKES_LIST && type != OSM_ACL_TAKES_STRING;
    case CHK_STRING:
        return type == (dtype_in_string(arg, type == OSM_ACL_TAKES_DTYPE) ? OSM_ACL_TAKES_DTYPE
                                                                          : OSM_ACL_TAKES_STRING);
    case CHK_LIST:
        return are_integers ? type == OSM_ACL_TAKES_ARRAY || (are_absent && type == OSM_ACL_TAKES_LIST)
               : are_absent ? osm_acl_is_pointer(type)
                            : are_tensors && type == OSM_ACL_TAKES_LIST;
    default: return osm_acl_is_pointer(type);
    }
}

void chk_add_argument(chk_aclnn_call *v, const chk_aclnn_source *source, int position) {
    const osm_acl_signature *entry = source->entry;
    const chk_arg *arg = &source->c->args[position];
    if (arg->kind == CHK_DROPPED || v->status != OSM_OK)
        return;
    const osm_acl_parameter *known = entry ? &entry->parameters[v->argument_count] : NULL;
    if (known && !can_stand_for(source->c, position, known->type)) {
        v->status = OSM_ERR_UNSUPPORTED;
        chk_say(v->refusal, "inputs[%d] is of the wrong kind for %s of %s", position, known->name,
                entry->name);
        return;
    }
    const bool is_c_number = strcmp(arg->type, "attr") == 0 && *arg->dtype && !strstr(arg->dtype, "str");
    if (arg->kind == CHK_TENSOR)
        chk_add_value(v, &ffi_type_pointer, (chk_c_value){send(v, source, arg)});
    else if (arg->kind == CHK_NUMBER)
        add_number(v, source, position, known);
    else if (arg->kind == CHK_STRING)
        add_string(v, arg, known);
    else if (arg->kind == CHK_LIST)
        add_list(v, source, position, known);
    else if (arg->kind == CHK_ABSENT && is_c_number && !known)
        refuse(v, position, "is a number that is left to its default");
    else if (arg->kind == CHK_ABSENT)
        chk_add_value(v, &ffi_type_pointer, (chk_c_value){NULL});
}
