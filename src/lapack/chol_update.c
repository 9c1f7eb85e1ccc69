/*
 * Updates and downdates of a Cholesky factor. With L P = X, the matrix L L' - X X' is positive
 * definite if, and only if, I - P' P is. So a downdate learns whether it will fail before it
 * writes.
 */
#include "base/columns.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "dispatch/cut_operands.h"
#include "dispatch/scratch.h"
#include "lapack/lapack.h"
#include "lapack/rotation_sweep.h"

/* In units of epsilon. Rounding in the solve alone can put a singular result this far inside. */
static const double least_margin = 4;

typedef struct Change {
    Check *check;
    Entry entry;
    FLA_Uplo uplo;
    FLA_Obj A;
} Change;

/* An upper factor, transposed, is the lower factor of the conjugate matrix. */
static FLA_Obj lower_factor(const Change *c)
{
    return c->uplo == lower ? c->A : transposed(c->A);
}

static FLA_Obj flat_view(Scratch S, Base *base)
{
    return object_located(S.space.where, S.tile, base);
}

static void check_finite(Check *check, Scratch X)
{
    const bool travels = is_device(X.space);
    const Tile host =
        travels ? allocate_tile(check, X.tile.type, X.tile.m, X.tile.n, "a copy of X") : X.tile;

    if (travels)
        space_get(X.space, X.tile, object_over(host, &(Base){0}));
    if (!failed(check) && !isfinite(largest_part(host)))
        refuse(check, FLA_NOT_FINITE, "X has a NaN or an infinity");
    if (travels)
        free(host.memory);
}

static Scratch checked_copy(const Change *c, FLA_Obj X)
{
    const Scratch Z = create_scratch_like(c->check, c->A, scalar_rows(X), scalar_columns(X));

    space_put(Z.space, X, Z.tile);
    check_finite(c->check, Z);
    return Z;
}

static FLA_Error update(const Change *c, FLA_Obj X)
{
    const Scratch Z = checked_copy(c, c->uplo == lower ? X : conjugated(X));

    sweep_update(c->check, c->entry, Z.object, lower_factor(c));
    free_scratch(Z);
    return FLA_SUCCESS;
}

/* G := the factor of (1 - margin) I - Y Y', for Y's first columns. False if there is none. */
static bool factor_complement(Scratch G, Scratch Y, dim_t count, double margin)
{
    Check *check = G.space.check;
    Number beta = number_as(G.tile.type, real_scalar(1 - margin * epsilon(G.tile.type)));

    space_scale(G.space, 0, G.tile);
    space_run(G.space, &triangularize_kernel, &(Arguments){.uplo = lower, .diag = FLA_UNIT_DIAG},
              &G.tile);
    if (!failed(check))
        keep(check,
             FLA_Herk(lower, FLA_NO_TRANSPOSE, FLA_MINUS_ONE,
                      part(flat_view(Y, &(Base){0}), 0, 0, Y.tile.m, count),
                      object_over(tile_packed(real_type(G.tile.type), 1, 1, &beta), &(Base){0}),
                      flat_view(G, &(Base){0})));

    const FLA_Error status =
        failed(check) ? check->error : FLA_Chol(lower, flat_view(G, &(Base){0}));

    if (status < FLA_SUCCESS)
        keep(check, status);
    return status == FLA_SUCCESS;
}

/* The leading rows of the downdated matrix depend only on as many columns of Y. So this bisects. */
static FLA_Error first_failed_row(Scratch G, Scratch Y)
{
    dim_t good = 0;
    dim_t bad = Y.tile.n;

    if (factor_complement(G, Y, bad, least_margin))
        return FLA_SUCCESS;
    while (bad - good > 1) {
        const dim_t middle = (good + bad) / 2;

        *(factor_complement(G, Y, middle, least_margin) ? &good : &bad) = middle;
    }
    return (FLA_Error)good;
}

/* Y := P', for the lower factor. P replaces X. */
static void solve_for_vectors(const Change *c, Scratch X, Scratch Y)
{
    if (failed(c->check))
        return;
    keep(c->check, (c->entry == FLAT ? FLA_Trsm : FLASH_Trsm)(
                       FLA_LEFT, c->uplo, c->uplo == lower ? FLA_NO_TRANSPOSE : FLA_CONJ_TRANSPOSE,
                       nonunit, FLA_ONE, c->A, X.object));
    await_object(X.object, TO_WRITE);
    space_copy(Y.space, c->uplo == lower ? tile_adjoint(X.tile) : tile_transposed(X.tile), Y.tile);
}

/* Z holds the vectors, and is overwritten. */
static FLA_Error downdate_by_copy(const Change *c, Scratch Z)
{
    const Scratch Y = create_scratch_like(c->check, c->A, Z.tile.n, Z.tile.m);
    const Scratch G = create_scratch_like(c->check, c->A, Z.tile.n, Z.tile.n);

    solve_for_vectors(c, Z, Y);

    FLA_Error row = failed(c->check) ? FLA_SUCCESS : first_failed_row(G, Y);

    if (row == FLA_SUCCESS && !factor_complement(G, Y, Y.tile.n, 0))
        row = (FLA_Error)(Y.tile.n - 1);
    if (row == FLA_SUCCESS) {
        space_scale(Z.space, 0, Z.tile);
        sweep_downdate(c->check, c->entry, G.object, Y.object, Z.object, lower_factor(c));
    }
    free_scratch(G);
    free_scratch(Y);
    return row;
}

/* Frees Z, and returns a square with the same Z Z'. That keeps the cost linear in Z's width. */
static Scratch compressed(const Change *c, Scratch Z)
{
    const Scratch square = create_scratch_like(c->check, c->A, Z.tile.m, Z.tile.m);

    space_scale(square.space, 0, square.tile);
    sweep_update(c->check, c->entry, Z.object, square.object);
    free_scratch(Z);
    return square;
}

static FLA_Error downdate(const Change *c, FLA_Obj X)
{
    Scratch Z = checked_copy(c, X);

    if (Z.tile.n > Z.tile.m)
        Z = compressed(c, Z);

    const FLA_Error row = downdate_by_copy(c, Z);

    free_scratch(Z);
    return row;
}

static FLA_Error call_change(const char *function, Entry entry,
                             FLA_Error (*change)(const Change *, FLA_Obj), FLA_Uplo uplo, FLA_Obj A,
                             FLA_Obj X)
{
    Check check = check_square_operand(function, entry, uplo, A);

    check_input(&check, entry, "X", X, "A", A);
    if (failed(&check))
        return check.error;
    if (scalar_rows(X) == 1 && scalar_columns(X) == scalar_rows(A))
        X = transposed(X);
    if (scalar_rows(X) != scalar_rows(A))
        return refuse(&check, FLA_NONCONFORMAL_DIMENSIONS, "A has %lu rows, but X has %lu",
                      scalar_rows(A), scalar_rows(X));
    if (is_empty(X))
        return FLA_SUCCESS;

    const Change c = {&check, entry, uplo, in_whole_blocks(&check, A)};
    const FLA_Error row = failed(&check) ? check.error : change(&c, X);

    drop_whole_blocks(&check, c.A, A, true);
    return failed(&check) ? check.error : row;
}

FLA_Error FLA_Chol_update(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X)
{
    return call_change(__func__, FLAT, update, uplo, A, X);
}

FLA_Error FLASH_Chol_update(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X)
{
    return call_change(__func__, HIERARCHICAL, update, uplo, A, X);
}

FLA_Error FLA_Chol_downdate(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X)
{
    return call_change(__func__, FLAT, downdate, uplo, A, X);
}

FLA_Error FLASH_Chol_downdate(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X)
{
    return call_change(__func__, HIERARCHICAL, downdate, uplo, A, X);
}
