/* Dot products, matrix-vector products and rank-one updates, in exact arithmetic. */
#include "base/samples.h"

/* One way to call an operation. Each ignores the fields that it has no use for. */
typedef struct Case {
    FLA_Datatype type;
    Form form;
    Shape shape;
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
    FLA_Conj conj;
    bool external, x_is_row, y_is_row;
    Value alpha, beta;
} Case;

typedef enum Structure {
    GENERAL,
    SYMMETRIC,
    HERMITIAN,
    TRIANGULAR
} Structure;

static Case random_case(uint64_t *seed)
{
    const Value scalars[] = {0, 1, -2, complex_of(2, -3), complex_of(-1, 2)};
    Case c;

    c.type = all_types[random_below(seed, 4)];
    c.form = flat_forms[random_below(seed, 3)];
    c.shape = random_below(seed, 50) ? all_shapes[random_below(seed, COUNT(all_shapes))]
                                     : (Shape){70, 67};
    c.uplo = all_uplos[random_below(seed, 2)];
    c.trans = all_transes[random_below(seed, 4)];
    c.diag = all_diags[random_below(seed, 2)];
    c.conj = random_below(seed, 2) ? FLA_CONJUGATE : FLA_NO_CONJUGATE;
    c.external = random_below(seed, 2);
    c.x_is_row = random_below(seed, 2);
    c.y_is_row = random_below(seed, 2);
    c.alpha = in_type(c.type, scalars[random_below(seed, COUNT(scalars))]);
    c.beta = in_type(c.type, scalars[random_below(seed, COUNT(scalars))]);
    return c;
}

static void try_many_cases(void (*try)(Case c, Structure structure), Structure structure)
{
    uint64_t seed = 5;

    for (int trial = 0; trial < 2000; trial++) {
        Case c = random_case(&seed);

        c.shape.n = structure == GENERAL ? c.shape.n : c.shape.m;
        try(c, structure);
    }
}

static Sample vector(Case c, char name, dim_t n, bool is_row)
{
    return sample(c.type, name, is_row ? 1 : n, is_row ? n : 1, c.form);
}

static Value x_at(Case c, dim_t k)
{
    const Value x = known(c.type, 'x', c.x_is_row ? 0 : k, c.x_is_row ? k : 0);

    return c.conj == FLA_CONJUGATE ? conj(x) : x;
}

static Value y_at(Case c, dim_t k)
{
    return known(c.type, 'y', c.y_is_row ? 0 : k, c.y_is_row ? k : 0);
}

static void poison_if(bool unread, Sample s)
{
    FOR_EACH_ELEMENT (i, j, s.object) {
        if (unread)
            put(s.object, i, j, complex_of(NAN, NAN));
    }
}

static void try_dot(Case c, Structure structure)
{
    const Sample x = vector(c, 'x', c.shape.m, c.x_is_row);
    const Sample y = vector(c, 'y', c.shape.m, c.y_is_row);
    const Sample alpha = scalar_sample(c.type, c.alpha);
    const Sample beta = scalar_sample(c.type, c.beta);
    const Sample rho = scalar_sample(c.type, c.beta == 0 ? NAN : 7);
    Value sum = 0;

    (void)structure;
    poison_if(c.alpha == 0, x);
    for (dim_t k = 0; k < c.shape.m; k++)
        sum += x_at(c, k) * y_at(c, k);
    if (c.conj == FLA_NO_CONJUGATE && c.alpha == 1 && c.beta == 0)
        assert_success(FLA_Dot(x.object, y.object, rho.object));
    else if (c.conj == FLA_NO_CONJUGATE && !c.external)
        assert_success(FLA_Dots(alpha.object, x.object, y.object, beta.object, rho.object));
    else
        assert_success((c.external ? FLA_Dotcs_external : FLA_Dotcs)(
            c.conj, alpha.object, x.object, y.object, beta.object, rho.object));
    assert_value(get(rho.object, 0, 0), c.alpha * sum + c.beta * 7);
    discard_unchanged(y, 'y');
    FOR_EACH (Sample, s, ((Sample[]){x, alpha, beta, rho}))
        discard(s);
}

TEST(dot_products)
{
    try_many_cases(try_dot, GENERAL);
}

static bool is_stored(Case c, Structure structure, dim_t i, dim_t j)
{
    if (structure == TRIANGULAR && i == j)
        return c.diag == FLA_NONUNIT_DIAG;
    return structure == GENERAL || in_triangle(c.uplo, i, j);
}

/* Element (i, j) of the op(A) that the stored numbers stand for. */
static Value matrix_at(Case c, Structure structure, dim_t i, dim_t j)
{
    const Value mirror = known(c.type, 'A', j, i);

    if (structure == HERMITIAN && i == j)
        return creal(mirror);
    if (is_stored(c, structure, swaps(c.trans) ? j : i, swaps(c.trans) ? i : j))
        return known_under(c.trans, c.type, 'A', i, j);
    if (structure == TRIANGULAR)
        return i == j;
    return structure == HERMITIAN ? conj(mirror) : mirror;
}

static FLA_Error multiply(Case c, Structure structure, FLA_Obj alpha, FLA_Obj A, FLA_Obj x,
                          FLA_Obj beta, FLA_Obj y)
{
    switch (structure) {
    case GENERAL:
        return (c.external ? FLA_Gemvc_external : FLA_Gemvc)(c.trans, c.conj, alpha, A, x, beta, y);
    case SYMMETRIC:
        return (c.external ? FLA_Symv_external : FLA_Symv)(c.uplo, alpha, A, x, beta, y);
    case HERMITIAN:
        return (c.external ? FLA_Hemv_external : FLA_Hemv)(c.uplo, alpha, A, x, beta, y);
    default:
        return (c.external ? FLA_Trmvsx_external : FLA_Trmvsx)(c.uplo, c.trans, c.diag, alpha, A, x,
                                                               beta, y);
    }
}

static void try_product(Case c, Structure structure)
{
    c.conj = structure == GENERAL ? c.conj : FLA_NO_CONJUGATE;
    c.trans = structure == GENERAL || structure == TRIANGULAR ? c.trans : FLA_NO_TRANSPOSE;

    const dim_t n = swaps(c.trans) ? c.shape.m : c.shape.n;
    const Sample A = sample(c.type, 'A', c.shape.m, c.shape.n, c.form);
    const Sample x = vector(c, 'x', n, c.x_is_row);
    const Sample y = vector(c, 'y', c.shape.m + c.shape.n - n, c.y_is_row);
    const Sample alpha = scalar_sample(c.type, c.alpha);
    const Sample beta = scalar_sample(c.type, c.beta);

    FOR_EACH_ELEMENT (i, j, A.object) {
        if (c.alpha == 0 || !is_stored(c, structure, i, j))
            put(A.object, i, j, complex_of(NAN, NAN));
    }
    poison_if(c.beta == 0, y);
    assert_success(multiply(c, structure, alpha.object, A.object, x.object, beta.object, y.object));
    FOR_EACH_ELEMENT (i, j, y.object) {
        Value sum = 0;

        for (dim_t k = 0; k < n; k++)
            sum += matrix_at(c, structure, i + j, k) * x_at(c, k);
        assert_value(get(y.object, i, j), c.alpha * sum + c.beta * y_at(c, i + j));
    }
    discard_unchanged(x, 'x');
    FOR_EACH (Sample, s, ((Sample[]){A, y, alpha, beta}))
        discard(s);
}

TEST(matrix_vector_products)
{
    for (Structure structure = GENERAL; structure <= TRIANGULAR; structure++)
        try_many_cases(try_product, structure);
}

TEST(a_triangular_product_may_overwrite_its_vector)
{
    const Sample A = sample(FLA_DOUBLE, 'A', 2, 2, BY_COLUMNS);
    const Sample x = sample(FLA_DOUBLE, 'x', 2, 1, STRIDED);
    const Value x0 = get(x.object, 0, 0);
    const Value x1 = get(x.object, 1, 0);

    assert_success(FLA_Trmvsx(FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_UNIT_DIAG, FLA_ONE,
                              A.object, x.object, FLA_TWO, x.object));
    assert_value(get(x.object, 0, 0), 3 * x0);
    assert_value(get(x.object, 1, 0), 3 * x1 + get(A.object, 1, 0) * x0);
    discard(A);
    discard(x);
}

static FLA_Error update(Case c, Structure structure, FLA_Obj alpha, FLA_Obj x, FLA_Obj y, FLA_Obj A)
{
    if (structure == GENERAL)
        return (c.external ? FLA_Ger_external : FLA_Ger)(alpha, x, y, A);
    if (structure == SYMMETRIC)
        return FLA_Syr(c.uplo, alpha, x, A);
    if (c.conj == FLA_NO_CONJUGATE && c.y_is_row)
        return (c.external ? FLA_Her_external : FLA_Her)(c.uplo, alpha, x, A);
    return (c.external ? FLA_Herc_external : FLA_Herc)(c.uplo, c.conj, alpha, x, A);
}

static Value updated_at(Case c, Structure structure, dim_t i, dim_t j)
{
    const Value old = known(c.type, 'A', i, j);

    if (c.alpha == 0 || !is_stored(c, structure, i, j))
        return old;
    if (structure == HERMITIAN)
        return (i == j ? creal(old) : old) + c.alpha * x_at(c, i) * conj(x_at(c, j));
    return old + c.alpha * x_at(c, i) * (structure == GENERAL ? y_at(c, j) : x_at(c, j));
}

static void try_update(Case c, Structure structure)
{
    c.conj = structure == HERMITIAN ? c.conj : FLA_NO_CONJUGATE;
    c.alpha = structure == HERMITIAN ? creal(c.alpha) : c.alpha;

    const Sample A = sample(c.type, 'A', c.shape.m, c.shape.n, c.form);
    const Sample x = vector(c, 'x', c.shape.m, c.x_is_row);
    const Sample y = vector(c, 'y', c.shape.n, c.y_is_row);
    const Sample alpha = scalar_sample(
        cimag(c.alpha) == 0 ? FLA_Obj_datatype_proj_to_real(A.object) : c.type, c.alpha);

    poison_if(c.alpha == 0, x);
    assert_success(update(c, structure, alpha.object, x.object, y.object, A.object));
    FOR_EACH_ELEMENT (i, j, A.object)
        assert_value(get(A.object, i, j), updated_at(c, structure, i, j));
    discard_unchanged(y, 'y');
    FOR_EACH (Sample, s, ((Sample[]){A, x, alpha}))
        discard(s);
}

TEST(rank_one_updates)
{
    for (Structure structure = GENERAL; structure <= HERMITIAN; structure++)
        try_many_cases(try_update, structure);
}

TEST(bad_arguments_write_nothing)
{
    const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
    const Sample a = sample(FLA_COMPLEX, 'A', 4, 4, BY_COLUMNS);
    const Sample b = sample(FLA_COMPLEX, 'B', 4, 3, BY_COLUMNS);
    const Sample h = sample(FLA_COMPLEX, 'H', 4, 4, BLOCKS);
    const Sample r = sample(FLA_FLOAT, 'r', 4, 1, BY_COLUMNS);
    const Sample s = scalar_sample(FLA_COMPLEX, complex_of(1, 2));
    const FLA_Obj A = a.object;
    const FLA_Obj x = view_at(b.object, 0, 0, 4, 1);
    const FLA_Obj y = view_at(b.object, 0, 1, 4, 1);
    const FLA_Obj row = view_at(b.object, 0, 0, 1, 3);
    const FLA_Obj one = FLA_ONE;

    assert_refused(FLA_Dot(x, row, s.object), FLA_NONCONFORMAL_DIMENSIONS, "y is 1 by 3");
    assert_refused(FLA_Dot(x, r.object, s.object), FLA_INCONSISTENT_DATATYPES, "y is FLA_FLOAT");
    assert_refused(FLA_Dot(A, y, s.object), FLA_OBJECT_NOT_VECTOR, "FLA_Dot: x is 4 by 4");
    assert_refused(FLA_Dot(x, y, one), FLA_OBJECT_IS_CONSTANT, "rho");
    assert_refused(FLA_Dot(x, y, view_at(r.object, 0, 0, 1, 1)), FLA_INCONSISTENT_DATATYPES, "rho");
    assert_refused(FLA_Dots(one, x, y, x, s.object), FLA_OBJECT_NOT_SCALAR, "beta");
    assert_refused(FLA_Dotcs(1, one, x, y, one, s.object), FLA_INVALID_CONJ, "conj is 1");
    assert_refused(FLA_Gemvc(1, FLA_CONJUGATE, one, A, x, one, y), FLA_INVALID_TRANS, "trans is 1");
    assert_refused(FLA_Gemvc(FLA_TRANSPOSE, FLA_CONJUGATE, one, A, x, one, x), FLA_OBJECTS_OVERLAP,
                   "x and y");
    assert_refused(FLA_Hemv(lower, one, b.object, x, one, y), FLA_OBJECT_NOT_SQUARE, "A is 4 by 3");
    assert_refused(FLA_Hemv(lower, one, h.object, x, one, y), FLA_INVALID_ELEMTYPE, "A is hier");
    assert_refused(FLA_Symv(0, one, A, x, one, y), FLA_INVALID_UPLO, "uplo is 0");
    assert_refused(FLA_Symv(lower, one, A, x, one, view_at(A, 0, 0, 1, 4)), FLA_OBJECTS_OVERLAP,
                   "A and y");
    assert_refused(FLA_Trmvsx(lower, FLA_TRANSPOSE, FLA_ZERO_DIAG, one, A, x, one, y),
                   FLA_INVALID_DIAG, "diag is 502");
    assert_refused(FLA_Ger(one, x, row, A), FLA_NONCONFORMAL_DIMENSIONS, "y is 1 by 3");
    assert_refused(FLA_Ger(no_object, x, y, A), FLA_UNINITIALIZED_OBJECT, "alpha");
    assert_refused(FLA_Ger(one, x, no_object, A), FLA_UNINITIALIZED_OBJECT, "y is");
    assert_refused(FLA_Syr(lower, one, view_at(A, 0, 0, 4, 1), A), FLA_OBJECTS_OVERLAP, "x and A");
    assert_refused(FLA_Her(lower, s.object, x, A), FLA_INVALID_VALUE, "alpha is 1+2i");
    assert_value(get(s.object, 0, 0), complex_of(1, 2));
    discard_unchanged(a, 'A');
    discard_unchanged(b, 'B');
    discard_unchanged(r, 'r');
    discard(h);
    discard(s);
}

TEST(a_length_beyond_blas_is_refused)
{
    const Sample rho = scalar_sample(FLA_FLOAT, 0);
    float never_read = 0;
    FLA_Obj x;

    assert_success(FLA_Obj_create_without_buffer(FLA_FLOAT, 1UL << 31, 1, &x));
    assert_success(FLA_Obj_attach_buffer(&never_read, 0, 0, &x));
    assert_refused(FLA_Dot(x, x, rho.object), FLA_SIZE_TOO_LARGE, "x is 2147483648 by 1");
    assert_success(FLA_Obj_free_without_buffer(&x));
    discard(rho);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dot_products),
        cmocka_unit_test(matrix_vector_products),
        cmocka_unit_test(a_triangular_product_may_overwrite_its_vector),
        cmocka_unit_test(rank_one_updates),
        cmocka_unit_test(bad_arguments_write_nothing),
        cmocka_unit_test(a_length_beyond_blas_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
