/* QR and LQ in LAPACK's format. */
#include "utilities/arguments.h"

/* The kernels take the triangle that holds the vectors. */
static FLA_Uplo triangle_of_vectors(FLA_Store storev)
{
    return storev == FLA_COLUMNWISE ? FLA_LOWER_TRIANGULAR : FLA_UPPER_TRIANGULAR;
}

/* Returns t as a column. */
static FLA_Obj check_reflectors(Check *check, FLA_Obj A, FLA_Obj t, bool needs_all)
{
    check_blas_matrix(check, "A", A);
    t = check_blas_vector(check, "t", t);
    check_same_datatype(check, "A", A, "t", t);
    check_apart(check, "A", A, "t", t);

    const dim_t most = min_dim(A.m, A.n);

    if (needs_all ? rows(t) != most : rows(t) > most)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "t has %lu elements, but A has %lu reflectors",
               rows(t), most);
    return t;
}

static FLA_Error factor(const char *function, FLA_Store storev, FLA_Obj A, FLA_Obj t)
{
    Check check = check_call(function);

    t = check_reflectors(&check, A, t, true);
    if (failed(&check) || is_empty(A))
        return check.error;
    return run_vector_kernel(&check, &geqrf_kernel,
                             (Arguments){.uplo = triangle_of_vectors(storev)}, (FLA_Obj[]){t, A});
}

FLA_Error FLA_QR_blk_external(FLA_Obj A, FLA_Obj t)
{
    return factor(__func__, FLA_COLUMNWISE, A, t);
}

FLA_Error FLA_LQ_blk_external(FLA_Obj A, FLA_Obj t)
{
    return factor(__func__, FLA_ROWWISE, A, t);
}

FLA_Error FLA_Apply_Q_blk_external(FLA_Side side, FLA_Trans trans, FLA_Store storev, FLA_Obj A,
                                   FLA_Obj t, FLA_Obj B)
{
    Check check = check_call(__func__);

    check_side(&check, side);
    check_trans(&check, "trans", trans);
    if (storev != FLA_COLUMNWISE && storev != FLA_ROWWISE)
        refuse(&check, FLA_INVALID_VALUE, "storev is %d, not FLA_COLUMNWISE or FLA_ROWWISE",
               storev);
    t = check_reflectors(&check, A, t, false);
    check_blas_matrix(&check, "B", B);
    check_input(&check, EXTERNAL, "A", A, "B", B);
    check_apart(&check, "t", t, "B", B);
    check_conformal(&check, "A", A, storev == FLA_COLUMNWISE ? ROWS : COLUMNS, "B", B,
                    side == FLA_LEFT ? ROWS : COLUMNS);
    if (!failed(&check) && is_complex(B.base->datatype) && transposes(trans) != conjugates(trans))
        refuse(&check, FLA_INVALID_TRANS,
               "trans is %d, but must be FLA_NO_TRANSPOSE or FLA_CONJ_TRANSPOSE on complex data",
               trans);
    if (failed(&check) || is_empty(t) || is_empty(B))
        return check.error;
    return run_vector_kernel(&check, side == FLA_LEFT ? &unmqr_left_kernel : &unmqr_right_kernel,
                             (Arguments){.uplo = triangle_of_vectors(storev), .trans = trans},
                             (FLA_Obj[]){t, A, B});
}
