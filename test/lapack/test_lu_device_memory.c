/* LU on a program's own device memory. */
#include "support/device.h"
#include "support/lu_checks.h"
#include "support/program.h"

static const Dense no_pivots;

static Mirror pivot_mirror(const Program *program, Trial *trial, Dense pivots)
{
    const FLA_Obj p = pivot_operand(trial, pivots.m);

    set_pivots(p, pivots);
    return mirror_of(program, program->streams[1], p);
}

static Dense fetched(Mirror A)
{
    bring_home(A);
    return contents(A.host);
}

static Dense fetched_pivots(Mirror p)
{
    bring_home(p);
    return pivots_in(p.host);
}

static void try_square(const Program *program, Trial *trial, Dense given, Mirror A, Mirror p)
{
    const Dense B = random_matrix(trial->type, given.m, 1 + given.m % 3, &trial->seed);
    const Mirror X = random_mirror(program, program->streams[2], trial, B);

    assert_success(FLA_LU_piv_solve(A.device, p.device, X.device, X.device));
    assert_solution(trial->type, given, fetched(X), B);
    assert_success(FLA_LU_piv_inv(A.device, p.device));
    assert_inverse(trial->type, given, fetched(A));
    free_mirrors(&X, 1);
}

/* The seed chooses the layouts, and whether the call is FLASH's. */
static void try_pivoted(const Program *program, FLA_Datatype type, dim_t m, dim_t n, uint64_t seed)
{
    Trial trial = trial_begin(tested_type(type), FORM_FLAT, seed);
    const MatrixKind kind = m > 2000 ? GRADED_ROWS : (MatrixKind)(seed % MATRIX_KINDS);
    const Dense given = matrix_of_kind(kind, trial.type, m, n, &trial.seed);
    const Mirror A = random_mirror(program, program->streams[0], &trial, given);
    const Mirror p = pivot_mirror(program, &trial, zeros(min(m, n), 1));

    describe_case("type %d, %lu by %lu, seed %lu", trial.type, m, n, seed);

    const FLA_Error status = (seed % 2 ? FLASH_LU_piv : FLA_LU_piv)(A.device, p.device);
    const Dense factors = fetched(A);

    assert_status(status, first_zero_of(factors));
    assert_factors(trial.type, given, factors, fetched_pivots(p));
    if (m == n && kind != LOW_RANK)
        try_square(program, &trial, given, A, p);
    free_mirrors((Mirror[]){A, p}, 2);
    trial_end(&trial);
}

static void try_unpivoted(const Program *program, FLA_Datatype type, dim_t m, dim_t n,
                          uint64_t seed)
{
    Trial trial = trial_begin(tested_type(type), FORM_FLAT, seed);
    const Dense given = dominant_matrix(trial.type, m, n, &trial.seed);
    const Dense B = random_matrix(trial.type, m, 2, &trial.seed);
    const Mirror A = random_mirror(program, program->streams[0], &trial, given);
    const Mirror X = random_mirror(program, program->streams[1], &trial, B);

    assert_success(FLA_LU_nopiv(A.device));
    assert_factors(trial.type, given, fetched(A), no_pivots);
    if (m == n) {
        assert_success(FLA_LU_nopiv_solve(A.device, X.device, X.device));
        assert_solution(trial.type, given, fetched(X), B);
    }
    free_mirrors((Mirror[]){A, X}, 2);
    trial_end(&trial);
}

static void any_shape_and_layout_is_factored(void **state)
{
    static const dim_t shapes[][2] = {{1, 1}, {2, 2},  {33, 33},  {1, 9},
                                      {9, 1}, {7, 50}, {100, 33}, {65, 65}};
    const Program program = program_begin(state);

    for (uint64_t k = 0; k < COUNT(shapes) * 20; k++) {
        const dim_t *shape = shapes[k / 20];

        FLASH_Queue_set_block_size(k % 3 == 0 ? 2 * TEST_BLOCK : 0);
        try_pivoted(&program, all_types[k / 5 % 4], shape[0], shape[1], k);
        try_unpivoted(&program, all_types[k / 5 % 4], shape[0], shape[1], k);
    }
    program_end(&program);
}

static void large_matrices_are_factored(void **state)
{
    const Program program = program_begin(state);

    for (uint64_t k = 0; k < 5; k++) {
        try_pivoted(&program, all_types[k % 4], 300, 300, k);
        try_unpivoted(&program, all_types[k % 4], 300, 300, k);
    }
    try_pivoted(&program, FLA_DOUBLE, 1100, 1100, 0);
    try_pivoted(&program, FLA_COMPLEX, 300, 1100, 1);
    try_pivoted(&program, FLA_DOUBLE, 70000, 40, 2);
    program_end(&program);
}

/* On both sides of the heights at which CUDA's panel takes more blocks, and leaves the registers.
 */
static void panels_of_every_height_are_factored(void **state)
{
    static const dim_t heights[] = {512, 513, 8192, 8193, 20000, 65536, 65537};
    const Program program = program_begin(state);

    for (unsigned k = 0; k < COUNT(heights); k++)
        try_pivoted(&program, all_types[k % 4], heights[k], 35, k);
    program_end(&program);
}

static void a_singular_lu_is_completed(void **state)
{
    const Program program = program_begin(state);

    for (uint64_t k = 0; k < 12; k++) {
        Trial trial = trial_begin(tested_type(all_types[k % 4]), FORM_FLAT, k);
        const Dense given = random_matrix(trial.type, 90, 90, &trial.seed);

        for (dim_t i = 0; i < given.m; i++)
            AT(given, i, 7 * k) = AT(given, i, 88) = 0;

        const Mirror A = random_mirror(&program, program.streams[0], &trial, given);
        const Mirror p = pivot_mirror(&program, &trial, zeros(given.m, 1));

        assert_status(FLA_LU_piv(A.device, p.device), 7 * k);

        const Dense factors = fetched(A);

        assert_factors(trial.type, given, factors, fetched_pivots(p));
        assert_status(FLA_LU_piv_inv(A.device, p.device), 7 * k);
        assert_same(fetched(A), factors);
        free_mirrors((Mirror[]){A, p}, 2);
        trial_end(&trial);
    }
    program_end(&program);
}

static void try_special(const Program *program, Dense given, FLA_Error status, Dense expected)
{
    Trial trial = trial_begin(tested_type(FLA_DOUBLE), FORM_FLAT, given.m);
    const Mirror A = random_mirror(program, program->streams[0], &trial, given);
    const Mirror p = pivot_mirror(program, &trial, zeros(given.m, 1));

    assert_status(FLA_LU_piv(A.device, p.device), status);
    assert_same(fetched(A), expected);
    permuted(fetched_pivots(p), given); /* which checks their range */
    free_mirrors((Mirror[]){A, p}, 2);
    trial_end(&trial);
}

static void ones_subnormals_and_nans_are_factored(void **state)
{
    const Program program = program_begin(state);
    const double tiny = tested_type(FLA_DOUBLE) == FLA_DOUBLE ? 0x1p-1030 : 0x1p-135;

    try_special(&program, matrix_of(3, 3, (double[]){1, 1, 1, 1, 1, 1, 1, 1, 1}), 1,
                matrix_of(3, 3, (double[]){1, 1, 1, 1, 0, 0, 1, 0, 0}));
    try_special(&program, matrix_of(2, 2, (double[]){2 * tiny, tiny, tiny, 2 * tiny}), FLA_SUCCESS,
                matrix_of(2, 2, (double[]){2 * tiny, tiny, 0.5, 1.5 * tiny}));
    try_special(&program, all_nan(8, 8), FLA_SUCCESS, all_nan(8, 8));
    program_end(&program);
}

static void pivots_permute(void **state)
{
    const Program program = program_begin(state);

    for (uint64_t k = 0; k < 16; k++) {
        Trial trial = trial_begin(tested_type(all_types[k / 4]), FORM_FLAT, k);
        const FLA_Side side = all_sides[k % 2];
        const FLA_Trans trans = k / 2 % 2 ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE;
        const Dense given = random_matrix(trial.type, 70, 70, &trial.seed);
        const Dense pivots = random_pivots(70 - k, 70, &trial.seed);
        const Dense P = permuted(pivots, identity(70));
        const Mirror A = random_mirror(&program, program.streams[0], &trial, given);
        const Mirror p = pivot_mirror(&program, &trial, pivots);

        assert_success(FLA_Apply_pivots(side, trans, p.device, A.device));
        assert_same(fetched(A), times_on(side, op(trans, P), given));
        assert_success(FLA_Form_perm_matrix(p.device, A.device));
        assert_same(fetched(A), P);
        assert_success(FLA_Shift_pivots_to(FLA_LAPACK_PIVOTS, p.device));
        for (dim_t i = 0; i < pivots.m; i++)
            pivots.at[i] += (double)i + 1;
        assert_same(fetched_pivots(p), pivots);
        free_mirrors((Mirror[]){A, p}, 2);
        trial_end(&trial);
    }
    program_end(&program);
}

static void bad_pivots_are_refused(void **state)
{
    const Program program = program_begin(state);
    Trial trial = trial_begin(tested_type(FLA_DOUBLE), FORM_FLAT, 1);
    const Dense given = random_matrix(trial.type, 3, 3, &trial.seed);
    const Mirror A = random_mirror(&program, program.streams[0], &trial, given);
    const Mirror B = random_mirror(&program, program.streams[0], &trial, given);
    const Mirror p = pivot_mirror(&program, &trial, matrix_of(3, 1, (double[]){2, 2, 0}));

    assert_refused(FLA_LU_piv_solve(A.device, p.device, B.device, B.device), FLA_INVALID_VALUE,
                   "p[1] is 2");
    assert_refused(FLA_LU_piv_inv(A.device, p.device), FLA_INVALID_VALUE, "p[1] is 2");
    assert_refused(FLA_Apply_pivots(FLA_LEFT, FLA_NO_TRANSPOSE, p.device, B.device),
                   FLA_INVALID_VALUE, "p[1] is 2");
    assert_refused(FLA_LU_piv(A.device, p.host), FLA_WRONG_MEMORY, "p is on the host");
    assert_same(fetched(A), given);
    assert_same(fetched(B), given);
    free_mirrors((Mirror[]){A, B, p}, 3);
    trial_end(&trial);
    program_end(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_CARD(any_shape_and_layout_is_factored),
        ON_BOTH_CARDS(large_matrices_are_factored),
        ON_MACHINE(panels_of_every_height_are_factored, one_gpu),
        ON_EVERY_CARD(a_singular_lu_is_completed),
        ON_EVERY_CARD(ones_subnormals_and_nans_are_factored),
        ON_EVERY_CARD(pivots_permute),
        ON_EVERY_CARD(bad_pivots_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
