/* The settings and properties that torch_npu asks for. Nothing is compiled here and no call times out, so
 * options are only kept, to be read back. */
#include "runtime/options.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/device.h"
#include "runtime/messages.h"

enum {
    MOST_OPTIONS = 64,
    MOST_TEXT = 4096
};

static _Atomic int64_t parameters[MOST_OPTIONS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char compile_options[MOST_OPTIONS][MOST_TEXT];

static aclError check_option(const char *call, int option) {
    return option >= 0 && option < MOST_OPTIONS
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_INVALID_PARAM, call, "there is no option %d", option);
}

aclError aclrtSetSysParamOpt(int option, int64_t value) {
    OSM_ACL_TRY(check_option(__func__, option));
    parameters[option] = value;
    return ACL_SUCCESS;
}

aclError aclrtCtxSetSysParamOpt(int option, int64_t value) {
    return aclrtSetSysParamOpt(option, value);
}

aclError aclrtGetSysParamOpt(int option, int64_t *value) {
    OSM_ACL_TRY(check_option(__func__, option));
    OSM_ACL_TRY(osm_acl_require(__func__, "value", value));
    *value = parameters[option];
    return ACL_SUCCESS;
}

aclError aclSetCompileopt(int option, const char *value) {
    OSM_ACL_TRY(check_option(__func__, option));
    OSM_ACL_TRY(osm_acl_require(__func__, "value", value));
    if (strlen(value) >= MOST_TEXT)
        return OSM_ACL_FAIL(ACL_ERROR_INVALID_PARAM, __func__, "value has more than %d bytes", MOST_TEXT - 1);
    pthread_mutex_lock(&lock);
    snprintf(compile_options[option], MOST_TEXT, "%s", value);
    pthread_mutex_unlock(&lock);
    return ACL_SUCCESS;
}

/* Returns the size that it needs. While compiling just in time counts as on, torch_npu makes blocked
 * formats. */
static size_t read_compile_option(int option, char *value, size_t size) {
    pthread_mutex_lock(&lock);
    const int length =
        snprintf(value, size, "%s", compile_options[option][0] ? compile_options[option] : "disable");
    pthread_mutex_unlock(&lock);
    return (size_t)length + 1;
}

size_t aclGetCompileoptSize(int option) {
    return check_option(__func__, option) == ACL_SUCCESS ? read_compile_option(option, NULL, 0) : 0;
}

aclError aclGetCompileopt(int option, char *value, size_t size) {
    OSM_ACL_TRY(check_option(__func__, option));
    OSM_ACL_TRY(osm_acl_require(__func__, "value", value));
    return read_compile_option(option, value, size) <= size
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_INVALID_PARAM, __func__, "size is too small for the value");
}

aclError aclrtSetOpExecuteTimeOut(uint32_t seconds) {
    (void)seconds;
    return ACL_SUCCESS;
}

aclError aclrtSetOpWaitTimeout(uint32_t seconds) {
    return aclrtSetOpExecuteTimeOut(seconds);
}

aclError aclrtSetStreamAttribute(aclrtStream stream, int attribute, const void *value) {
    (void)stream, (void)attribute, (void)value;
    static const char cause[] = "Opsmith has neither attributes of streams nor graph capture";
    fprintf(stderr, "%s: %s\n", __func__, cause); /* torch_npu shows only the code */
    return OSM_ACL_FAIL(ACL_ERROR_API_NOT_SUPPORT, __func__, "%s", cause);
}

aclError aclrtSetDeviceSatMode(int mode) {
    enum {
        TO_INFINITY = 1
    };
    return mode == TO_INFINITY
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, __func__,
                              "mode is %d; an overflow here always gives infinity, which is mode 1", mode);
}

aclError aclGetDeviceCapability(uint32_t device, int kind, int64_t *value) {
    enum {
        VECTOR_CORES = 1,
        CACHE_BYTES
    };
    OSM_ACL_TRY(osm_acl_check_device(__func__, (int32_t)device));
    OSM_ACL_TRY(osm_acl_require(__func__, "value", value));
    if (kind < 0 || kind > CACHE_BYTES)
        return OSM_ACL_FAIL(ACL_ERROR_INVALID_PARAM, __func__, "there is no capability %d", kind);
    *value = sysconf(kind <= VECTOR_CORES ? _SC_NPROCESSORS_ONLN : _SC_LEVEL2_CACHE_SIZE);
    return ACL_SUCCESS;
}

aclError aclsysGetCANNVersion(int package, char *version) {
    static const char level[] = "9.0.0";
    (void)package;
    OSM_ACL_TRY(osm_acl_require(__func__, "version", version));
    memcpy(version, level, sizeof level);
    return ACL_SUCCESS;
}

int HcclSetConfig(int option, int value) {
    (void)option, (void)value;
    return 0;
}

void aclAppLog(int level, const char *function, const char *file, uint32_t line, const char *format, ...) {
    (void)level, (void)function, (void)file, (void)line, (void)format;
}

static aclError refuse_graph_operator(const char *call, const char *name) {
    return OSM_ACL_FAIL(ACL_ERROR_API_NOT_SUPPORT, call,
                        "Opsmith has no graph operators, and the client asked for %.100s. torch_npu does so "
                        "where it has no aclnn form of an operator, or that entry point is missing",
                        name ? name : "none");
}

aclError aclopCompileAndExecute(const char *name, ...) {
    return refuse_graph_operator(__func__, name);
}

aclError aclopCompileAndExecuteV2(const char *name, ...) {
    return refuse_graph_operator(__func__, name);
}
