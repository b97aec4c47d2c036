/* The part of Python's stable ABI that the bridge calls. It is declared here so that the tree builds without
 * Python, and serves any version. The process that loads the bridge has the symbols. */
#ifndef OSM_ACL_PYTHON_H
#define OSM_ACL_PYTHON_H

#include <sys/types.h>

typedef struct PyObject PyObject;

#pragma GCC visibility push(default)

extern PyObject *PyExc_KeyboardInterrupt;

int Py_IsInitialized(void);
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
int PyGILState_Check(void);
void *PyEval_SaveThread(void);
void PyEval_RestoreThread(void *state);
int PyGC_Disable(void);
int PyGC_Enable(void);

void Py_DecRef(PyObject *object);
PyObject *Py_BuildValue(const char *format, ...);
PyObject *PyObject_CallFunction(PyObject *function, const char *format, ...);
PyObject *PyObject_CallMethod(PyObject *object, const char *name, const char *format, ...);
PyObject *PyObject_CallObject(PyObject *function, PyObject *arguments);
PyObject *PyObject_GetAttrString(PyObject *object, const char *name);
PyObject *PyObject_Str(PyObject *object);
PyObject *PyImport_ImportModule(const char *name);
PyObject *PySys_GetObject(const char *name);
PyObject *PyCapsule_New(void *pointer, const char *name, void (*destructor)(PyObject *));
int PyCapsule_IsValid(PyObject *capsule, const char *name);
PyObject *PyTuple_New(ssize_t count);
int PyTuple_SetItem(PyObject *tuple, ssize_t index, PyObject *item);
PyObject *PyTuple_GetItem(PyObject *tuple, ssize_t index);
long long PyLong_AsLongLong(PyObject *number);
const char *PyUnicode_AsUTF8AndSize(PyObject *text, ssize_t *size);

PyObject *PyErr_NoMemory(void);
int PyErr_ExceptionMatches(PyObject *kind);
void PyErr_SetInterrupt(void);
void PyErr_Fetch(PyObject **kind, PyObject **value, PyObject **trace);
void PyErr_NormalizeException(PyObject **kind, PyObject **value, PyObject **trace);
void PyErr_Restore(PyObject *kind, PyObject *value, PyObject *trace);

#pragma GCC visibility pop

#endif
