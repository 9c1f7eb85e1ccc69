/* A kernel is one operation on tiles of any layout, in one memory. A task is a kernel call. */
#ifndef TRIFLAME_KERNELS_KERNEL_H
#define TRIFLAME_KERNELS_KERNEL_H

#include "kernels/routines.h"

enum {
    /* Arrays on the stack have room for so many. Only a program's own kernel may have more. */
    MAX_OPERANDS = 8,

    /* Those of gemm. Pooled tasks and the smallest cache have room for so many blocks. */
    USUAL_OPERANDS = 3,
    MOST_NEEDS = 3
};

/* The arguments of the BLAS and LAPACK kernels. Each ignores the fields that it has no use for. */
typedef struct Arguments {
    Scalar alpha, beta;
    FLA_Uplo uplo;
    FLA_Diag diag;
    Symmetry symmetry;
    FLA_Trans trans; /* for band storage, where a view cannot transpose */
    long shift;      /* the same: where the block lies, as each kernel defines it */
    dim_t bandwidth;
    dim_t first_row; /* of the output within the whole matrix, for reporting a pivot */
} Arguments;

/* Where a call runs. */
typedef struct KernelContext {
    const Routines *routines;
    Stream *stream;
    int *pivot; /* host memory that holds FLA_SUCCESS until a pivot fails */
    const struct Kernel *kernel;
    const struct Task *task; /* NULL if the kernel is not called as one */
} KernelContext;

/* The loops of cpu/tiny.c. */
typedef enum TinyLoop {
    TINY_NONE,
    TINY_GEMM,
    TINY_HERK,
    TINY_HEMM,
    TINY_TRSM,
    TINY_TRMM,
    TINY_TBSV,
    TINY_TRINV,
    TINY_CHOL,
    TINY_TTMM,
    TINY_LU_PIV,
    TINY_LU_NOPIV,
    TINY_SWAP_ROWS,
    TINY_QR,
    TINY_LOOPS
} TinyLoop;

#define READ       FLASH_ACCESS_READ
#define WRITE      FLASH_ACCESS_WRITE
#define READ_WRITE FLASH_ACCESS_READ_WRITE

/* The size of an array of accesses. It does not compile if that is above MAX_OPERANDS. */
#define OPERAND_COUNT(array)                                                                       \
    sizeof(char[sizeof(array) <= MAX_OPERANDS * sizeof(FLASH_Access)                               \
                    ? (int)(sizeof(array) / sizeof(FLASH_Access))                                  \
                    : -1])

/* In the description of a kernel or an operation: its operands, by the access to each. */
#define OPERANDS(...)                                                                              \
    .operands = OPERAND_COUNT(((FLASH_Access[]){__VA_ARGS__})),                                    \
    .access = ((const FLASH_Access[]){__VA_ARGS__})

#define NEEDED(name) offsetof(Routines, name)

typedef struct Kernel {
    const char *name;
    unsigned operands;
    const FLASH_Access *access;       /* to each operand */
    bool scales_by_beta;              /* so that with beta = 0 it does not read its output */
    bool writes_triangle;             /* the one that uplo and diag name, and nothing else */
    bool has_pivots;                  /* so that it can fail on its numbers */
    bool needs_cuda;                  /* to run on a device */
    bool needs_host;                  /* it runs on no device */
    bool walks_leaves;                /* of views that its arguments name, which are not packed */
    unsigned short needs[MOST_NEEDS]; /* the routines that it calls, and that a back end may lack */
    TinyLoop tiny;
    double (*multiplications)(const Tile tiles[]); /* NULL if each call gives its flops */
    Status (*run)(const KernelContext *context, const void *arguments, const Tile tiles[]);
} Kernel;

extern const Kernel scale_kernel;          /* C := beta C */
extern const Kernel copy_kernel;           /* B := A; give it beta = 0 */
extern const Kernel copy_triangle_kernel;  /* the same for one triangle */
extern const Kernel axpy_kernel;           /* B += alpha A */
extern const Kernel gemm_kernel;           /* C := alpha A B + beta C */
extern const Kernel trsm_kernel;           /* B := alpha inv(A) B */
extern const Kernel trmm_kernel;           /* B := alpha A B */
extern const Kernel trinv_kernel;          /* A := X, where X A = I */
extern const Kernel singularity_kernel;    /* fails where trinv would, but writes nothing */
extern const Kernel chol_kernel;           /* A := L, where A = L L^H */
extern const Kernel ttmm_kernel;           /* A := A^H A, for a lower A */
extern const Kernel herk_kernel;           /* C := alpha A A^H + beta C, or with A^T */
extern const Kernel her2k_kernel;          /* the same with alpha A B^H, plus its adjoint */
extern const Kernel hemm_kernel;           /* C := alpha A B + beta C; A Hermitian or symmetric */
extern const Kernel two_sided_trsm_kernel; /* A := inv(L) A inv(L^H), both lower; L comes first */
extern const Kernel two_sided_trmm_kernel; /* A := L^H A L, likewise */
extern const Kernel scale_triangle_kernel; /* C := beta C, for a symmetric or Hermitian C */
extern const Kernel triangularize_kernel; /* zeros in the other triangle; ones on a unit diagonal */
extern const Kernel mirror_kernel; /* the triangle into the other; a Hermitian diagonal is real */
extern const Kernel band_solve_kernel; /* see banded.c */
extern const Kernel band_update_kernel;

/* Whether the kernels of trsm and trmm would first have to copy A. */
bool update_packs_triangle(Tile A, Tile B);

/* Whether a device with these routines can run the kernel. */
static inline bool kernel_runs_on(const Kernel *kernel, const Routines *routines)
{
    const void *routine = routines;

    for (unsigned k = 0; k < MOST_NEEDS && kernel->needs[k] && routine; k++)
        memcpy(&routine, (const char *)routines + kernel->needs[k], sizeof routine);
    return routine && !kernel->needs_host;
}

static inline Triangle triangle_of(const Arguments *arguments, Tile A)
{
    return (Triangle){A, arguments->uplo, arguments->diag};
}

/* The outcome of a finished call: its error, or else its failed pivot's row in the whole matrix. */
static inline Status with_pivot(Status status, int pivot, dim_t first_row)
{
    if (is_ok(status) && pivot < FLA_SUCCESS)
        return (Status){pivot, "its work on the device set an error"};
    if (is_ok(status) && pivot != FLA_SUCCESS)
        status.code = (FLA_Error)first_row + pivot;
    return status;
}

static inline double flops_of(FLA_Datatype type, double multiplications)
{
    return multiplications * (is_complex(type) ? 8 : 2);
}

static inline double product_of(dim_t a, dim_t b, dim_t c)
{
    return (double)(long)a * (double)(long)b * (double)(long)c; /* signed converts faster */
}

/* Kernels and whole operations count their multiplications by these, from the shapes alone. */
static inline double area_of_first(const Tile tiles[])
{
    return product_of(tiles[0].m, tiles[0].n, 1);
}

static inline double product_multiplications(const Tile tiles[])
{
    return product_of(tiles[0].m, tiles[0].n, tiles[1].n);
}

static inline double update_multiplications(const Tile tiles[])
{
    return product_multiplications(tiles) / 2;
}

static inline double herk_multiplications(const Tile tiles[])
{
    return product_of(tiles[0].m, tiles[0].m, tiles[0].n) / 2;
}

static inline double her2k_multiplications(const Tile tiles[])
{
    return 2 * herk_multiplications(tiles);
}

static inline double sweep_multiplications(const Tile tiles[])
{
    return product_of(tiles[0].m, tiles[0].m, tiles[0].m) / 6;
}

#endif
