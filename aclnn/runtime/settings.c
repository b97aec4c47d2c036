#include "runtime/settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/messages.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool models_device, serves_torch_npu;
static int device_count = 1;
static char problem[160];

static void read_settings(void) {
    const char *mode = getenv("OPSMITH_ACL_STRICT"), *devices = getenv("OPSMITH_ACL_DEVICES");
    models_device = mode && strcmp(mode, "device") == 0;
    if (!devices || !*devices)
        return;
    char *end = NULL;
    const long count = strtol(devices, &end, 10);
    if (*end || count < 1 || count > OSM_ACL_MAX_DEVICES)
        snprintf(problem, sizeof problem, "OPSMITH_ACL_DEVICES is \"%.40s\"; expected a number from 1 to %d",
                 devices, OSM_ACL_MAX_DEVICES);
    else if (count > 1 && !models_device)
        snprintf(problem, sizeof problem, "OPSMITH_ACL_DEVICES is %ld, which needs OPSMITH_ACL_STRICT=device",
                 count);
    else
        device_count = (int)count;
    if (*problem) /* a client may take the failure for a machine without devices, and carry on */
        fprintf(stderr, "opsmith: %s\n", problem);
}

bool osm_acl_models_device(void) {
    pthread_once(&once, read_settings);
    return models_device;
}

bool osm_acl_is_strict(void) {
    const char *setting = getenv("OPSMITH_ACL_STRICT");
    return (setting && *setting && strcmp(setting, "0") != 0) || osm_acl_models_device();
}

aclError osm_acl_count_devices(const char *call, int *count) {
    pthread_once(&once, read_settings);
    *count = device_count;
    return *problem ? OSM_ACL_FAIL(ACL_ERROR_INVALID_PARAM, call, "%s", problem) : ACL_SUCCESS;
}

void osm_acl_serve_torch_npu(void) {
    serves_torch_npu = true;
}

bool osm_acl_serves_torch_npu(void) {
    return serves_torch_npu;
}
