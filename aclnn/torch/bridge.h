/* The bridge takes an entry point's one step in Python, by a row of operators.txt. */
#ifndef OSM_ACL_BRIDGE_H
#define OSM_ACL_BRIDGE_H

#include "meta/entry.h"

typedef struct osm_acl_bridged {
    osm_acl_signature signature;
    struct PyObject *server; /* made at its first launch */
} osm_acl_bridged;

/* As osm_acl_entry's `take`. The pass's signature is an osm_acl_bridged's. */
aclnnStatus osm_acl_cross_bridge(osm_acl_steps *steps, osm_acl_pass *pass);

#endif
