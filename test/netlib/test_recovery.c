/*
 * Each allocation, copy and kernel of a call fails in turn, perhaps after part of the output has
 * been overwritten. The call must give the right answer all the same, and only warn.
 */
#include "netlib/fortran.h"
#include "netlib/netlib.h"
#include "support/device.h"
#include "support/machines.h"
#include "support/shortage.h"

#define TYPE FLA_DOUBLE_COMPLEX

enum {
    ORDER_IN_BLOCKS = 2 * TEST_BLOCK + 1, /* a conjugated edge of one row has to be packed */
    ORDER_OF_KERNELS = 35,                /* too large for the drop-in's loops */
    LARGEST = 97                          /* on one thread, some calls take several kernels */
};

static dim_t order;

/* Returns info. A is an input, and B the output. */
typedef int Routine(Tile A, Tile B);

static int solve_on_the_right(Tile A, Tile B)
{
    ztrsm_("R", "L", "C", "N", INT(B.m), INT(B.n), SCALAR(TYPE, 2), MATRIX(A), MATRIX(B));
    return 0;
}

static int multiply(Tile A, Tile B)
{
    ztrmm_("L", "U", "N", "U", INT(B.m), INT(B.n), SCALAR(TYPE, 2), MATRIX(A), MATRIX(B));
    return 0;
}

static int solve_backwards(Tile A, Tile B)
{
    ztrsv_("U", "C", "N", INT(A.m), MATRIX(A), B.memory, INT(-2));
    return 0;
}

static int solve_band(Tile A, Tile B)
{
    ztbsv_("U", "T", "U", INT(A.m), INT(3), MATRIX(A), B.memory, INT(1));
    return 0;
}

static int solve_with_factor(Tile A, Tile B)
{
    int info = 9;

    zpotrs_("U", INT(B.m), INT(B.n), MATRIX(A), MATRIX(B), &info);
    return info;
}

static int in_place(FortranFactor *routine, const char *uplo, Tile B)
{
    int info = 9;

    routine(uplo, INT(B.m), MATRIX(B), &info);
    return info;
}

static int factor(Tile A, Tile B)
{
    (void)A;
    return in_place(zpotrf_, "L", B);
}

static int invert_from_factor(Tile A, Tile B)
{
    (void)A;
    return in_place(zpotri_, "U", B);
}

/* With its first rows in reverse order, a matrix needs pivoting. */
static int solve_general(Tile A, Tile B)
{
    const Tile top = tile_part(B, 0, 0, B.m, B.m - 1);
    int ipiv[LARGEST];
    int info = 9;

    for (dim_t i = 0; i < top.n; i++)
        tile_copy(everything, tile_part(A, top.n - 1 - i, 0, 1, top.n),
                  tile_part(top, i, 0, 1, top.n));
    zgesv_(INT(top.n), INT(1), MATRIX(top), ipiv, MATRIX(tile_part(B, 0, top.n, top.n, 1)), &info);
    return info;
}

static const int *some_pivots(void)
{
    static int ipiv[LARGEST];

    for (dim_t i = 0; i < order; i++)
        ipiv[i] = (int)(i < order / 2 ? order - i : i + 1);
    return ipiv;
}

static int solve_adjoint(Tile A, Tile B)
{
    int info = 9;

    zgetrs_("C", INT(B.m), INT(B.n), MATRIX(A), some_pivots(), MATRIX(B), &info);
    return info;
}

static int invert_general(Tile A, Tile B)
{
    int info = 9;

    zgetri_(INT(A.m), MATRIX(B), some_pivots(), (dcomplex[LARGEST]){0}, INT(order), &info);
    return info;
}

/* The taus go to the last column. */
static int factor_by_reflectors(Tile A, Tile B)
{
    void *tau = tile_address(tile_part(B, 0, B.n - 1, B.m, 1));
    int info = 9;

    zgeqrf_(INT(A.m), INT(B.n - 1), MATRIX(B), tau, (dcomplex[LARGEST]){0}, INT(order), &info);
    return info;
}

static int reduce_pencil(Tile A, Tile B)
{
    int info = 9;

    zhegst_(INT(1), "U", INT(B.m), MATRIX(B), MATRIX(A), &info);
    return info;
}

static Routine *const routines[] = {
    solve_on_the_right, multiply,       solve_backwards,      solve_band,
    solve_with_factor,  factor,         invert_from_factor,   solve_general,
    solve_adjoint,      invert_general, factor_by_reflectors, reduce_pencil};

/* Each triangle is well conditioned, and stands for a positive definite matrix. */
static Tile create_operand(void)
{
    const Tile A = create_matrix(TYPE, order, order, 1, -7);
    uint64_t seed = 1;

    for (dim_t j = 0; j < order; j++) {
        for (dim_t i = 0; i < order; i++) {
            const double real = random_signed(&seed) / (double)order;
            const double imag = random_signed(&seed) / (double)order;

            tile_put(A, i, j, i == j ? (Scalar){2 + real, 0} : (Scalar){real, imag});
        }
    }
    return A;
}

typedef struct Trial {
    Routine *routine;
    Tile A, expected;
    void **machine; /* NULL for one thread, with no block size */
} Trial;

static void count_errors(FLA_Error code, const char *message, void *count)
{
    (void)message;
    *(unsigned *)count += code != FLA_WARNING;
}

static void assert_answer(const Trial *trial, bool is_short_of_memory)
{
    const Tile B = create_operand();
    unsigned errors = 0;

    FLA_Error_handler_set(count_errors, &errors);
    if (is_short_of_memory)
        shortage_begin();

    const int info = trial->routine(trial->A, B);

    shortage_end();
    FLA_Error_handler_set(NULL, NULL);
    assert_int_equal(info, 0);
    assert_true(errors == 0 && complaint.count == 0);
    for (dim_t j = 0; j < order; j++) {
        for (dim_t i = 0; i < B.cs; i++) {
            const Scalar found = tile_get(B, i, j);
            const Scalar right = tile_get(trial->expected, i, j);

            assert_true(hypot(found.real - right.real, found.imag - right.imag) < 1e-14);
        }
    }
    free(B.memory);
}

/* `try` returns how many of its calls met a failure. */
static void for_each_routine(void **machine, dim_t n, long (*try)(Trial *trial))
{
    long failures = 0;

    order = n;
    for (size_t k = 0; k < COUNT(routines); k++) {
        Trial trial = {routines[k], create_operand(), create_operand(), machine};

        restart_with("1", NULL, "cpu", NULL);
        assert_int_equal(trial.routine(trial.A, trial.expected), 0);
        failures += try(&trial);
        free(trial.A.memory);
        free(trial.expected.memory);
    }
    FLA_Finalize();
    assert_true(failures > 0);
}

static void attempt_in_shortage(void *trial)
{
    if (((Trial *)trial)->machine)
        use_machine(((Trial *)trial)->machine);
    else
        restart_with("1", NULL, "cpu", NULL);
    assert_answer(trial, true);
    FLA_Finalize();
}

static long fail_allocations(Trial *trial)
{
    return for_each_failed_allocation(attempt_in_shortage, trial);
}

static void any_allocation_may_fail(void **state)
{
    for_each_routine(state, ORDER_IN_BLOCKS, fail_allocations);
}

TEST(any_allocation_may_fail_on_one_thread)
{
    for_each_routine(NULL, ORDER_OF_KERNELS, fail_allocations);
    for_each_routine(NULL, LARGEST, fail_allocations);
}

static long fail_device(Trial *trial)
{
    static const Fault faults[] = {FAULT_UPLOAD, FAULT_DOWNLOAD, FAULT_KERNEL, FAULT_WORKSPACE};
    long struck = 0;

    for (size_t k = 0; k < COUNT(faults); k++) {
        for (long nth = 1;; nth += 1 + nth / 4, struck++) {
            use_machine(trial->machine);
            test_device_inject(faults[k], nth);
            assert_answer(trial, false);
            if (test_device_counts().injected == 0)
                break;
        }
    }
    return struck;
}

static void a_device_may_fail_at_any_step(void **state)
{
    for_each_routine(state, ORDER_IN_BLOCKS, fail_device);
}

/* Multiplies a multiple of the identity by itself, on a device whose given download fails. */
static void assert_squares(dim_t n, double diagonal, long failing_download)
{
    const Band below = triangle(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG);
    const Tile A = create_matrix(TYPE, n, n, diagonal, -7);

    use_test_devices(1, "2", NULL);
    FLASH_Queue_set_block_size(200);
    tile_fill(below, zero, A);
    if (failing_download > 0) {
        test_device_inject(FAULT_DOWNLOAD, failing_download);
        capture_messages();
    }
    assert_int_equal(in_place(zlauum_, "L", A), 0);
    if (failing_download > 0)
        assert_one_message(FLA_WARNING, "a copy from the device failed");
    assert_true(holds_in_band(main_diagonal, A, diagonal * diagonal) && holds_in_band(below, A, 0));
    assert_true(holds_in_band(band_transposed(below), A, -7));
    free(A.memory);
    FLA_Finalize();
}

/* Each copy is made in several panels. The second finds too little memory kept, the third enough.
 */
TEST(a_large_output_is_put_back_whole)
{
    assert_squares(600, 2, 0);
    assert_squares(640, 3, 0);
    assert_squares(600, 4, 6);
}

/* The library scales such a column before it starts, and must not do so again on a second try. */
TEST(a_subnormal_pivot_is_inverted_once)
{
    double a[] = {0x1p-1023, 0, -7, 4};
    int info = 9;

    restart_with("2", NULL, "cuda:999", NULL);
    capture_messages();
    dtrtri_("L", "N", INT(2), a, INT(2), &info);
    assert_one_message(FLA_WARNING, "not available");
    assert_int_equal(info, 0);
    assert_true(a[0] == 0x1p1023 && a[1] == 0 && a[2] == -7 && a[3] == 0.25);
    FLA_Finalize();
}

extern void __lsan_disable(void) __attribute__((weak)), __lsan_enable(void) __attribute__((weak));

/*
 * At its first call the drop-in looks for a BLAS, and the loader keeps some memory. LeakSanitizer
 * cannot tell that this is the loader's, since it comes through the malloc of shortage.h.
 */
static int make_first_call(void **state)
{
    (void)state;
    if (__lsan_disable)
        __lsan_disable();

    const int info = in_place(zlauum_, "L", tile_packed(TYPE, 1, 1, (double[2]){0}));

    if (__lsan_enable)
        __lsan_enable();
    return info;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(any_allocation_may_fail, the_cpu),
        cmocka_unit_test(any_allocation_may_fail_on_one_thread),
        ON_MACHINE(a_device_may_fail_at_any_step, one_test_device),
        ON_MACHINE(a_device_may_fail_at_any_step, three_cramped_test_devices),
        cmocka_unit_test(a_large_output_is_put_back_whole),
        cmocka_unit_test(a_subnormal_pivot_is_inverted_once),
    };

    return cmocka_run_group_tests(tests, make_first_call, NULL);
}
