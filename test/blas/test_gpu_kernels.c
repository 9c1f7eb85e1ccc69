/* The devices' kernels whole, on device memory, at the sizes where they change their method. */
#include "base/elements.h"
#include "base/object.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

static Program program;

static Mirror on_device(Trial *trial, Dense A)
{
    return random_mirror(&program, program.streams[0], trial, A);
}

static dim_t sides;

static void try_solve(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant / 4 % 2];
    const FLA_Trans trans = all_transes[random_below(&trial->seed, 4)];
    const FLA_Diag diag = all_diags[random_below(&trial->seed, 2)];
    const Dense stored = random_triangle(trial->type, uplo, diag, n, &trial->seed);
    const Dense few = random_matrix(trial->type, n, min(sides, 3), &trial->seed);
    const Mirror A = on_device(trial, stored);
    const Mirror B = on_device(trial, repeated_columns(few, sides));

    assert_success(FLA_Trsm(FLA_LEFT, uplo, trans, diag, FLA_TWO, A.device, B.device));

    const Dense X = device_contents(B);
    const Dense first = {n, few.n, X.at};

    assert_under("the backward error",
                 componentwise_error(op(trans, as_triangle(uplo, diag, stored)), first,
                                     combined(2, few, 0, few)),
                 30 * epsilon_of(trial->type));
    assert_small(trial->type, combined(1, X, -1, repeated_columns(first, sides)), norm(X));
    free_mirrors((Mirror[]){A, B}, 2);
}

static void solves_fit_any_shape(void **state)
{
    static const dim_t orders[] = {15, 16, 17, 127, 128, 129, 257, 401};
    static const dim_t widths[] = {1, 2, 9, 1000, 5003}; /* the last has more blocks than a card */

    program = program_begin(state);
    for (size_t k = 0; k < COUNT(orders) * COUNT(widths); k++) {
        sides = widths[k % COUNT(widths)];
        for_each_large_trial(try_solve, sides < 1000 ? 8 : 4, orders[k / COUNT(widths)]);
    }
    program_end(&program);
}

/* Blocks wait for a number that is not all ones, and these would be. */
static void try_nan_of_all_ones(Trial *trial, dim_t n, unsigned variant)
{
    FLA_Obj host;

    assert_success(FLA_Obj_create(trial->type, n, n, 0, 0, &host));
    memset(FLA_Obj_buffer_at_view(host), 0xff, n * n * FLA_Obj_elem_size(host));

    const Mirror A = on_device(trial, identity(n));
    const Mirror B = mirror_of(&program, program.streams[0], host);

    if (variant < 4)
        assert_success(FLA_Trsm(FLA_LEFT, LOWER, FLA_NO_TRANSPOSE, FLA_UNIT_DIAG, FLA_ONE, A.device,
                                B.device));
    else
        assert_status(FLA_Chol(LOWER, B.device), 0);
    assert_true(isnan(creal(AT(device_contents(B), n - 1, 0))));
    free_mirrors((Mirror[]){A, B}, 2);
    FLA_Obj_free(&host);
}

static void no_nan_stalls_a_kernel(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_nan_of_all_ones, 8, 300);
    program_end(&program);
}

typedef enum BandKind {
    DOMINANT,       /* segments soon forget how they began */
    SCALED_ROWS,    /* the same, but no norm sees the small rows */
    SLOW_TO_FORGET, /* the seams are nearly right, and must be refused */
    FADING,         /* the solution dies away, and only its small parts show a bad seam */
    BAND_KINDS
} BandKind;

/* Row i of a lower band, as the k + 1 numbers that end on its diagonal. */
static Dense band_rows(Trial *trial, BandKind kind, dim_t k, dim_t n)
{
    const bool narrow = epsilon_of(trial->type) > DBL_EPSILON;
    const Dense rows = random_matrix(trial->type, k + 1, n, &trial->seed);

    for (dim_t i = 0; i < n; i++) {
        const double scale =
            kind == SCALED_ROWS ? exp2((narrow ? 20 : 300) * random_signed(&trial->seed)) : 1;

        for (dim_t d = 0; d < k; d++)
            AT(rows, d, i) *= kind < SLOW_TO_FORGET ? scale / (double)(4 * k) : 0;
        AT(rows, k, i) = scale;
        if (kind == SLOW_TO_FORGET)
            AT(rows, k - 1, i) = -pow(1000 * epsilon_of(trial->type), 1.0 / 512);
        if (kind == FADING)
            AT(rows, k - 1, i) = narrow ? -0.999 : -0.95;
    }
    return rounded(trial->type, rows);
}

/* As componentwise_error, for those rows. */
static double band_error(Dense rows, Dense X, Dense B)
{
    const dim_t k = rows.m - 1;
    double worst = 0;

    for (dim_t at = 0; at < X.m * X.n; at++) {
        const dim_t i = at % X.m;
        long double complex residual = B.at[at];
        double size = 0;

        for (dim_t back = 0; back <= min(k, i); back++) {
            residual -= (long double complex)AT(rows, k - back, i) * X.at[at - back];
            size += cabs(AT(rows, k - back, i) * X.at[at - back]);
        }
        worst = larger_or_nan(worst, residual == 0 ? 0 : (double)cabsl(residual) / size);
    }
    return worst;
}

static Dense backwards(Dense A)
{
    const Dense B = zeros(A.m, A.n);

    for (dim_t k = 0; k < A.m * A.n; k++)
        B.at[k] = A.at[A.m * A.n - 1 - k];
    return B;
}

/* Rows of a lower band are the storage of its transpose. Read backwards, it is an upper one. */
static void try_long_band(Trial *trial, dim_t n, unsigned variant)
{
    const BandKind kind = variant / 4 % BAND_KINDS;
    const bool backward = variant / 16 % 2;
    const dim_t k = (dim_t[]){1, 5, 8}[random_below(&trial->seed, 3)];
    const Dense rows = band_rows(trial, kind, k, n);
    const Dense B = random_matrix(trial->type, n, variant / 32 ? 3 : 1, &trial->seed);

    for (dim_t at = 0; at < n * B.n; at++)
        B.at[at] *= kind == FADING && at % n > 0 ? 0 : AT(rows, k, at % n);

    const Dense b = rounded(trial->type, B);
    const Dense stored = op(FLA_CONJ_NO_TRANSPOSE, backward ? backwards(rows) : rows);
    const Mirror AB = on_device(trial, stored);
    const Mirror X = on_device(trial, backward ? backwards(b) : b);

    assert_success(FLA_Tbsv(backward ? LOWER : FLA_UPPER_TRIANGULAR, FLA_CONJ_TRANSPOSE, NONUNIT,
                            AB.device, X.device));
    assert_under("the backward error",
                 band_error(rows, backward ? backwards(device_contents(X)) : device_contents(X), b),
                 30 * epsilon_of(trial->type));
    free_mirrors((Mirror[]){AB, X}, 2);
}

static void long_bands_are_stable_in_each_component(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_long_band, 64, 9001);
    program_end(&program);
}

/* Whole numbers keep these exact: L is all ones, so L L' holds min(i, j) + 1. */
static Mirror counting_mirror(FLA_Datatype type, dim_t n, bool is_factor)
{
    FLA_Obj host;

    assert_success(FLA_Obj_create(type, n, n, 0, 0, &host));
    assert_success(FLA_Set(FLA_ONE, host));
    for (dim_t k = 1; k < n && !is_factor; k++) {
        tile_fill(everything, (Scalar){(double)k + 1, 0}, tile_part(tile_of(host), k, k, n - k, 1));
        tile_fill(everything, (Scalar){(double)k + 1, 0}, tile_part(tile_of(host), k, k, 1, n - k));
    }
    return mirror_of(&program, program.streams[0], host);
}

static void free_counting_mirror(Mirror mirror)
{
    free_mirrors(&mirror, 1);
    FLA_Obj_free(&mirror.whole_host);
}

/* That the triangle holds these on its diagonal, beside it, and everywhere else. */
static void assert_diagonals(Mirror mirror, FLA_Uplo uplo, const double values[3])
{
    bring_home(mirror);

    const Tile A = uplo == LOWER ? tile_of(mirror.host) : tile_transposed(tile_of(mirror.host));

    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = j; i < A.m; i++) {
            const Scalar a = tile_get(A, i, j);

            if (a.real != values[min(i - j, 2)] || a.imag != 0)
                fail_msg("element (%lu, %lu) is %g%+gi", i, j, a.real, a.imag);
        }
    }
}

static void try_large_factors(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant / 2 % 2];
    const Mirror A = counting_mirror(trial->type, n, false);

    assert_success(FLA_Chol(uplo, A.device));
    assert_diagonals(A, uplo, (double[]){1, 1, 1});
    assert_success(FLA_Trinv(uplo, NONUNIT, A.device));
    assert_diagonals(A, uplo, (double[]){1, -1, 0});
    free_counting_mirror(A);
}

static void try_late_failures(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const dim_t row = n - 70;
    Mirror A = counting_mirror(trial->type, n, false);
    FLA_Obj host = A.whole_host;

    free_mirrors(&A, 1);
    tile_put(tile_of(host), row, row, zero);
    A = mirror_of(&program, program.streams[0], host);
    assert_status(FLA_Trinv(uplo, NONUNIT, A.device), (FLA_Error)row);
    assert_success(FLA_Obj_create_copy_of(FLA_NO_TRANSPOSE, A.host, &host));
    bring_home(A);
    assert_true(FLA_Obj_equals(A.host, host));
    assert_status(FLA_Chol(uplo, A.device), (FLA_Error)row);
    FLA_Obj_free(&host);
    free_counting_mirror(A);
}

/* Past one leaf of Chol, one panel of Trinv, and one launch of Trsv. */
static void large_triangles_come_in_pieces(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_large_factors, 4, 5901);
    for_each_large_trial(try_late_failures, 2, 5901);

    const Mirror A = counting_mirror(FLA_FLOAT, 34001, true);
    Trial trial = trial_begin(FLA_FLOAT, FORM_FLAT, 1);
    const Dense ones = repeated_columns(identity(1), 34001);
    const Dense b = zeros(ones.n, 1);

    for (dim_t i = 0; i < b.m; i++)
        b.at[i] = (double)i + 1;
    for (int k = 0; k < 2; k++) {
        const Mirror x = on_device(&trial, k ? backwards(b) : b);

        assert_success(
            FLA_Trsv(LOWER, k ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE, NONUNIT, A.device, x.device));
        assert_same(device_contents(x), op(FLA_TRANSPOSE, ones));
        free_mirrors(&x, 1);
    }
    trial_end(&trial);
    free_counting_mirror(A);
    program_end(&program);
}

static Mirror whole_numbers(Trial *trial, dim_t m, dim_t n)
{
    FLA_Obj host;

    assert_success(FLA_Obj_create(FLA_DOUBLE_COMPLEX, m, n, 0, 0, &host));
    for (dim_t k = 0; k < m * n; k++)
        FLA_DOUBLE_COMPLEX_PTR(host)
    [k] = (dcomplex){(double)random_below(&trial->seed, 9) - 4,
                     (double)random_below(&trial->seed, 9) - 4};
    return mirror_of(&program, program.streams[0], host);
}

/* Exact in any order of addition, so the host's product must be the same to the bit. */
static void try_odd_product(Trial *trial, dim_t k, unsigned variant)
{
    const FLA_Trans transes[] = {FLA_NO_TRANSPOSE, FLA_TRANSPOSE, FLA_CONJ_TRANSPOSE};
    const FLA_Trans a = transes[variant % 3];
    const FLA_Trans b = transes[variant / 3];
    const dim_t m = 1001;
    const dim_t n = 1103;
    Mirror t[] = {a == FLA_NO_TRANSPOSE ? whole_numbers(trial, m, k) : whole_numbers(trial, k, m),
                  b == FLA_NO_TRANSPOSE ? whole_numbers(trial, k, n) : whole_numbers(trial, n, k),
                  whole_numbers(trial, m, n)};

    assert_success(FLA_Gemm(a, b, FLA_TWO, t[0].device, t[1].device, FLA_THREE, t[2].device));
    assert_success(FLA_Gemm(a, b, FLA_TWO, t[0].host, t[1].host, FLA_THREE, t[2].host));

    const Dense expected = contents(t[2].host);

    assert_same(device_contents(t[2]), expected);
    free_packed_mirrors(t, COUNT(t));
}

/* Past one panel of the copies that align them. */
static void complex_products_may_have_odd_strides(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_odd_product, 9, 2201);
    program_end(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(solves_fit_any_shape, one_gpu),
        ON_MACHINE(solves_fit_any_shape, one_opencl_device),
        ON_MACHINE(no_nan_stalls_a_kernel, one_gpu),
        ON_MACHINE(long_bands_are_stable_in_each_component, one_gpu),
        ON_MACHINE(complex_products_may_have_odd_strides, one_gpu),
        ON_MACHINE(large_triangles_come_in_pieces, one_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
