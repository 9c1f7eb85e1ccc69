/*
 * Products in single precision that are large enough for the tensor cores. Each is compared with
 * the same call in double, and must be as accurate as IEEE products are.
 */
#include <math.h>

#include "support/program.h"

#define PLAIN FLA_NO_TRANSPOSE

/* An output of these sizes fills a card, with ragged edges, and so does a triangle of that order.
 */
enum {
    ROWS = 1403,
    COLUMNS = 1499,
    ORDER = 1901,
    DEPTH = 301
};

typedef enum Numbers {
    SIGNED,
    POSITIVE,
    GAUSSIAN_KERNEL, /* which decays through the subnormal numbers */
    BADLY_SCALED,
    NEARLY_UNDERFLOWING,
    NEARLY_OVERFLOWING,
    NOT_FINITE,
    KINDS_OF_NUMBERS
} Numbers;

typedef struct Product {
    FLA_Datatype type;
    FLA_Trans trans[2];
    FLA_Uplo uplo; /* 0 for gemm */
    Numbers numbers;
} Product;

static Program program;

static double factor_at(Numbers numbers, dim_t i, dim_t j)
{
    switch (numbers) {
    case GAUSSIAN_KERNEL:
        return exp(-pow(((double)i - (double)j) / 40, 2));
    case BADLY_SCALED:
        return exp2((double)((7 * i + 13 * j) % 61) - 30);
    case NEARLY_UNDERFLOWING:
        return 0x1p-66;
    case NEARLY_OVERFLOWING:
        return 0x1p55;
    case NOT_FINITE:
        return i == 200 && j == 7 ? INFINITY : i == 3 && j == 150 ? NAN : 1;
    default:
        return 1;
    }
}

static FLA_Obj filled(const Product *product, FLA_Trans trans, dim_t m, dim_t n, Numbers numbers)
{
    const dim_t parts = product->type == FLA_COMPLEX ? 2 : 1;
    const bool is_positive = numbers == POSITIVE || numbers == GAUSSIAN_KERNEL;
    FLA_Obj A;

    assert_success(
        FLA_Obj_create(product->type, trans == PLAIN ? m : n, trans == PLAIN ? n : m, 0, 0, &A));
    assert_success(FLA_Random_matrix(A));

    float *x = FLA_Obj_buffer_at_view(A);

    for (dim_t k = 0; k < m * n * parts; k++)
        x[k] = (is_positive ? fabsf(x[k]) : x[k]) *
               (float)factor_at(numbers, k / parts % A.m, k / parts / A.m);
    return A;
}

static FLA_Obj copy_as(FLA_Datatype type, FLA_Obj A)
{
    FLA_Obj copy;

    assert_success(FLA_Obj_create(type, A.m, A.n, 0, 0, &copy));
    assert_success(FLA_Copy(A, copy));
    return copy;
}

/* Signed numbers also try a complex alpha, and a beta. A triangle of a plain transpose is Syrk. */
static void multiply(const Product *product, FLA_Obj A, FLA_Obj B, FLA_Obj C)
{
    const FLA_Obj beta = product->numbers == SIGNED ? FLA_ONE_HALF : FLA_ZERO;
    FLA_Obj alpha;

    assert_success(FLA_Obj_create(FLA_Obj_datatype(C), 1, 1, 0, 0, &alpha));
    assert_success(FLA_Set(FLA_MINUS_ONE, alpha));
    if (product->numbers == SIGNED)
        FLA_Obj_set_imag_part(FLA_TWO, alpha);
    if (!product->uplo)
        assert_success(FLA_Gemm(product->trans[0], product->trans[1], alpha, A, B, beta, C));
    else if (product->trans[0] == FLA_TRANSPOSE)
        assert_success(FLA_Syrk(product->uplo, FLA_TRANSPOSE, alpha, A, beta, C));
    else
        assert_success(FLA_Herk(product->uplo, product->trans[0], FLA_MINUS_ONE, A, beta, C));
    assert_success(FLA_Obj_free(&alpha));
}

typedef struct Errors {
    double total, largest;
} Errors;

/* What is not finite must be so in the same places. The largest error is relative to its row. */
static Errors errors_on_device(const Product *product, const FLA_Obj given[3], FLA_Obj exact)
{
    Mirror m[3];
    Errors errors = {0};

    for (int k = 0; k < 3; k++)
        m[k] = mirror_of(&program, program.streams[0], copy_as(product->type, given[k]));
    multiply(product, m[0].device, m[1].device, m[2].device);
    bring_home(m[2]);

    const float *ours = FLA_Obj_buffer_at_view(m[2].host);
    const double *right = FLA_Obj_buffer_at_view(exact);
    const dim_t height = exact.m * (product->type == FLA_COMPLEX ? 2 : 1);

    for (dim_t i = 0; i < height; i++) {
        double size = 0x1p-126;
        double error = 0;

        for (dim_t k = i; k < height * exact.n; k += height) {
            if (!isfinite(ours[k]) != !isfinite(right[k]))
                assert_under("a number that should be finite, or should not", 1, 0);
            size += isfinite(right[k]) ? fabs(right[k]) : 0;
            error += isfinite(right[k]) ? fabs(ours[k] - right[k]) : 0;
        }
        errors.total += error;
        errors.largest = fmax(errors.largest, error / size);
    }
    free_packed_mirrors(m, COUNT(m));
    return errors;
}

/* Returns whether the two ways gave different results. */
static bool compare(Product product)
{
    const FLA_Datatype wide = product.type == FLA_FLOAT ? FLA_DOUBLE : FLA_DOUBLE_COMPLEX;
    const dim_t m = product.uplo ? ORDER : ROWS;
    const dim_t n = product.uplo ? ORDER : COLUMNS;
    FLA_Obj given[] = {filled(&product, product.trans[0], m, DEPTH, product.numbers),
                       filled(&product, product.trans[1], DEPTH, n, product.numbers),
                       filled(&product, PLAIN, m, n, SIGNED)};
    FLA_Obj exact[3];

    describe_case("type %d, transposes %d and %d, uplo %d, numbers %d", product.type,
                  product.trans[0], product.trans[1], product.uplo, product.numbers);
    for (int k = 0; k < 3; k++)
        exact[k] = copy_as(wide, given[k]);
    multiply(&product, exact[0], exact[1], exact[2]);

    const Errors split = errors_on_device(&product, given, exact[2]);

    assert_int_equal(setenv("TRIFLAME_IEEE_PRODUCTS", "1", 1), 0);

    const Errors ieee = errors_on_device(&product, given, exact[2]);

    assert_int_equal(unsetenv("TRIFLAME_IEEE_PRODUCTS"), 0);
    assert_under("the total error over that of IEEE products", split.total / ieee.total, 2);
    assert_under("the worst row's error over theirs", split.largest / ieee.largest, 2);
    for (int k = 0; k < 3; k++) {
        assert_success(FLA_Obj_free(&given[k]));
        assert_success(FLA_Obj_free(&exact[k]));
    }
    return split.total != ieee.total;
}

static const FLA_Datatype types[] = {FLA_FLOAT, FLA_COMPLEX};
static const FLA_Trans transposes[] = {PLAIN, FLA_TRANSPOSE, FLA_CONJ_TRANSPOSE};

static void begin_if_products_are_split(void **state)
{
    program = program_begin(state);
    if (compare((Product){FLA_FLOAT, {PLAIN, PLAIN}, .numbers = SIGNED}))
        return;
    program_end(&program);
    skip_because("this card does not split its products");
}

static void every_layout_and_triangle_is_right(void **state)
{
    begin_if_products_are_split(state);
    for (size_t t = 0; t < COUNT(types); t++) {
        for (unsigned k = 0; k < 9; k++)
            assert_true(compare(
                (Product){types[t], {transposes[k % 3], transposes[k / 3]}, .numbers = SIGNED}));
        for (unsigned k = 0; k < 6; k++)
            assert_true(
                compare((Product){types[t], {transposes[k % 3], PLAIN}, all_uplos[k / 3], SIGNED}));
    }
    program_end(&program);
}

static void hard_numbers_lose_nothing(void **state)
{
    begin_if_products_are_split(state);
    for (size_t t = 0; t < COUNT(types); t++) {
        for (Numbers numbers = POSITIVE; numbers < KINDS_OF_NUMBERS; numbers++) {
            compare((Product){types[t], {PLAIN, PLAIN}, .numbers = numbers});
            compare((Product){types[t], {FLA_TRANSPOSE, PLAIN}, FLA_LOWER_TRIANGULAR, numbers});
        }
    }
    program_end(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(every_layout_and_triangle_is_right, one_gpu),
        ON_MACHINE(hard_numbers_lose_nothing, one_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
