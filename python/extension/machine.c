#include "machine.h"

static PyObject *describe_device(const FLA_Device *device)
{
    if (device->error)
        return Py_BuildValue("{sz sz}", "label", device->label, "error", device->error);
    return Py_BuildValue("{sz sz sK sz}", "label", device->label, "name", device->name,
                         "free memory", (unsigned long long)device->memory, "libraries",
                         device->libraries);
}

static PyObject *describe_devices(const FLA_Device *const *devices)
{
    PyObject *list = PyList_New(0);

    for (; list && *devices; devices++) {
        PyObject *device = describe_device(*devices);

        if (!device || PyList_Append(list, device) != 0)
            Py_CLEAR(list);
        Py_XDECREF(device);
    }
    return list;
}

static PyObject *describe_machine(PyObject *module, PyObject *no_arguments)
{
    FLA_Machine *machine = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const FLA_Error error = FLA_Machine_describe(FLA_START_DEVICES, &machine);

    (void)module;
    (void)no_arguments;
    PyEval_RestoreThread(thread);
    if (error != FLA_SUCCESS)
        return PyErr_NoMemory();

    PyObject *devices = describe_devices(machine->devices);
    PyObject *unusable = devices ? describe_devices(machine->unusable) : NULL;
    PyObject *description = NULL;

    if (unusable)
        description =
            Py_BuildValue("{sz sz sI sz sz sO sO sz}", "version", FLA_Version(), "processor",
                          machine->processor, "threads", machine->threads, "blas", machine->blas,
                          "blas error", machine->blas_error, "devices", devices, "unusable devices",
                          unusable, "devices error", machine->devices_error);
    Py_XDECREF(devices);
    Py_XDECREF(unusable);
    FLA_Machine_free(machine);
    return description;
}

int add_machine_functions(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"describe_machine", describe_machine, METH_NOARGS,
         "Starts the devices, and describes them and the processor in a dict."},
        {0},
    };

    return PyModule_AddFunctions(module, functions);
}
