/* The LAPACK routines. */
#include "base/elements.h"
#include "netlib/routines.h"

int netlib_trtri(Call *call, char uplo, char diag, int n, void *a, int lda)
{
    const FLA_Uplo half = read_uplo(call, 1, uplo);
    const FLA_Diag diagonal = read_diag(call, 2, diag);
    const dim_t order = read_size(call, 3, n);

    read_output(call, 4, triangle(half, diagonal), order, order, a, lda);
    if (call_begin(call, NULL))
        call->status = call->library->trinv(half, diagonal, OBJECT(output_of(call)));
    return call_end(call);
}

int netlib_trtrs(Call *call, char uplo, char trans, char diag, int n, int nrhs, const void *a,
                 int lda, void *b, int ldb)
{
    const Case is = read_case(call, 1, uplo, trans, diag);
    const dim_t order = read_size(call, 4, n);
    const Tile A = read_matrix(call, 6, order, order, a, lda);
    const Tile factor = tile_packed(call->type, 1, 1, (Number[]){number_as(call->type, one)});

    read_output(call, 8, everything, order, read_size(call, 5, nrhs), b, ldb);

    /* A singular A is reported even when there is nothing to solve. */
    if (!call->illegal && is.diag == FLA_NONUNIT_DIAG)
        call->status = tile_first_zero_pivot(A);
    if (call_begin(call, &A))
        call->status = call->library->trsm(FLA_LEFT, is.uplo, is.trans, is.diag, OBJECT(factor),
                                           OBJECT(A), OBJECT(output_of(call)));
    return call_end(call);
}

int netlib_potrs(Call *call, char uplo, int n, int nrhs, const void *a, int lda, void *b, int ldb)
{
    const FLA_Uplo half = read_uplo(call, 1, uplo);
    const dim_t order = read_size(call, 2, n);
    const Tile A = read_matrix(call, 4, order, order, a, lda);

    read_output(call, 6, everything, order, read_size(call, 3, nrhs), b, ldb);
    if (call_begin(call, &A)) {
        const FLA_Obj B = OBJECT(output_of(call));

        call->status = call->library->chol_solve(half, OBJECT(A), B, B);
    }
    return call_end(call);
}

/* The arguments that potrf, potri and lauum share. */
static FLA_Uplo read_triangle(Call *call, char uplo, int n, void *a, int lda)
{
    const FLA_Uplo half = read_uplo(call, 1, uplo);
    const dim_t order = read_size(call, 2, n);

    read_output(call, 3, triangle(half, FLA_NONUNIT_DIAG), order, order, a, lda);
    return half;
}

int netlib_potrf(Call *call, char uplo, int n, void *a, int lda)
{
    const FLA_Uplo half = read_triangle(call, uplo, n, a, lda);

    if (call_begin(call, NULL))
        call->status = call->library->chol(half, OBJECT(output_of(call)));
    return call_end(call);
}

/*
 * With X = inv(U), the product X X^H needs U X - I to be small, but trinv bounds X U - I. The lower
 * triangle U^T is the factor of the transposed matrix, and its inverse has the right residual.
 */
int netlib_potri(Call *call, char uplo, int n, void *a, int lda)
{
    const FLA_Uplo half = read_triangle(call, uplo, n, a, lda);

    if (call_begin(call, NULL)) {
        const Tile stored = output_of(call);
        const FLA_Obj L = OBJECT(half == FLA_LOWER_TRIANGULAR ? stored : tile_transposed(stored));

        call->status = call->library->trinv(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, L);
        if (call->status == FLA_SUCCESS)
            call->status = call->library->ttmm(FLA_LOWER_TRIANGULAR, L);
    }
    return call_end(call);
}

int netlib_lauum(Call *call, char uplo, int n, void *a, int lda)
{
    const FLA_Uplo half = read_triangle(call, uplo, n, a, lda);

    if (call_begin(call, NULL))
        call->status = call->library->ttmm(half, OBJECT(output_of(call)));
    return call_end(call);
}
