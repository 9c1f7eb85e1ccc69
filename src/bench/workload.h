/* One operation at one size, with the data that every implementation gets. */
#ifndef TRIFLAME_BENCH_WORKLOAD_H
#define TRIFLAME_BENCH_WORKLOAD_H

#include "base/tile.h"
#include "bench/memory.h"
#include "bench/operations.h"

/* The tiles are column-major with no gaps. An absent one is empty. */
typedef struct Workload {
    const Operation *operation;
    Case args;
    Tile A, B; /* never written once they are made */
    Tile X;    /* the first of the results */

    /* A call that is too short for the clock is timed in a burst, with a result for each. */
    dim_t result_count;
    size_t result_stride; /* in bytes */

    /* These are NULL for a workload in host memory. */
    const Gpu *gpu;
    void *stream;                   /* a cudaStream_t */
    const struct Workload *on_host; /* a copy of the inputs, with room for one result */
} Workload;

/* A workload with its shapes, and no memory yet. */
Workload workload_shapes(const Operation *operation, Case args);

/* Write the inputs. A is random unless `file` is a matrix, of the case's order and any datatype. */
void workload_make_a(const Workload *workload, FLA_Obj file);
void workload_make_b(const Workload *workload);

double workload_flops(const Workload *workload);

/* Sets at least `count` results to what the operation starts from, or to NaN if it only writes. */
Status workload_reset(const Workload *workload, dim_t count);

static inline Tile workload_result(const Workload *workload, dim_t k)
{
    Tile X = workload->X;

    X.offset = k * workload->result_stride;
    return X;
}

/* A as an n by n tile. In band storage, only the elements of the band exist. */
Tile a_as_square(const Workload *workload);
Band band_of(Case args);

/* The case, as the Fortran BLAS spells it. */
typedef struct Letters {
    char type, side, uplo, trans, diag;
} Letters;

static inline Letters letters_of(Case args)
{
    return (Letters){"sdcz"[type_index(args.type)], args.side == FLA_LEFT ? 'L' : 'R',
                     args.uplo == FLA_LOWER_TRIANGULAR ? 'L' : 'U',
                     "NTC"[args.trans - FLA_NO_TRANSPOSE], args.diag == FLA_UNIT_DIAG ? 'U' : 'N'};
}

#endif
