/* Triflame: triangular linear algebra as task graphs. This is the only header to include. */
#ifndef TRIFLAME_FLAME_H
#define TRIFLAME_FLAME_H

/* Programs written for libflame count on these. */
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

#ifndef f2c_abs
#define f2c_abs(x) ((x) < 0 ? -(x) : (x))
#endif

/* These two would break C++. In C, define FLA_NO_MIN_MAX to leave them out. */
#if !defined(__cplusplus) && !defined(FLA_NO_MIN_MAX)
#ifndef min
#define min(x, y) ((x) < (y) ? (x) : (y))
#endif
#ifndef max
#define max(x, y) ((x) > (y) ? (x) : (y))
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif
/* The library exports what is declared from here to the pop, and nothing else. */
#pragma GCC visibility push(default)

#include "flame/types.h"

#include "flame/batches.h"
#include "flame/cholesky.h"
#include "flame/condition.h"
#include "flame/eigen.h"
#include "flame/errors.h"
#include "flame/files.h"
#include "flame/gpu.h"
#include "flame/hierarchy.h"
#include "flame/lapack_formats.h"
#include "flame/library.h"
#include "flame/lu.h"
#include "flame/machine.h"
#include "flame/objects.h"
#include "flame/operations.h"
#include "flame/qr.h"
#include "flame/queue.h"
#include "flame/sparse.h"
#include "flame/tasks.h"
#include "flame/utilities.h"
#include "flame/vectors.h"
#include "flame/views.h"

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
