/* Solves with the factors of QR and LQ. */
#include "base/memory.h"
#include "lapack/householder.h"
#include "lapack/rank.h"
#include "supermatrix/exec/memory_space.h"

enum {
    WHOLE_COPY_BYTES = 64 << 20 /* a larger B is copied in halves */
};

/* The factors of the tall one of M and M', and the system M X = B. */
typedef struct System {
    Check *check;
    FLA_Obj V, T, B, X;
    FLA_Obj R; /* flat, and square: the top of V or a copy of it */
} System;

static FLA_Obj top_rows(FLA_Obj A, dim_t count)
{
    return part(A, 0, 0, count, columns(A));
}

static void copy_flat(const System *s, FLA_Obj from, FLA_Obj to)
{
    if (!failed(s->check))
        keep(s->check, FLA_Copy(from, to));
}

static void apply(const System *s, FLA_Trans trans, FLA_Obj C)
{
    keep(s->check, dispatch_apply_q(s->check, trans, s->V, s->T, C));
}

/* Y := inv(R) Y, or inv(L) Y for LQ, whose R is a transposed view of L. */
static void divide(const System *s, FLA_Obj Y)
{
    if (!failed(s->check))
        keep(s->check, FLA_Trsm(FLA_LEFT, is_transposed(s->R) ? lower : upper, FLA_NO_TRANSPOSE,
                                nonunit, FLA_ONE, unflagged(s->R), Y));
}

/* X := inv(R) times the top of Q' B. */
static void minimize_residual(const System *s)
{
    const MemorySpace space = space_of(s->check, s->X);
    const Tile B = tile_of(s->B);
    const dim_t width = tile_bytes(B) > WHOLE_COPY_BYTES ? max_dim(B.n / 2, 1) : B.n;
    const Tile room = space_allocate(space, B.type, B.m, width, "a copy of B");
    Base base;
    const FLA_Obj copy = object_located(space.where, room, &base);

    for (dim_t j = 0; j < B.n && !failed(s->check); j += width) {
        const FLA_Obj Y = part(copy, 0, 0, B.m, min_dim(width, B.n - j));

        copy_flat(s, part(s->B, 0, j, B.m, Y.n), Y);
        apply(s, FLA_CONJ_TRANSPOSE, Y);
        copy_flat(s, top_rows(Y, s->X.m), part(s->X, 0, j, s->X.m, Y.n));
    }
    space_free(space, room);
    divide(s, s->X);
}

/* X := Q times inv(L) B and zeros. */
static void minimize_norm(const System *s)
{
    const dim_t n = s->B.m;

    copy_flat(s, s->B, top_rows(s->X, n));
    divide(s, top_rows(s->X, n));
    if (!failed(s->check))
        keep(s->check, FLA_Scal(FLA_ZERO, part(s->X, n, 0, s->X.m - n, s->X.n)));
    apply(s, FLA_NO_TRANSPOSE, s->X);
}

/* The same two for hierarchies, where R and the top rows need not end with a block. */
static void minimize_residual_in_blocks(const System *s, Tile top)
{
    FLA_Obj Y;

    keep(s->check, FLASH_Obj_create_copy_of(FLA_NO_TRANSPOSE, s->B, &Y));
    if (failed(s->check))
        return;
    apply(s, FLA_CONJ_TRANSPOSE, Y);
    copy_object_to_tile(0, 0, Y, top);
    FLASH_Obj_free(&Y);
    divide(s, object_over(top, &(Base){0}));
    if (!failed(s->check))
        copy_tile_to_object(top, 0, 0, s->X);
}

static void minimize_norm_in_blocks(const System *s, Tile top)
{
    copy_object_to_tile(0, 0, s->B, top);
    divide(s, object_over(top, &(Base){0}));
    if (failed(s->check))
        return;
    fill_object(everything, zero, s->X);
    copy_tile_to_object(top, 0, 0, s->X);
    apply(s, FLA_NO_TRANSPOSE, s->X);
}

static void solve_in_blocks(System s)
{
    const FLA_Datatype type = s.V.base->datatype;
    const dim_t n = scalar_columns(s.V);
    const Tile triangle = allocate_tile(s.check, type, n, n, "a copy of the triangle");
    const Tile top = allocate_tile(s.check, type, n, scalar_columns(s.B), "a copy of B");
    Base base;

    s.R = object_over(triangle, &base);
    s.R.flags = s.V.flags;
    if (!failed(s.check))
        copy_object_to_tile(0, 0, unflagged(s.V), triangle);
    check_full_rank(s.check, s.V, s.R);
    if (!failed(s.check))
        (is_transposed(s.V) ? minimize_norm_in_blocks : minimize_residual_in_blocks)(&s, top);
    free(triangle.memory);
    free(top.memory);
}

static void solve_flat(System s)
{
    s.R = top_rows(s.V, columns(s.V));
    check_full_rank(s.check, s.V, s.R);
    if (!failed(s.check))
        (is_transposed(s.V) ? minimize_norm : minimize_residual)(&s);
}

static FLA_Error call_solve(const char *function, Entry entry, FLA_Store storev, FLA_Obj A,
                            FLA_Obj T, FLA_Obj B, FLA_Obj X)
{
    Check check = check_call(function);
    const FLA_Obj V = vectors_in(storev, A);

    check_operand(&check, entry, "X", X);
    check_input(&check, entry, "A", A, "X", X);
    check_input(&check, entry, "T", T, "X", X);
    check_input_or_output(&check, entry, "B", B, "X", X);
    if (!failed(&check) && scalar_rows(V) < scalar_columns(V))
        refuse(&check, FLA_NONCONFORMAL_DIMENSIONS, "A is %lu by %lu, which needs %s",
               scalar_rows(A), scalar_columns(A), storev == FLA_ROWWISE ? "QR" : "LQ");
    check_conformal(&check, "A", A, ROWS, "B", B, ROWS);
    check_conformal(&check, "A", A, COLUMNS, "X", X, ROWS);
    check_conformal(&check, "B", B, COLUMNS, "X", X, COLUMNS);
    T = check_triangles(&check, V, T);
    if (!failed(&check) && !is_empty(X))
        (is_leaf(A) ? solve_flat : solve_in_blocks)((System){&check, V, T, B, .X = X});
    return check.error;
}

FLA_Error FLA_QR_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X)
{
    return call_solve(__func__, FLAT, FLA_COLUMNWISE, A, T, B, X);
}

FLA_Error FLASH_QR_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X)
{
    return call_solve(__func__, HIERARCHICAL, FLA_COLUMNWISE, A, T, B, X);
}

FLA_Error FLA_LQ_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X)
{
    return call_solve(__func__, FLAT, FLA_ROWWISE, A, T, B, X);
}

FLA_Error FLASH_LQ_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X)
{
    return call_solve(__func__, HIERARCHICAL, FLA_ROWWISE, A, T, B, X);
}
