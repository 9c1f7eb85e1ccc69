/*
 * A blocked Cholesky factorization in the FLAME style: loops over views, with no indices. It builds
 * unchanged against Triflame or libflame, and prints the same numbers.
 *
 *   cc blocked_cholesky.c $(pkg-config --cflags --libs triflame)
 *   cc blocked_cholesky.c -Wl,--no-as-needed -lopenblas -lflame -lm -fopenmp
 */
#include "FLAME.h"

enum {
    ORDER = 200,
    BLOCK_SIZE = 48,
    SHOWN = 5
};

/*
 * A := L, where A = L L^H, in the lower triangle. Each diagonal block is factored by the same loop
 * with blocks of one number. Returns FLA_SUCCESS, or the row whose pivot is not positive.
 */
static FLA_Error cholesky(FLA_Obj A, dim_t block_size)
{
    /* NOLINTNEXTLINE(readability-isolate-declaration) */
    FLA_Obj ATL, ATR, ABL, ABR, A00, A01, A02, A10, A11, A12, A20, A21, A22;

    FLA_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, 0, 0, FLA_TL);
    while (FLA_Obj_length(ABR) > 0) {
        const dim_t b = min(block_size, FLA_Obj_length(ABR));
        const FLA_Error rows_done = (FLA_Error)FLA_Obj_length(ATL);

        FLA_Repart_2x2_to_3x3(ATL, ATR, &A00, &A01, &A02, &A10, &A11, &A12, ABL, ABR, &A20, &A21,
                              &A22, b, b, FLA_BR);
        if (b == 1) {
            /* a11 := sqrt(a11);  a21 := a21 / a11;  A22 -= a21 a21^H */
            if (FLA_Sqrt(A11) != FLA_SUCCESS)
                return rows_done;
            FLA_Inv_scal(A11, A21);
            FLA_Her(FLA_LOWER_TRIANGULAR, FLA_MINUS_ONE, A21, A22);
        } else {
            /* A11 := chol(A11);  A21 := A21 inv(A11^H);  A22 -= A21 A21^H */
            const FLA_Error row = cholesky(A11, 1);

            if (row != FLA_SUCCESS)
                return rows_done + row;
            FLA_Trsm(FLA_RIGHT, FLA_LOWER_TRIANGULAR, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE,
                     A11, A21);
            FLA_Herk(FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A21, FLA_ONE, A22);
        }
        FLA_Cont_with_3x3_to_2x2(&ATL, &ATR, A00, A01, A02, A10, A11, A12, &ABL, &ABR, A20, A21,
                                 A22, FLA_TL);
    }
    return FLA_SUCCESS;
}

/* The Lehmer matrix, min(i, j) / max(i, j), which is positive definite. */
static void fill(FLA_Obj A)
{
    double *a = FLA_DOUBLE_PTR(A);
    const dim_t rs = FLA_Obj_row_stride(A);
    const dim_t cs = FLA_Obj_col_stride(A);

    for (dim_t j = 0; j < FLA_Obj_width(A); j++) {
        for (dim_t i = 0; i < FLA_Obj_length(A); i++)
            a[i * rs + j * cs] = (double)(min(i, j) + 1) / (double)(max(i, j) + 1);
    }
}

int main(void)
{
    FLA_Obj A;
    FLA_Obj L;
    FLA_Obj norm;
    FLA_Obj corner;
    FLA_Obj rest;

    FLA_Init();
    if (FLA_Obj_create(FLA_DOUBLE, ORDER, ORDER, 0, 0, &A) != FLA_SUCCESS ||
        FLA_Obj_create_conf_to(FLA_NO_TRANSPOSE, A, &L) != FLA_SUCCESS ||
        FLA_Obj_create(FLA_DOUBLE, 1, 1, 0, 0, &norm) != FLA_SUCCESS)
        return EXIT_FAILURE;
    fill(A);
    FLA_Copy(A, L);
    if (cholesky(L, BLOCK_SIZE) != FLA_SUCCESS)
        return EXIT_FAILURE;
    FLA_Triangularize(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, L);
    FLA_Part_2x2(L, &rest, &rest, &rest, &corner, SHOWN, SHOWN, FLA_BR);
    FLA_Obj_show("The last rows and columns of L:", corner, "%11.8f", "");

    FLA_Gemm(FLA_NO_TRANSPOSE, FLA_TRANSPOSE, FLA_MINUS_ONE, L, L, FLA_ONE, A);
    FLA_Norm_frob(A, norm);
    printf("|| A - L L^T || is %s 1e-12\n", *FLA_DOUBLE_PTR(norm) < 1e-12 ? "below" : "NOT below");

    FLA_Obj_free(&A);
    FLA_Obj_free(&L);
    FLA_Obj_free(&norm);
    FLA_Finalize();
    return EXIT_SUCCESS;
}
