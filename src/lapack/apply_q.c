/* Multiplying by the Q of a QR or an LQ, and forming it. */
#include "base/storage.h"
#include "lapack/householder.h"

/* C := Q C, from the last panel to the first, or Q' C, from the first to the last. */
static void apply_q(Call *call, FLA_Trans trans, BlockColumns V, FLA_Obj T, BlockColumns C)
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

static bool is_one_share(const FLA_Obj operands[])
{
    return columns(operands[2]) <= NARROWEST_BLOCK_COLUMN;
}

static const Operation apply_operation = {OPERANDS(READ, READ, READ_WRITE),
                                          reflect_multiplications,
                                          apply,
                                          &reflect_kernel,
                                          .is_one_chain = is_one_share,
                                          .takes_columns = true,
                                          .cuts_operands = true};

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

static FLA_Error create_workspace(const char *function, Entry entry, FLA_Obj T, FLA_Obj B,
                                  FLA_Obj *W)
{
    Check check = check_call(function);
    dim_t b_m[MAX_DEPTH];
    dim_t b_n[MAX_DEPTH];

    check_object(&check, "T", T);
    check_object(&check, "B", B);
    check_pointer(&check, "W", W);
    if (entry == FLAT)
        check_flat(&check, "T", T);
    if (failed(&check))
        return check.error;
    check_datatype(&check, T.base->datatype);

    const dim_t height = scalar_rows(is_leaf(T) ? T : part(T, 0, 0, min_dim(T.m, 1), T.n));
    const dim_t width = max_dim(scalar_rows(B), scalar_columns(B));
    const Blocking blocking = {FLASH_Obj_blocksizes(T, b_m, b_n), b_m, b_n};
    const Tile shape = check_layout(&check, T.base->datatype, height, width, 0, 0);
    const FLA_Obj created = create_with_memory(&check, shape, blocking);

    if (!failed(&check))
        *W = created;
    return check.error;
}

FLA_Error FLA_Apply_Q_UT_create_workspace(FLA_Obj T, FLA_Obj B, FLA_Obj *W)
{
    return create_workspace(__func__, FLAT, T, B, W);
}

FLA_Error FLASH_Apply_Q_UT_create_workspace(FLA_Obj T, FLA_Obj B, FLA_Obj *W)
{
    return create_workspace(__func__, HIERARCHICAL, T, B, W);
}

/* V := the same columns of Q. This is the factorization, backwards. */
static void expand(Call *call, BlockColumns V, FLA_Obj T)
{
    for (dim_t end = V.count; end > 0; end -= min_dim(V.group, end)) {
        const dim_t first = end - min_dim(V.group, end);

        for (dim_t k = end; k-- > 0;) {
            apply_panel(call, FLA_NO_TRANSPOSE, V, T, k, V, max_dim(first, k + 1), end);
            if (k >= first)
                submit_on_columns(call, &expand_kernel, (Arguments){.shift = (long)shift_at(V, k)},
                                  false, (FLA_Obj[]){triangles_of(V, T, k), block_column(V, k, k)});
        }
    }
}

/* For LQ, the transpose of Q' is the Q of the conjugates: T then comes as a conjugated view. */
static void form(Call *call, const Problem *problem)
{
    const FLA_Obj T = problem->operands[1];
    const FLA_Obj Q = problem->operands[2];
    const dim_t k = columns(T);
    const BlockColumns V = cut_into_panels(call, part(Q, 0, 0, rows(Q), k), T);
    const BlockColumns rest = cut_into_shares(call, part(Q, 0, k, rows(Q), columns(Q) - k));
    BlockColumns given = V;

    given.A = problem->operands[0];
    for (dim_t j = 0; j < V.count; j++)
        copy(call, block_column(given, 0, j), block_column(V, 0, j));
    if (conjugates(trans_of(T)) && is_complex(Q.base->datatype))
        conjugate_vectors(call, V);
    for (dim_t j = 0; j < rest.count; j++)
        submit_on_columns(call, &identity_kernel, (Arguments){.shift = (long)(k + j * rest.width)},
                          false, (FLA_Obj[]){block_column(rest, 0, j)});
    apply_q(call, FLA_NO_TRANSPOSE, V, T, rest);
    expand(call, V, T);
}

static const Operation form_operation = {
    OPERANDS(READ, READ, READ_WRITE), reflect_multiplications, form,
    .is_one_chain = is_one_share,     .takes_columns = true,   .cuts_operands = true};

static bool starts_at(FLA_Obj Q, FLA_Obj A)
{
    Tile q = tile_of(Q);
    const Tile a = tile_of(A);

    q.n = a.n;
    return tiles_are_same(q, a);
}

static FLA_Error call_form(const char *function, FLA_Store storev, FLA_Obj A, FLA_Obj T, FLA_Obj Q)
{
    Check check = check_call(function);

    check_operand(&check, FLAT, "Q", Q);
    check_operand(&check, FLAT, "A", A);
    check_same_memory(&check, "A", A, "Q", Q);
    check_input(&check, FLAT, "T", T, "Q", Q);
    A = vectors_in(storev, A);
    Q = vectors_in(storev, Q);
    check_conformal(&check, "A", A, ROWS, "Q", Q, ROWS);
    check_triangles(&check, A, T);
    if (!failed(&check) && columns(Q) > rows(Q))
        refuse(&check, FLA_NONCONFORMAL_DIMENSIONS, "Q is %lu by %lu, but at most %lu by %lu", Q.m,
               Q.n, rows(Q), rows(Q));
    if (failed(&check))
        return check.error;

    const dim_t k = min_dim(reflector_count(A), columns(Q));
    const bool is_in_place = starts_at(Q, A);

    if (!is_in_place)
        check_input(&check, FLAT, "A", A, "Q", Q);
    T = part(storev == FLA_ROWWISE ? conjugated(T) : T, 0, 0, T.m, k);
    return dispatch(&check, FLAT, &form_operation, &(Arguments){0},
                    (FLA_Obj[]){part(is_in_place ? Q : A, 0, 0, rows(A), k), T, Q});
}

FLA_Error FLA_QR_UT_form_Q(FLA_Obj A, FLA_Obj T, FLA_Obj Q)
{
    return call_form(__func__, FLA_COLUMNWISE, A, T, Q);
}

FLA_Error FLA_LQ_UT_form_Q(FLA_Obj A, FLA_Obj T, FLA_Obj Q)
{
    return call_form(__func__, FLA_ROWWISE, A, T, Q);
}
