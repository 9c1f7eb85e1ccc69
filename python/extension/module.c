/* triflame._native: the library's public calls on Python's arrays. */
#include "eigen.h"
#include "errors.h"
#include "machine.h"
#include "routine.h"

PyMODINIT_FUNC PyInit__native(void); // NOLINT(readability-identifier-naming)

PyMODINIT_FUNC PyInit__native(void) // NOLINT(readability-identifier-naming)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "triflame._native",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);

    if (module && (add_errors(module) != 0 || add_routines(module, operations) != 0 ||
                   add_routines(module, scans) != 0 || add_eigensolver(module) != 0 ||
                   add_machine_functions(module) != 0 ||
                   PyModule_AddStringConstant(module, "version", FLA_Version()) != 0))
        Py_CLEAR(module);
    return module;
}
