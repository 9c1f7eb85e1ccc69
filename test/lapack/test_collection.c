/* The Cholesky and LU factors of the matrices in TRIFLAME_TEST_DATA, as triangles to work with. */
#include "support/lu_checks.h"
#include "support/machines.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

static FLA_Obj read_matrix(const char *name, bool in_single)
{
    const char *data = getenv("TRIFLAME_TEST_DATA");
    char path[4096];
    FLA_Obj A;
    FLA_Obj narrow;

    if (!data || !*data)
        skip_because("TRIFLAME_TEST_DATA is not set");
    snprintf(path, sizeof path, "%s/matrices/%s.mtx", data, name);
    assert_success(FLA_Obj_read_file(path, &A));
    if (!in_single)
        return A;
    assert_success(FLA_Obj_create(FLA_Obj_is_real(A) ? FLA_FLOAT : FLA_COMPLEX, FLA_Obj_length(A),
                                  FLA_Obj_width(A), 0, 0, &narrow));
    assert_success(FLA_Copy(A, narrow));
    FLA_Obj_free(&A);
    return narrow;
}

/* Solves for one vector and for a matrix, and inverts the triangle in place. */
static void assert_stable(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    Trial trial = trial_begin(FLA_Obj_datatype(A), FORM_FLAT, 1);
    const Dense T = as_triangle(uplo, diag, contents(A));
    const double n = (double)T.m;

    for (dim_t sides = 1; sides <= 2; sides++) {
        const Dense B =
            rounded(trial.type, times(T, random_matrix(trial.type, T.m, sides, &trial.seed)));
        const FLA_Obj X = operand(&trial, B);

        assert_success(FLA_Trsm(FLA_LEFT, uplo, FLA_NO_TRANSPOSE, diag, FLA_ONE, A, X));
        assert_under("the backward error", componentwise_error(T, contents(X), B),
                     n * epsilon_of(trial.type));
    }
    assert_success(FLA_Trinv(uplo, diag, A));

    const Dense X = as_triangle(uplo, diag, contents(A));
    const Dense p = random_matrix(trial.type, T.m, 1, &trial.seed);
    const double scale = norm(T) * norm(X) * norm(p);

    assert_small(trial.type, combined(1, times(T, times(X, p)), -1, p), scale);
    assert_small(trial.type, combined(1, times(X, times(T, p)), -1, p), scale);
    trial_end(&trial);
}

static void try_cholesky(const char *name, bool in_single)
{
    FLA_Obj A = read_matrix(name, in_single);
    const FLA_Datatype type = FLA_Obj_datatype(A);
    const Dense given = contents(A);
    const Dense p = random_matrix(type, given.m, 1, &(uint64_t){1});

    describe_case("the Cholesky factor of %s, type %d", name, type);
    assert_success(FLA_Chol(LOWER, A));

    const Dense L = as_triangle(LOWER, NONUNIT, contents(A));
    const Dense halfway = op(FLA_CONJ_TRANSPOSE, times(op(FLA_CONJ_TRANSPOSE, p), L));

    assert_small(type, combined(1, times(L, halfway), -1, times(given, p)), norm(given) * norm(p));
    forget_matrices();
    assert_stable(LOWER, NONUNIT, A);
    FLA_Obj_free(&A);
}

static void try_lu(const char *name, bool in_single)
{
    FLA_Obj A = read_matrix(name, in_single);
    Trial trial = trial_begin(FLA_Obj_datatype(A), FORM_FLAT, 1);
    const Dense given = contents(A);
    const Dense B = random_matrix(trial.type, given.m, 2, &trial.seed);
    const FLA_Obj p = pivot_operand(&trial, given.m);
    const FLA_Obj X = operand(&trial, B);

    describe_case("the LU factors of %s, type %d", name, trial.type);
    assert_success(FLA_LU_piv(A, p));
    assert_factors(trial.type, given, contents(A), pivots_in(p));
    assert_success(FLA_LU_piv_solve(A, p, X, X));
    assert_solution(trial.type, given, contents(X), B);

    const FLA_Obj inverse = operand(&trial, contents(A));

    assert_success(FLA_LU_piv_inv(inverse, p));
    assert_inverse(trial.type, given, contents(inverse));
    trial_end(&trial);
    assert_stable(LOWER, FLA_UNIT_DIAG, A);
    assert_stable(FLA_UPPER_TRIANGULAR, NONUNIT, A);
    FLA_Obj_free(&A);
}

static void cholesky_factors_are_handled_stably(void **state)
{
    use_machine_at_scale(state);
    try_cholesky("lund_a", true);
    try_cholesky("lund_a", false);
    try_cholesky("1138_bus", true);
    try_cholesky("mhd1280b", false);
    try_cholesky("bcsstk13", false);
}

static void lu_factors_are_handled_stably(void **state)
{
    use_machine_at_scale(state);
    try_lu("pores_1", true);
    try_lu("pores_1", false);
    try_lu("lund_a", true);
    try_lu("1138_bus", false);
    try_lu("mhd1280b", false);
}

static void assert_same_product(FLA_Datatype type, FLA_Obj factor, Dense A, double sign, Dense X)
{
    const Dense L = as_triangle(LOWER, NONUNIT, contents(factor));
    const Dense p = random_matrix(type, A.m, 1, &(uint64_t){2});
    const Dense row = op(FLA_CONJ_TRANSPOSE, p);
    const Dense expected =
        combined(1, times(A, p), sign, times(X, op(FLA_CONJ_TRANSPOSE, times(row, X))));

    assert_small(type, combined(1, times(L, op(FLA_CONJ_TRANSPOSE, times(row, L))), -1, expected),
                 norm(A) * norm(p));
}

/* The matrix is factored as a band. Half of three of the factor's columns is then added, and taken
 * away twice. */
static void try_changes(const char *name, bool in_single, dim_t bandwidth)
{
    FLA_Obj A = read_matrix(name, in_single);
    Trial trial = trial_begin(FLA_Obj_datatype(A), FORM_FLAT, 1);
    const Dense given = contents(A);
    const FLA_Obj AB = operand(&trial, band_storage(LOWER, bandwidth, given));

    describe_case("changes of %s, type %d", name, trial.type);
    assert_success(FLA_Chol_band(LOWER, AB));

    const Dense band = contents(AB);
    const Dense L = zeros(given.m, given.n);

    for (dim_t j = 0; j < L.n; j++)
        memcpy(&AT(L, j, j), &AT(band, 0, j), min(band.m, L.n - j) * sizeof *L.at);

    const Dense columns = {L.m, 3, &AT(L, 0, L.n / 2)};
    const Dense X = combined(0.5, columns, 0, columns);
    const FLA_Obj factor = operand(&trial, L);
    const FLA_Obj vectors = operand(&trial, X);

    assert_same_product(trial.type, factor, given, 0, X);
    assert_success(FLA_Chol_update(LOWER, factor, vectors));
    assert_same_product(trial.type, factor, given, 1, X);
    assert_success(FLA_Chol_downdate(LOWER, factor, vectors));
    assert_success(FLA_Chol_downdate(LOWER, factor, vectors));
    assert_same_product(trial.type, factor, given, -1, X);
    FLA_Obj_free(&A);
    trial_end(&trial);
}

static void factors_are_banded_and_changed_stably(void **state)
{
    use_machine_at_scale(state);
    try_changes("lund_a", true, 23);
    try_changes("1138_bus", false, 1030);
    try_changes("mhd1280b", false, 43);
}

/* The condition is NumPy's, from the explicit inverse. */
static void try_condition(const char *name, bool is_definite, double condition)
{
    FLA_Obj A = read_matrix(name, false);
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj rcond = scalar_operand(&trial, NAN);
    FLA_Obj p;

    describe_case("the condition of %s", name);
    assert_success(FLA_Obj_create(FLA_INT, A.m, 1, 0, 0, &p));
    assert_success(is_definite ? FLA_Chol(LOWER, A) : FLA_LU_piv(A, p));
    assert_success(is_definite ? FLA_Chol_rcond(LOWER, A, FLA_ZERO, rcond)
                               : FLA_LU_rcond(FLA_NO_TRANSPOSE, A, FLA_ZERO, rcond));

    const double ratio = creal(AT(contents(rcond), 0, 0)) * condition;

    assert_under("the estimate over the true rcond", ratio, 1.5);
    assert_under("the true rcond over the estimate", 1 / ratio, 1.001);
    FLA_Obj_free(&A);
    FLA_Obj_free(&p);
    trial_end(&trial);
}

static void conditions_are_found(void **state)
{
    use_machine_at_scale(state);
    try_condition("lund_a", true, 5.44296e+06);
    try_condition("lund_a", false, 5.44296e+06);
    try_condition("1138_bus", true, 1.22842e+07);
    try_condition("mhd1280b", true, 5.98783e+12);
    try_condition("pores_1", false, 4.21881e+06);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_REAL_MACHINES(cholesky_factors_are_handled_stably),
        ON_REAL_MACHINES(lu_factors_are_handled_stably),
        ON_MACHINE(factors_are_banded_and_changed_stably, the_cpu),
        ON_MACHINE(factors_are_banded_and_changed_stably, one_gpu),
        ON_MACHINE(conditions_are_found, the_cpu),
        ON_MACHINE(conditions_are_found, one_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
