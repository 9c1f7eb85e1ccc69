#include "errors.h"

#include <stdio.h>

static _Thread_local Messages *current;
static PyObject *pivot_failure, *linear_algebra_error;

/* Other callers in the process, such as the drop-in, share the handler. */
static void keep_or_print(FLA_Error code, const char *message, void *context)
{
    (void)context;
    if (!current)
        fprintf(stderr, "triflame: %s%s\n", code == FLA_WARNING ? "warning: " : "", message);
    else if (code == FLA_WARNING)
        snprintf(current->warning, sizeof current->warning, "%s", message);
}

static PyObject *last_message(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return PyUnicode_FromFormat("%s", FLA_Error_last_message());
}

int add_errors(PyObject *module)
{
    static PyMethodDef methods[] = {{"last_message", last_message, METH_NOARGS, NULL}, {0}};
    PyObject *linalg = PyImport_ImportModule("numpy.linalg");

    if (!linalg)
        return -1;
    linear_algebra_error = PyObject_GetAttrString(linalg, "LinAlgError");
    Py_DECREF(linalg);
    if (!linear_algebra_error || PyModule_AddFunctions(module, methods) != 0)
        return -1;
    pivot_failure = PyErr_NewException("triflame._native.PivotFailure", NULL, NULL);
    FLA_Error_handler_set(keep_or_print, NULL);
    return PyModule_AddObjectRef(module, "PivotFailure", pivot_failure);
}

void begin_messages(Messages *self)
{
    self->outer = current;
    self->warning[0] = '\0';
    current = self;
}

static PyObject *exception_for(FLA_Error status)
{
    if (status == FLA_OUT_OF_MEMORY)
        return PyExc_MemoryError;
    if (status == FLA_NOT_POSITIVE_DEFINITE)
        return linear_algebra_error;
    return status <= FLA_INVALID_SIDE && status > FLA_OUT_OF_MEMORY ? PyExc_ValueError
                                                                    : PyExc_RuntimeError;
}

bool end_messages(Messages *self, FLA_Error status)
{
    current = self->outer;
    if (PyErr_Occurred())
        return false;
    if (status < FLA_SUCCESS) {
        PyErr_Format(exception_for(status), "%s", FLA_Error_last_message());
        return false;
    }
    return !self->warning[0] || PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s", self->warning) == 0;
}

PyObject *raise_pivot_failure(dim_t member, FLA_Error row)
{
    PyObject *arguments = Py_BuildValue("(ki)", member, row);

    if (arguments) {
        PyErr_SetObject(pivot_failure, arguments);
        Py_DECREF(arguments);
    }
    return NULL;
}
