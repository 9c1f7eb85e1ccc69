/* The library's operations as routines. _native.pyi says what each takes. */
#include "routine.h"

#include <math.h>

static FLA_Obj object(const Members *members, int k)
{
    return members->at[k].first;
}

/* The options of a triangle are lower, unit_diagonal and trans, in that order. */
static FLA_Uplo uplo(const Members *members)
{
    return members->options[0] ? FLA_LOWER_TRIANGULAR : FLA_UPPER_TRIANGULAR;
}

static FLA_Diag diag(const Members *members)
{
    return members->options[1] ? FLA_UNIT_DIAG : FLA_NONUNIT_DIAG;
}

static FLA_Trans trans(const Members *members)
{
    if (members->options[2] == 0)
        return FLA_NO_TRANSPOSE;
    return members->options[2] == 1 ? FLA_TRANSPOSE : FLA_CONJ_TRANSPOSE;
}

/* They are the last array, if that is given: 32-bit integers with no gaps. */
static FLA_Error *statuses(const Members *members)
{
    return members->has_scalars ? (FLA_Error *)members->matrices[members->arrays - 1].data : NULL;
}

static FLA_Error find_failure(Members *m)
{
    return FLA_Batch_find_failure(m->at[0], statuses(m), &m->failed);
}

static FLA_Error find_zero_pivot(Members *m)
{
    return FLA_Batch_find_zero_pivot(m->at[0], &m->failed);
}

static FLA_Error chol(Members *m)
{
    return FLA_Chol(uplo(m), object(m, 0));
}

static FLA_Error chol_batch(Members *m)
{
    return FLA_Chol_batch(uplo(m), m->at[0], statuses(m));
}

static FLA_Error chol_solve(Members *m)
{
    return FLA_Chol_solve(uplo(m), object(m, 0), object(m, 1), object(m, 1));
}

static FLA_Error chol_solve_batch(Members *m)
{
    return FLA_Chol_solve_batch(uplo(m), m->at[0], m->at[1]);
}

static FLA_Error chol_update(Members *m)
{
    return FLA_Chol_update(uplo(m), object(m, 0), object(m, 1));
}

static FLA_Error chol_downdate(Members *m)
{
    return FLA_Chol_downdate(uplo(m), object(m, 0), object(m, 1));
}

static FLA_Error spdinv(Members *m)
{
    return FLA_SPDinv(uplo(m), object(m, 0));
}

static FLA_Error spdinv_batch(Members *m)
{
    return FLA_SPDinv_batch(uplo(m), m->at[0], statuses(m));
}

static FLA_Error trinv(Members *m)
{
    return FLA_Trinv(uplo(m), diag(m), object(m, 0));
}

static FLA_Error trinv_batch(Members *m)
{
    return FLA_Trinv_batch(uplo(m), diag(m), m->at[0], statuses(m));
}

static FLA_Error ttmm(Members *m)
{
    return FLA_Ttmm(uplo(m), object(m, 0));
}

static FLA_Error trsm(Members *m)
{
    return FLA_Trsm(FLA_LEFT, uplo(m), trans(m), diag(m), FLA_ONE, object(m, 0), object(m, 1));
}

static FLA_Error trsm_batch(Members *m)
{
    return FLA_Trsm_batch(FLA_LEFT, uplo(m), trans(m), diag(m), FLA_ONE, m->at[0], m->at[1]);
}

static FLA_Error trmm(Members *m)
{
    return FLA_Trmm(FLA_LEFT, uplo(m), trans(m), diag(m), FLA_ONE, object(m, 0), object(m, 1));
}

static FLA_Error trmm_batch(Members *m)
{
    return FLA_Trmm_batch(FLA_LEFT, uplo(m), trans(m), diag(m), FLA_ONE, m->at[0], m->at[1]);
}

static FLA_Error lu(Members *m)
{
    return FLA_LU_piv(object(m, 0), object(m, 1));
}

static FLA_Error lu_batch(Members *m)
{
    return FLA_LU_piv_batch(m->at[0], m->at[1], statuses(m));
}

/* SciPy's pivots count rows from 0. From the second on, that is LAPACK's shift. */
static FLA_Error to_scipy_pivots(Members *m)
{
    FLA_Batch rest = m->at[0];
    FLA_Obj first;
    const FLA_Error status = FLA_Part_2x1(object(m, 0), &first, &rest.first, 1, FLA_TOP);

    return status == FLA_SUCCESS ? FLA_Shift_pivots_to_batch(FLA_LAPACK_PIVOTS, rest) : status;
}

static FLA_Error lu_solve(Members *m)
{
    return FLA_LU_piv_solve(object(m, 0), object(m, 1), object(m, 2), object(m, 2));
}

static FLA_Error lu_solve_batch(Members *m)
{
    return FLA_LU_piv_solve_batch(m->at[0], m->at[1], m->at[2]);
}

static FLA_Error invert_by_lu(Members *m)
{
    const FLA_Error status = lu(m);

    return status == FLA_SUCCESS ? FLA_LU_piv_inv(object(m, 0), object(m, 1)) : status;
}

static FLA_Error undo_pivots(Members *m)
{
    return FLA_Apply_pivots(FLA_LEFT, FLA_TRANSPOSE, object(m, 0), object(m, 1));
}

static FLA_Error qr(Members *m)
{
    return FLA_QR_lapack(object(m, 0), object(m, 1), m->arrays > 2 ? &m->at[2].first : NULL,
                         m->arrays > 3 ? &m->at[3].first : NULL);
}

static FLA_Error qr_without_q(Members *m)
{
    return FLA_QR_lapack(object(m, 0), object(m, 1), NULL, &m->at[2].first);
}

static FLA_Error height_of_t(Members *m)
{
    FLA_Obj T;
    const FLA_Error status = FLA_QR_UT_create_T(object(m, 0), &T);

    if (status != FLA_SUCCESS)
        return status;
    m->value = (double)FLA_Obj_length(T);
    return FLA_Obj_buffer_is_null(T) ? FLA_Obj_free_without_buffer(&T) : FLA_Obj_free(&T);
}

/* With a tall A, B ends as Q' B, whose last rows have the residual's norm. */
static FLA_Error least_squares(Members *m)
{
    const FLA_Obj A = object(m, 0);
    const FLA_Obj T = object(m, 1);
    const FLA_Obj B = object(m, 2);
    const bool is_wide = A.m < A.n;
    FLA_Error status = (is_wide ? FLA_LQ_UT : FLA_QR_UT)(A, T);

    if (status == FLA_SUCCESS)
        status = (is_wide ? FLA_LQ_UT_solve : FLA_QR_UT_solve)(A, T, B, object(m, 3));
    if (status == FLA_SUCCESS && A.m > A.n)
        status =
            FLA_Apply_Q_UT(FLA_LEFT, FLA_CONJ_TRANSPOSE, FLA_FORWARD, FLA_COLUMNWISE, A, T, T, B);
    return status == FLA_RANK_DEFICIENT ? 0 : status; /* as a failure that names its member */
}

typedef enum Factors {
    TRIANGLE,
    CHOLESKY,
    LU
} Factors;

static FLA_Error estimate(const Members *m, FLA_Obj result)
{
    switch (m->options[1]) {
    case TRIANGLE:
        return FLA_Triangular_rcond(uplo(m), FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, object(m, 0),
                                    result);
    case CHOLESKY:
        return FLA_Chol_rcond(uplo(m), object(m, 0), FLA_ZERO, result);
    default:
        return FLA_LU_rcond(FLA_NO_TRANSPOSE, object(m, 0), FLA_ZERO, result);
    }
}

/* Factors that are not finite have no condition number, but they are no error here. */
static FLA_Error rcond(Members *m)
{
    FLA_Obj result;
    FLA_Error status = FLA_Obj_create_without_buffer(FLA_DOUBLE, 1, 1, &result);

    if (status != FLA_SUCCESS)
        return status;
    m->value = NAN;
    status = FLA_Obj_attach_buffer(&m->value, 1, 1, &result);
    if (status == FLA_SUCCESS)
        status = estimate(m, result);
    FLA_Obj_free_without_buffer(&result);
    return status == FLA_NOT_FINITE ? FLA_SUCCESS : status;
}

static FLA_Error mirror(Members *m)
{
    return (m->options[1] ? FLA_Hermitianize : FLA_Symmetrize)(uplo(m), object(m, 0));
}

static FLA_Error wait_for(Members *m)
{
    return FLA_Obj_wait(object(m, 0));
}

Routine operations[] = {
    {"find_failure", "ms", 0, .on_member = find_failure, .on_batch = find_failure},
    {"find_zero_pivot", "m", 0, .on_member = find_zero_pivot, .on_batch = find_zero_pivot},
    {"chol", "M|S", 1, .on_member = chol, .on_batch = chol_batch},
    {"chol_solve", "mM", 1, .on_member = chol_solve, .on_batch = chol_solve_batch},
    {"chol_update", "Mm", 1, .on_member = chol_update},
    {"chol_downdate", "Mm", 1, .on_member = chol_downdate},
    {"spdinv", "M|S", 1, .on_member = spdinv, .on_batch = spdinv_batch},
    {"trinv", "M|S", 2, .on_member = trinv, .on_batch = trinv_batch},
    {"ttmm", "M", 1, .on_member = ttmm},
    {"trsm", "mM", 3, .on_member = trsm, .on_batch = trsm_batch},
    {"checked_trsm", "mM", 3, .on_member = trsm, .on_batch = trsm_batch, .check = find_zero_pivot},
    {"trmm", "mM", 3, .on_member = trmm, .on_batch = trmm_batch},
    {"lu", "MV|S", 0, .on_member = lu, .on_batch = lu_batch},
    {"to_scipy_pivots", "V", 0, .on_member = to_scipy_pivots, .on_batch = to_scipy_pivots},
    {"lu_solve", "mvM", 0, .on_member = lu_solve, .on_batch = lu_solve_batch},
    {"invert_by_lu", "MV", 0, .on_member = invert_by_lu},
    {"undo_pivots", "vM", 0, .on_member = undo_pivots},
    {"qr", "MV|MM", 0, .on_member = qr},
    {"qr_without_q", "MVM", 0, .on_member = qr_without_q},
    {"height_of_t", "m", 0, .on_member = height_of_t},
    {"least_squares", "MMMM", 0, .on_member = least_squares},
    {"rcond", "m", 2, .on_member = rcond},
    {"mirror", "M", 2, .on_member = mirror},
    {"wait", "m", 0, .on_member = wait_for},
    {0},
};
