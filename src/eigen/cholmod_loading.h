/* The optional CHOLMOD module, which is loaded at first use. */
#ifndef TRIFLAME_EIGEN_CHOLMOD_LOADING_H
#define TRIFLAME_EIGEN_CHOLMOD_LOADING_H

#include "eigen/cholmod/module.h"

/*
 * NULL if the module or CHOLMOD is missing. OpenBLAS must be loaded, and a factorization must run
 * inside openblas_enter.
 */
const CholmodModule *cholmod_module(void);

#endif
