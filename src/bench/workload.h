/* One operation at one size, with the data that every implementation gets. */
#ifndef TRIFLAME_BENCH_WORKLOAD_H
#define TRIFLAME_BENCH_WORKLOAD_H

#include "base/tile.h"
#include "bench/memory.h"
#include "bench/operations.h"

/*
 * The tiles are column-major with no gaps. An absent one is empty. In a batch they are the first
 * members, and the others follow with no gaps. The inputs repeat after `distinct_members`, and in
 * host memory only those exist of an input that no implementation sees.
 */
typedef struct Workload {
    const Operation *operation;
    Case args;
    Method method;    /* that a peer runs, and that the check follows */
    unsigned library; /* that of the implementation */
    const Memory *memory;
    Tile A, B; /* never written once they are made */
    Tile X;    /* the first of the results */

    /* Only a shape. Each result has room for these behind its members; see auxiliary_offset. */
    Tile auxiliary;
    bool has_native_forms; /* they are in Triflame's form, and not LAPACK's */

    /* A call that is too short for the clock is timed in a burst, with a result for each. */
    dim_t result_count;
    size_t result_stride; /* in bytes */

    /* These are NULL for a workload in host memory. */
    const Gpu *gpu;
    void *stream;                   /* a cudaStream_t */
    const struct Workload *on_host; /* a copy of the inputs, with room for one result */
} Workload;

enum {
    RESULT_ALIGNMENT = 256 /* as cudaMalloc gives */
};

/* A workload with its shapes, and no memory yet. */
Workload workload_shapes(const Operation *operation, Case args);

/* Gives each result room for the operation's auxiliary results. A must have its memory. */
Status workload_add_auxiliary(Workload *workload);

/* The same workload, with a batch of at most so many members. */
Workload workload_part(const Workload *workload, dim_t members);

/* A prime, unless it is all the members, so that no grouping of them hides a mistaken index. */
dim_t distinct_members(Case args);

static inline Tile member_of(Tile first, dim_t k)
{
    first.offset += k * tile_bytes(first);
    return first;
}

/* Of all the members of one operand. */
static inline size_t operand_bytes(const Workload *workload, Tile first)
{
    return members_of(workload->args) * tile_bytes(first);
}

/* From the start of a result to its auxiliary results, in bytes. */
static inline size_t auxiliary_offset(const Workload *workload)
{
    return divide_up(operand_bytes(workload, workload->X), RESULT_ALIGNMENT) * RESULT_ALIGNMENT;
}

/* The first auxiliary result that goes with the result at x, in the workload's form. */
static inline Tile auxiliary_of(const Workload *workload, void *x)
{
    const Tile room = workload->auxiliary;
    const bool is_tau = workload->operation->auxiliary == REFLECTORS && !workload->has_native_forms;

    return tile_packed(room.type, is_tau ? 1 : room.m,
                       is_tau ? min_dim(workload->X.m, workload->X.n) : room.n,
                       (char *)x + auxiliary_offset(workload));
}

/* The case that the method's routines are called with. */
static inline Case case_of_routines(const Workload *workload)
{
    Case args = workload->args;

    if (workload->method.solves_on_right)
        args.side = FLA_RIGHT;
    return args;
}

static inline bool has_full_a(const Workload *workload)
{
    return workload->args.batch > 0 && workload->operation->batch_has_full_a;
}

/*
 * Write the distinct members of the inputs. A is random unless `file` is a matrix, of the case's
 * order and any datatype.
 */
void workload_make_a(const Workload *workload, FLA_Obj file);
void workload_make_b(const Workload *workload);

/*
 * Whether the inputs fit in the host's memory, beside so many arrays like X. An allocation that is
 * too large may succeed, and get the process killed later.
 */
bool fits_on_host(const Workload *workload, unsigned results);

double workload_flops(const Workload *workload);

/* Sets `count` results to what the operation starts from, and what it only writes to NaN or -1. */
Status workload_reset(const Workload *workload, dim_t count);

static inline Tile workload_result(const Workload *workload, dim_t k)
{
    Tile X = workload->X;

    X.offset = k * workload->result_stride;
    return X;
}

/* A member of A as an n by n tile. In band storage, only the elements of the band exist. */
Tile a_as_square(const Workload *workload, dim_t member);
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
