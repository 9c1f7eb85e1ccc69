/*
 * QR and LQ in libflame's idiom, which test_libflame.sh builds against both libraries. It prints
 * few enough digits that their rounding errors do not show.
 */
#include "FLAME.h"

enum {
    BLOCK = 2
};

static FLA_Datatype datatype;

static double *element(FLA_Obj A, dim_t i, dim_t j)
{
    const dim_t at = i * FLA_Obj_row_stride(A) + j * FLA_Obj_col_stride(A);

    return (double *)((char *)FLA_Obj_buffer_at_view(A) + at * FLA_Obj_elem_size(A));
}

static FLA_Obj matrix(dim_t m, dim_t n)
{
    static double angle;
    FLA_Obj A;

    FLA_Obj_create(datatype, m, n, 0, 0, &A);
    for (dim_t k = 0; k < m * n; k++) {
        for (int part = 0; part <= FLA_Obj_is_complex(A); part++) {
            angle = 3.9 * (angle + 0.1) - (int)(3.9 * (angle + 0.1));
            element(A, k % m, k / m)[part] = 2 * angle - 1;
        }
    }
    return A;
}

static void show_and_free(char *name, FLA_Obj A)
{
    FLA_Obj_show(name, A, "%10.6f", "");
    FLA_Obj_free(&A);
}

/* What lies below a triangle is scratch. */
static void show_and_free_triangles(FLA_Obj T, dim_t count)
{
    for (dim_t j = 0; j < FLA_Obj_width(T); j++) {
        for (dim_t i = j < count ? j % BLOCK + 1 : 0; i < BLOCK; i++)
            memset(element(T, i, j), 0, FLA_Obj_elem_size(T));
    }
    show_and_free("T", T);
}

static void apply_in_every_case(FLA_Store storev, FLA_Obj A, FLA_Obj T, dim_t order)
{
    for (int k = 0; k < 12; k++) {
        FLA_Obj B = k % 2 ? matrix(2, order) : matrix(order, 2);
        FLA_Obj W;

        FLA_Apply_Q_UT_create_workspace(T, B, &W);
        FLA_Apply_Q_UT(k % 2 ? FLA_RIGHT : FLA_LEFT, FLA_NO_TRANSPOSE + k / 4,
                       k / 2 % 2 ? FLA_BACKWARD : FLA_FORWARD, storev, A, T, W, B);
        printf("W is %lu by %lu\n", FLA_Obj_length(W), FLA_Obj_width(W));
        FLA_Obj_free(&W);
        show_and_free("op(Q) B", B);
    }
}

/* The matrix is m by n for QR, and n by m for LQ. */
static void factor(int is_lq, dim_t m, dim_t n)
{
    const FLA_Store storev = is_lq ? FLA_ROWWISE : FLA_COLUMNWISE;
    FLA_Obj A = is_lq ? matrix(n, m) : matrix(m, n);
    FLA_Obj T = matrix(BLOCK, n);

    (is_lq ? FLA_LQ_UT : FLA_QR_UT)(A, T);
    if (m >= n) {
        FLA_Obj B = matrix(FLA_Obj_length(A), 2);
        FLA_Obj X = matrix(FLA_Obj_width(A), 2);
        FLA_Obj Q = matrix(m, m);
        FLA_Obj tau = matrix(n, 1);
        FLA_Obj again = matrix(BLOCK, n);

        apply_in_every_case(storev, A, T, m);
        (is_lq ? FLA_LQ_UT_solve : FLA_QR_UT_solve)(A, T, B, X);
        (is_lq ? FLA_LQ_UT_form_Q : FLA_QR_UT_form_Q)(A, T, Q);
        (is_lq ? FLA_LQ_UT_recover_tau : FLA_QR_UT_recover_tau)(T, tau);
        FLA_Accum_T_UT(FLA_FORWARD, storev, A, tau, again);
        show_and_free("B", B);
        show_and_free("X", X);
        show_and_free("Q", Q);
        show_and_free("tau", tau);
        show_and_free_triangles(again, n);
    }
    show_and_free("factors", A);
    show_and_free_triangles(T, min(m, n));
}

static void show_and_free_blocks(char *name, FLA_Obj H)
{
    FLA_Obj F;

    FLASH_Obj_create_flat_copy_of_hier(H, &F);
    show_and_free(name, F);
    FLASH_Obj_free(&H);
}

static FLA_Obj blocks(dim_t m, dim_t n)
{
    FLA_Obj F = matrix(m, n);
    FLA_Obj H;

    FLASH_Obj_create_hier_copy_of_flat(F, 1, &(dim_t){BLOCK}, &H);
    FLA_Obj_free(&F);
    return H;
}

static void factor_blocks(int is_lq)
{
    FLA_Obj F = is_lq ? matrix(4, 6) : matrix(6, 4);
    FLA_Obj B = blocks(FLA_Obj_length(F), 2);
    FLA_Obj X = blocks(FLA_Obj_width(F), 2);
    FLA_Obj C = blocks(6, 2);
    FLA_Obj A;
    FLA_Obj T;
    FLA_Obj W;

    (is_lq ? FLASH_LQ_UT_create_hier_matrices
           : FLASH_QR_UT_create_hier_matrices)(F, 1, &(dim_t){BLOCK}, &A, &T);
    (is_lq ? FLASH_LQ_UT : FLASH_QR_UT)(A, T);
    (is_lq ? FLASH_LQ_UT_solve : FLASH_QR_UT_solve)(A, T, B, X);
    FLASH_Apply_Q_UT_create_workspace(T, C, &W);
    FLASH_Apply_Q_UT(FLA_LEFT, FLA_CONJ_TRANSPOSE, FLA_FORWARD,
                     is_lq ? FLA_ROWWISE : FLA_COLUMNWISE, A, T, W, C);
    printf("W has %lu rows\n", FLASH_Obj_scalar_length(W));
    for (dim_t k = 0; k < 2; k++) {
        FLA_Obj T11;

        FLA_Obj_create_copy_of(FLA_NO_TRANSPOSE,
                               FLASH_OBJ_PTR_AT(T)[k * (1 + FLA_Obj_col_stride(T))], &T11);
        show_and_free_triangles(T11, BLOCK);
    }
    show_and_free_blocks("factors", A);
    show_and_free_blocks("B", B);
    show_and_free_blocks("X", X);
    show_and_free_blocks("Q' C", C);
    FLASH_Obj_free(&T);
    FLASH_Obj_free(&W);
    FLA_Obj_free(&F);
}

static void reflect_once(int is_right)
{
    FLA_Obj chi1 = matrix(1, 1);
    FLA_Obj tau = matrix(1, 1);
    FLA_Obj x2 = is_right ? matrix(1, 3) : matrix(3, 1);
    FLA_Obj a1 = is_right ? matrix(2, 1) : matrix(1, 2);
    FLA_Obj A2 = is_right ? matrix(2, 3) : matrix(3, 2);

    FLA_Househ2_UT(is_right ? FLA_RIGHT : FLA_LEFT, chi1, x2, tau);
    FLA_Apply_H2_UT(is_right ? FLA_RIGHT : FLA_LEFT, tau, x2, a1, A2);
    show_and_free("r", chi1);
    show_and_free("tau", tau);
    show_and_free("u2", x2);
    show_and_free("a1", a1);
    show_and_free("A2", A2);
}

int main(void)
{
    FLA_Init();
    for (int k = 0; k < 4; k++) {
        datatype = k < 2 ? FLA_DOUBLE : FLA_DOUBLE_COMPLEX;
        factor(k % 2, 7, 5);
        factor(k % 2, 5, 5);
        factor(k % 2, 3, 5);
        factor_blocks(k % 2);
        reflect_once(k % 2);
    }
    FLA_Finalize();
    return 0;
}
