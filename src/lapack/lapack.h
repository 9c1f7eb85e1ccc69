/* Algorithms on one lower triangle, for one another's use. See blas/blas.h. */
#ifndef TRIFLAME_LAPACK_LAPACK_H
#define TRIFLAME_LAPACK_LAPACK_H

#include "batch/batch.h"
#include "blas/blas.h"

static const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
static const FLA_Uplo upper = FLA_UPPER_TRIANGULAR;
static const FLA_Diag nonunit = FLA_NONUNIT_DIAG;

extern const Family trinv_family, chol_family, ttmm_family;

/* A := inv(A), by solving A X = I. */
void trinv(Call *call, FLA_Diag diag, FLA_Obj A);

/* A := inv(A) for either triangle, by solving X A = I as LAPACK does. */
void left_inverse(Call *call, FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/* A := L, where A = L L^H. */
void chol(Call *call, FLA_Obj A);

/* A := A^H A. */
void ttmm(Call *call, FLA_Obj A);

/*
 * For a triangle of blocks: the built-in variant to run, or NULL if one of the program's has run.
 */
static inline const Variant *variant_on(Call *call, const Family *family, FLA_Diag diag, FLA_Obj A)
{
    return variant_for(call, family, (Arguments){one, .uplo = lower, .diag = diag}, A,
                       (FLA_Obj){0});
}

/* The checks on an operation's one square matrix. */
static inline Check check_square_operand(const char *function, Entry entry, FLA_Uplo uplo,
                                         FLA_Obj A)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_operand(&check, entry, "A", A);
    check_square(&check, "A", A);
    return check;
}

/*
 * Checks and runs an operation that has no other arguments. It gets an upper triangle transposed.
 */
static inline FLA_Error call_on_triangle(const char *function, Entry entry,
                                         const Operation *operation, FLA_Uplo uplo, FLA_Obj A)
{
    Check check = check_square_operand(function, entry, uplo, A);

    return dispatch(&check, entry, operation, &(Arguments){one, .uplo = lower, .diag = nonunit},
                    (FLA_Obj[]){uplo == lower ? A : transposed(A)});
}

/* The same for a batch. */
static inline FLA_Error call_on_triangles(const char *function, BatchOperation operation,
                                          const Operation *single, FLA_Uplo uplo, FLA_Batch A,
                                          FLA_Error *statuses)
{
    A = emptied_if(A.count == 0, A, &(Base){0});

    Check check = check_square_operand(function, FLAT, uplo, A.first);

    A.first = uplo == lower ? A.first : transposed(A.first);
    return dispatch_batch(
        &check,
        &(BatchProblem){
            operation, single, {one, .uplo = lower, .diag = nonunit}, A, .statuses = statuses});
}

#endif
