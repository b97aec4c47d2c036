/* Starting and stopping, the one device, and its contexts. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/support.h"

enum {
    UNSTARTED,
    STARTED,
    FINISHED
};

static atomic_int phase;
static atomic_bool device_is_set;
/* llama.cpp resets its device and then goes on using it, which a device evidently allows. */
static atomic_bool device_lingers;
static atomic_int contexts;
static char default_context;
static _Thread_local aclrtContext current;

bool osm_acl_is_strict(void) {
    const char *setting = getenv("OPSMITH_ACL_STRICT");
    return setting && *setting && strcmp(setting, "0") != 0;
}

aclError aclInit(const char *configPath) {
    if (configPath && *configPath && access(configPath, R_OK) != 0)
        return OSM_ACL_FAIL(ACL_ERROR_INVALID_FILE, __func__, "%s: %s", configPath, strerror(errno));
    if (atomic_exchange(&phase, STARTED) == STARTED)
        return OSM_ACL_FAIL(ACL_ERROR_REPEAT_INITIALIZE, __func__,
                            "it was already called, which does no harm");
    device_lingers = false;
    return ACL_SUCCESS;
}

aclError aclFinalize(void) {
    int before = STARTED;
    if (!atomic_compare_exchange_strong(&phase, &before, FINISHED))
        return before == FINISHED
                   ? OSM_ACL_FAIL(ACL_ERROR_REPEAT_FINALIZE, __func__, "it was already called")
                   : OSM_ACL_FAIL(ACL_ERROR_UNINITIALIZE, __func__, "aclInit was never called");
    char leaks[512];
    if (!osm_acl_is_strict() || !osm_acl_list_leaks(leaks, sizeof leaks))
        return ACL_SUCCESS;
    osm_acl_explain(__func__, "leaked %s", leaks);
    fprintf(stderr, "%s\n", aclGetRecentErrMsg()); /* few clients look at this call's result */
    return ACL_ERROR_FAILURE;
}

aclError aclrtGetVersion(int32_t *major, int32_t *minor, int32_t *patch) {
    OSM_ACL_TRY(osm_acl_require(__func__, "major", major));
    OSM_ACL_TRY(osm_acl_require(__func__, "minor", minor));
    OSM_ACL_TRY(osm_acl_require(__func__, "patch", patch));
    *major = VERSION_MAJOR;
    *minor = VERSION_MINOR;
    *patch = VERSION_PATCH;
    return ACL_SUCCESS;
}

const char *aclrtGetSocName(void) {
    return "Opsmith-CPU";
}

aclError osm_acl_check_device(const char *call, int32_t device) {
    return device == 0
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_RT_INVALID_DEVICEID, call, "device is %d; the only one is 0", device);
}

static aclError require_open_device(const char *call) {
    return device_is_set || contexts > 0
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_RT_CONTEXT_NULL, call, "no device is set; call aclrtSetDevice first");
}

aclError osm_acl_require_device(const char *call) {
    return osm_acl_is_strict() && !device_lingers ? require_open_device(call) : ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t device) {
    OSM_ACL_TRY(osm_acl_check_device(__func__, device));
    device_is_set = true;
    current = NULL;
    return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t device) {
    OSM_ACL_TRY(osm_acl_check_device(__func__, device));
    if (atomic_exchange(&device_is_set, false))
        device_lingers = true;
    return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t *device) {
    OSM_ACL_TRY(osm_acl_require(__func__, "device", device));
    OSM_ACL_TRY(require_open_device(__func__));
    *device = 0;
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceCount(uint32_t *count) {
    OSM_ACL_TRY(osm_acl_require(__func__, "count", count));
    *count = 1;
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeDevice(void) {
    return osm_acl_require_device(__func__);
}

aclError aclrtGetRunMode(aclrtRunMode *mode) {
    OSM_ACL_TRY(osm_acl_require(__func__, "mode", mode));
    *mode = ACL_HOST;
    return ACL_SUCCESS;
}

aclError aclrtDeviceCanAccessPeer(int32_t *canAccess, int32_t device, int32_t peer) {
    OSM_ACL_TRY(osm_acl_require(__func__, "canAccess", canAccess));
    OSM_ACL_TRY(osm_acl_check_device(__func__, device));
    OSM_ACL_TRY(osm_acl_check_device(__func__, peer));
    *canAccess = 0;
    return ACL_SUCCESS;
}

aclError aclrtDeviceEnablePeerAccess(int32_t peer, uint32_t flags) {
    (void)flags;
    OSM_ACL_TRY(osm_acl_check_device(__func__, peer));
    return OSM_ACL_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, __func__,
                        "no device has access to a peer, as aclrtDeviceCanAccessPeer says");
}

aclError aclrtCreateContext(aclrtContext *context, int32_t device) {
    OSM_ACL_TRY(osm_acl_require(__func__, "context", context));
    OSM_ACL_TRY(osm_acl_check_device(__func__, device));
    *context = osm_acl_create(__func__, OSM_ACL_CONTEXT, 1);
    if (!*context)
        return ACL_ERROR_BAD_ALLOC;
    contexts++;
    current = *context;
    return ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext context) {
    OSM_ACL_TRY(osm_acl_require(__func__, "context", context));
    if (!osm_acl_strike_out(__func__, "context", OSM_ACL_CONTEXT, context))
        return ACL_ERROR_RT_INVALID_HANDLE;
    contexts--;
    if (current == context)
        current = NULL;
    free(context);
    return ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    OSM_ACL_TRY(osm_acl_require(__func__, "context", context));
    if (context != &default_context && !osm_acl_is_live(__func__, "context", OSM_ACL_CONTEXT, context))
        return ACL_ERROR_RT_INVALID_HANDLE;
    current = context == &default_context ? NULL : context;
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext *context) {
    OSM_ACL_TRY(osm_acl_require(__func__, "context", context));
    OSM_ACL_TRY(require_open_device(__func__));
    *context = current ? current : &default_context;
    return ACL_SUCCESS;
}
