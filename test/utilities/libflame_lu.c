/*
 * LU in libflame's idiom, which test_libflame.sh builds against both libraries. It prints pivots
 * whole, and numbers to far fewer digits than rounding can change.
 */
#include "FLAME.h"

static FLA_Obj matrix(FLA_Datatype datatype, dim_t m, dim_t n)
{
    static unsigned long state = 1;
    FLA_Obj A;

    FLA_Obj_create(datatype, m, n, 0, 0, &A);

    const dim_t parts = FLA_Obj_is_complex(A) ? 2 : 1;

    for (dim_t j = 0; j < n; j++) {
        double *column = (double *)FLA_Obj_buffer_at_view(A) + j * FLA_Obj_col_stride(A) * parts;

        for (dim_t k = 0; k < m * parts; k++) {
            state = state * 48271 % 2147483647;
            column[k] = (double)state / 2147483647 - 0.5;
        }
    }
    return A;
}

static void show_pivots(FLA_Obj p)
{
    printf("pivots");
    for (dim_t i = 0; i < FLA_Obj_length(p); i++)
        printf(" %d", ((int *)FLA_Obj_buffer_at_view(p))[i]);
    printf("\n");
}

static void show_and_free(char *name, FLA_Obj A)
{
    FLA_Obj_show(name, A, "%9.4f", "");
    FLA_Obj_free(&A);
}

static void use_factors(FLA_Datatype datatype, FLA_Obj A, FLA_Obj p)
{
    const dim_t n = FLA_Obj_length(A);
    FLA_Obj B = matrix(datatype, n, 2);
    FLA_Obj X = matrix(datatype, n, 2);
    FLA_Obj P = matrix(datatype, n, n);

    FLA_LU_piv_solve(A, p, B, X);
    show_and_free("solution", X);
    FLA_Form_perm_matrix(p, P);
    show_and_free("P", P);
    for (int k = 0; k < 4; k++) {
        FLA_Obj C = matrix(datatype, n, n);

        FLA_Apply_pivots(k / 2 ? FLA_RIGHT : FLA_LEFT, k % 2 ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE, p,
                         C);
        show_and_free("permuted", C);
    }
    FLA_Obj_free(&B);
}

static void factor_flat(FLA_Datatype datatype, dim_t m, dim_t n)
{
    FLA_Obj A = matrix(datatype, m, n);
    FLA_Obj p;

    FLA_Obj_create(FLA_INT, min(m, n), 1, 0, 0, &p);
    printf("status %d\n", FLA_LU_piv(A, p));
    show_pivots(p);
    if (m == n)
        use_factors(datatype, A, p);
    FLA_Shift_pivots_to(FLA_LAPACK_PIVOTS, p);
    show_pivots(p);
    show_and_free("factors", A);
    FLA_Obj_free(&p);
}

static void factor_by_blocks(FLA_Datatype datatype, dim_t n, dim_t block_size)
{
    FLA_Obj A = matrix(datatype, n, n);
    FLA_Obj p;
    FLA_Obj blocks;
    FLA_Obj pivots;

    FLA_Obj_create(FLA_INT, n, 1, 0, 0, &p);
    FLASH_Obj_create_hier_copy_of_flat(A, 1, &block_size, &blocks);
    FLASH_Obj_create_hier_conf_to_flat(FLA_NO_TRANSPOSE, p, 1, &block_size, &pivots);
    printf("status %d\n", FLASH_LU_piv(blocks, pivots));
    FLASH_Obj_flatten(blocks, A);
    FLASH_Obj_flatten(pivots, p);
    show_pivots(p);
    show_and_free("factors", A);
    FLA_Obj_free(&p);
    FLASH_Obj_free(&blocks);
    FLASH_Obj_free(&pivots);
}

static void factor_without_pivots(FLA_Datatype datatype, dim_t n)
{
    FLA_Obj A = matrix(datatype, n, n);
    FLA_Obj B = matrix(datatype, n, 3);

    FLA_Shift_diag(FLA_NO_CONJUGATE, FLA_THREE, A);
    printf("status %d\n", FLA_LU_nopiv(A));
    FLA_LU_nopiv_solve(A, B, B);
    show_and_free("factors", A);
    show_and_free("solution", B);
}

int main(void)
{
    FLA_Init();
    for (int k = 0; k < 2; k++) {
        const FLA_Datatype datatype = k == 0 ? FLA_DOUBLE : FLA_DOUBLE_COMPLEX;

        factor_flat(datatype, 9, 9);
        factor_flat(datatype, 40, 40);
        factor_flat(datatype, 45, 23);
        factor_flat(datatype, 23, 45);
        factor_by_blocks(datatype, 32, 8);
        factor_by_blocks(datatype, 37, 8);
        factor_without_pivots(datatype, 30);
    }
    FLA_Finalize();
    return 0;
}
