/*
 * Random programs: one region of calls on random views of three arrays, flat or through either of
 * two hierarchies. The numbers are small Gaussian integers, so the result must equal the
 * reference's exactly, whatever the order of the sums.
 */
#include "support/machines.h"
#include "support/operands.h"

#define UNIT    FLA_UNIT_DIAG
#define NONUNIT FLA_NONUNIT_DIAG

enum {
    ARRAYS = 3,
    VIEWPOINTS = 3, /* flat, and two hierarchies */
    STEPS = 40
};

/* Every partial sum under this is exact in single precision. */
static const double exact_limit = 0x1p22;

typedef struct Program {
    Trial trial;
    dim_t order;
    dim_t blocks[VIEWPOINTS]; /* rows of an outermost block */
    FLA_Obj objects[ARRAYS][VIEWPOINTS];
    Dense expected[ARRAYS];
    dim_t viewpoint, first_array; /* of the step that is being made */
    Form form;
    unsigned long calls;
} Program;

typedef struct View {
    FLA_Obj object;
    Dense whole, value; /* the reference's array, and a copy of this part */
    dim_t i, j;
} View;

static dim_t below(Program *p, dim_t bound)
{
    return random_below(&p->trial.seed, bound);
}

#define ANY(p, choices) ((choices)[below(p, COUNT(choices))])
#define CALL(p, name)                                                                              \
    ((p)->calls++, CALL_AS((p)->form, FLA_##name, FLASH_##name, FLA_##name##_external))
#define CALL_BLK(p, name)                                                                          \
    ((p)->calls++, CALL_AS((p)->form, FLA_##name, FLASH_##name, FLA_##name##_blk_external))

static Dense small_integers(Program *p, dim_t m, dim_t n)
{
    static const double complex values[] = {1, -1, I, 1 - I};
    const Dense A = zeros(m, n);

    for (dim_t k = 0; k < m * n; k++)
        A.at[k] = below(p, 3) ? 0 : ANY(p, values);
    return rounded(p->trial.type, A);
}

/* Whole blocks, and perhaps the short one at the edge. */
static dim_t any_extent(Program *p)
{
    const dim_t block = p->blocks[p->viewpoint];

    if (p->viewpoint == 0 && below(p, 4) == 0)
        return 1;
    return below(p, p->order / block + 1) * block + (below(p, 2) ? p->order % block : 0);
}

static dim_t any_offset(Program *p, dim_t extent)
{
    const dim_t block = p->blocks[p->viewpoint];

    return extent % block ? p->order - extent : below(p, (p->order - extent) / block + 1) * block;
}

/* A step's operands lie in different arrays. */
static View any_view(Program *p, dim_t operand, dim_t m, dim_t n)
{
    const dim_t array = (p->first_array + operand) % ARRAYS;
    const dim_t block = p->blocks[p->viewpoint];
    View v = {.whole = p->expected[array], .value = zeros(m, n)};
    FLA_Obj rest;

    v.i = any_offset(p, m);
    v.j = any_offset(p, n);
    assert_success(FLA_Part_2x2(p->objects[array][p->viewpoint], &rest, &rest, &rest, &v.object,
                                v.i / block, v.j / block, FLA_TL));
    assert_success(FLA_Part_2x2(v.object, &v.object, &rest, &rest, &rest, divide_up(m, block),
                                divide_up(n, block), FLA_TL));
    for (dim_t k = 0; k < m * n; k++)
        v.value.at[k] = AT(v.whole, v.i + k % m, v.j + k / m);
    return v;
}

/* A view whose op is m by n. */
static View any_input(Program *p, dim_t operand, FLA_Trans trans, dim_t m, dim_t n)
{
    const bool flip = trans == FLA_TRANSPOSE || trans == FLA_CONJ_TRANSPOSE;

    return any_view(p, operand, flip ? n : m, flip ? m : n);
}

static void expect(View v, Dense value)
{
    for (dim_t k = 0; k < value.m * value.n; k++)
        AT(v.whole, v.i + k % value.m, v.j + k / value.m) = value.at[k];
}

static void expect_triangle(View v, FLA_Uplo uplo, FLA_Diag diag, Dense value)
{
    for (dim_t k = 0; k < value.m * value.n; k++) {
        if (is_stored(uplo, diag, k % value.m, k / value.m))
            AT(v.whole, v.i + k % value.m, v.j + k / value.m) = value.at[k];
    }
}

/* From the host, which must first wait for the tasks on that memory. */
static void overwrite(View *v, Dense value)
{
    FLA_Obj F;

    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE_COMPLEX, value.m, value.n, &F));
    assert_success(FLA_Obj_attach_buffer(value.at, 0, 0, &F));
    assert_success(FLASH_Copy_flat_to_hier(F, 0, 0, v->object));
    FLA_Obj_free_without_buffer(&F);
    v->value = value;
    expect(*v, value);
}

static double size_of(Dense A)
{
    return 1 + fmax(norm(A), norm(op(FLA_TRANSPOSE, A)));
}

/* An operand that has grown too large to multiply exactly starts afresh. */
static View kept_small(Program *p, View v)
{
    if (size_of(v.value) > sqrt(exact_limit) / 4)
        overwrite(&v, small_integers(p, v.value.m, v.value.n));
    return v;
}

static FLA_Obj any_scalar(Program *p, double complex *value)
{
    const dim_t k = below(p, 5);

    *value = (double[]){1, 1, -1, 2, 0}[k];
    return (FLA_Obj[]){FLA_ONE, FLA_ONE, FLA_MINUS_ONE, FLA_TWO, FLA_ZERO}[k];
}

/* By substitution. */
static Dense unit_inverse(FLA_Uplo uplo, Dense T)
{
    const Dense X = identity(T.m);

    for (dim_t step = 0; step < T.m; step++) {
        const dim_t k = uplo == FLA_LOWER_TRIANGULAR ? step : T.m - 1 - step;

        for (dim_t e = 0; e < T.m * T.m; e++) {
            if (is_stored(uplo, UNIT, e % T.m, k))
                X.at[e] -= AT(T, e % T.m, k) * AT(X, k, e / T.m);
        }
    }
    return X;
}

static void multiply(Program *p, dim_t m, dim_t n)
{
    const FLA_Trans transa = ANY(p, all_transes);
    const FLA_Trans transb = ANY(p, all_transes);
    const dim_t k = any_extent(p);
    const View A = kept_small(p, any_input(p, 0, transa, m, k));
    const View B = kept_small(p, any_input(p, 1, transb, k, n));
    const View C = kept_small(p, any_view(p, 2, m, n));
    double complex a = 0;
    double complex b = 0;
    const FLA_Obj alpha = any_scalar(p, &a);
    const FLA_Obj beta = any_scalar(p, &b);

    assert_success(CALL(p, Gemm)(transa, transb, alpha, A.object, B.object, beta, C.object));
    expect(C, combined(a, times(op(transa, A.value), op(transb, B.value)), b, C.value));
}

static void multiply_symmetrically(Program *p, dim_t m, dim_t n)
{
    const FLA_Uplo uplo = ANY(p, all_uplos);
    const FLA_Trans trans = all_transes[below(p, 2)];
    const View A = kept_small(p, any_input(p, 0, trans, m, n));
    const View C = kept_small(p, any_view(p, 1, m, m));
    const Dense factor = op(trans, A.value);
    double complex b = 0;
    const FLA_Obj beta = any_scalar(p, &b);

    assert_success(CALL(p, Syrk)(uplo, trans, FLA_MINUS_ONE, A.object, beta, C.object));
    expect_triangle(C, uplo, NONUNIT,
                    combined(-1, times(factor, op(FLA_TRANSPOSE, factor)), b, C.value));
}

static void add_copy_or_scale(Program *p, dim_t m, dim_t n)
{
    const View A = kept_small(p, any_view(p, 0, m, n));
    const View B = kept_small(p, any_view(p, 1, m, n));
    const dim_t kind = below(p, 3);
    double complex a = 0;
    const FLA_Obj alpha = any_scalar(p, &a);

    assert_success(kind == 0   ? CALL(p, Axpy)(alpha, A.object, B.object)
                   : kind == 1 ? CALL(p, Copy)(A.object, B.object)
                               : CALL(p, Scal)(alpha, B.object));
    expect(B, combined((double complex[]){a, 1, 0}[kind], A.value,
                       (double complex[]){1, 0, a}[kind], B.value));
}

static void multiply_or_solve(Program *p, dim_t m, dim_t n)
{
    const bool solves = below(p, 2);
    const FLA_Side side = ANY(p, all_sides);
    const FLA_Uplo uplo = ANY(p, all_uplos);
    const FLA_Trans trans = ANY(p, all_transes);
    const FLA_Diag diag = solves ? UNIT : ANY(p, all_diags);
    const dim_t order = side == FLA_LEFT ? m : n;
    const View A = kept_small(p, any_view(p, 0, order, order));
    const View B = kept_small(p, any_view(p, 1, m, n));
    const Dense T = as_triangle(uplo, diag, A.value);
    const Dense factor = solves ? unit_inverse(uplo, T) : T;
    double complex a = 0;
    const FLA_Obj alpha = any_scalar(p, &a);

    if (solves && size_of(T) * size_of(factor) * size_of(B.value) > exact_limit)
        return;
    assert_success((solves ? CALL(p, Trsm) : CALL(p, Trmm))(side, uplo, trans, diag, alpha,
                                                            A.object, B.object));
    expect(B, combined(a, times_on(side, op(trans, factor), B.value), 0, B.value));
}

static void invert(Program *p, dim_t m, dim_t n)
{
    const FLA_Uplo uplo = ANY(p, all_uplos);
    const View A = kept_small(p, any_view(p, 0, max(m, n), max(m, n)));
    const Dense T = as_triangle(uplo, UNIT, A.value);
    const Dense X = unit_inverse(uplo, T);

    if (size_of(T) * size_of(X) * size_of(X) > exact_limit)
        return;
    assert_success(CALL_BLK(p, Trinv)(uplo, UNIT, A.object));
    expect_triangle(A, uplo, UNIT, X);
}

static void factor(Program *p, dim_t m, dim_t n)
{
    const FLA_Uplo uplo = ANY(p, all_uplos);
    View A = any_view(p, 0, max(m, n), max(m, n));
    const Dense T = as_triangle(uplo, UNIT, small_integers(p, A.value.m, A.value.m));
    const Dense adjoint = op(FLA_CONJ_TRANSPOSE, T);
    const FLA_Side side = uplo == FLA_LOWER_TRIANGULAR ? FLA_LEFT : FLA_RIGHT;

    overwrite(&A, times_on(side, T, adjoint));
    assert_success(CALL_BLK(p, Chol)(uplo, A.object));
    expect_triangle(A, uplo, NONUNIT, T);
    if (below(p, 2)) {
        assert_success(CALL_BLK(p, Ttmm)(uplo, A.object));
        expect_triangle(A, uplo, NONUNIT, times_on(side, adjoint, T));
    }
}

static void create_arrays(Program *p)
{
    dim_t sizes[VIEWPOINTS][2] = {{1, 1}};

    p->order = 1 + below(p, 24);
    p->blocks[0] = 1;
    for (int v = 1; v < VIEWPOINTS; v++) {
        sizes[v][0] = v == 1 ? 1 : 1 + below(p, 3);
        sizes[v][1] = 1 + p->order / 10 + below(p, TEST_BLOCK - 2);
        p->blocks[v] = sizes[v][0] * sizes[v][1];
    }
    for (int k = 0; k < ARRAYS; k++) {
        p->expected[k] = small_integers(p, p->order, p->order);

        const FLA_Obj flat = p->objects[k][0] = operand(&p->trial, p->expected[k]);

        for (dim_t v = 1; v < VIEWPOINTS; v++) {
            assert_success(FLASH_Obj_create_without_buffer(p->trial.type, p->order, p->order, v,
                                                           &sizes[v][2 - v], &p->objects[k][v]));
            assert_success(FLASH_Obj_attach_buffer(FLA_Obj_buffer_at_view(flat),
                                                   FLA_Obj_row_stride(flat),
                                                   FLA_Obj_col_stride(flat), &p->objects[k][v]));
        }
    }
}

/* Returns the number of calls. */
static unsigned long run_program(uint64_t seed)
{
    static void (*const steps[])(Program *, dim_t, dim_t) = {multiply,
                                                             multiply_symmetrically,
                                                             add_copy_or_scale,
                                                             multiply_or_solve,
                                                             multiply_or_solve,
                                                             invert,
                                                             factor};
    Program p = {.trial = trial_begin(all_types[seed % 4], FORM_FLAT, seed)};

    describe_case("seed %lu", (unsigned long)seed);
    create_arrays(&p);
    FLASH_Queue_begin();
    for (int k = 0; k < STEPS; k++) {
        /* A change of viewpoint is a barrier, so it is rare enough for graphs to grow. */
        p.viewpoint = k == 0 || below(&p, 5) == 0 ? below(&p, VIEWPOINTS) : p.viewpoint;
        p.form = p.viewpoint > 0 ? FORM_BLOCKS : below(&p, 3) ? FORM_FLAT : FORM_EXTERNAL;
        p.first_array = below(&p, ARRAYS);

        const dim_t m = any_extent(&p);
        const dim_t n = any_extent(&p);

        ANY(&p, steps)(&p, m, n);
    }
    assert_success(FLASH_Queue_end());
    for (int k = 0; k < ARRAYS; k++) {
        assert_same(contents(p.objects[k][0]), p.expected[k]);
        for (int v = 1; v < VIEWPOINTS; v++)
            FLASH_Obj_free_without_buffer(&p.objects[k][v]);
    }
    trial_end(&p.trial);
    return p.calls;
}

static void random_programs_match_the_reference(void **state)
{
    const uint64_t programs = *state == &the_cpu ? 200 : 40;
    unsigned long calls = 0;

    use_machine(state);
    for (uint64_t seed = 0; seed < programs; seed++)
        calls += run_program(seed);
    assert_true(calls > programs * STEPS * 3 / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_EVERY_MACHINE(random_programs_match_the_reference)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
