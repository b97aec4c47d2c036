/* Starting and stopping, the devices, and their contexts. */
#include "runtime/device.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/messages.h"
#include "runtime/queue.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

enum {
    UNSTARTED,
    STARTED,
    FINISHED
};

static atomic_int phase;
static atomic_uint set_devices; /* a bit for each */
/* llama.cpp resets its device and then goes on using it, which a device evidently allows. */
static atomic_bool device_lingers;
static atomic_int contexts;
static char default_contexts[OSM_ACL_MAX_DEVICES];

/* A thread is on its context's device, or without a context of the client's, on the one that it set. */
static _Thread_local aclrtContext current;
static _Thread_local int context_device, thread_device = OSM_ACL_NO_DEVICE;

aclError aclInit(const char *configPath) {
    OSM_ACL_TRY(osm_acl_count_devices(__func__, &(int){0}));
    if (configPath && *configPath && access(configPath, R_OK) != 0)
        return OSM_ACL_FAIL(ACL_ERROR_INVALID_FILE, __func__, "%s: %s", configPath, strerror(errno));
    if (atomic_exchange(&phase, STARTED) == STARTED)
        return OSM_ACL_FAIL(ACL_ERROR_REPEAT_INITIALIZE, __func__,
                            "it was already called, which does no harm");
    device_lingers = false;
    return ACL_SUCCESS;
}

/* Also on stderr, as few clients look at the result of their last call. torch_npu keeps its pools of streams,
 * events and memory to the end, and its user can free none of them. */
static bool reports_leaks(const char *call) {
    char leaks[512];
    if (osm_acl_serves_torch_npu() || !osm_acl_list_leaks(leaks, sizeof leaks))
        return false;
    osm_acl_explain(call, "leaked %s", leaks);
    fprintf(stderr, "%s\n", aclGetRecentErrMsg());
    return true;
}

/* This comes after the destructors of all that links to this library. */
__attribute__((destructor)) static void report_at_exit(void) {
    if (phase != FINISHED && osm_acl_models_device())
        reports_leaks("opsmith: at exit");
}

aclError aclFinalize(void) {
    int before = STARTED;
    if (!atomic_compare_exchange_strong(&phase, &before, FINISHED))
        return before == FINISHED
                   ? OSM_ACL_FAIL(ACL_ERROR_REPEAT_FINALIZE, __func__, "it was already called")
                   : OSM_ACL_FAIL(ACL_ERROR_UNINITIALIZE, __func__, "aclInit was never called");
    const aclError status = osm_acl_wait_for_device(__func__, OSM_ACL_NO_DEVICE);
    return osm_acl_is_strict() && reports_leaks(__func__) ? ACL_ERROR_FAILURE : status;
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

/* torch_npu refuses a name that it does not know, and chooses its entry points by this one. */
const char *aclrtGetSocName(void) {
    return osm_acl_serves_torch_npu() ? "Ascend910B1" : "Opsmith-CPU";
}

aclError osm_acl_check_device(const char *call, int32_t device) {
    int count = 0;
    OSM_ACL_TRY(osm_acl_count_devices(call, &count));
    if (device >= 0 && device < count)
        return ACL_SUCCESS;
    return count == 1
               ? OSM_ACL_FAIL(ACL_ERROR_RT_INVALID_DEVICEID, call, "device is %d; the only one is 0", device)
               : OSM_ACL_FAIL(ACL_ERROR_RT_INVALID_DEVICEID, call, "device is %d; expected 0 to %d", device,
                              count - 1);
}

static aclError require_open_device(const char *call) {
    return set_devices != 0 || contexts > 0
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_RT_CONTEXT_NULL, call, "no device is set; call aclrtSetDevice first");
}

aclError osm_acl_require_device(const char *call) {
    return osm_acl_is_strict() && !device_lingers ? require_open_device(call) : ACL_SUCCESS;
}

aclError osm_acl_current_device(const char *call, int *device) {
    *device = !osm_acl_models_device() ? 0 : current ? context_device : thread_device;
    return *device != OSM_ACL_NO_DEVICE
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_RT_CONTEXT_NULL, call,
                              "this thread has no context; call aclrtSetDevice on it first");
}

aclError aclrtSetDevice(int32_t device) {
    OSM_ACL_TRY(osm_acl_check_device(__func__, device));
    set_devices |= 1U << device;
    thread_device = device;
    current = NULL;
    return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t device) {
    OSM_ACL_TRY(osm_acl_check_device(__func__, device));
    if (atomic_fetch_and(&set_devices, ~(1U << device)) != 0)
        device_lingers = true;
    return osm_acl_wait_for_device(__func__, device);
}

aclError aclrtGetDevice(int32_t *device) {
    OSM_ACL_TRY(osm_acl_require(__func__, "device", device));
    OSM_ACL_TRY(require_open_device(__func__));
    return osm_acl_current_device(__func__, device);
}

aclError aclrtGetDeviceCount(uint32_t *count) {
    int devices = 0;
    OSM_ACL_TRY(osm_acl_require(__func__, "count", count));
    OSM_ACL_TRY(osm_acl_count_devices(__func__, &devices));
    *count = (uint32_t)devices;
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeDevice(void) {
    int device = 0;
    OSM_ACL_TRY(osm_acl_require_device(__func__));
    OSM_ACL_TRY(osm_acl_current_device(__func__, &device));
    return osm_acl_wait_for_device(__func__, device);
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
    *context = osm_acl_create(__func__, OSM_ACL_CONTEXT, sizeof device);
    if (!*context)
        return ACL_ERROR_BAD_ALLOC;
    contexts++;
    current = *context;
    context_device = *(int32_t *)current = device;
    return ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext context) {
    OSM_ACL_TRY(osm_acl_require(__func__, "context", context));
    if (!osm_acl_unregister(__func__, "context", OSM_ACL_CONTEXT, context))
        return ACL_ERROR_RT_INVALID_HANDLE;
    contexts--;
    if (current == context)
        current = NULL;
    free(context);
    return ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    OSM_ACL_TRY(osm_acl_require(__func__, "context", context));
    const uintptr_t device = (uintptr_t)context - (uintptr_t)default_contexts;
    if (device < OSM_ACL_MAX_DEVICES) {
        thread_device = (int)device;
        current = NULL;
        return ACL_SUCCESS;
    }
    if (!osm_acl_is_live(__func__, "context", OSM_ACL_CONTEXT, context))
        return ACL_ERROR_RT_INVALID_HANDLE;
    current = context;
    context_device = *(int32_t *)context;
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext *context) {
    int device = 0;
    OSM_ACL_TRY(osm_acl_require(__func__, "context", context));
    OSM_ACL_TRY(require_open_device(__func__));
    OSM_ACL_TRY(osm_acl_current_device(__func__, &device));
    *context = current ? current : &default_contexts[device];
    return ACL_SUCCESS;
}
