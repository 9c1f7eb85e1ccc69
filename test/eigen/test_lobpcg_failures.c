/* The eigensolver on bad input, with callbacks that fail, and short of memory. */
#include <math.h>

#include "backends/cpu/openblas.h"
#include "calls.h"
#include "eigen/cholmod_loading.h"
#include "support/eigenproblems.h"
#include "support/machines.h"
#include "support/shortage.h"

static void assert_untouched(const Call *call)
{
    const Dense X = contents(call->X);

    assert_null(call->result);
    assert_same(X, all_nan(X.m, X.n));
    assert_true(isnan(creal(contents(call->lambda).at[0])));
}

static void assert_call_refused(Call call, FLA_Error code, const char *words)
{
    assert_refused(make(&call), code, words);
    assert_untouched(&call);
    finish(&call);
}

static Dense line_with(dim_t i, dim_t j, double value)
{
    const Dense A = line();

    AT(A, i, j) = value;
    return A;
}

static Call call_with(Options options)
{
    Call call = call_on(line(), 2);

    call.options = options;
    return call;
}

static Call call_with_mass(FLA_Datatype type, Dense B)
{
    return call_with((Options){.B.matrix = sparse_of(type, B)});
}

TEST(a_bad_matrix_is_refused)
{
    const Dense indefinite = combined(1, line(), -0.01, identity(ORDER));

    assert_call_refused(call_on(zeros(4, 5), 2), FLA_OBJECT_NOT_SQUARE, "A is 4 by 5");
    assert_call_refused(call_on(identity(3), 4), FLA_NONCONFORMAL_DIMENSIONS, "only 3 eigenpairs");
    assert_call_refused(call_on(line_with(7, 2, 1e-9), 2), FLA_NOT_HERMITIAN,
                        "entry (8, 3) is 1e-09, but (3, 8) is 0");
    assert_call_refused(call_on(line_with(5, 5, NAN), 2), FLA_NOT_FINITE, "entry (6, 6) of A");
    assert_call_refused(call_with_mass(FLA_DOUBLE, line_with(1, 0, INFINITY)), FLA_NOT_FINITE,
                        "entry (2, 1) of B");
    assert_call_refused(call_with_mass(FLA_DOUBLE, identity(3)), FLA_NONCONFORMAL_DIMENSIONS,
                        "B has order 3");
    assert_call_refused(call_with_mass(FLA_FLOAT, line()), FLA_INCONSISTENT_DATATYPES, "B is");
    assert_call_refused(call_with_mass(FLA_DOUBLE, line_with(3, 3, 0)), FLA_NOT_POSITIVE_DEFINITE,
                        "entry (4, 4) is 0");
    assert_call_refused(call_with_mass(FLA_DOUBLE, indefinite), FLA_NOT_POSITIVE_DEFINITE,
                        "B is not positive definite");
    assert_call_refused(call_with((Options){.B = {NULL, apply_dense, (void *)&indefinite}}),
                        FLA_NOT_POSITIVE_DEFINITE, "B is not positive definite");
}

static FLA_Error copy_block(FLA_Obj X, FLA_Obj Y, void *context)
{
    (void)context;
    return FLA_Copy(X, Y);
}

/* The tridiagonal (-1, diagonal, -1), as a callback that counts its products. */
typedef struct Chain {
    double diagonal;
    dim_t products;
} Chain;

static FLA_Error apply_chain(FLA_Obj X, FLA_Obj Y, void *context)
{
    Chain *chain = context;
    const dim_t n = FLA_Obj_length(X);

    for (dim_t j = 0; j < FLA_Obj_width(X); j++) {
        const double *x = (double *)FLA_Obj_buffer_at_view(X) + j * FLA_Obj_col_stride(X);
        double *y = (double *)FLA_Obj_buffer_at_view(Y) + j * FLA_Obj_col_stride(Y);

        for (dim_t i = 0; i < n; i++)
            y[i] = chain->diagonal * x[i] - (i > 0 ? x[i - 1] : 0) - (i + 1 < n ? x[i + 1] : 0);
    }
    chain->products++;
    return FLA_SUCCESS;
}

/* A is the identity, so the main run seeks B's largest values and never meets its smallest. */
static Call call_with_chain(dim_t n, Chain *B)
{
    Call call = {
        trial_begin(FLA_DOUBLE, FORM_FLAT, 1), .A = {NULL, copy_block, NULL},
        .options = {.B = {NULL, apply_chain, B}, .tolerance = 0.01, .max_iterations = 100}};

    call.lambda = vector_operand(&call.trial, all_nan(1, 1));
    call.X = operand(&call.trial, all_nan(n, 1));
    return call;
}

TEST(a_slightly_indefinite_mass_is_refused)
{
    assert_call_refused(call_with_chain(500, &(Chain){2 - 5e-5, 0}), FLA_NOT_POSITIVE_DEFINITE,
                        "B is not positive definite");
}

TEST(a_mass_that_stays_in_doubt_is_no_success)
{
    Call call = call_with_chain(5000, &(Chain){2 - 4e-7, 0});

    assert_status(make(&call), FLA_NOT_CONVERGED);
    assert_int_equal(call.result->converged, 1);
    finish(&call);
}

TEST(an_ordinary_mass_is_soon_trusted)
{
    Chain mass = {4, 0};
    Call call = call_with_chain(5000, &mass);

    assert_success(make(&call));
    assert_in_range(mass.products, 1, 150);
    finish(&call);
}

TEST(eigenvalues_that_overflow_are_an_error)
{
    Call call = call_on(combined(1e200, line(), 0, line()), 2);

    call.options.B.matrix = sparse_of(FLA_DOUBLE, combined(1e-200, identity(ORDER), 0, line()));
    assert_call_refused(call, FLA_NOT_FINITE, "the eigenvalues overflow");
}

TEST(asymmetry_from_rounding_is_accepted)
{
    Call call = call_on(line_with(1, 0, nextafter(-1, 0)), 2);

    assert_success(make(&call));
    finish(&call);
}

TEST(bad_options_are_refused)
{
    Call call = call_with((Options){0});

    call.options.start = operand(&call.trial, all_nan(ORDER, 1));
    assert_call_refused(call, FLA_NOT_FINITE, "the start");
    call = call_with((Options){0});
    call.options.start = operand(&call.trial, zeros(3, 1));
    assert_call_refused(call, FLA_NONCONFORMAL_DIMENSIONS, "start has 3 rows");
    call = call_with((Options){0});
    call.lambda = operand(&call.trial, all_nan(3, 1));
    assert_call_refused(call, FLA_NONCONFORMAL_DIMENSIONS, "lambda has 3 elements");
    call = call_with((Options){0});
    FLA_Sparse_free(&call.A.matrix);
    assert_call_refused(call, FLA_NULL_POINTER, "A has neither");

    assert_call_refused(call_with((Options){.tolerance = -1}), FLA_INVALID_VALUE,
                        "tolerance is -1");
    assert_call_refused(call_with((Options){.absolute_tolerance = NAN}), FLA_INVALID_VALUE,
                        "absolute_tolerance");
    assert_call_refused(call_with((Options){.preconditioner = 3}), FLA_INVALID_VALUE, "JACOBI");
    assert_call_refused(call_with((Options){.preconditioner = FLA_PRECONDITIONER_CALLBACK}),
                        FLA_NULL_POINTER, "precondition is NULL");
    assert_call_refused(call_with((Options){.spare[3] = 1}), FLA_INVALID_VALUE, "{0}");
}

static FLA_Error give_up(FLA_Obj X, FLA_Obj Y, void *calls_left)
{
    return --*(int *)calls_left < 0 ? FLA_FAILURE : FLA_Copy(X, Y);
}

TEST(a_callback_that_misbehaves_is_named)
{
    const Dense lopsided = line_with(7, 2, 1);
    const Dense not_finite = line_with(7, 2, NAN);

    assert_call_refused(
        call_with((Options){.precondition = give_up, .precondition_context = &(int){3}}),
        FLA_CALLBACK_FAILED, "the preconditioner");
    assert_call_refused(call_with((Options){.B = {NULL, give_up, &(int){12}}}), FLA_CALLBACK_FAILED,
                        "the callback for B");
    assert_call_refused(call_with((Options){.B = {NULL, apply_dense, (void *)&lopsided}}),
                        FLA_NOT_HERMITIAN, "B is not Hermitian");
    assert_call_refused(call_with((Options){.B = {NULL, apply_dense, (void *)&not_finite}}),
                        FLA_NOT_FINITE, "the callback for B");
}

static void make_in_shortage(Call call)
{
    call.options.max_iterations = 1;
    capture_messages();
    shortage_begin();

    const FLA_Error status = make(&call);

    shortage_end();
    assert_int_equal(captured_count() > 0, status != FLA_NOT_CONVERGED);
    FLA_Error_handler_set(NULL, NULL);
    if (status != FLA_NOT_CONVERGED) {
        assert_status(status, FLA_OUT_OF_MEMORY);
        assert_untouched(&call);
    }
    finish(&call);
    forget_matrices();
    FLA_Finalize();
}

static void solve_in_shortage(void *preconditioner)
{
    Call call = call_with_mass(FLA_DOUBLE, string_of_elements(FLA_DOUBLE, ORDER).B);

    call.options.preconditioner = *(FLA_Preconditioner *)preconditioner;
    make_in_shortage(call);
}

static FLA_Error make_one_heavy(FLA_Obj X, FLA_Obj Y, void *context)
{
    (void)context;
    for (dim_t j = 0; j < FLA_Obj_width(X); j++) {
        for (dim_t i = 0; i < ORDER; i++)
            FLA_DOUBLE_PTR(Y)
        [i + j * FLA_Obj_col_stride(Y)] =
            FLA_DOUBLE_PTR(X)[i + j * FLA_Obj_col_stride(X)] * (i == 3 ? 1e6 : 1);
    }
    return FLA_SUCCESS;
}

static void equilibrate_in_shortage(void *unused)
{
    (void)unused;
    make_in_shortage(call_with((Options){.B = {NULL, make_one_heavy, NULL}}));
}

/* This B is ill-conditioned, so the start vectors come from linear solves. */
static void amplify_in_shortage(void *unused)
{
    const Dense B = identity(ORDER);

    (void)unused;
    AT(B, 0, 1) = AT(B, 1, 0) = 0.999;

    Call call = call_on(identity(ORDER), 1);

    call.options =
        (Options){.B.matrix = sparse_of(FLA_DOUBLE, B), .preconditioner = FLA_PRECONDITIONER_NONE};
    make_in_shortage(call);
}

/* The masses are lumped, and with the module the grid gets a sparse factor. */
static void regularize_in_shortage(void *unused)
{
    const Dense B = identity(81);
    Call call = call_on(grid_laplacian(FLA_DOUBLE, 9).A, 1);

    (void)unused;
    AT(B, 3, 3) = AT(B, 4, 4) = 0;
    call.options.B.matrix = sparse_of(FLA_DOUBLE, B);
    make_in_shortage(call);
}

extern void __lsan_disable(void) __attribute__((weak)), __lsan_enable(void) __attribute__((weak));

/* LeakSanitizer knows the loader's allocations by their caller, which our malloc hides. */
static void load_modules(void)
{
    assert_true(is_ok(openblas_load()));
    if (__lsan_disable)
        __lsan_disable();
    cholmod_module();
    if (__lsan_enable)
        __lsan_enable();
}

TEST(every_allocation_may_fail)
{
    load_modules();
    restart_with("1", NULL, "cpu", NULL);
    assert_true(for_each_failed_allocation(solve_in_shortage, &(int){FLA_PRECONDITIONER_AUTO}) > 0);
    assert_true(for_each_failed_allocation(solve_in_shortage, &(int){FLA_PRECONDITIONER_JACOBI}) >
                0);
    assert_true(for_each_failed_allocation(equilibrate_in_shortage, NULL) > 0);
    assert_true(for_each_failed_allocation(amplify_in_shortage, NULL) > 0);
    assert_true(for_each_failed_allocation(regularize_in_shortage, NULL) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_matrix_is_refused),
        cmocka_unit_test(a_slightly_indefinite_mass_is_refused),
        cmocka_unit_test(a_mass_that_stays_in_doubt_is_no_success),
        cmocka_unit_test(an_ordinary_mass_is_soon_trusted),
        cmocka_unit_test(eigenvalues_that_overflow_are_an_error),
        cmocka_unit_test(asymmetry_from_rounding_is_accepted),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(a_callback_that_misbehaves_is_named),
        cmocka_unit_test(every_allocation_may_fail),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
