/* The LAPACK routines for triangular and positive definite matrices. */
#ifndef TRIFLAME_NETLIB_LAPACK_H
#define TRIFLAME_NETLIB_LAPACK_H

#include "base/elements.h"
#include "netlib/call.h"

/* uplo, diag, n, a, lda, info */
static inline void netlib_trtri(FortranCall *call)
{
    const Case is = {read_uplo(call, 1), FLA_NO_TRANSPOSE, read_diag(call, 2)};
    const dim_t order = read_size(call, 3);

    read_output(call, 4, triangle(is.uplo, is.diag), order, order);
    call_run(call, &(Step){TRINV, .is = is});
    call_end(call);
}

/* This looks at the bits, since the caller's mode may take a subnormal number for zero. */
static inline FLA_Error first_zero_pivot(const Tile *A)
{
    const uint64_t signs = is_single(A->type) ? 0x8000000080000000 : 0x8000000000000000;

    for (dim_t i = 0; A->memory && i < A->m; i++) {
        uint64_t bits[2] = {0};

        memcpy(bits, tile_address(tile_part(*A, i, i, 1, 1)), type_size(A->type));
        if (((bits[0] | bits[1]) & ~signs) == 0)
            return (FLA_Error)i;
    }
    return FLA_SUCCESS;
}

/* uplo, trans, diag, n, nrhs, a, lda, b, ldb, info */
static inline void netlib_trtrs(FortranCall *call)
{
    const Case is = read_case(call, 1);
    const dim_t order = read_size(call, 4);
    const Tile A = read_matrix(call, 6, order, order);
    const Number alpha = number_as(call->type, one);

    read_output(call, 8, everything, order, read_size(call, 5));

    /* A singular A is reported even when there is nothing to solve. */
    if (!call->illegal && is.diag == FLA_NONUNIT_DIAG)
        call->status = first_zero_pivot(&A);
    call_run(call, &(Step){TRSM, is, &A, FLA_LEFT, .alpha = &alpha});
    call_end(call);
}

static inline Case whole_triangle(FLA_Uplo uplo)
{
    return (Case){uplo, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG};
}

/* uplo, n, nrhs, a, lda, b, ldb, info */
static inline void netlib_potrs(FortranCall *call)
{
    const Case is = whole_triangle(read_uplo(call, 1));
    const dim_t order = read_size(call, 2);
    const Tile A = read_matrix(call, 4, order, order);

    read_output(call, 6, everything, order, read_size(call, 3));
    call_run(call, &(Step){CHOL_SOLVE, is, .A = &A});
    call_end(call);
}

/* potrf, potri and lauum all take uplo, n, a, lda, info. */
static inline Case read_triangle(FortranCall *call)
{
    const Case is = whole_triangle(read_uplo(call, 1));
    const dim_t order = read_size(call, 2);

    read_output(call, 3, triangle(is.uplo, is.diag), order, order);
    return is;
}

static inline void netlib_potrf_or_lauum(FortranCall *call)
{
    call_run(call, &(Step){call->kind, .is = read_triangle(call)});
    call_end(call);
}

/*
 * With X = inv(U), the product X X^H needs U X - I to be small, but trinv bounds X U - I. The lower
 * triangle U^T is the factor of the transposed matrix, and its inverse has the right residual.
 */
static inline void netlib_potri(FortranCall *call)
{
    const Case is = read_triangle(call);

    call_run(call, &(Step){TRINV, whole_triangle(FLA_LOWER_TRIANGULAR),
                           .transposes_output = is.uplo == FLA_UPPER_TRIANGULAR});
    call_run(call, &(Step){TTMM, .is = is});
    call_end(call);
}

/* uplo, n, nrhs, a, lda, b, ldb, info */
static inline void netlib_posv(FortranCall *call)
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
static inline void netlib_hegst(FortranCall *call)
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

#endif
