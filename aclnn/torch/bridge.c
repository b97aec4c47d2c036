#include "torch/bridge.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "dtypes.h"
#include "runtime/queue.h"
#include "torch/python.h"

/* DLPack's DLManagedTensor, with room for its sizes and strides. */
typedef struct lent_tensor {
    void *data;
    int32_t device_type, device_id, rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
    void *context;
    void (*deleter)(void *self);
    int64_t room[2][OSM_MAX_RANK];
} lent_tensor;

/* Set under the GIL. */
static PyObject *server_of, *from_dlpack;

static uint8_t dlpack_code(osm_dtype dtype) {
    enum {
        INT,
        UINT,
        FLOAT,
        BFLOAT = 4,
        COMPLEX,
        BOOL
    };
    switch (dtype) {
    case OSM_BOOL: return BOOL;
    case OSM_BF16: return BFLOAT;
    case OSM_UINT8:
    case OSM_UINT16:
    case OSM_UINT32:
    case OSM_UINT64: return UINT;
    default: return dtype >= OSM_COMPLEX64 ? COMPLEX : dtype >= OSM_FP16 ? FLOAT : INT;
    }
}

static PyObject *tensor_over(const osm_tensor *layout) {
    enum {
        CPU = 1
    };
    lent_tensor *lent = malloc(sizeof *lent);
    if (!lent)
        return PyErr_NoMemory();
    *lent = (lent_tensor){layout->data,
                          CPU,
                          0,
                          layout->rank,
                          dlpack_code(layout->dtype),
                          (uint8_t)(8 * aclDataTypeSize(osm_to_acl_dtype(layout->dtype))),
                          1,
                          lent->room[0],
                          lent->room[1],
                          .deleter = free};
    /* PyTorch reads a layout from the strides of axes of size 1 too. */
    for (int64_t axis = layout->rank, dense = 1; axis-- > 0;
         dense = lent->shape[axis] * lent->strides[axis]) {
        lent->shape[axis] = layout->shape[axis];
        lent->strides[axis] = layout->shape[axis] == 1 ? dense : layout->strides[axis];
    }
    PyObject *capsule = PyCapsule_New(lent, "dltensor", NULL);
    PyObject *tensor = capsule ? PyObject_CallFunction(from_dlpack, "O", capsule) : NULL;
    if (!capsule || PyCapsule_IsValid(capsule, "dltensor")) /* whoever takes it renames it */
        free(lent);
    Py_DecRef(capsule);
    return tensor;
}

static PyObject *tensor_of_scalar(const aclScalar *scalar) {
    return tensor_over(&(osm_tensor){(void *)scalar->bytes, osm_from_acl_dtype(scalar->dtype)});
}

/* Takes over the item. If that is NULL, so is the result. */
static PyObject *with_item(PyObject *tuple, size_t index, PyObject *item) {
    if (item && PyTuple_SetItem(tuple, (ssize_t)index, item) == 0)
        return tuple;
    Py_DecRef(tuple);
    return NULL;
}

static PyObject *tuple_of(const osm_acl_pass *pass, const osm_acl_argument *argument, osm_acl_type type) {
    const int64_t *words = argument->value.as.ints.items;
    const size_t count = type == OSM_ACL_TAKES_LIST ? argument->count : argument->value.as.ints.count;
    PyObject *tuple = PyTuple_New((ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++)
        tuple =
            with_item(tuple, i,
                      type == OSM_ACL_TAKES_LIST ? tensor_over(&pass->operands[argument->first + i].layout)
                      : type == OSM_ACL_TAKES_SCALAR_LIST ? tensor_of_scalar((const aclScalar *)words + i)
                                                          : Py_BuildValue("L", (long long)words[i]));
    return tuple;
}

static PyObject *argument_at(const osm_acl_pass *pass, size_t index) {
    const osm_acl_argument *argument = &pass->arguments[index];
    const osm_acl_type type = pass->signature->parameters[index].type;
    const osm_value *value = &argument->value;
    if (type == OSM_ACL_TAKES_TENSOR && argument->count > 0)
        return tensor_over(&pass->operands[argument->first].layout);
    if (argument->has_scalar)
        return tensor_of_scalar(&argument->scalar);
    if (type == OSM_ACL_TAKES_LIST || value->kind == OSM_VALUE_INTS)
        return tuple_of(pass, argument, type);
    switch (value->kind) {
    case OSM_VALUE_INT: return Py_BuildValue("L", (long long)value->as.i);
    case OSM_VALUE_REAL: return Py_BuildValue("d", value->as.real);
    case OSM_VALUE_STRING: return Py_BuildValue("s", value->as.string);
    case OSM_VALUE_DTYPE: return tensor_over(&(osm_tensor){.dtype = value->as.dtype, .rank = 1});
    default: return Py_BuildValue("");
    }
}

/* The Python half lies in the tree's folder `python`, beside this library's lib64. */
static bool load_python_half(void) {
    Dl_info library;
    dladdr(&server_of, &library);
    PyObject *os_path = PyImport_ImportModule("os.path"), *search_path = PySys_GetObject("path");
    PyObject *folder = os_path ? PyObject_CallMethod(os_path, "realpath", "N",
                                                     PyObject_CallMethod(os_path, "join", "ss",
                                                                         library.dli_fname, "../../python"))
                               : NULL;
    PyObject *added = folder ? PyObject_CallMethod(search_path, "append", "N", folder) : NULL;
    PyObject *module = added ? PyImport_ImportModule("opsmith_bridge.serving") : NULL;
    if (module && (from_dlpack = PyObject_GetAttrString(module, "from_dlpack")))
        server_of = PyObject_GetAttrString(module, "server_of");
    Py_DecRef(module), Py_DecRef(added), Py_DecRef(os_path);
    return server_of != NULL;
}

static PyObject *make_server(const osm_acl_signature *signature) {
    PyObject *parameters = server_of || load_python_half() ? PyTuple_New((ssize_t)signature->count) : NULL;
    for (size_t i = 0; parameters && i < signature->count; i++) {
        const osm_acl_parameter *each = &signature->parameters[i];
        parameters = with_item(parameters, i, Py_BuildValue("siI", each->name, (int)each->type, each->flags));
    }
    return parameters ? PyObject_CallFunction(server_of, "sN", signature->name, parameters) : NULL;
}

/* False with a Python exception. */
static bool serve(osm_acl_pass *pass) {
    osm_acl_bridged *entry = (osm_acl_bridged *)pass->signature;
    const size_t count = pass->signature->count;
    if (!entry->server && !(entry->server = make_server(pass->signature)))
        return false;
    PyObject *arguments = PyTuple_New((ssize_t)count);
    for (size_t i = 0; arguments && i < count; i++)
        arguments = with_item(arguments, i, argument_at(pass, i));
    PyObject *shapes = arguments ? PyObject_CallObject(entry->server, arguments) : NULL;
    for (size_t i = 0, next = 0; shapes && i < count; i++) {
        if (!(pass->signature->parameters[i].flags & OSM_ACL_GETS_LENGTH))
            continue;
        osm_tensor *layout = &pass->operands[pass->arguments[i].first].layout;
        PyObject *shape = PyTuple_GetItem(shapes, (ssize_t)next++);
        for (int axis = 0; axis < layout->rank; axis++)
            layout->shape[axis] = PyLong_AsLongLong(PyTuple_GetItem(shape, axis));
    }
    Py_DecRef(shapes), Py_DecRef(arguments);
    return shapes != NULL;
}

/* An interrupt is raised again once the user's own code runs. */
static aclnnStatus refuse_with_exception(const char *call) {
    const bool is_interrupt = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
    PyObject *kind = NULL, *error = NULL, *trace = NULL;
    PyErr_Fetch(&kind, &error, &trace);
    PyErr_NormalizeException(&kind, &error, &trace);
    PyObject *text = PyObject_Str(error);
    const char *message = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    osm_acl_explain(call, "%s", is_interrupt || !message ? "it was interrupted" : message);
    Py_DecRef(text), Py_DecRef(kind), Py_DecRef(error), Py_DecRef(trace);
    if (is_interrupt)
        PyErr_SetInterrupt();
    return ACLNN_ERR_PARAM_INVALID;
}

aclnnStatus osm_acl_cross_bridge(osm_acl_steps *steps, osm_acl_pass *pass) {
    (void)steps;
    for (size_t i = 0; i < pass->signature->count; i++)
        if (pass->arguments[i].count > 0 && pass->operands[pass->arguments[i].first].is_int4)
            return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, pass->name,
                                "int4 needs a tree that is built with OpenBLAS and SLEEF");
    if (!pass->has_data)
        return ACLNN_SUCCESS;
    if (!Py_IsInitialized())
        return OSM_ACL_FAIL(ACLNN_ERR_RUNTIME_ERROR, pass->name,
                            "it needs PyTorch, and Python is not running");
    const int state = PyGILState_Ensure();
    /* A collection could free the user's tensors, and so call the runtime, whose queue may be locked. */
    const bool collects = PyGC_Disable();
    PyObject *kind = NULL, *error = NULL, *trace = NULL;
    PyErr_Fetch(&kind, &error, &trace);
    const aclnnStatus status = serve(pass) ? ACLNN_SUCCESS : refuse_with_exception(pass->name);
    PyErr_Restore(kind, error, trace);
    if (collects)
        PyGC_Enable();
    PyGILState_Release(state);
    return status;
}

/* The thread that has the queue may be running bridged work, and need the GIL. */
static void wait_without_gil(pthread_mutex_t *lock) {
    void *state = Py_IsInitialized() && PyGILState_Check() ? PyEval_SaveThread() : NULL;
    pthread_mutex_lock(lock);
    if (state)
        PyEval_RestoreThread(state);
}

__attribute__((constructor)) static void start(void) {
    osm_acl_wait_for_queue_by(wait_without_gil);
}
