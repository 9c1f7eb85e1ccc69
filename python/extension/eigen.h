/* FLA_Lobpcg for Python. */
#ifndef TRIFLAME_PYTHON_EIGEN_H
#define TRIFLAME_PYTHON_EIGEN_H

#include "stable_abi.h"

/* Adds the function `lobpcg` to the module. 0 or -1. */
int add_eigensolver(PyObject *module);

#endif
