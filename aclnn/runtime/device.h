/* The devices, and which of them a thread is on. */
#ifndef OSM_ACL_DEVICE_H
#define OSM_ACL_DEVICE_H

#include "acl/acl.h"

aclError osm_acl_check_device(const char *call, int32_t device);

/* When strict, refuses a call that comes before any device is set. */
aclError osm_acl_require_device(const char *call);

/* This thread's device. Only the device model can refuse. */
aclError osm_acl_current_device(const char *call, int *device);

#endif
