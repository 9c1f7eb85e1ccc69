/* The LAPACK routines for triangular and positive definite matrices. */
#include "base/elements.h"
#include "netlib/call.h"

/* uplo, diag, n, a, lda, info */
FLATTENED void netlib_trtri(FortranCall *call)
{
    const Case is = {read_uplo(call, 1), FLA_NO_TRANSPOSE, read_diag(call, 2)};
    const dim_t order = read_size(call, 3);

    read_output(call, 4, triangle(is.uplo, is.diag), order, order);
    call_run(call, &(Step){TRINV, .is = is});
    call_end(call);
}

/* uplo, trans, diag, n, nrhs, a, lda, b, ldb, info */
FLATTENED void netlib_trtrs(FortranCall *call)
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
    call_end(call);
}

static Case whole_triangle(FLA_Uplo uplo)
{
    return (Case){uplo, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG};
}

/* uplo, n, nrhs, a, lda, b, ldb, info */
FLATTENED void netlib_potrs(FortranCall *call)
{
    const Case is = whole_triangle(read_uplo(call, 1));
    const dim_t order = read_size(call, 2);
    const Tile A = read_matrix(call, 4, order, order);

    read_output(call, 6, everything, order, read_size(call, 3));
    call_run(call, &(Step){CHOL_SOLVE, is, .A = &A});
    call_end(call);
}

/* potrf, potri and lauum all take uplo, n, a, lda, info. */
static Case read_triangle(FortranCall *call)
{
    const Case is = whole_triangle(read_uplo(call, 1));
    const dim_t order = read_size(call, 2);

    read_output(call, 3, triangle(is.uplo, is.diag), order, order);
    return is;
}

FLATTENED void netlib_potrf_or_lauum(FortranCall *call)
{
    call_run(call, &(Step){call->kind, .is = read_triangle(call)});
    call_end(call);
}

/*
 * With X = inv(U), the product X X^H needs U X - I to be small, but trinv bounds X U - I. The lower
 * triangle U^T is the factor of the transposed matrix, and its inverse has the right residual.
 */
FLATTENED void netlib_potri(FortranCall *call)
{
    const Case is = read_triangle(call);

    call_run(call, &(Step){TRINV, whole_triangle(FLA_LOWER_TRIANGULAR),
                           .transposes_output = is.uplo == FLA_UPPER_TRIANGULAR});
    call_run(call, &(Step){TTMM, .is = is});
    call_end(call);
}

/* uplo, n, nrhs, a, lda, b, ldb, info */
FLATTENED void netlib_posv(FortranCall *call)
{
    const Case is = whole_triangle(read_uplo(call, 1));
    const dim_t order = read_size(call, 2);
    const Tile A = read_matrix(call, 4, order, order);
    const Tile B = read_matrix(call, 6, order, read_size(call, 3));

    require(call, 6, B.memory || tile_is_empty(B));
    read_output(call, 4, triangle(is.uplo, is.diag), order, order);
    call_run(call, &(Step){CHOL, .is = is});
    read_output(call, 6, everything, B.m, B.n);
    call_run(call, &(Step){CHOL_SOLVE, is, .A = &A});
    call_end(call);
}

/* itype, uplo, n, a, lda, b, ldb, info */
FLATTENED void netlib_hegst(FortranCall *call)
{
    const int64_t problem = integer_at(call, 1);
    const Case is = whole_triangle(read_uplo(call, 2));
    const dim_t order = read_size(call, 3);
    const Tile factor = read_matrix(call, 6, order, order);

    require(call, 1, problem >= 1 && problem <= 3);
    read_output(call, 4, triangle(is.uplo, is.diag), order, order);
    call_run(call, &(Step){EIG_GEST, is, &factor, .inverts_factor = problem == 1});
    call_end(call);
}
