#include "kernels/reflectors.h"

#include "base/columns.h"
#include "base/object.h"

enum {
    MOST_COPIED_BYTES = 32 << 20, /* of any one operand, or of the workspace of an update */
    WIDEST_REFLECTOR = 256,       /* wider ones multiply more zeros, and run no faster */
    FAST_ON_CORE = 24,            /* narrower ones are bound by memory */
    FAST_ON_DEVICE = 96,
    FEWEST_MERGED = 4 /* triangles, for which one wide reflector repays its T */
};

static const FLA_Uplo upper = FLA_UPPER_TRIANGULAR;
static const FLA_Diag nonunit = FLA_NONUNIT_DIAG;

static Tile rows_from(Tile A, dim_t i)
{
    return tile_part(A, i, 0, A.m - i, A.n);
}

static Tile first_rows(Tile A, dim_t count)
{
    return tile_part(A, 0, 0, count, A.n);
}

/* The n vectors from number j on, without the rows above the first. */
static Tile vectors_at(Tile V, dim_t j, dim_t n)
{
    return tile_part(V, j, j, V.m - j, n);
}

static dim_t shift_of(const void *arguments)
{
    return (dim_t)((const Arguments *)arguments)->shift;
}

static bool is_large_copy(bool flips, Tile A)
{
    return tile_bytes(A) > MOST_COPIED_BYTES && !is_blas_matrix(flips ? tile_transposed(A) : A);
}

/* C := alpha A B + beta C, in pieces if gemm would copy much. With no terms, beta must be 1. */
static void multiply(Packing *packing, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    const bool flips = prefers_transpose(C);
    const dim_t longest = max_dim(A.n, max_dim(C.m, C.n));
    const dim_t half = longest / 2;

    if (A.n == 0 || tile_is_empty(C))
        return;
    if (!is_large_copy(flips, A) && !is_large_copy(flips, B) && !is_large_copy(flips, C)) {
        packing_run(packing, &gemm_kernel, (Arguments){alpha, .beta = beta}, (Tile[]){A, B, C});
    } else if (longest == A.n) {
        multiply(packing, alpha, tile_columns(A, 0, half), first_rows(B, half), beta, C);
        multiply(packing, alpha, tile_columns(A, half, A.n - half), rows_from(B, half), one, C);
    } else if (longest == C.m) {
        multiply(packing, alpha, first_rows(A, half), B, beta, first_rows(C, half));
        multiply(packing, alpha, rows_from(A, half), B, beta, rows_from(C, half));
    } else {
        multiply(packing, alpha, tile_transposed(B), tile_transposed(A), beta, tile_transposed(C));
    }
}

/* W := inv(T) W, or inv(T') W. */
static void divide(Packing *packing, bool is_adjoint, Tile T, Tile W)
{
    const Arguments arguments = {one, .uplo = is_adjoint ? other_uplo(upper) : upper,
                                 .diag = nonunit};

    packing_run(packing, &trsm_kernel, arguments, (Tile[]){is_adjoint ? tile_adjoint(T) : T, W});
}

/* Vectors as gemm can take them: a copy of their top square with its ones and zeros, and the rest.
 */
typedef struct Vectors {
    Tile top, rest;
} Vectors;

static Vectors explicit_vectors(Packing *packing, Tile V, Tile room)
{
    const Tile top = tile_packed(V.type, V.n, V.n, room.memory);

    packing_copy(packing, everything, first_rows(V, V.n), top);
    packing_run(packing, &triangularize_kernel,
                (Arguments){.uplo = FLA_LOWER_TRIANGULAR, .diag = FLA_UNIT_DIAG}, &top);
    return (Vectors){top, rows_from(V, V.n)};
}

/* The workspace for reflectors of some width. It is taken before anything is written. */
typedef struct Workspace {
    Tile top, W;
} Workspace;

static Workspace take_workspace(Packing *packing, FLA_Datatype type, dim_t width, dim_t columns)
{
    const dim_t most = MOST_COPIED_BYTES / (width * type_size(type));
    const dim_t share = divide_up(columns, divide_up(columns, most));
    const Tile top = scratch_tile(packing, type, width, width);

    return (Workspace){top, scratch_tile(packing, type, width, share)};
}

/* C := (I - V inv(T) V') C, or with T'. */
static void reflect(Packing *packing, Workspace room, bool is_adjoint, Vectors V, Tile T, Tile C)
{
    for (dim_t j = 0; j < C.n; j += room.W.n) {
        const Tile W = tile_packed(C.type, T.n, min_dim(room.W.n, C.n - j), room.W.memory);
        const Tile C1 = tile_part(C, 0, j, T.n, W.n);
        const Tile C2 = tile_part(C, T.n, j, V.rest.m, W.n);

        multiply(packing, one, tile_adjoint(V.top), C1, zero, W);
        multiply(packing, one, tile_adjoint(V.rest), C2, one, W);
        divide(packing, is_adjoint, T, W);
        multiply(packing, minus_one, V.top, W, one, C1);
        multiply(packing, minus_one, V.rest, W, one, C2);
    }
}

/* The columns of a panel's T from j on, as far as they are in one triangle and within `most`. */
static Tile triangle_from(Tile T, dim_t shift, dim_t j, dim_t most)
{
    const dim_t row = (shift + j) % T.m;
    const dim_t n = min_dim(min_dim(T.m - row, T.n - j), most);

    return tile_part(T, row, j, n, n);
}

/* The same for those before column `end`. */
static Tile triangle_before(Tile T, dim_t shift, dim_t end, dim_t most)
{
    const dim_t n = min_dim(min_dim((shift + end - 1) % T.m + 1, end), most);

    return triangle_from(T, shift, end - n, n);
}

void store_triangles(Packing *packing, Tile whole, dim_t shift, Tile T)
{
    for (dim_t j = 0; j < T.n;) {
        const Tile to = triangle_from(T, shift, j, T.n);

        packing_copy(packing, triangle(upper, nonunit), tile_part(whole, j, j, to.n, to.n), to);
        j += to.n;
    }
}

static void copy_tau(Packing *packing, Tile T, dim_t shift, Tile tau)
{
    for (dim_t j = 0; j < T.n;) {
        Tile from = tile_diagonal(triangle_from(T, shift, j, T.n));
        Tile to = tile_part(tau, j, 0, from.m, 1);

        if (from.m == T.m) { /* The diagonals of whole triangles are the columns of one tile. */
            from.n = to.n = (T.n - j) / T.m;
            from.cs = T.m * T.cs;
            to.cs = T.m * tau.rs;
        }
        packing_copy(packing, everything, from, to);
        j += from.m * from.n;
    }
}

/* G := V' V, of which the upper triangle is wanted. A device's herk is slow on tall matrices. */
static void form_products(Packing *packing, Vectors V, Tile G)
{
    multiply(packing, one, tile_adjoint(V.top), V.top, zero, G);
    if (packing->context->stream || !is_column_major(V.rest) || V.rest.conj || V.rest.m == 0)
        multiply(packing, one, tile_adjoint(V.rest), V.rest, one, G);
    else
        packing_run(packing, &herk_kernel,
                    (Arguments){one, one, upper, nonunit, .symmetry = HERMITIAN},
                    (Tile[]){tile_adjoint(V.rest), G});
}

static Status run_qr(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const dim_t shift = shift_of(arguments);
    const Tile given = rows_from(tiles[1], shift);
    const dim_t k = min_dim(given.m, given.n);
    const Tile T = tile_columns(tiles[0], 0, k);
    const Tile first = triangle_from(T, shift, 0, k);
    const bool is_in_place = first.n == k && is_column_major(first) && !first.conj;
    Packing packing = packing_begin(context);
    const Tile whole = is_in_place ? first : scratch_tile(&packing, T.type, k, k);
    const Workspace room =
        given.n > k ? take_workspace(&packing, T.type, k, given.n - k) : (Workspace){0};
    const Tile V = matrix_output(&packing, everything, tile_columns(given, 0, k));

    if (is_ok(packing.status))
        packing.status = context->routines->qr(context->stream, V, whole);
    if (!is_in_place)
        store_triangles(&packing, whole, shift, T);
    if (given.n > k)
        reflect(&packing, room, true, explicit_vectors(&packing, V, room.top), whole,
                tile_columns(given, k, given.n - k));
    return packing_end(&packing);
}

const Kernel qr_kernel = {
    .name = "qr",
    OPERANDS(READ_WRITE, READ_WRITE),
    .multiplications = qr_multiplications,
    .needs = {NEEDED(qr), NEEDED(gemm), NEEDED(trsm)},
    .run = run_qr,
    .tiny = TINY_QR,
};

/* Narrow triangles make slow products. So one wide triangle is computed again, if C is wide too. */
static Status run_reflect(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const bool is_adjoint = transposes(((const Arguments *)arguments)->trans);
    const dim_t shift = shift_of(arguments);
    const Tile V = rows_from(tiles[0], shift);
    const Tile C = rows_from(tiles[2], shift);
    const dim_t k = min_dim(V.m, V.n);
    const Tile T = tile_columns(tiles[1], 0, k);
    const bool merges = T.m < (context->stream ? FAST_ON_DEVICE : FAST_ON_CORE) &&
                        FEWEST_MERGED * T.m <= min_dim(k, C.n);
    const dim_t most = divide_up(k, divide_up(k, min_dim(merges ? C.n : k, WIDEST_REFLECTOR)));
    Packing packing = packing_begin(context);
    const Workspace room = take_workspace(&packing, C.type, most, C.n);
    const Tile merged = merges ? scratch_tile(&packing, C.type, most, most) : T;

    for (dim_t done = 0; done < k;) {
        Tile T1 = is_adjoint ? triangle_from(T, shift, done, most)
                             : triangle_before(T, shift, k - done, most);
        const dim_t n = merges ? min_dim(most, k - done) : T1.n;
        const dim_t j = is_adjoint ? done : k - done - n;
        const Vectors V1 = explicit_vectors(&packing, vectors_at(V, j, n), room.top);

        if (merges) {
            T1 = tile_part(merged, 0, 0, n, n);
            form_products(&packing, V1, T1);
            copy_tau(&packing, tile_columns(T, j, n), shift + j, tile_diagonal(T1));
        }
        reflect(&packing, room, is_adjoint, V1, T1, rows_from(C, j));
        done += n;
    }
    return packing_end(&packing);
}

const Kernel reflect_kernel = {
    .name = "reflect",
    OPERANDS(READ, READ, READ_WRITE),
    .multiplications = reflect_multiplications,
    .needs = {NEEDED(gemm), NEEDED(gemv), NEEDED(trsm)},
    .run = run_reflect,
};

/* V := I - V X, with X = inv(T) V1', which is upper triangular. */
static void expand(Packing *packing, Workspace room, Vectors explicit, Tile T, Tile V)
{
    const Tile X = tile_packed(V.type, V.n, V.n, room.W.memory);
    const Tile V1 = first_rows(V, V.n);
    const dim_t height = is_blas_matrix(V) ? V.m : MOST_COPIED_BYTES / tile_bytes(tile_row(V, 0));

    packing_copy(packing, everything, tile_adjoint(explicit.top), X);
    divide(packing, false, T, X);
    for (dim_t i = V.n; i < V.m; i += height)
        packing_run(packing, &trmm_kernel,
                    (Arguments){minus_one, .uplo = FLA_LOWER_TRIANGULAR, .diag = nonunit},
                    (Tile[]){tile_transposed(X),
                             tile_transposed(tile_part(V, i, 0, min_dim(height, V.m - i), V.n))});
    packing_run(packing, &identity_kernel, (Arguments){.shift = 0}, &V1);
    multiply(packing, minus_one, explicit.top, X, one, V1);
}

static Status run_expand(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const dim_t shift = shift_of(arguments);
    const Tile V = rows_from(tiles[1], shift);
    const dim_t most = min_dim(V.n, WIDEST_REFLECTOR);
    Packing packing = packing_begin(context);
    const Workspace room = take_workspace(&packing, V.type, most, V.n);

    for (dim_t end = V.n; end > 0;) {
        const Tile T1 = triangle_before(tiles[0], shift, end, most);
        const dim_t j = end - T1.n;
        const Vectors V1 = explicit_vectors(&packing, vectors_at(V, j, T1.n), room.top);

        reflect(&packing, room, false, V1, T1, tile_part(V, j, end, V.m - j, V.n - end));
        expand(&packing, room, V1, T1, vectors_at(V, j, T1.n));
        if (shift + j > 0)
            packing_fill(&packing, everything, zero, tile_part(tiles[1], 0, j, shift + j, T1.n));
        end = j;
    }
    return packing_end(&packing);
}

const Kernel expand_kernel = {
    .name = "expand",
    OPERANDS(READ, READ_WRITE),
    .multiplications = qr_multiplications,
    .needs = {NEEDED(gemm), NEEDED(trsm), NEEDED(trmm)},
    .run = run_expand,
};

static Status run_identity(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    Packing packing = packing_begin(context);

    packing_fill(&packing, everything, zero, tiles[0]);
    packing_fill(&packing, main_diagonal, one, rows_from(tiles[0], shift_of(arguments)));
    return packing_end(&packing);
}

const Kernel identity_kernel = {
    .name = "identity",
    OPERANDS(WRITE),
    .multiplications = area_of_first,
    .run = run_identity,
};

static Status run_conjugate(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    return context->routines->scale(context->stream, triangle(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG),
                                    minus_one,
                                    imaginary_parts(rows_from(tiles[0], shift_of(arguments))));
}

const Kernel conjugate_kernel = {
    .name = "conjugate",
    OPERANDS(READ_WRITE),
    .multiplications = area_of_first,
    .run = run_conjugate,
};

static Status run_accumulate(const KernelContext *context, const void *arguments,
                             const Tile tiles[])
{
    const Tile V = rows_from(tiles[0], shift_of(arguments));
    Packing packing = packing_begin(context);
    const Tile room = scratch_tile(&packing, V.type, V.n, V.n);
    const Tile whole = scratch_tile(&packing, V.type, V.n, V.n);

    form_products(&packing, explicit_vectors(&packing, V, room), whole);
    packing_copy(&packing, everything, tiles[1], tile_diagonal(whole));
    store_triangles(&packing, whole, shift_of(arguments), tiles[2]);
    return packing_end(&packing);
}

static double products_of_first(const Tile tiles[])
{
    return product_of(tiles[0].m, tiles[0].n, tiles[0].n);
}

const Kernel accumulate_kernel = {
    .name = "accumulate",
    OPERANDS(READ, READ, READ_WRITE),
    .multiplications = products_of_first,
    .needs = {NEEDED(gemm), NEEDED(gemv)},
    .run = run_accumulate,
};

static Status run_tau(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    Packing packing = packing_begin(context);

    copy_tau(&packing, tiles[0], shift_of(arguments), tiles[1]);
    return packing_end(&packing);
}

const Kernel tau_kernel = {
    .name = "tau",
    OPERANDS(READ, WRITE),
    .multiplications = area_of_first,
    .run = run_tau,
};

static Status run_join(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const dim_t shift = shift_of(arguments);
    const dim_t distance = ((const Arguments *)arguments)->bandwidth;
    const dim_t before = shift % tiles[2].m; /* the triangle's columns that come before V */
    const dim_t skipped = distance > before ? distance - before : 0;
    const dim_t n = triangle_from(tiles[2], shift, 0, tiles[2].n).n;
    const Tile U = rows_from(tile_columns(tiles[0], skipped, tiles[0].n - skipped), shift);
    const Tile T12 = tile_part(tiles[2], before + skipped - distance, 0, U.n, n);
    Packing packing = packing_begin(context);
    const Vectors V = explicit_vectors(&packing, rows_from(tile_columns(tiles[1], 0, n), shift),
                                       scratch_tile(&packing, U.type, n, n));

    multiply(&packing, one, tile_adjoint(first_rows(U, n)), V.top, zero, T12);
    multiply(&packing, one, tile_adjoint(rows_from(U, n)), V.rest, one, T12);
    return packing_end(&packing);
}

const Kernel join_kernel = {
    .name = "join",
    OPERANDS(READ, READ, READ_WRITE),
    .multiplications = products_of_first,
    .needs = {NEEDED(gemm), NEEDED(gemv)},
    .run = run_join,
};

static Status run_householder(const KernelContext *context, const void *arguments,
                              const Tile tiles[])
{
    Packing packing = packing_begin(context);
    const Tile x = scratch_tile(&packing, tiles[0].type, tiles[0].m + 1, 1);
    const Tile given = conjugates(((const Arguments *)arguments)->trans) ? tile_conjugated(x) : x;

    packing_copy(&packing, everything, tiles[2], first_rows(given, 1));
    packing_copy(&packing, everything, tiles[0], rows_from(given, 1));
    packing_run(&packing, &qr_kernel, (Arguments){.shift = 0}, (Tile[]){tiles[1], x});
    packing_copy(&packing, everything, first_rows(given, 1), tiles[2]);
    packing_copy(&packing, everything, rows_from(x, 1), tiles[0]);
    return packing_end(&packing);
}

const Kernel householder_kernel = {
    .name = "householder",
    OPERANDS(READ_WRITE, READ_WRITE, READ_WRITE),
    .multiplications = area_of_first,
    .needs = {NEEDED(qr)},
    .run = run_householder,
};

static Status run_reflect_one(const KernelContext *context, const void *arguments,
                              const Tile tiles[])
{
    Packing packing = packing_begin(context);
    const Tile w = packed_input(&packing, everything, tiles[2]);

    (void)arguments;
    multiply(&packing, one, tile_adjoint(tiles[1]), tiles[3], one, w);
    divide(&packing, false, tiles[0], w);
    packing_run(&packing, &axpy_kernel, (Arguments){.alpha = minus_one}, (Tile[]){w, tiles[2]});
    multiply(&packing, minus_one, tiles[1], w, one, tiles[3]);
    return packing_end(&packing);
}

const Kernel reflect_one_kernel = {
    .name = "reflect",
    OPERANDS(READ, READ, READ_WRITE, READ_WRITE),
    .multiplications = reflect_one_multiplications,
    .needs = {NEEDED(gemm), NEEDED(trsm), NEEDED(axpy)},
    .run = run_reflect_one,
};
