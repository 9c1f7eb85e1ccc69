/* Forming the Q of a QR or an LQ. */
#include "backends/cpu/householder.h"
#include "base/elements.h"
#include "base/float_mode.h"
#include "lapack/householder.h"

/* V := the same columns of Q. This is the factorization, backwards. */
static void expand(Call *call, BlockColumns V, FLA_Obj T)
{
    for (dim_t end = V.count; end > 0; end -= min_dim(V.group, end)) {
        const dim_t first = end - min_dim(V.group, end);

        for (dim_t k = end; k-- > 0;) {
            apply_panel(call, FLA_NO_TRANSPOSE, V, T, k, V, max_dim(first, k + 1), end);
            if (k >= first)
                submit_on_columns(call, &expand_kernel, (Arguments){.shift = (long)shift_at(V, k)},
                                  (FLA_Obj[]){triangles_of(V, T, k), block_column(V, k, k)});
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
                          (FLA_Obj[]){block_column(rest, 0, j)});
    apply_q(call, FLA_NO_TRANSPOSE, V, T, rest);
    expand(call, V, T);
}

static const Operation form_operation = {
    OPERANDS(READ, READ, READ_WRITE), reflect_multiplications, form,
    .is_one_chain = is_one_share,     .takes_columns = true,   .partitions_itself = true};

static Status form_in_loops(const Arguments *arguments, const Tile tiles[])
{
    const Tile V = tile_part(tiles[2], 0, 0, tiles[0].m, tiles[0].n);

    (void)arguments;
    if (!tiles_are_same(tiles[0], V))
        tile_copy(everything, tiles[0], V);
    unblocked_form_q(&tiles[1], &tiles[2]);
    return status_ok;
}

/* For a Q that those loops can take. */
static const Operation form_columns_operation = {
    OPERANDS(READ, READ, READ_WRITE), reflect_multiplications, form,
    .is_one_chain = is_one_share,     .takes_columns = true,   .partitions_itself = true,
    .small_steps = form_in_loops};

bool starts_at(FLA_Obj Q, FLA_Obj A)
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

    const bool suits_loops =
        storev == FLA_COLUMNWISE && is_column_major(tile_of(Q)) && has_default_float_mode();

    return dispatch(&check, FLAT, suits_loops ? &form_columns_operation : &form_operation,
                    &(Arguments){0},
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
