/* The LAPACK routines. */
#include "base/elements.h"
#include "netlib/call.h"

/* uplo, diag, n, a, lda, info */
void netlib_trtri(FortranCall *call)
{
    const Case is = {read_uplo(call, 1), FLA_NO_TRANSPOSE, read_diag(call, 2)};
    const dim_t order = read_size(call, 3);

    read_output(call, 4, triangle(is.uplo, is.diag), order, order);
    call_run(call, &(Step){TRINV, .is = is});
}

/* uplo, trans, diag, n, nrhs, a, lda, b, ldb, info */
void netlib_trtrs(FortranCall *call)
{
    const Case is = read_case(call, 1);
    const dim_t order = read_size(call, 4);
    const Tile A = read_matrix(call, 6, order, order);
    const Number alpha = number_as(call->type, one);

    read_output(call, 8, everything, order, read_size(call, 5));

    /* A singular A is reported even when there is nothing to solve. */
    if (!call->illegal && is.diag == FLA_NONUNIT_DIAG)
        call->status = tile_first_zero_pivot(A);
    call_run(call, &(Step){TRSM, is, &A, FLA_LEFT, .alpha = &alpha});
}

static Case whole_triangle(FLA_Uplo uplo)
{
    return (Case){uplo, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG};
}

/* uplo, n, nrhs, a, lda, b, ldb, info */
void netlib_potrs(FortranCall *call)
{
    const Case is = whole_triangle(read_uplo(call, 1));
    const dim_t order = read_size(call, 2);
    const Tile A = read_matrix(call, 4, order, order);

    read_output(call, 6, everything, order, read_size(call, 3));
    call_run(call, &(Step){CHOL_SOLVE, is, .A = &A});
}

/* potrf, potri and lauum all take uplo, n, a, lda, info. */
static Case read_triangle(FortranCall *call)
{
    const Case is = whole_triangle(read_uplo(call, 1));
    const dim_t order = read_size(call, 2);

    read_output(call, 3, triangle(is.uplo, is.diag), order, order);
    return is;
}

void netlib_potrf_or_lauum(FortranCall *call)
{
    call_run(call, &(Step){call->kind, .is = read_triangle(call)});
}

/*
 * With X = inv(U), the product X X^H needs U X - I to be small, but trinv bounds X U - I. The lower
 * triangle U^T is the factor of the transposed matrix, and its inverse has the right residual.
 */
void netlib_potri(FortranCall *call)
{
    const bool is_upper = read_triangle(call).uplo == FLA_UPPER_TRIANGULAR;
    const Case lower = whole_triangle(FLA_LOWER_TRIANGULAR);

    call_run(call, &(Step){TRINV, lower, .transposes_output = is_upper});
    call_run(call, &(Step){TTMM, lower, .transposes_output = is_upper});
}
