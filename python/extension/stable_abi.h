/* Python's stable ABI, so that one build serves every release from 3.11 on. Include this first. */
#ifndef TRIFLAME_PYTHON_STABLE_ABI_H
#define TRIFLAME_PYTHON_STABLE_ABI_H

#ifndef Py_LIMITED_API
#define Py_LIMITED_API 0x030b0000 // NOLINT(readability-identifier-naming)
#endif
#include <Python.h>

#include <stdbool.h>

#include "FLAME.h"

#endif
