#include "check/target/aclnn_library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static chk_any_fn *symbol_in(void *handle, const char *name) {
    const union {
        void *object;
        chk_any_fn *function;
    } symbol = {dlsym(handle, name)};
    return symbol.function;
}

chk_any_fn *chk_aclnn_symbol(const chk_aclnn_library *library, const char *name) {
    return symbol_in(library->handle, name);
}

bool chk_is_opsmiths(const chk_aclnn_library *library, const char *name) {
    Dl_info place;
    return chk_aclnn_symbol(library, "osm_acl_prepare") && dladdr(dlsym(library->handle, name), &place) &&
           strcmp(basename(place.dli_fname), "libopapi.so") == 0;
}

static bool is_opapi(const char *path) {
    return strncmp(basename(path), "libopapi", strlen("libopapi")) == 0;
}

/* A toolkit may spread its libopapi over several files, and Opsmith's is one. */
bool chk_is_borrowed(const chk_aclnn_library *library, const char *name) {
    struct link_map *own = NULL, *home = NULL;
    Dl_info place;
    return dlinfo(library->handle, RTLD_DI_LINKMAP, &own) == 0 &&
           dladdr1(dlsym(library->handle, name), &place, (void **)&home, RTLD_DL_LINKMAP) && home != own &&
           is_opapi(home->l_name) && (!is_opapi(own->l_name) || chk_is_opsmiths(library, name));
}

bool chk_aclnn_succeeded(const chk_aclnn_library *library, const char *call, int code, chk_text *problem) {
    if (code == 0)
        return true;
    const char *message = library->recent_message ? library->recent_message() : NULL;
    /* Nothing need clear the message, so one about another call is left over from earlier. */
    const bool stale =
        message && strncmp(message, "acl", strlen("acl")) == 0 && strncmp(message, call, strlen(call)) != 0;
    chk_say(problem, "%s returned %d", call, code);
    return message && *message && !stale && chk_append(problem, ": %s", message);
}

static void look_up_calls(chk_aclnn_library *library) {
    const struct {
        const char *name;
        void *function;
        bool optional;
    } calls[] = {{"aclInit", &library->init},
                 {"aclrtSetDevice", &library->set_device},
                 {"aclrtCreateStream", &library->create_stream},
                 {"aclrtSynchronizeStream", &library->synchronize},
                 {"aclrtMalloc", &library->allocate},
                 {"aclrtFree", &library->release},
                 {"aclrtMemcpy", &library->copy},
                 {"aclCreateTensor", &library->create_tensor},
                 {"aclDestroyTensor", &library->destroy_tensor},
                 {"aclrtDestroyStream", &library->destroy_stream, true},
                 {"aclrtResetDevice", &library->reset_device, true},
                 {"aclFinalize", &library->finalize, true},
                 {"aclGetViewShape", &library->view_shape, true},
                 {"aclGetRecentErrMsg", &library->recent_message, true},
                 {"aclrtGetSocName", &library->soc_name, true}};
    for (size_t i = 0; i < CHK_LENGTH(calls); i++) {
        chk_any_fn *found = chk_aclnn_symbol(library, calls[i].name);
        memcpy(calls[i].function, &found, sizeof found);
        if (!found && !calls[i].optional && !library->missing)
            library->missing = calls[i].name;
    }
    /* Dims are for delete[]: the process's own if it has one, as the library's new[] will be. A library
     * without a C++ runtime can only have used malloc. */
    static const char delete_array[] = "_ZdaPv";
    chk_any_fn *own = chk_aclnn_symbol(library, delete_array),
               *global = symbol_in(RTLD_DEFAULT, delete_array);
    library->free_dims = own ? (void (*)(void *))(global ? global : own) : free;
}

bool chk_open_aclnn_library(chk_aclnn_library *library, const char *path, int32_t device, chk_text *problem) {
    /* dlopen would not look for a bare name in the current folder. */
    char *file = chk_format("%s%s", !strchr(path, '/') && access(path, F_OK) == 0 ? "./" : "", path);
    *library = (chk_aclnn_library){.handle = dlopen(file, RTLD_NOW | RTLD_LOCAL), .device = device};
    free(file);
    if (!library->handle)
        return chk_say(problem, "%s", dlerror());
    look_up_calls(library);
    if (library->missing)
        return true;
    const aclError started = library->init(NULL);
    return chk_aclnn_succeeded(library, "aclInit", started == ACL_ERROR_REPEAT_INITIALIZE ? 0 : started,
                               problem) &&
           chk_aclnn_succeeded(library, "aclrtSetDevice", library->set_device(device), problem) &&
           chk_aclnn_succeeded(library, "aclrtCreateStream", library->create_stream(&library->stream),
                               problem);
}

/* The library stays loaded: it may have threads of its own. */
void chk_close_aclnn_library(chk_aclnn_library *library) {
    if (!library->handle || library->missing)
        return;
    if (library->destroy_stream && library->stream)
        library->destroy_stream(library->stream);
    if (library->reset_device)
        library->reset_device(library->device);
    if (library->finalize)
        library->finalize();
}
