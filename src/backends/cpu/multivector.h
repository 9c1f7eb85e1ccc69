/* The routines on multivectors in host memory. */
#ifndef TRIFLAME_BACKENDS_CPU_MULTIVECTOR_H
#define TRIFLAME_BACKENDS_CPU_MULTIVECTOR_H

#include "kernels/multivector_routines.h"

extern const MultivectorRoutines cpu_multivector_routines;

#endif
