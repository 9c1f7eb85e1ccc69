/* QR with LAPACK's reflectors, taus and signs. */
#include "base/elements.h"
#include "base/leaves.h"
#include "lapack/householder.h"
#include "supermatrix/exec/memory_space.h"

/* Asked only where tau is 2 or nearly so, which is rare. So a device's column may travel. */
static bool is_zero_below_diagonal(MemorySpace space, Tile A, dim_t j)
{
    const Tile column = tile_part(A, j + 1, j, A.m - j - 1, 1);
    const MemorySpace host = host_space(space.check);
    const bool is_copied = is_device(space) && column.m > 0;
    const Tile x = is_copied ? space_allocate(host, A.type, column.m, 1, "a column") : column;
    bool is_all_zero = true;

    if (is_copied)
        space_get(space, column, object_over(x, &(Base){0}));
    for (dim_t i = 0; is_all_zero && i < x.m && !failed(space.check); i++)
        is_all_zero = is_zero(tile_get(x, i, 0));
    if (is_copied)
        space_free(host, x);
    return is_all_zero;
}

static void negate(MemorySpace space, Tile x)
{
    if (is_device(space))
        space_scale(space, -1, x);
    else if (!failed(space.check))
        tile_scale(everything, minus_one, x);
}

/* taus := the diagonal of T's triangles, on the host. On a device it passes through t. */
static void fetch_taus(MemorySpace space, FLA_Obj T, FLA_Obj t, Tile taus)
{
    if (failed(space.check))
        return;
    if (is_device(space)) {
        keep(space.check, FLA_QR_UT_recover_tau(T, t));
        space_get(space_of(space.check, t), tile_of(t), object_over(taus, &(Base){0}));
        return;
    }
    for (dim_t j = 0; j < taus.m; j++)
        tile_put(taus, j, 0, tile_get(tile_of(T), j % T.m, j));
}

/*
 * LAPACK's taus are the reciprocals. Where there is nothing to annihilate, the UT transform only
 * negates row j. LAPACK takes the identity, with a tau of 0, so that sign is changed back.
 */
static void convert(MemorySpace space, Tile A, Tile taus)
{
    for (dim_t j = 0; j < taus.m && !failed(space.check); j++) {
        const Scalar tau = reciprocal(tile_get(taus, j, 0));
        const bool is_identity =
            tau.imag == 0 && tau.real > 1.99 && is_zero_below_diagonal(space, A, j);

        if (is_identity)
            negate(space, tile_part(A, j, j, 1, A.n - j));
        tile_put(taus, j, 0, is_identity ? zero : tau);
    }
}

static void copy_r(Check *check, FLA_Obj A, FLA_Obj R)
{
    if (!failed(check))
        keep(check, FLA_Scal(FLA_ZERO, R));
    if (!failed(check))
        keep(check, FLA_Copyr(upper, part(A, 0, 0, R.m, R.n), R));
}

/* T is still that of the UT transform, so the columns of Q change sign where R's rows did. */
static void form_q(Check *check, FLA_Obj A, FLA_Obj T, Tile taus, FLA_Obj Q)
{
    if (!failed(check))
        keep(check, FLA_QR_UT_form_Q(A, T, Q));
    for (dim_t j = 0; j < taus.m && j < Q.n && !failed(check); j++) {
        if (is_zero(tile_get(taus, j, 0)))
            negate(space_of(check, Q), tile_of(part(Q, 0, j, Q.m, 1)));
    }
}

/* The factors need only T's diagonal, but large updates are faster with whole triangles. */
static dim_t height_of_T(FLA_Obj A)
{
    const Tile shape = tile_of(A);
    const dim_t k = max_dim(reflector_count(A), 1);

    if (is_on_device(A))
        return min_dim(WIDEST_BLOCK_COLUMN, k);
    if (flops_of(shape.type, qr_multiplications((Tile[]){shape, shape})) < fewest_flops_for_tasks)
        return 1;
    return min_dim(panel_width_on_cores(k, FLASH_Queue_get_num_threads()), k);
}

static void factor_and_convert(Check *check, FLA_Obj A, FLA_Obj t, const FLA_Obj *Q,
                               const FLA_Obj *R)
{
    const FLA_Datatype type = A.base->datatype;
    const MemorySpace space = space_of(check, A);
    const MemorySpace host = host_space(check);
    const Tile room = space_allocate(space, type, height_of_T(A), rows(t), "the triangles");
    const Tile taus =
        is_device(space) ? space_allocate(host, type, rows(t), 1, "the taus") : tile_of(t);
    Base base;
    const FLA_Obj T = object_located(space.where, room, &base);

    if (!failed(check) && !is_device(space))
        tile_fill(everything, zero, room);
    keep(check, dispatch(check, FLAT, is_complex(type) ? &lapack_qr_operation : &qr_operation,
                         &(Arguments){.alpha = one}, (FLA_Obj[]){T, A}));
    fetch_taus(space, T, t, taus);
    convert(space, tile_of(A), taus);
    if (R)
        copy_r(check, A, *R);
    if (Q)
        form_q(check, A, T, taus, *Q);
    if (is_device(space)) {
        space_put(space_of(check, t), object_over(taus, &(Base){0}), tile_of(t));
        space_free(host, taus);
    }
    space_free(space, room);
}

static void check_q(Check *check, FLA_Obj A, FLA_Obj t, FLA_Obj Q)
{
    check_input(check, FLAT, "Q", Q, "t", t);
    check_conformal(check, "A", A, ROWS, "Q", Q, ROWS);
    if (!failed(check) && !starts_at(Q, A))
        check_apart(check, "A", A, "Q", Q);
    if (!failed(check) && Q.n > Q.m)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "Q is %lu by %lu, but at most %lu by %lu", Q.m,
               Q.n, Q.m, Q.m);
}

static void check_r(Check *check, FLA_Obj A, FLA_Obj t, const FLA_Obj *Q, FLA_Obj R)
{
    check_input(check, FLAT, "R", R, "A", A);
    check_input(check, FLAT, "R", R, "t", t);
    if (Q)
        check_input(check, FLAT, "R", R, "Q", *Q);
    if (!failed(check) && (R.m != reflector_count(A) || R.n != A.n))
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "A is %lu by %lu, but R is %lu by %lu", A.m, A.n,
               R.m, R.n);
}

FLA_Error FLA_QR_lapack(FLA_Obj A, FLA_Obj t, const FLA_Obj *Q, const FLA_Obj *R)
{
    Check check = check_call(__func__);

    check_operand(&check, FLAT, "A", A);
    check_input(&check, FLAT, "t", t, "A", A);
    check_vector(&check, "t", t);
    if (!failed(&check) && t.m * t.n != reflector_count(A))
        refuse(&check, FLA_NONCONFORMAL_DIMENSIONS, "A is %lu by %lu, but t has %lu elements", A.m,
               A.n, t.m * t.n);
    if (Q)
        check_q(&check, A, t, *Q);
    if (R)
        check_r(&check, A, t, Q, *R);
    if (failed(&check))
        return check.error;
    if (!is_on_device(t))
        await_object(t, TO_WRITE);
    factor_and_convert(&check, A, as_column(t), Q, R);
    return check.error;
}
