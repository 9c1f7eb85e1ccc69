/* Multiplying by the Q of a QR or an LQ. */
#include "lapack/householder.h"

/* Q C goes from the last panel to the first, and Q' C from the first to the last. */
void apply_q(Call *call, FLA_Trans trans, BlockColumns V, FLA_Obj T, BlockColumns C)
{
    const dim_t panels = panel_count(V);

    for (dim_t first = 0; first < C.count; first += C.group) {
        for (dim_t step = 0; step < panels; step++)
            apply_panel(call, trans, V, T, transposes(trans) ? step : panels - 1 - step, C, first,
                        min_dim(first + C.group, C.count));
    }
}

static void apply(Call *call, const Problem *problem)
{
    const FLA_Obj T = problem->operands[1];

    apply_q(call, problem->arguments.trans, cut_into_panels(call, problem->operands[0], T), T,
            cut_into_shares(call, problem->operands[2]));
}

bool is_one_share(const FLA_Obj operands[])
{
    return columns(operands[2]) <= NARROWEST_BLOCK_COLUMN;
}

static const Operation apply_operation = {OPERANDS(READ, READ, READ_WRITE),
                                          reflect_multiplications,
                                          apply,
                                          &reflect_kernel,
                                          .is_one_chain = is_one_share,
                                          .takes_columns = true,
                                          .partitions_itself = true};

FLA_Error dispatch_apply_q(Check *check, FLA_Trans trans, FLA_Obj V, FLA_Obj T, FLA_Obj C)
{
    return dispatch(check, entry_for(C), &apply_operation, &(Arguments){one, .trans = trans},
                    (FLA_Obj[]){V, T, C});
}

void check_direct_and_store(Check *check, FLA_Direct direct, FLA_Store storev)
{
    if (direct != FLA_FORWARD && direct != FLA_BACKWARD)
        refuse(check, FLA_INVALID_VALUE, "direct is %d, not FLA_FORWARD or FLA_BACKWARD", direct);
    if (storev != FLA_COLUMNWISE && storev != FLA_ROWWISE)
        refuse(check, FLA_INVALID_VALUE, "storev is %d, not FLA_COLUMNWISE or FLA_ROWWISE", storev);
}

/* Reflectors are Hermitian, so the backward product is Q'. And B Q is the transpose of Q^T B^T. */
static FLA_Error call_apply(const char *function, Entry entry, FLA_Side side, FLA_Trans trans,
                            FLA_Direct direct, FLA_Store storev, FLA_Obj A, FLA_Obj T, FLA_Obj W,
                            FLA_Obj B)
{
    Check check = check_call(function);
    const FLA_Obj V = vectors_in(storev, A);
    const bool is_right = side == FLA_RIGHT;
    const bool is_adjoint = (transposes(trans) != (direct == FLA_BACKWARD)) != is_right;

    check_side(&check, side);
    if (trans != FLA_NO_TRANSPOSE && !transposes(trans))
        refuse(&check, FLA_INVALID_TRANS,
               "trans is %d, not FLA_NO_TRANSPOSE, FLA_TRANSPOSE or FLA_CONJ_TRANSPOSE", trans);
    check_direct_and_store(&check, direct, storev);
    check_operand(&check, entry, "B", B);
    check_input(&check, entry, "A", A, "B", B);
    check_input(&check, entry, "T", T, "B", B);
    check_object(&check, "W", W);
    check_conformal(&check, "A", V, ROWS, "B", B, is_right ? COLUMNS : ROWS);
    T = check_triangles(&check, V, T);
    if (failed(&check))
        return check.error;
    return dispatch_apply_q(&check, is_adjoint ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE,
                            is_right ? conjugated(V) : V, is_right ? conjugated(T) : T,
                            is_right ? transposed(B) : B);
}

FLA_Error FLA_Apply_Q_UT(FLA_Side side, FLA_Trans trans, FLA_Direct direct, FLA_Store storev,
                         FLA_Obj A, FLA_Obj T, FLA_Obj W, FLA_Obj B)
{
    return call_apply(__func__, FLAT, side, trans, direct, storev, A, T, W, B);
}

FLA_Error FLASH_Apply_Q_UT(FLA_Side side, FLA_Trans trans, FLA_Direct direct, FLA_Store storev,
                           FLA_Obj A, FLA_Obj T, FLA_Obj W, FLA_Obj B)
{
    return call_apply(__func__, HIERARCHICAL, side, trans, direct, storev, A, T, W, B);
}
