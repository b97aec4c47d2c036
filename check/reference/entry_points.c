#include "check/reference/entry_points.h"

#include <string.h>

#include "signature_table.h"

static const osm_acl_signature *const end =
    osm_acl_signatures + sizeof osm_acl_signatures / sizeof *osm_acl_signatures;

const osm_acl_signature *chk_entry_point_at(size_t index) {
    return index < (size_t)(end - osm_acl_signatures) ? &osm_acl_signatures[index] : NULL;
}

const osm_acl_signature *chk_entry_point_named(const char *name) {
    for (const osm_acl_signature *entry = osm_acl_signatures; entry < end; entry++)
        if (strcmp(entry->name, name) == 0)
            return entry;
    return NULL;
}

const osm_acl_signature *chk_entry_point_for(const char *op_name) {
    for (const osm_acl_signature *entry = osm_acl_signatures; entry < end; entry++)
        if (strcmp(entry->op, op_name) == 0)
            return entry;
    return NULL;
}

const char *chk_bare_name(const osm_acl_signature *entry) {
    static const char in_place[] = "aclnnInplace";
    return entry->name + strlen(strncmp(entry->name, in_place, strlen(in_place)) == 0 ? in_place : "aclnn");
}

bool chk_is_in_place(const osm_acl_signature *entry) {
    return entry->parameters[0].flags & OSM_ACL_WRITTEN;
}

bool chk_takes_out_first(const osm_acl_signature *entry) {
    return entry && strcmp(entry->parameters[0].library_name, "out") == 0;
}

bool chk_takes_scalar(const osm_acl_signature *entry, const char *name) {
    for (size_t i = 0; i < entry->count; i++)
        if (strcmp(entry->parameters[i].library_name, name) == 0)
            return entry->parameters[i].type == OSM_ACL_TAKES_SCALAR;
    return false;
}
