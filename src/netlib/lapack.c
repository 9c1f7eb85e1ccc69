/* The LAPACK routines. */
#include "base/elements.h"
#include "netlib/routines.h"

void netlib_trtri(FortranCall *call, char uplo, char diag, int64_t n, void *a, int64_t lda)
{
    const Case is = {read_uplo(call, 1, uplo), FLA_NO_TRANSPOSE, read_diag(call, 2, diag)};
    const dim_t order = read_size(call, 3, n);

    read_output(call, 4, triangle(is.uplo, is.diag), order, order, a, lda);
    call_run(call, &(Step){TRINV, .is = is});
}

void netlib_trtrs(FortranCall *call, char uplo, char trans, char diag, int64_t n, int64_t nrhs,
                  const void *a, int64_t lda, void *b, int64_t ldb)
{
    const Case is = read_case(call, 1, uplo, trans, diag);
    const dim_t order = read_size(call, 4, n);
    const Tile A = read_matrix(call, 6, order, order, a, lda);
    const Number alpha = number_as(call->type, one);

    read_output(call, 8, everything, order, read_size(call, 5, nrhs), b, ldb);

    /* A singular A is reported even when there is nothing to solve. */
    if (!call->illegal && is.diag == FLA_NONUNIT_DIAG)
        call->status = tile_first_zero_pivot(A);
    call_run(call, &(Step){TRSM, is, &A, FLA_LEFT, .alpha = &alpha});
}

static Case whole_triangle(FLA_Uplo uplo)
{
    return (Case){uplo, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG};
}

void netlib_potrs(FortranCall *call, char uplo, int64_t n, int64_t nrhs, const void *a, int64_t lda,
                  void *b, int64_t ldb)
{
    const Case is = whole_triangle(read_uplo(call, 1, uplo));
    const dim_t order = read_size(call, 2, n);
    const Tile A = read_matrix(call, 4, order, order, a, lda);

    read_output(call, 6, everything, order, read_size(call, 3, nrhs), b, ldb);
    call_run(call, &(Step){CHOL_SOLVE, is, .A = &A});
}

/* The arguments that potrf, potri and lauum share. */
static Case read_triangle(FortranCall *call, char uplo, int64_t n, void *a, int64_t lda)
{
    const Case is = whole_triangle(read_uplo(call, 1, uplo));
    const dim_t order = read_size(call, 2, n);

    read_output(call, 3, triangle(is.uplo, is.diag), order, order, a, lda);
    return is;
}

void netlib_potrf(FortranCall *call, char uplo, int64_t n, void *a, int64_t lda)
{
    call_run(call, &(Step){CHOL, .is = read_triangle(call, uplo, n, a, lda)});
}

/*
 * With X = inv(U), the product X X^H needs U X - I to be small, but trinv bounds X U - I. The lower
 * triangle U^T is the factor of the transposed matrix, and its inverse has the right residual.
 */
void netlib_potri(FortranCall *call, char uplo, int64_t n, void *a, int64_t lda)
{
    const bool is_upper = read_triangle(call, uplo, n, a, lda).uplo == FLA_UPPER_TRIANGULAR;
    const Case lower = whole_triangle(FLA_LOWER_TRIANGULAR);

    call_run(call, &(Step){TRINV, lower, .transposes_output = is_upper});
    call_run(call, &(Step){TTMM, lower, .transposes_output = is_upper});
}

void netlib_lauum(FortranCall *call, char uplo, int64_t n, void *a, int64_t lda)
{
    call_run(call, &(Step){TTMM, .is = read_triangle(call, uplo, n, a, lda)});
}
