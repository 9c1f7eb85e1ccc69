/* CUDA's side of working on the program's own memory and streams. */
#ifndef TRIFLAME_BACKENDS_CUDA_INTEROP_H
#define TRIFLAME_BACKENDS_CUDA_INTEROP_H

#include "backends/backend.h"

extern const Interop cuda_interop;

#endif
