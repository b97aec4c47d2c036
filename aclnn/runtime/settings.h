/* What the environment asks for. */
#ifndef OSM_ACL_SETTINGS_H
#define OSM_ACL_SETTINGS_H

#include "acl/acl.h"

#pragma GCC visibility push(default)

/* Whether OPSMITH_ACL_STRICT asks for the checks that only a device would make. */
bool osm_acl_is_strict(void);

/* Whether it asks for the device model too. This is read once. */
bool osm_acl_models_device(void);

/* Says that the client is torch_npu. */
void osm_acl_serve_torch_npu(void);

#pragma GCC visibility pop

bool osm_acl_serves_torch_npu(void);

enum {
    OSM_ACL_MAX_DEVICES = 16,
    OSM_ACL_NO_DEVICE = -1
};

/* Fails if OPSMITH_ACL_DEVICES is wrong. */
aclError osm_acl_count_devices(const char *call, int *count);

#endif
