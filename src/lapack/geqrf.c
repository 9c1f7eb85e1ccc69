/* QR with LAPACK's reflectors, taus and signs. */
#include "base/drop_in.h"
#include "base/elements.h"
#include "base/leaves.h"
#include "lapack/householder.h"
#include "supermatrix/exec/memory_space.h"

typedef struct Factors {
    MemorySpace space;
    Tile A, T, Q;
} Factors;

/* Asked only where tau is 2 or nearly so, which is rare. So a device's column may travel. */
static bool is_zero_below_diagonal(const Factors *f, dim_t j)
{
    const Tile column = tile_part(f->A, j + 1, j, f->A.m - j - 1, 1);
    const MemorySpace host = host_space(f->space.check);
    const bool is_copied = is_device(f->space) && column.m > 0;
    const Tile x = is_copied ? space_allocate(host, column.type, column.m, 1, "a column") : column;
    bool is_all_zero = true;

    if (is_copied)
        space_get(f->space, column, object_over(x, &(Base){0}));
    for (dim_t i = 0; is_all_zero && i < x.m && !failed(host.check); i++)
        is_all_zero = is_zero(tile_get(x, i, 0));
    if (is_copied)
        space_free(host, x);
    return is_all_zero;
}

static void negate(const Factors *f, Tile x)
{
    if (is_device(f->space))
        space_scale(f->space, -1, x);
    else
        tile_scale(everything, minus_one, x);
}

/*
 * LAPACK's tau for reflector j, given the UT transform's. Where there is nothing to annihilate,
 * the UT transform only negates row j. LAPACK takes the identity, so that sign is changed back.
 */
static Scalar convert_reflector(const Factors *f, dim_t j, Scalar ut_tau)
{
    const Scalar tau = reciprocal(ut_tau);

    if (!(tau.imag == 0 && tau.real > 1.99 && is_zero_below_diagonal(f, j)))
        return tau;
    negate(f, tile_part(f->A, j, j, 1, f->A.n - j));
    if (j < f->Q.n)
        negate(f, tile_part(f->Q, 0, j, f->Q.m, 1));
    return zero;
}

static void convert_on_host(const Factors *f, Tile t)
{
    for (dim_t j = 0; j < t.m; j++)
        tile_put(t, j, 0, convert_reflector(f, j, tile_get(f->T, j % f->T.m, j)));
}

static void convert_on_device(const Factors *f, FLA_Obj T, FLA_Obj t)
{
    Check *check = f->space.check;
    const Tile taus = space_allocate(host_space(check), f->T.type, rows(t), 1, "the taus");
    Base base;
    const FLA_Obj on_host = object_over(taus, &base);

    if (!failed(check))
        keep(check, FLA_QR_UT_recover_tau(T, t));
    space_get(space_of(check, t), tile_of(t), on_host);
    for (dim_t j = 0; j < taus.m && !failed(check); j++)
        tile_put(taus, j, 0, convert_reflector(f, j, tile_get(taus, j, 0)));
    space_put(space_of(check, t), on_host, tile_of(t));
    space_free(host_space(check), taus);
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

static void factor_and_convert(Check *check, FLA_Obj A, FLA_Obj t, const FLA_Obj *Q)
{
    const FLA_Datatype type = A.base->datatype;
    const MemorySpace space = space_of(check, A);
    const Factors f = {space, tile_of(A),
                       space_allocate(space, type, height_of_T(A), rows(t), "the triangles"),
                       Q ? tile_of(*Q) : (Tile){0}};
    Base base;
    const FLA_Obj T = object_located(space.where, f.T, &base);

    if (!failed(check) && !is_device(space))
        tile_fill(everything, zero, f.T);
    keep(check, dispatch(check, FLAT, is_complex(type) ? &lapack_qr_operation : &qr_operation,
                         &(Arguments){.alpha = one}, (FLA_Obj[]){T, A}));
    if (Q && !failed(check))
        keep(check, FLA_QR_UT_form_Q(A, T, *Q));
    if (!failed(check) && is_device(space))
        convert_on_device(&f, T, t);
    else if (!failed(check))
        convert_on_host(&f, tile_of(t));
    space_free(space, f.T);
}

static void check_q(Check *check, FLA_Obj A, FLA_Obj t, FLA_Obj Q)
{
    check_input(check, FLAT, "Q", Q, "A", A);
    check_apart(check, "t", t, "Q", Q);
    check_conformal(check, "A", A, ROWS, "Q", Q, ROWS);
    if (!failed(check) && Q.n > Q.m)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "Q is %lu by %lu, but at most %lu by %lu", Q.m,
               Q.n, Q.m, Q.m);
}

FLA_Error FLA_QR_lapack(FLA_Obj A, FLA_Obj t, const FLA_Obj *Q)
{
    Check check = check_call(__func__);

    check_operand(&check, FLAT, "A", A);
    check_input(&check, FLAT, "t", t, "A", A);
    check_vector(&check, "t", t);
    if (Q)
        check_q(&check, A, t, *Q);
    if (!failed(&check) && t.m * t.n != reflector_count(A))
        refuse(&check, FLA_NONCONFORMAL_DIMENSIONS, "A is %lu by %lu, but t has %lu elements", A.m,
               A.n, t.m * t.n);
    if (failed(&check))
        return check.error;
    if (!is_device(space_of(&check, A)))
        await_object(t, TO_WRITE);
    factor_and_convert(&check, A, as_column(t), Q);
    return check.error;
}

FLA_Error triflame_geqrf(FLA_Obj A, void *tau)
{
    const Tile t = tile_packed(A.base->datatype, reflector_count(A), 1, tau);

    return FLA_QR_lapack(A, object_over(t, &(Base){0}), NULL);
}
