/* A kernel is one operation on tiles of any layout, in one memory. A task is a kernel call. */
#ifndef TRIFLAME_KERNELS_KERNEL_H
#define TRIFLAME_KERNELS_KERNEL_H

#include "kernels/routines.h"

enum {
    MAX_OPERANDS = 3
};

/* Everything but the tiles. A kernel ignores the fields that it has no use for. */
typedef struct Arguments {
    Scalar alpha, beta;
    FLA_Uplo uplo;
    FLA_Diag diag;
    dim_t first_row; /* of the output within the whole matrix, for reporting a pivot */
} Arguments;

/* Where a call runs. */
typedef struct Executor {
    const Routines *routines;
    Stream *stream;
    int *pivot; /* host memory that holds FLA_SUCCESS until a pivot fails */
} Executor;

/* Every kernel writes its last operand, and only reads the others. */
typedef struct Kernel {
    const char *name;
    unsigned operands;
    bool scales_by_beta;  /* so that with beta = 0 it does not read its output */
    bool writes_triangle; /* the one that uplo and diag name, and nothing else */
    double (*multiplications)(const Tile tiles[]);
    bool (*runs_on)(const Routines *routines);
    Status (*run)(const Executor *executor, const Arguments *arguments, const Tile tiles[]);
} Kernel;

extern const Kernel scale_kernel; /* C := beta C */
extern const Kernel gemm_kernel;  /* C := alpha A B + beta C */
extern const Kernel trsm_kernel;  /* B := alpha inv(A) B */
extern const Kernel trmm_kernel;  /* B := alpha A B */
extern const Kernel trinv_kernel; /* A := inv(A) */

/* The outcome of a finished call: its error, or else its failed pivot's row in the whole matrix. */
static inline Status with_pivot(Status status, int pivot, const Arguments *arguments)
{
    if (is_ok(status) && pivot != FLA_SUCCESS)
        status.code = (FLA_Error)arguments->first_row + pivot;
    return status;
}

static inline double flops_of(FLA_Datatype type, double multiplications)
{
    return multiplications * (is_complex(type) ? 8 : 2);
}

#endif
