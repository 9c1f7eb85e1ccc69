/*
 * LU factorization with partial pivoting and look-ahead, as one task graph with no barrier.
 * It shows how to build such a graph. To factor a matrix, call FLA_LU_piv, which is faster.
 *
 * Two kernels of our own take whole block columns: one factors a panel, and one swaps rows.
 * FLASH_Trsm and FLASH_Gemm do the rest, block by block. Priorities give the look-ahead: the next
 * panel is updated and factored while the rest of the matrix is still being updated.
 *
 *   cc pivoted_lu.c $(pkg-config --cflags --libs triflame) -lm -o pivoted_lu
 *   TRIFLAME_DAG=lu.dot ./pivoted_lu
 */
#include <math.h>

#include "FLAME.h"

enum {
    ORDER = 500,
    BLOCK_SIZE = 96
};

enum {
    BACKGROUND = -1,
    NORMAL = 0,
    LOOK_AHEAD = 1
};

typedef struct Kernels {
    FLASH_Kernel panel, swap;
} Kernels;

/* A flat matrix of doubles. A kernel's blocks may have any strides. */
typedef struct Matrix {
    double *at;
    dim_t m, n, rs, cs;
} Matrix;

static Matrix matrix_of(FLA_Obj A)
{
    return (Matrix){FLA_DOUBLE_PTR(A), FLA_Obj_length(A), FLA_Obj_width(A), FLA_Obj_row_stride(A),
                    FLA_Obj_col_stride(A)};
}

static double *element(Matrix A, dim_t i, dim_t j)
{
    return &A.at[i * A.rs + j * A.cs];
}

static void swap_rows(Matrix A, dim_t first, dim_t second)
{
    for (dim_t j = 0; j < A.n; j++) {
        const double saved = *element(A, first, j);

        *element(A, first, j) = *element(A, second, j);
        *element(A, second, j) = saved;
    }
}

/* The row of the largest element of column j, on or below the diagonal. */
static dim_t find_pivot(Matrix A, dim_t j)
{
    dim_t pivot = j;

    for (dim_t i = j + 1; i < A.m; i++) {
        if (fabs(*element(A, i, j)) > fabs(*element(A, pivot, j)))
            pivot = i;
    }
    return pivot;
}

/*
 * Factors the panel blocks[0], and writes its pivots to blocks[1]: row j was swapped with row
 * j + p[j]. The argument is the panel's first row within the whole matrix.
 */
static FLA_Error factor_panel(const FLA_Obj blocks[], const void *first_row)
{
    const Matrix panel = matrix_of(blocks[0]);
    int *p = FLA_INT_PTR(blocks[1]);
    /* NOLINTNEXTLINE(readability-isolate-declaration) */
    FLA_Obj alpha11, a12, a21, A22 = blocks[0];

    for (dim_t j = 0; j < panel.n; j++) {
        const dim_t pivot = find_pivot(panel, j);

        if (*element(panel, pivot, j) == 0)
            return *(const FLA_Error *)first_row + (FLA_Error)j;
        p[j] = (int)(pivot - j);
        swap_rows(panel, j, pivot);
        FLA_Part_2x2(A22, &alpha11, &a12, &a21, &A22, 1, 1, FLA_TL);
        FLA_Inv_scal(alpha11, a21);            /* a21 := a21 / alpha11 */
        FLA_Ger(FLA_MINUS_ONE, a21, a12, A22); /* A22 -= a21 a12       */
    }
    return FLA_SUCCESS;
}

/* Swaps the rows of blocks[0] as the pivots in blocks[1] say. */
static FLA_Error apply_pivots(const FLA_Obj blocks[], const void *unused)
{
    const Matrix A = matrix_of(blocks[0]);
    const int *p = FLA_INT_PTR(blocks[1]);

    (void)unused;
    for (dim_t j = 0; j < FLA_Obj_length(blocks[1]); j++)
        swap_rows(A, j, j + (dim_t)p[j]);
    return FLA_SUCCESS;
}

/* Removes the first block column from *A, and returns it. */
static FLA_Obj take_column(FLA_Obj *A)
{
    FLA_Obj column;

    FLA_Part_1x2(*A, &column, A, 1, FLA_LEFT);
    return column;
}

/* Submits the update of one block column to the right of a panel whose pivots are p. */
static void submit_update(Kernels kernels, FLA_Obj panel, FLA_Obj p, FLA_Obj column)
{
    /* NOLINTNEXTLINE(readability-isolate-declaration) */
    FLA_Obj L11, L21, A12, A22;

    FLA_Part_2x1(panel, &L11, &L21, 1, FLA_TOP);
    FLA_Part_2x1(column, &A12, &A22, 1, FLA_TOP);

    FLASH_Kernel_submit(kernels.swap, (FLA_Obj[]){column, p}, NULL, 0, 0);
    /* A12 := inv(L11) A12 */
    FLASH_Trsm(FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_UNIT_DIAG, FLA_ONE, L11, A12);
    /* A22 -= L21 A12 */
    FLASH_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, L21, A12, FLA_ONE, A22);
}

/* Submits A := L \ U, where P A = L U. The blocks of the pivots p match the block rows of A. */
static void submit_lu(Kernels kernels, FLA_Obj A, FLA_Obj p)
{
    /* NOLINTNEXTLINE(readability-isolate-declaration) */
    FLA_Obj ATL, ATR, left, right, p1;
    FLA_Error row = 0;

    for (dim_t k = 0; k < FLA_Obj_width(A); k++) {
        FLA_Part_2x2(A, &ATL, &ATR, &left, &right, k, k, FLA_TL);
        FLA_Part_2x1(p, &p1, &p, 1, FLA_TOP);

        const FLA_Obj panel = take_column(&right);
        const double m = (double)FLASH_Obj_scalar_length(panel);
        const double n = (double)FLASH_Obj_scalar_width(panel);

        /* The panel, and the column that becomes the next panel, go before everything else. */
        FLASH_Queue_set_priority(LOOK_AHEAD);
        FLASH_Kernel_submit(kernels.panel, (FLA_Obj[]){panel, p1}, &row, sizeof row,
                            (m - n / 3) * n * n);
        while (FLA_Obj_width(right) > 0) {
            submit_update(kernels, panel, p1, take_column(&right));
            FLASH_Queue_set_priority(NORMAL);
        }

        /* No later panel depends on the swaps in L. */
        FLASH_Queue_set_priority(BACKGROUND);
        while (FLA_Obj_width(left) > 0)
            FLASH_Kernel_submit(kernels.swap, (FLA_Obj[]){take_column(&left), p1}, NULL, 0, 0);
        row += (FLA_Error)n;
    }
    FLASH_Queue_set_priority(NORMAL);
}

/* Returns FLA_SUCCESS, an error, or the row of a zero pivot. */
static FLA_Error factor(FLA_Obj A, FLA_Obj p)
{
    const FLASH_Access panel_access[] = {FLASH_ACCESS_READ_WRITE, FLASH_ACCESS_WRITE};
    const FLASH_Access swap_access[] = {FLASH_ACCESS_READ_WRITE, FLASH_ACCESS_READ};
    Kernels kernels = {NULL, NULL};
    FLA_Error status = FLASH_Kernel_create("panel", 2, panel_access, factor_panel, &kernels.panel);

    if (status == FLA_SUCCESS)
        status = FLASH_Kernel_create("swap", 2, swap_access, apply_pivots, &kernels.swap);
    if (status == FLA_SUCCESS) {
        FLASH_Queue_begin();
        submit_lu(kernels, A, p);
        status = FLASH_Queue_end();
    }
    FLASH_Kernel_free(&kernels.panel);
    FLASH_Kernel_free(&kernels.swap);
    return status;
}

/* Returns max |P A - L U| / (n eps max |A|), or infinity after an error. A becomes P A. */
static double residual(FLA_Obj A, FLA_Obj LU, FLA_Obj p)
{
    /* NOLINTNEXTLINE(readability-isolate-declaration) */
    FLA_Obj L, product, pivots;

    if (FLASH_Obj_create_flat_copy_of_hier(LU, &L) != FLA_SUCCESS ||
        FLASH_Obj_create_flat_copy_of_hier(LU, &product) != FLA_SUCCESS ||
        FLASH_Obj_create_flat_copy_of_hier(p, &pivots) != FLA_SUCCESS)
        return INFINITY;
    apply_pivots((FLA_Obj[]){A, pivots}, NULL);
    FLA_Triangularize(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG, product);
    FLA_Trmm_external(FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_UNIT_DIAG, FLA_ONE, L,
                      product);

    const double error = FLA_Max_elemwise_diff(A, product);

    FLA_Set(FLA_ZERO, product);

    const double largest = FLA_Max_elemwise_diff(A, product);

    FLA_Obj_free(&L);
    FLA_Obj_free(&product);
    FLA_Obj_free(&pivots);
    return error / ((double)FLA_Obj_length(A) * DBL_EPSILON * largest);
}

int main(void)
{
    const dim_t block_size = BLOCK_SIZE;
    /* NOLINTNEXTLINE(readability-isolate-declaration) */
    FLA_Obj A, LU, p;

    FLA_Init();
    if (FLA_Obj_create(FLA_DOUBLE, ORDER, ORDER, 0, 0, &A) != FLA_SUCCESS ||
        FLA_Random_matrix(A) != FLA_SUCCESS ||
        FLASH_Obj_create_hier_copy_of_flat(A, 1, &block_size, &LU) != FLA_SUCCESS ||
        FLASH_Obj_create(FLA_INT, ORDER, 1, 1, &block_size, &p) != FLA_SUCCESS ||
        factor(LU, p) != FLA_SUCCESS)
        return EXIT_FAILURE;

    const double error = residual(A, LU, p);

    printf("max |P A - L U| / (n eps max |A|) is %.2g\n", error);
    FLA_Obj_free(&A);
    FLASH_Obj_free(&LU);
    FLASH_Obj_free(&p);
    FLA_Finalize();
    return error < 30 ? EXIT_SUCCESS : EXIT_FAILURE;
}
