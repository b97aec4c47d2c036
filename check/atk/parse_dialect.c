/* ATK's files follow aclnn's and PyTorch's signatures, which differ from the declarations in a few ways. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "aclnn/dtypes.h"
#include "check/atk/parse.h"
#include "check/reference/bind.h"
#include "check/reference/entry_points.h"

static void replace_text(char **text, const char *wanted) {
    char *copy = chk_format("%s", wanted);
    free(*text);
    *text = copy;
}

/* InplaceCopy(self, src) is copy(src) with self as its out. */
static void put_out_last(chk_case *c, const chk_op *op) {
    int tensors[2] = {0}, count = 0;
    for (int a = 0; a < c->arg_count && count < 2; a++)
        if (chk_is_passed(&c->args[a]) && c->args[a].kind == CHK_TENSOR)
            tensors[count++] = a;
    if (count < 2)
        return;
    const char *first_name = c->args[tensors[0]].name;
    const int out = c->changed_arg == tensors[1] || (first_name && strcasecmp(first_name, "src") == 0);
    replace_text(&c->args[tensors[out]].name, "out");
    replace_text(&c->args[tensors[1 - out]].name, "self");
    replace_text(&c->op_name, op->name);
    c->changed_arg = -1;
}

/* Where a list is wanted, [a, b] is no range, and one number is a list of one. */
static void make_list(chk_case *c, int position) {
    const chk_arg number = c->args[position];
    if (number.kind != CHK_NUMBER || number.layout.dtype != OSM_INT64 || number.data.kind != CHK_UNIFORM ||
        number.data.low < INT64_MIN || number.data.high > INT64_MAX)
        return;
    c->args[position].kind = CHK_LIST;
    chk_add_number(c, number.data.low, true)->owner = position;
    if (number.is_pair)
        chk_add_number(c, number.data.high, true)->owner = position;
}

/* From an aclDataType, or from a name such as torch.float16. */
static void name_dtype(chk_arg *arg) {
    static const char prefix[] = "torch.";
    if (arg->kind == CHK_STRING && strncmp(arg->string, prefix, strlen(prefix)) == 0)
        replace_text(&arg->string, arg->string + strlen(prefix));
    if (arg->kind != CHK_NUMBER || arg->data.kind != CHK_UNIFORM || arg->data.low != arg->data.high)
        return;
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++) {
        if (arg->data.low == (int)osm_to_acl_dtype(dtype)) {
            arg->kind = CHK_STRING;
            replace_text(&arg->string, osm_dtype_name(dtype));
        }
    }
}

/* As an attribute, 2.0 is the integer 2. As an operand it makes the result real. */
static void make_operand(chk_arg *arg) {
    if (arg->kind != CHK_NUMBER)
        return;
    arg->is_operand = true;
    if (arg->written_as != OSM_NO_DTYPE)
        arg->layout.dtype = arg->written_as;
}

/* [true, false] is a range, as [false, true] is. */
static void make_boolean(chk_case *c, int position) {
    chk_arg *arg = &c->args[position];
    int items = 0, truths = 0;
    for (const chk_arg *item = c->args; item < c->args + c->arg_count; item++) {
        items += item->owner == position;
        truths += item->owner == position && item->written_as == OSM_BOOL;
    }
    if (items == 2 && truths == 2) {
        chk_make_number(arg, 0, true)->data.high = 1;
        arg->written_as = OSM_BOOL;
    }
    if (arg->kind == CHK_NUMBER && arg->written_as == OSM_BOOL)
        arg->layout.dtype = OSM_BOOL;
}

void chk_adopt_dialect(chk_case *c) {
    bool in_place = false;
    const chk_op *op = chk_op_matching(c->op_name, &in_place);
    if (!op)
        return;
    if (chk_takes_out_first(chk_entry_point_for(op->name)) && (in_place || c->changed_arg >= 0))
        put_out_last(c, op);
    const osm_op *declaration = osm_op_find(op->name);
    const int dtype_arg = chk_result_dtype_arg(c, declaration);
    if (dtype_arg >= 0) {
        name_dtype(&c->args[dtype_arg]);
        replace_text(&c->args[dtype_arg].name, "dtype");
    }
    int args[CHK_MAX_PARAMS];
    chk_text reason;
    if (!chk_assign_args(c, declaration, args, &reason))
        return;
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(declaration, p)); p++) {
        if (args[p] < 0)
            continue;
        if (osm_param_kind(param) == OSM_VALUE_INTS)
            make_list(c, args[p]);
        else if (osm_param_kind(param) == OSM_VALUE_DTYPE)
            name_dtype(&c->args[args[p]]);
        else if (chk_param_is(param, OSM_PARAM_NUMBER))
            make_operand(&c->args[args[p]]);
        else if (chk_param_is(param, OSM_PARAM_BOOLEAN))
            make_boolean(c, args[p]);
    }
}
