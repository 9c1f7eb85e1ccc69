/* The extension's description of the machine, for show_config. */
#ifndef TRIFLAME_PYTHON_MACHINE_H
#define TRIFLAME_PYTHON_MACHINE_H

#include "stable_abi.h"

/* Returns 0, or -1 with an exception set. */
int add_machine_functions(PyObject *module);

#endif
