/* Reading the declarations. */
#include <string.h>

#include "ops/call/op.h"

static const osm_op *const operators[] = {
#define OSM_OPERATOR(name) &osm_op_##name,
#include "ops/operators.def"
#undef OSM_OPERATOR
};

const osm_op *osm_op_at(size_t index) {
    return index < OSM_LENGTH(operators) ? operators[index] : NULL;
}

const osm_op *osm_op_find(const char *name) {
    for (size_t i = 0; name && i < OSM_LENGTH(operators); i++)
        if (strcmp(operators[i]->name, name) == 0)
            return operators[i];
    return NULL;
}

const osm_param *osm_op_param(const osm_op *op, size_t index) {
    return index < OSM_MAX_PARAMS && op->params[index].name ? &op->params[index] : NULL;
}

const char *osm_op_name(const osm_op *op) {
    return op->name;
}

const char *osm_op_summary(const osm_op *op) {
    return op->summary;
}

const char *osm_op_details(const osm_op *op) {
    return op->details;
}

uint32_t osm_op_traits(const osm_op *op) {
    return op->traits;
}

const char *osm_param_name(const osm_param *param) {
    return param->name;
}

const char *osm_param_summary(const osm_param *param) {
    return param->summary;
}

osm_role osm_param_role(const osm_param *param) {
    return param->role;
}

uint32_t osm_param_flags(const osm_param *param) {
    return param->flags;
}

uint64_t osm_param_dtypes(const osm_param *param) {
    return param->dtypes;
}

osm_value_kind osm_param_kind(const osm_param *param) {
    return param->kind;
}

osm_value osm_param_default(const osm_param *param) {
    return param->fallback;
}
