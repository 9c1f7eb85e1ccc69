#include "eigen/rayleigh_ritz.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "base/columns.h"
#include "base/elements.h"
#include "base/leaves.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/multivector.h"

enum {
    LARGEST_CHEAP_JACOBI = 200 /* Jacobi's method takes a tenth of a second at this order */
};

/*
 * The errors that are accepted from LAPACK's eigensolver. They are proportional to the norm of H.
 */
typedef struct ErrorLimit {
    double scaling; /* a norm up to this multiple of A's smallest rows is accepted */
    double share;   /* so is an error of this share of a value, if no residual is known */
} ErrorLimit;

static const ErrorLimit strict = {1e3, 1e-8};
static const ErrorLimit lenient = {1e6, 1e-3}; /* good enough for further steps to begin from */

RayleighRitz rayleigh_ritz_create(Check *check, FLA_Datatype type, dim_t capacity)
{
    static const char purpose[] = "the Rayleigh-Ritz problem";
    const FLA_Datatype wide = is_complex(type) ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE;
    const Tile all = allocate_tile(check, wide, capacity, 5 * capacity, purpose);

    return (RayleighRitz){.G = tile_columns(all, 0, capacity),
                          .H = tile_columns(all, capacity, capacity),
                          .E = tile_columns(all, 2 * capacity, capacity),
                          .work = tile_columns(all, 3 * capacity, 2 * capacity),
                          .coefficients = allocate_tile(check, type, capacity, capacity, purpose),
                          .swaps = allocate_zeros(check, (double)capacity, sizeof(dim_t), purpose),
                          .values =
                              allocate_zeros(check, (double)capacity, sizeof(double), purpose)};
}

void rayleigh_ritz_free(RayleighRitz *ritz)
{
    free(ritz->G.memory);
    free(ritz->coefficients.memory);
    free(ritz->values);
    free(ritz->swaps);
}

static Tile leading(Tile A, dim_t m, dim_t n)
{
    return tile_part(A, 0, 0, m, n);
}

static Tile used(const RayleighRitz *ritz, Tile A)
{
    return leading(A, ritz->size, ritz->size);
}

/* Inside openblas_enter a kernel gets one thread, so that results do not depend on the threads. */
static FLA_Error run_serially(Check *check, const Kernel *kernel, Arguments arguments,
                              const Tile tiles[])
{
    openblas_enter();

    const FLA_Error status = space_run(host_space(check), kernel, &arguments, tiles);

    openblas_leave();
    return status;
}

/* C := alpha A B + beta C. */
static void multiply(Check *check, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    if (tile_is_empty(A) || tile_is_empty(C))
        tile_scale(everything, beta, C);
    else
        run_serially(check, &gemm_kernel, (Arguments){.alpha = alpha, .beta = beta},
                     (Tile[]){A, B, C});
}

/* B := inv(A) B. */
static void divide(Check *check, FLA_Uplo uplo, Tile A, Tile B)
{
    run_serially(check, &trsm_kernel,
                 (Arguments){.alpha = one, .uplo = uplo, .diag = FLA_NONUNIT_DIAG}, (Tile[]){A, B});
}

static Tile as_coefficients(const RayleighRitz *ritz, Tile C)
{
    const Tile converted = leading(tile_transposed(ritz->coefficients), C.m, C.n);

    copy_tile_to_object(C, 0, 0, object_over(converted, &(Base){0}));
    return converted;
}

Tile rayleigh_ritz_new_columns(const RayleighRitz *ritz, dim_t old, dim_t count)
{
    return leading(ritz->work, old + count, 2 * count);
}

static void set_columns(Tile M, dim_t first, Tile columns)
{
    for (dim_t j = first; j < columns.m; j++) {
        for (dim_t i = 0; i <= j; i++) {
            const Scalar x = tile_get(columns, i, j - first);

            tile_put(M, i, j, i == j ? real_scalar(x.real) : x);
            tile_put(M, j, i, i == j ? real_scalar(x.real) : conjugate_if(true, x));
        }
    }
}

void rayleigh_ritz_extend(Check *check, RayleighRitz *ritz, dim_t old, dim_t count)
{
    const Tile products = rayleigh_ritz_new_columns(ritz, old, count);

    if (!failed(check) && !isfinite(largest_part(products)))
        refuse(check, FLA_NOT_FINITE, "the search directions overflow: scale A and B better");
    if (failed(check))
        return;
    ritz->size = old + count;
    ritz->peak_norm = old > 0 ? ritz->peak_norm : 0;
    set_columns(ritz->G, old, tile_columns(products, 0, count));
    set_columns(ritz->H, old, tile_columns(products, count, count));
    tile_fill(everything, zero, tile_part(ritz->E, 0, old, old + count, count));
    tile_fill(everything, zero, tile_part(ritz->E, old, 0, count, old));
    for (dim_t j = old; j < old + count; j++) {
        if (tile_get(ritz->G, j, j).real < 0)
            refuse(check, FLA_NOT_POSITIVE_DEFINITE,
                   "B is not positive definite: there is an x with x' B x < 0");
    }
}

double rayleigh_ritz_orthogonality(const RayleighRitz *ritz)
{
    double loss = 0;

    for (dim_t j = 0; j < ritz->size; j++) {
        for (dim_t i = 0; i <= j; i++)
            loss = fmax(loss, fabs(modulus(tile_get(ritz->G, i, j)) - (i == j)));
    }
    return loss;
}

double rayleigh_ritz_gram_error(const RayleighRitz *ritz, dim_t first)
{
    double gram_error = 0;

    for (dim_t j = first; j < ritz->size; j++)
        gram_error = fmax(gram_error, tile_get(ritz->E, j, j).real);
    return gram_error;
}

/* 1 over the length of a column of the basis. */
static Scalar normalizer(const RayleighRitz *ritz, dim_t j)
{
    const double square = tile_get(ritz->G, j, j).real;

    return real_scalar(square > 0 ? 1 / sqrt(square) : 0);
}

/* A := L, where A = L L^H. False if it is not positive definite, or the check has failed. */
static bool factor(Check *check, Tile A)
{
    const Arguments lower = {.uplo = FLA_LOWER_TRIANGULAR, .diag = FLA_NONUNIT_DIAG};

    return run_serially(check, &chol_kernel, lower, &A) == FLA_SUCCESS;
}

/* Tests by a Cholesky factorization, which takes a tenth of the time of finding the eigenvalues. */
static bool has_values_above(Check *check, Tile A, double bound, Tile scratch)
{
    tile_copy(everything, A, scratch);
    for (dim_t j = 0; j < A.n; j++)
        tile_put(scratch, j, j, real_scalar(tile_get(A, j, j).real - bound));
    return factor(check, scratch);
}

/* Stathopoulos and Wu's SVQB, on the part of the new columns that is orthogonal to the old ones. */
bool find_orthonormalizer(Check *check, RayleighRitz *ritz, dim_t old, double residual,
                          unsigned attempt, Tile *C)
{
    const double eps = epsilon(ritz->coefficients.type);
    const double safe = pow(eps, 0.2); /* rounding errors grow by up to its reciprocal */
    const double needed = fmax(safe, fmin(100 * eps * ritz->norm / residual, 0.25));
    const double noise = attempt == 0 ? -INFINITY : attempt == 1 ? sqrt(eps) : safe;
    const dim_t count = ritz->size - old;
    const Tile T = leading(ritz->work, old + count, count);
    const Tile U = tile_part(T, old, 0, count, count);
    const Tile Z = tile_part(ritz->G, 0, old, old, count);
    double *values = ritz->values;
    dim_t dropped = 0;

    tile_copy(everything, tile_part(ritz->G, old, old, count, count), U);
    multiply(check, minus_one, tile_adjoint(Z), Z, one, U);
    for (dim_t j = 0; j < count; j++) {
        tile_scale(everything, normalizer(ritz, old + j), tile_columns(U, j, 1));
        tile_scale(everything, normalizer(ritz, old + j), tile_row(U, j));
    }
    if (has_values_above(check, U, needed, tile_part(ritz->work, 0, count, count, count)) ||
        failed(check) || check_status(check, hermitian_eigenpairs(U, values)) != FLA_SUCCESS)
        return false;

    /* The first attempt drops nothing: a direction that cancels in G may still be accurate in S. */
    for (dim_t j = 0; j < count; j++) {
        dropped += fabs(values[j]) < noise && dropped == j;
        tile_scale(everything, real_scalar(1 / sqrt(fmax(fabs(values[j]), eps))),
                   tile_columns(U, j, 1));
        tile_scale(everything, normalizer(ritz, old + j), tile_row(U, j));
    }
    multiply(check, minus_one, Z, U, zero, leading(T, old, count));
    *C = as_coefficients(ritz, tile_columns(T, dropped, count - dropped));
    return true;
}

/* G := L and H := inv(L) H inv(L^H), where G = L L^H. */
static bool reduce(Check *check, Tile G, Tile H)
{
    if (!factor(check, G))
        return false;
    divide(check, FLA_LOWER_TRIANGULAR, G, H);
    divide(check, FLA_LOWER_TRIANGULAR, G, tile_adjoint(H));
    return !failed(check);
}

static double largest_value(const RayleighRitz *ritz)
{
    return fmax(-ritz->values[0], ritz->values[ritz->size - 1]);
}

static bool error_exceeds(const RayleighRitz *ritz, Step step, ErrorLimit limit, double allowed)
{
    const double norm = largest_value(ritz);

    return norm > limit.scaling * step.smallest_row && DBL_EPSILON * norm > allowed;
}

static bool loses_digits(const RayleighRitz *ritz, Step step, ErrorLimit limit)
{
    double smallest = INFINITY;

    for (dim_t j = 0; j < step.x_count; j++)
        smallest = fmin(smallest, fabs(ritz->values[j]));
    return error_exceeds(ritz, step, limit, limit.share * smallest);
}

static bool is_too_inaccurate(const RayleighRitz *ritz, Step step, ErrorLimit limit)
{
    if (step.is_last || isinf(step.residual))
        return loses_digits(ritz, step, limit);
    return error_exceeds(ritz, step, limit, step.residual / 10);
}

static double rayleigh_quotient(const RayleighRitz *ritz, dim_t j)
{
    return tile_get(ritz->H, j, j).real / tile_get(ritz->G, j, j).real;
}

static void swap_rows_and_columns(Tile A, dim_t i, dim_t j)
{
    swap_columns(A, i, j);
    swap_columns(tile_transposed(A), i, j);
}

/* The reduction adds each column to the later ones, so from `first` on the large ones go last. */
static void sort_by_size(RayleighRitz *ritz, dim_t first)
{
    for (dim_t j = first; j < ritz->size; j++) {
        dim_t least = j;

        for (dim_t i = j + 1; i < ritz->size; i++) {
            if (fabs(rayleigh_quotient(ritz, i)) < fabs(rayleigh_quotient(ritz, least)))
                least = i;
        }
        ritz->swaps[j] = least;
        swap_rows_and_columns(used(ritz, ritz->G), j, least);
        swap_rows_and_columns(used(ritz, ritz->H), j, least);
    }
}

/* Puts the rows of C in the order of the basis. */
static void undo_sorting(const RayleighRitz *ritz, Tile C)
{
    for (dim_t j = C.m; j-- > 0;) {
        if (ritz->swaps[j] != j)
            swap_columns(tile_transposed(C), j, ritz->swaps[j]);
    }
}

/* Copy 0 is of G, and copy 1 of H. */
static Tile saved_copy(const RayleighRitz *ritz, dim_t which)
{
    return tile_part(ritz->work, 0, which * ritz->size, ritz->size, ritz->size);
}

static bool solve_by_lapack(Check *check, RayleighRitz *ritz)
{
    const Tile G = used(ritz, ritz->G);
    const Tile H = used(ritz, ritz->H);

    tile_copy(everything, G, saved_copy(ritz, 0));
    tile_copy(everything, H, saved_copy(ritz, 1));
    for (dim_t j = 0; j < G.n; j++)
        ritz->swaps[j] = j;
    return reduce(check, G, H) &&
           check_status(check, hermitian_eigenpairs(H, ritz->values)) == FLA_SUCCESS;
}

static bool solve_again_by_jacobi(Check *check, RayleighRitz *ritz, Step step)
{
    const Tile G = used(ritz, ritz->G);
    const Tile H = used(ritz, ritz->H);
    const bool needs_x_in_place = step.first_active < step.x_count; /* to find its updates */

    tile_copy(everything, saved_copy(ritz, 0), G);
    tile_copy(everything, saved_copy(ritz, 1), H);
    sort_by_size(ritz, needs_x_in_place ? step.x_first + step.x_count : 0);
    if (!reduce(check, G, H))
        return false;
    tile_copy(everything, H, saved_copy(ritz, 1));
    jacobi_eigenpairs(check, saved_copy(ritz, 1), H, ritz->values);
    return !failed(check);
}

/*
 * G := L and H := V, where G = L L^H and V holds the eigenvectors of inv(L) H inv(L^H), for the
 * basis in the order that the swaps give it.
 */
static bool solve_pencil(Check *check, RayleighRitz *ritz, Step step)
{
    if (!solve_by_lapack(check, ritz))
        return false;

    const bool is_strict = step.is_last || ritz->size <= LARGEST_CHEAP_JACOBI;
    const bool needs_jacobi = is_too_inaccurate(ritz, step, is_strict ? strict : lenient);

    ritz->is_rough = !needs_jacobi && loses_digits(ritz, step, strict);
    ritz->norm = largest_value(ritz);
    ritz->peak_norm = fmax(ritz->peak_norm, ritz->norm);
    return !needs_jacobi || solve_again_by_jacobi(check, ritz, step);
}

/*
 * Hetmaniuk and Lehoucq's search directions. The updates of the active vectors are orthonormalized
 * in the span of the other Ritz vectors, which needs no pass over the basis. P is returned in V's
 * coordinates, and H becomes that of [P X].
 */
static void choose_directions(Check *check, RayleighRitz *ritz, Step step, Tile P)
{
    const Tile V = used(ritz, ritz->H);
    const Tile others = tile_columns(V, step.x_count, V.n - step.x_count);
    const Tile moves = leading(ritz->work, V.m, P.n);
    const Tile Q = tile_part(ritz->work, 0, P.n, others.n, P.n);
    const Tile HQ = leading(ritz->work, others.n, P.n);

    if (P.n > 0) {
        tile_copy(everything, tile_columns(V, step.first_active, P.n), moves);
        tile_fill(everything, zero, tile_part(moves, step.x_first, 0, step.x_count, P.n));
        multiply(check, one, tile_adjoint(others), moves, zero, Q);
        if (!failed(check))
            check_status(check, householder_basis(Q));
        multiply(check, one, others, Q, zero, P);
        tile_copy(everything, Q, HQ);
        for (dim_t i = 0; i < HQ.m; i++)
            tile_scale(everything, real_scalar(ritz->values[step.x_count + i]), tile_row(HQ, i));
    }
    tile_fill(everything, zero, V);
    multiply(check, one, tile_adjoint(Q), HQ, zero, leading(V, P.n, P.n));
    for (dim_t j = 0; j < step.x_count; j++)
        tile_put(V, P.n + j, P.n + j, real_scalar(ritz->values[j]));
}

/* Each step adds new rounding errors to G, and then transforms all its errors: E := C^H E C. */
static void add_rounding(const RayleighRitz *ritz)
{
    const double eps = epsilon(ritz->coefficients.type);

    for (dim_t j = 0; j < ritz->size; j++)
        tile_put(ritz->E, j, j,
                 scalar_sum(tile_get(ritz->E, j, j), scalar_times(eps, tile_get(ritz->G, j, j))));
}

static void carry_errors(Check *check, const RayleighRitz *ritz, Tile C)
{
    const Tile E = used(ritz, ritz->E);
    const Tile EC = leading(ritz->work, C.m, C.n);

    multiply(check, one, E, C, zero, EC);
    multiply(check, one, tile_adjoint(C), EC, zero, leading(E, C.n, C.n));
}

bool rayleigh_ritz(Check *check, RayleighRitz *ritz, Step step, Tile *C)
{
    const dim_t size = ritz->size;
    const dim_t p = min_dim(step.x_count - step.first_active, size - step.x_count);
    const Tile PX = tile_part(ritz->work, 0, ritz->G.n, size, p + step.x_count);

    add_rounding(ritz);
    if (failed(check) || !solve_pencil(check, ritz, step))
        return false;
    tile_copy(everything, leading(ritz->H, size, step.x_count), tile_columns(PX, p, step.x_count));
    choose_directions(check, ritz, step, tile_columns(PX, 0, p));
    divide(check, FLA_UPPER_TRIANGULAR, tile_adjoint(used(ritz, ritz->G)), PX);
    undo_sorting(ritz, PX);
    carry_errors(check, ritz, PX);
    ritz->size = PX.n;
    tile_fill(everything, zero, used(ritz, ritz->G));
    tile_fill(main_diagonal, one, used(ritz, ritz->G));
    *C = as_coefficients(ritz, PX);
    return true;
}
