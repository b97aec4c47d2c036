#include <string.h>
#include <sys/stat.h>

#include "check/target/target.h"

const char *chk_target_path(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0 && name[strlen(prefix)] ? name + strlen(prefix) : NULL;
}

bool chk_is_target_name(const char *name) {
    return strcmp(name, "cpu") == 0 || strcmp(name, "cuda") == 0 || chk_target_path(name, "aclnn:") ||
           chk_target_path(name, "files:") || chk_is_python_target(name);
}

bool chk_open_target(chk_target *target, const chk_host *host, chk_text *problem) {
    const char *name = host->parts.target;
    const int32_t device = host->parts.device;
    const char *library = chk_target_path(name, "aclnn:"), *folder = chk_target_path(name, "files:");
    struct stat status;
    if (strcmp(name, "cuda") == 0)
        return chk_open_cuda_target(target, device, problem);
    if (chk_is_python_target(name))
        return chk_open_python_target(target, host, problem);
    if (library)
        return chk_open_aclnn_target(target, library, device, problem);
    if (folder && !(stat(folder, &status) == 0 && S_ISDIR(status.st_mode)))
        return chk_say(problem, "there is no such folder");
    *target = folder ? chk_files_target : chk_cpu_target;
    return device == 0 || chk_say(problem, "it has no device %d", device);
}
