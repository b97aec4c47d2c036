/* The library on a CUDA device. Data move through the driver's own calls, which are looked up when the target
 * is opened, so the command needs no CUDA to be built or to start. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "check/target/target.h"
#include "opsmith/operators.h"

enum {
    OUT_OF_MEMORY = 2
};

/* Each returns a CUresult. A device address is as wide as a pointer, and is held as one. */
typedef struct driver {
    int (*init)(unsigned flags);
    int (*get_device)(int *handle, int ordinal);
    int (*retain_context)(void **context, int handle);
    int (*set_context)(void *context);
    int (*synchronize)(void);
    int (*allocate)(char **memory, size_t bytes);
    int (*release)(char *memory);
    int (*send)(char *device, const void *host, size_t bytes);
    int (*fetch)(void *host, const char *device, size_t bytes);
    int (*name_error)(int code, const char **name);
    int32_t device;
} driver;

typedef struct visit {
    const driver *cuda;
    chk_text *refusal;
    osm_status status;
    struct {
        const chk_place *place;
        char *block;
    } moved[CHK_MAX_ENTRIES + OSM_MAX_OPERANDS];
    int moved_count;
} visit;

static bool succeeded(visit *v, const char *step, int code) {
    const char *name = "an unknown error";
    if (code != 0 && v->status == OSM_OK) {
        v->cuda->name_error(code, &name);
        v->status = code == OUT_OF_MEMORY ? OSM_ERR_NO_MEMORY : OSM_ERR_DEVICE;
        chk_say(v->refusal, "%s gave %s (%d)", step, name ? name : "an unknown error", code);
    }
    return code == 0;
}

static size_t live_bytes(const chk_place *place) {
    return (size_t)(place->live.end - place->live.start);
}

/* A tensor that is in place shares its block. */
static void move_to_device(visit *v, osm_tensor *tensor, const chk_place *place) {
    int i = 0;
    while (i < v->moved_count && v->moved[i].place->live.start != place->live.start)
        i++;
    if (i == v->moved_count) {
        const size_t guard = (size_t)(place->storage.start - place->live.start);
        if (v->status != OSM_OK ||
            !succeeded(v, "cuMemAlloc",
                       v->cuda->allocate(&v->moved[i].block,
                                         (size_t)(place->storage.end - place->storage.start) + 2 * guard)))
            return;
        v->moved[v->moved_count++].place = place;
        succeeded(v, "cuMemcpyHtoD", v->cuda->send(v->moved[i].block, place->live.start, live_bytes(place)));
    }
    tensor->data = v->moved[i].block + ((char *)tensor->data - place->live.start);
    tensor->device = (osm_device){OSM_DEVICE_CUDA, v->cuda->device};
}

static osm_status bring_back(visit *v) {
    for (int i = 0; i < v->moved_count; i++) {
        succeeded(
            v, "cuMemcpyDtoH",
            v->cuda->fetch(v->moved[i].place->live.start, v->moved[i].block, live_bytes(v->moved[i].place)));
        succeeded(v, "cuMemFree", v->cuda->release(v->moved[i].block));
    }
    return v->status;
}

static osm_status call_library(const chk_target *target, chk_call *call, chk_text *refusal) {
    visit v = {target->state, refusal};
    chk_call there = *call;
    for (int i = 0; i < call->input_count; i++)
        if (chk_is_tensor(&call->inputs[i]))
            move_to_device(&v, &there.inputs[i], &call->input_places[i]);
    for (int i = 0; i < call->output_count; i++)
        if (call->outputs[i].dtype != OSM_NO_DTYPE) /* or else it is a view */
            move_to_device(&v, &there.outputs[i], &call->output_places[i]);
    if (v.status == OSM_OK && succeeded(&v, "cuCtxSynchronize", v.cuda->synchronize())) {
        const double start = chk_seconds();
        v.status = chk_cpu_target.call(&chk_cpu_target, &there, refusal);
        succeeded(&v, "the kernel", v.cuda->synchronize());
        call->seconds = chk_seconds() - start;
    }
    if (v.status == OSM_OK && call->outputs[0].dtype == OSM_NO_DTYPE) {
        call->outputs[0] = there.outputs[0];
        call->outputs[0].data =
            call->input_places[0].live.start + ((char *)there.outputs[0].data - v.moved[0].block);
    }
    return bring_back(&v);
}

/* For a tensor that has no guard zones of the workspace's. */
static void move_alone(visit *v, osm_tensor *tensor, chk_place *place) {
    const int64_t width = chk_dtype(tensor->dtype)->width;
    int64_t lowest = 0, highest = 0;
    tensor->device = (osm_device){OSM_DEVICE_CUDA, v->cuda->device};
    if (!tensor->data || chk_count(tensor) == 0 || !chk_reach(tensor, &lowest, &highest))
        return;
    place->live = place->storage =
        (chk_region){(char *)tensor->data + lowest * width, (char *)tensor->data + (highest + 1) * width};
    move_to_device(v, tensor, place);
}

static osm_status call_backward(const chk_target *target, const chk_call *call,
                                const chk_gradient_call *gradient, chk_text *refusal) {
    visit v = {target->state, refusal};
    chk_call there = *call;
    chk_gradient_call sides = *gradient;
    chk_place places[3];
    for (int i = 0; i < call->input_count; i++)
        if (chk_is_tensor(&call->inputs[i]))
            move_alone(&v, &there.inputs[i], &there.input_places[i]);
    move_alone(&v, &sides.result, &places[0]);
    move_alone(&v, &sides.grad, &places[1]);
    move_alone(&v, &sides.grad_input, &places[2]);
    if (v.status == OSM_OK) {
        v.status = chk_cpu_target.backward(&chk_cpu_target, &there, &sides, refusal);
        succeeded(&v, "the kernel", v.cuda->synchronize());
    }
    return bring_back(&v);
}

static bool offers(const chk_target *target, const chk_binding *binding, chk_text *reason) {
    (void)target;
    if (!chk_main_tensor(binding->c))
        return chk_say(reason, "a call without tensors is made on the CPU");
    const char *name = osm_op_name(binding->call.op);
    const bool cuts_short = strcmp(name, "masked_select") == 0 || strcmp(name, "cond_take") == 0;
    return !cuts_short || binding->c->expected_status != OSM_ERR_CAPACITY ||
           chk_say(reason, "on a GPU, a selection that does not fit is cut short");
}

static bool load_driver(driver *cuda, chk_text *problem) {
    const struct {
        const char *name;
        void *function;
    } calls[] = {{"cuInit", &cuda->init},
                 {"cuDeviceGet", &cuda->get_device},
                 {"cuDevicePrimaryCtxRetain", &cuda->retain_context},
                 {"cuCtxSetCurrent", &cuda->set_context},
                 {"cuCtxSynchronize", &cuda->synchronize},
                 {"cuMemAlloc_v2", &cuda->allocate},
                 {"cuMemFree_v2", &cuda->release},
                 {"cuMemcpyHtoD_v2", &cuda->send},
                 {"cuMemcpyDtoH_v2", &cuda->fetch},
                 {"cuGetErrorName", &cuda->name_error}};
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    for (size_t i = 0; i < CHK_LENGTH(calls); i++) {
        const void *symbol = library ? dlsym(library, calls[i].name) : NULL;
        if (!symbol)
            return chk_say(problem, "there is no CUDA driver (%s)", dlerror());
        memcpy(calls[i].function, &symbol, sizeof symbol);
    }
    return true;
}

/* A call on nothing, so that a missing back end shows once and not in every case. */
static bool has_back_end(int32_t device, chk_text *problem) {
    osm_tensor empty = osm_vector(NULL, OSM_FP32, 0);
    empty.device = (osm_device){OSM_DEVICE_CUDA, device};
    return osm_sqrt(NULL, &empty, &empty) == OSM_OK || chk_say(problem, "%s", osm_last_error());
}

bool chk_open_cuda_target(chk_target *target, int32_t device, chk_text *problem) {
    static driver cuda;
    cuda.device = device;
    visit v = {&cuda, problem};
    int handle = 0;
    void *context = NULL;
    *target = (chk_target){.name = "cuda",
                           .is_opsmith = true,
                           .call = call_library,
                           .state = &cuda,
                           .offers = offers,
                           .backward = call_backward};
    return has_back_end(device, problem) && load_driver(&cuda, problem) &&
           succeeded(&v, "cuInit", cuda.init(0)) &&
           succeeded(&v, "cuDeviceGet", cuda.get_device(&handle, device)) &&
           succeeded(&v, "cuDevicePrimaryCtxRetain", cuda.retain_context(&context, handle)) &&
           succeeded(&v, "cuCtxSetCurrent", cuda.set_context(context));
}
