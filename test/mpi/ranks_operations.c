/*
 * Every case of every distributed operation. Each gets a grid, a layout and sizes at random. Its
 * datatype goes round with the number of ranks, so that runs on 1, 2, 4 and 6 give it all four.
 */
#include "distributed.h"
#include "support/machines.h"

enum {
    GRIDS = 8,
    LONGEST = 29
};

typedef struct Trial {
    FLASH_Grid grid;
    FLA_Datatype type;
    dim_t block;
    Distributed operands[3];
    unsigned count;
} Trial;

static FLASH_Grid grids[GRIDS];
static uint64_t seed;
static unsigned trials;

static Trial begin_trial(const char *name, unsigned number)
{
    static const dim_t blocks[] = {1, 2, 3, 4, 5, 8, 8, 11, 16, 40};
    const Trial trial = {grids[random_below(&seed, GRIDS)],
                         all_types[(trials++ + (unsigned)world_size() / 2) % 4],
                         blocks[random_below(&seed, COUNT(blocks))], .count = 0};
    const FLASH_Grid_info info = FLASH_Grid_get_info(trial.grid);

    describe_case("%s %u, type %d, blocks of %lu on %d x %d", name, number, trial.type, trial.block,
                  info.rows, info.columns);
    return trial;
}

static dim_t some_size(void)
{
    return 1 + random_below(&seed, random_below(&seed, 4) ? LONGEST : 3);
}

static FLA_Obj add(Trial *trial, Dense A)
{
    const FLASH_Grid_info info = FLASH_Grid_get_info(trial->grid);
    const int row = (int)random_below(&seed, (dim_t)info.rows);
    const int column = (int)random_below(&seed, (dim_t)info.columns);

    trial->operands[trial->count] = distribute(
        trial->grid, trial->type, (FLASH_Layout){0, 0, trial->block, trial->block, row, column}, A);
    return trial->operands[trial->count++].object;
}

static Dense operand(const Trial *trial, unsigned k)
{
    return collected(trial->operands[k]);
}

static void end_trial(Trial *trial)
{
    while (trial->count > 0)
        free_distributed(&trial->operands[--trial->count]);
    forget_matrices();
}

/* Often 0 or 1, for which the algorithms take other steps. */
static double complex some_scalar(FLA_Datatype type, FLA_Obj *object)
{
    const dim_t kind = random_below(&seed, 8);
    const double complex value = kind < 2 ? (double complex)kind : random_number(type, &seed);
    dcomplex wide = {creal(value), cimag(value)};
    FLA_Obj given;

    assert_success(FLA_Obj_create(type, 1, 1, 0, 0, object));
    assert_success(FLA_Obj_create_without_buffer(
        cimag(value) != 0 ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE, 1, 1, &given));
    assert_success(FLA_Obj_attach_buffer(&wide, 1, 1, &given));
    assert_success(FLA_Copy(given, *object));
    FLA_Obj_free_without_buffer(&given);
    return value;
}

static void assert_near(FLA_Datatype type, Dense actual, Dense expected, double scale)
{
    assert_small(type, combined(1, actual, -1, expected), scale + DBL_MIN / epsilon_of(type));
}

/* The triangle that the call wrote. The rest must still be NaN. */
static Dense written_triangle(const Trial *trial, unsigned k, FLA_Uplo uplo, FLA_Diag diag)
{
    const Dense A = operand(trial, k);

    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i++)
            assert_true(is_stored(uplo, diag, i, j) || isnan(creal(AT(A, i, j))));
    }
    return as_triangle(uplo, diag, A);
}

static void try_gemm(unsigned number)
{
    Trial t = begin_trial("gemm", number);
    const FLA_Trans transa = all_transes[number % 4];
    const FLA_Trans transb = all_transes[number / 4 % 4];
    const dim_t m = some_size();
    const dim_t n = some_size();
    const dim_t k = number == 5 ? 0 : some_size();
    const Dense A = random_matrix(t.type, m, k, &seed);
    const Dense B = random_matrix(t.type, k, n, &seed);
    const Dense C = random_matrix(t.type, m, n, &seed);
    FLA_Obj scalars[2];
    const double complex alpha = some_scalar(t.type, &scalars[0]);
    const double complex beta = some_scalar(t.type, &scalars[1]);
    const FLA_Obj a = add(&t, op(transa, A));
    const FLA_Obj b = add(&t, op(transb, B));

    assert_success(FLASH_Gemm(transa, transb, scalars[0], a, b, scalars[1],
                              add(&t, beta == 0 ? all_nan(m, n) : C)));
    assert_near(t.type, operand(&t, 2), combined(alpha, times(A, B), beta, C),
                norm(A) * norm(B) + norm(C));
    assert_same(operand(&t, 0), op(transa, A));
    assert_same(operand(&t, 1), op(transb, B));
    FLA_Obj_free(&scalars[0]);
    FLA_Obj_free(&scalars[1]);
    end_trial(&t);
}

static void try_herk(unsigned number)
{
    Trial t = begin_trial("herk", number);
    const FLA_Uplo uplo = all_uplos[number % 2];
    const FLA_Trans trans = all_transes[number / 2 % 4];
    const FLA_Datatype real = t.type == FLA_FLOAT || t.type == FLA_COMPLEX ? FLA_FLOAT : FLA_DOUBLE;
    const dim_t n = some_size();
    const Dense A = random_matrix(t.type, n, some_size(), &seed);
    const Dense C = random_positive_definite(t.type, n, &seed);
    FLA_Obj scalars[2];
    const double complex alpha = some_scalar(real, &scalars[0]);
    const double complex beta = some_scalar(real, &scalars[1]);
    const FLA_Obj a = add(&t, op(trans, A));
    const FLA_Obj c = add(&t, beta == 0 ? all_nan(n, n) : only_triangle(uplo, FLA_NONUNIT_DIAG, C));

    assert_success(FLASH_Herk(uplo, trans, scalars[0], a, scalars[1], c));
    assert_near(t.type, as_hermitian(uplo, written_triangle(&t, 1, uplo, FLA_NONUNIT_DIAG)),
                combined(alpha, times(A, op(FLA_CONJ_TRANSPOSE, A)), beta, C),
                norm(A) * norm(op(FLA_TRANSPOSE, A)) + norm(C));
    FLA_Obj_free(&scalars[0]);
    FLA_Obj_free(&scalars[1]);
    end_trial(&t);
}

static void try_update(unsigned number, bool solves)
{
    Trial t = begin_trial(solves ? "trsm" : "trmm", number);
    const FLA_Side side = all_sides[number % 2];
    const FLA_Uplo uplo = all_uplos[number / 2 % 2];
    const FLA_Diag diag = all_diags[number / 4 % 2];
    const FLA_Trans trans = all_transes[number / 8 % 4];
    const dim_t m = some_size();
    const Dense B = random_matrix(t.type, m, some_size(), &seed);
    const Dense stored = random_triangle(t.type, uplo, diag, side == FLA_LEFT ? m : B.n, &seed);
    const Dense A = op(trans, as_triangle(uplo, diag, stored));
    FLA_Obj scalar;
    const double complex alpha = some_scalar(t.type, &scalar);
    const FLA_Obj a = add(&t, stored);

    assert_success(
        (solves ? FLASH_Trsm : FLASH_Trmm)(side, uplo, trans, diag, scalar, a, add(&t, B)));

    const Dense X = operand(&t, 1);

    if (solves)
        assert_near(t.type, times_on(side, A, X), combined(alpha, B, 0, B), norm(A) * norm(X));
    else
        assert_near(t.type, X, combined(alpha, times_on(side, A, B), 0, B), norm(A) * norm(B));
    assert_same(operand(&t, 0), stored);
    FLA_Obj_free(&scalar);
    end_trial(&t);
}

static void try_trsv(unsigned number)
{
    Trial t = begin_trial("trsv", number);
    const FLA_Uplo uplo = all_uplos[number % 2];
    const FLA_Diag diag = all_diags[number / 2 % 2];
    const FLA_Trans trans = all_transes[number / 4 % 4];
    const FLA_Trans lies = random_below(&seed, 2) ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE;
    const Dense b = random_matrix(t.type, some_size(), 1, &seed);
    const Dense stored = random_triangle(t.type, uplo, diag, b.m, &seed);
    const Dense A = op(trans, as_triangle(uplo, diag, stored));
    const FLA_Obj a = add(&t, stored);

    assert_success(FLASH_Trsv(uplo, trans, diag, a, add(&t, op(lies, b))));

    const Dense x = op(lies, operand(&t, 1));

    assert_near(t.type, times(A, x), b, norm(A) * norm(x));
    end_trial(&t);
}

static void try_trinv(unsigned number)
{
    Trial t = begin_trial("trinv", number);
    const FLA_Uplo uplo = all_uplos[number % 2];
    const FLA_Diag diag = all_diags[number / 2 % 2];
    const Dense stored = random_triangle(t.type, uplo, diag, some_size(), &seed);
    const Dense A = as_triangle(uplo, diag, stored);

    assert_success(FLASH_Trinv(uplo, diag, add(&t, stored)));

    const Dense X = written_triangle(&t, 0, uplo, diag);

    assert_near(t.type, times(X, A), identity(A.m), norm(X) * norm(A));
    end_trial(&t);
}

static void try_ttmm(unsigned number)
{
    Trial t = begin_trial("ttmm", number);
    const FLA_Uplo uplo = all_uplos[number % 2];
    const Dense stored = random_triangle(t.type, uplo, FLA_NONUNIT_DIAG, some_size(), &seed);

    for (dim_t k = 0; k < stored.m; k++)
        AT(stored, k, k) = creal(AT(stored, k, k));

    const Dense A = as_triangle(uplo, FLA_NONUNIT_DIAG, stored);
    const Dense adjoint = op(FLA_CONJ_TRANSPOSE, A);

    assert_success(FLASH_Ttmm(uplo, add(&t, stored)));
    assert_near(t.type, as_hermitian(uplo, written_triangle(&t, 0, uplo, FLA_NONUNIT_DIAG)),
                uplo == FLA_LOWER_TRIANGULAR ? times(adjoint, A) : times(A, adjoint),
                norm(A) * norm(adjoint));
    end_trial(&t);
}

static void try_spdinv(unsigned number)
{
    Trial t = begin_trial("spdinv", number);
    const FLA_Uplo uplo = all_uplos[number % 2];
    const Dense A = random_positive_definite(t.type, some_size(), &seed);

    assert_success(FLASH_SPDinv(uplo, add(&t, only_triangle(uplo, FLA_NONUNIT_DIAG, A))));

    const Dense X = as_hermitian(uplo, written_triangle(&t, 0, uplo, FLA_NONUNIT_DIAG));

    assert_near(t.type, times(X, A), identity(A.m), norm(X) * norm(A));
    end_trial(&t);
}

/* In place or not, and as two calls or as one region. */
static void try_chol_and_solve(unsigned number)
{
    Trial t = begin_trial("chol", number);
    const FLA_Uplo uplo = all_uplos[number % 2];
    const bool is_in_place = number / 2 % 2;
    const bool is_region = number / 4 % 2;
    const Dense A = random_positive_definite(t.type, some_size(), &seed);
    const Dense B = random_matrix(t.type, A.m, some_size(), &seed);
    const FLA_Obj a = add(&t, only_triangle(uplo, FLA_NONUNIT_DIAG, A));
    const FLA_Obj b = add(&t, B);
    const FLA_Obj x = is_in_place ? b : add(&t, all_nan(B.m, B.n));

    if (is_region)
        FLASH_Queue_begin();
    assert_success(FLASH_Chol(uplo, a));
    assert_success(FLASH_Chol_solve(uplo, a, b, x));
    if (is_region)
        assert_success(FLASH_Queue_end());

    const Dense R = written_triangle(&t, 0, uplo, FLA_NONUNIT_DIAG);
    const Dense L = uplo == FLA_LOWER_TRIANGULAR ? R : op(FLA_CONJ_TRANSPOSE, R);
    const Dense X = operand(&t, t.count - 1);

    assert_near(t.type, times(L, op(FLA_CONJ_TRANSPOSE, L)), A, norm(A));
    assert_near(t.type, times(A, X), B, norm(A) * norm(X));
    end_trial(&t);
}

/* One step of a blocked Cholesky factorization by the program, on views of one matrix. */
static void try_views(unsigned number)
{
    Trial t = begin_trial("views", number);
    const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
    const Dense A = random_positive_definite(t.type, LONGEST, &seed);
    const FLA_Obj a = add(&t, only_triangle(lower, FLA_NONUNIT_DIAG, A));
    const dim_t cut = random_below(&seed, FLA_Obj_length(a) + 1);
    FLA_Obj A11;
    FLA_Obj A12;
    FLA_Obj A21;
    FLA_Obj A22;

    assert_success(FLA_Part_2x2(a, &A11, &A12, &A21, &A22, cut, cut, FLA_TL));
    FLASH_Queue_begin();
    assert_success(FLASH_Chol(lower, A11));
    assert_success(
        FLASH_Trsm(FLA_RIGHT, lower, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE, A11, A21));
    assert_success(FLASH_Herk(lower, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A21, FLA_ONE, A22));
    assert_success(FLASH_Chol(lower, A22));
    assert_success(FLASH_Queue_end());

    const Dense L = written_triangle(&t, 0, lower, FLA_NONUNIT_DIAG);

    assert_near(t.type, times(L, op(FLA_CONJ_TRANSPOSE, L)), A, norm(A));
    end_trial(&t);
}

/* TRIFLAME_TEST_SEED draws other trials. */
static void try_every_case(unsigned stride)
{
    const char *chosen = getenv("TRIFLAME_TEST_SEED");

    seed = 100 * (chosen ? strtoul(chosen, NULL, 10) : 1) + stride + (uint64_t)world_size();
    for (unsigned k = 0; k < GRIDS; k++)
        grids[k] = create_some_grid(k);
    for (unsigned k = 0; k < 32; k += stride) {
        try_update(k, true);
        try_update(k, false);
        if (k < 16) {
            try_gemm(k);
            try_trsv(k);
        }
        if (k < 8) {
            try_herk(k);
            try_trinv(k);
            try_chol_and_solve(k);
        }
        if (k < 4) {
            try_ttmm(k);
            try_spdinv(k);
            try_views(k);
        }
    }
    for (unsigned k = 0; k < GRIDS; k++)
        assert_success(FLASH_Grid_free(&grids[k]));
}

TEST(every_case_on_the_cores)
{
    restart_with("1", "8", "cpu", NULL);
    try_every_case(1);
}

/* With no block size set, these matrices are one panel, and small calls make no tasks. */
TEST(some_cases_with_the_default_blocks)
{
    restart_with(NULL, NULL, "cpu", NULL);
    try_every_case(3);
}

/* Small integers keep the result exact. On six ranks in a row, the triangle is taken in strips. */
TEST(a_large_triangle_on_a_flat_grid)
{
    const dim_t n = 4200;
    const FLASH_Layout layout = {.m = n, .n = n, .mb = 50, .nb = 50};
    const Dense x = all_nan(n, 1);
    FLASH_Grid grid = create_some_grid(0);
    FLA_Obj C;
    dim_t wrong = 0;

    for (dim_t i = 0; i < n; i++)
        AT(x, i, 0) = CMPLX((double)(i % 37), (double)(i % 11));

    Distributed A = distribute(grid, FLA_COMPLEX, layout, x);

    restart_with("1", NULL, "cpu", NULL);
    assert_success(FLASH_Obj_create_distributed(FLA_COMPLEX, grid, layout, &C));

    const FLASH_Local_array local = FLASH_Obj_local_array(C);
    float complex *numbers = local.buffer;

    for (dim_t k = 0; k < n * local.n; k++)
        numbers[k] = 1;
    assert_success(
        FLASH_Herk(FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_ONE, A.object, FLA_TWO, C));
    for (dim_t k = 0; k < local.n; k++) {
        const dim_t j = FLASH_Obj_global_column(C, k);

        for (dim_t i = 0; i < n; i++)
            wrong += numbers[i + k * n] != (i < j ? 1 : AT(x, i, 0) * conj(AT(x, j, 0)) + 2);
    }
    assert_int_equal(wrong, 0);
    FLASH_Obj_free(&C);
    free_distributed(&A);
    assert_success(FLASH_Grid_free(&grid));
    forget_matrices();
}

static void some_cases_on_devices(void **state)
{
    use_machine(state);
    try_every_case(3);
    assert_machine_was_used(state);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_on_the_cores),
        cmocka_unit_test(some_cases_with_the_default_blocks),
        cmocka_unit_test(a_large_triangle_on_a_flat_grid),
        ON_MACHINE(some_cases_on_devices, one_test_device),
    };

    return run_on_ranks(argc, argv, tests, COUNT(tests));
}
