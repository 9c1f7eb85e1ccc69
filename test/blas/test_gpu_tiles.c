/* Double precision on device memory, at the sizes where a Hopper uses its tiled kernels. */
#include "support/kernel_matrices.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

enum {
    ORDER = 2003, /* its last tile ends within a strip */
    PROBES = 3
};

static Program program;

static Mirror on_device(Trial *trial, Dense A)
{
    return random_mirror(&program, program.streams[0], trial, A);
}

/* Solves T X = 2 B, or its transpose. Some rows are so large or small that they must be divided. */
static void try_solve(dim_t n, dim_t sides, unsigned variant)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, n + variant);
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const FLA_Trans turn = variant / 2 % 2 ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE;
    const FLA_Diag diag = variant % 3 == 2 ? FLA_UNIT_DIAG : NONUNIT;
    const Dense T = random_triangle(FLA_DOUBLE, uplo, diag, n, &trial.seed);
    const Dense few = random_matrix(FLA_DOUBLE, n, PROBES, &trial.seed);

    describe_case("order %lu, %lu sides, variant %u", n, sides, variant);
    for (dim_t i = 5; variant % 3 == 1 && i < n; i += 83) {
        const double scale = i % 2 ? 0x1p1012 : 0x1p-1012;

        for (dim_t j = 0; j < n; j++)
            AT(T, i, j) *= scale;
        for (dim_t j = 0; j < PROBES; j++)
            AT(few, i, j) *= scale;
    }

    const Mirror t[] = {on_device(&trial, T),
                        on_device(&trial, op(turn, repeated_columns(few, sides)))};

    assert_success(FLA_Trsm(turn == FLA_TRANSPOSE ? FLA_RIGHT : FLA_LEFT, uplo, turn, diag, FLA_TWO,
                            t[0].device, t[1].device));

    const Dense X = op(turn, device_contents(t[1]));
    const Dense first = {n, PROBES, X.at};

    assert_under("the backward error",
                 componentwise_error(as_triangle(uplo, diag, T), first, combined(2, few, 0, few)),
                 30 * epsilon_of(FLA_DOUBLE));
    assert_small(FLA_DOUBLE, combined(1, X, -1, repeated_columns(first, sides)), norm(X));
    free_mirrors(t, COUNT(t));
    trial_end(&trial);
}

static void wide_solves_are_stable_in_each_component(void **state)
{
    static const dim_t shapes[][2] = {{257, 12301}, {400, 7936}, {1711, 1901}};

    program = program_begin(state);
    for (unsigned k = 0; k < 6 * COUNT(shapes); k++)
        try_solve(shapes[k / 6][0], shapes[k / 6][1], k % 6 + k / 6);
    try_solve(4100, 1025, 1); /* past one launch */
    program_end(&program);
}

/* The residuals are taken on a few random vectors, which any wrong element would spoil. */
static void try_kernel_matrix(unsigned kind, FLA_Uplo uplo)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 2 * kind + (uplo == LOWER));
    const double unit = ORDER * epsilon_of(FLA_DOUBLE) / 2;
    const Dense K = kernel_matrix(FLA_DOUBLE, kind, ORDER);
    const Dense V = random_matrix(FLA_DOUBLE, ORDER, PROBES, &trial.seed);
    const Mirror A = on_device(&trial, only_triangle(uplo, NONUNIT, K));

    describe_case("kind %u, uplo %d", kind, uplo);
    assert_success(FLA_Chol(uplo, A.device));

    const Dense T = as_triangle(uplo, NONUNIT, device_contents(A));
    const Dense L = op(uplo == LOWER ? FLA_NO_TRANSPOSE : FLA_TRANSPOSE, T);
    const Dense KV = times(L, times(op(FLA_TRANSPOSE, L), V));

    assert_under("the ratio of L L' - K",
                 norm(combined(1, KV, -1, times(K, V))) / (unit * norm(K) * norm(V)), 1);
    assert_success(FLA_Trinv(uplo, NONUNIT, A.device));

    const Dense stored = device_contents(A);
    const Dense X = as_triangle(uplo, NONUNIT, stored);

    assert_same(stored, only_triangle(uplo, NONUNIT, X));
    assert_under(
        "the ratio of X T - I",
        norm(combined(1, times(X, times(T, V)), -1, V)) / (unit * norm(X) * norm(T) * norm(V)), 1);
    free_mirrors(&A, 1);
    trial_end(&trial);
}

static void kernel_matrices_are_factored_and_inverted(void **state)
{
    program = program_begin(state);
    for (unsigned k = 0; k < 2 * KERNEL_KINDS; k++)
        try_kernel_matrix(k / 2, all_uplos[k % 2]);
    program_end(&program);
}

/* At the edges of strips and tiles. The last row would fail by itself too. */
static void the_first_bad_pivot_is_reported(void **state)
{
    static const dim_t rows[] = {0, 15, 16, 127, 128, 1000, ORDER - 2, ORDER - 1};
    static const double pivots[] = {0, -1, NAN};

    program = program_begin(state);
    for (size_t k = 0; k < COUNT(rows); k++) {
        Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, k);
        const Dense D = identity(ORDER);

        AT(D, ORDER - 1, ORDER - 1) = -1;
        AT(D, rows[k], rows[k]) = pivots[k % COUNT(pivots)];

        const Mirror A = on_device(&trial, D);

        assert_status(FLA_Chol(all_uplos[k % 2], A.device), (FLA_Error)rows[k]);
        free_mirrors(&A, 1);
        trial_end(&trial);
    }
    program_end(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(wide_solves_are_stable_in_each_component, one_gpu),
        ON_MACHINE(kernel_matrices_are_factored_and_inverted, one_gpu),
        ON_MACHINE(the_first_bad_pivot_is_reported, one_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
