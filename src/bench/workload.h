/* One operation at one size, with the data that every contender is given. */
#ifndef TRIFLAME_BENCH_WORKLOAD_H
#define TRIFLAME_BENCH_WORKLOAD_H

#include "bench/operations.h"
#include "kernels/routines.h"

typedef struct Case {
    FLA_Datatype type;
    FLA_Side side;
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
    dim_t n;
    dim_t bandwidth; /* the diagonals beside the main one */
    dim_t rhs;       /* 0 for the operation's default */
} Case;

/* With the defaults in place of what the operation does not take. */
Case case_taken(const Operation *operation, Case asked);

/* A kind of memory. */
typedef struct Memory {
    const char *name;
    Status (*allocate)(size_t bytes, void **memory);
    Status (*release)(void *memory);
} Memory;

extern const Memory pageable_memory;

static const Status out_of_memory = {FLA_OUT_OF_MEMORY, "the matrices do not fit in memory"};

/* The tiles are column-major with no gaps; an absent one is empty. */
typedef struct Workload {
    OperationIndex index;
    const Operation *operation;
    Case is; /* as it is taken */
    const Memory *memory;
    Tile A, B; /* never written once they are made */
    Tile X;    /* the first of the results */

    /* A call that is too short for the clock is timed in a batch, with a result for each. */
    dim_t batch;
    size_t result_stride; /* in bytes */

    bool is_on_device;
    void *stream; /* a cudaStream_t, if it is */
} Workload;

/* With its shapes, and no memory yet. */
Workload workload_outline(OperationIndex index, Case asked, const Memory *memory);
bool workload_fits_in_memory(const Workload *workload);

/* Write the inputs. A is random unless `given` has a matrix, of the case's order and type. */
void workload_make_a(const Workload *workload, const Tile *given);
void workload_make_b(const Workload *workload);

/* All of the above, in host memory. Free it on failure too. */
Status workload_create(OperationIndex index, Case asked, const Tile *given, const Memory *memory,
                       Workload *workload);
Status workload_free(Workload *workload);

double workload_flops(const Workload *workload);

/* Makes every result what the operation starts from, or NaN if it is only written. */
void workload_reset(const Workload *workload);

static inline Tile workload_result(const Workload *workload, dim_t k)
{
    Tile X = workload->X;

    X.offset = k * workload->result_stride;
    return X;
}

/* A as an n by n tile. In band storage, only the elements of the band exist. */
Tile square_a(const Workload *workload);
Band band_of(Case is);

/* The case, as the Fortran BLAS spells it. */
typedef struct Letters {
    char type, side, uplo, trans, diag;
} Letters;

static inline Letters letters_of(Case is)
{
    return (Letters){"sdcz"[type_index(is.type)], is.side == FLA_LEFT ? 'L' : 'R',
                     is.uplo == FLA_LOWER_TRIANGULAR ? 'L' : 'U',
                     "NTC"[is.trans - FLA_NO_TRANSPOSE], is.diag == FLA_UNIT_DIAG ? 'U' : 'N'};
}

#endif
