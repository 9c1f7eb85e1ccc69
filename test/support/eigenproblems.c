#include "support/eigenproblems.h"

#include <math.h>

#include "base/settings.h"

static int by_real_part(const void *a, const void *b)
{
    const double x = creal(*(const double complex *)a);
    const double y = creal(*(const double complex *)b);

    return (x > y) - (x < y);
}

static Pencil sorted(Pencil pencil)
{
    qsort(pencil.values.at, pencil.values.m, sizeof *pencil.values.at, by_real_part);
    return pencil;
}

static Pencil empty_pencil(FLA_Datatype type, dim_t n)
{
    return (Pencil){type, zeros(n, n), {0}, zeros(n, 1)};
}

/* In a complex type the coupling is imaginary, which changes no eigenvalue. */
static void couple(FLA_Datatype type, Dense A, dim_t i, dim_t j, double weight)
{
    AT(A, i, j) = type == FLA_COMPLEX || type == FLA_DOUBLE_COMPLEX ? weight * I : weight;
    AT(A, j, i) = conj(AT(A, i, j));
}

/* 2 - 2 cos((j + 1) pi / (n + 1)), with no cancellation. */
static double line_value(dim_t n, dim_t j)
{
    return pow(2 * sin((double)(j + 1) * M_PI / (double)(2 * n + 2)), 2);
}

Pencil line_laplacian(FLA_Datatype type, dim_t n)
{
    const Pencil pencil = empty_pencil(type, n);

    for (dim_t i = 0; i < n; i++) {
        AT(pencil.A, i, i) = 2;
        if (i > 0)
            couple(type, pencil.A, i, i - 1, -1);
        pencil.values.at[i] = line_value(n, i);
    }
    return pencil;
}

Pencil grid_laplacian(FLA_Datatype type, dim_t side)
{
    const Pencil pencil = empty_pencil(type, side * side);

    for (dim_t y = 0, i = 0; y < side; y++) {
        for (dim_t x = 0; x < side; x++, i++) {
            AT(pencil.A, i, i) = 4;
            if (x > 0)
                couple(type, pencil.A, i, i - 1, -1);
            if (y > 0)
                couple(type, pencil.A, i, i - side, -1);
            pencil.values.at[i] = line_value(side, x) + line_value(side, y);
        }
    }
    return sorted(pencil);
}

Pencil string_of_elements(FLA_Datatype type, dim_t n)
{
    Pencil pencil = line_laplacian(type, n);

    pencil.B = combined(6, identity(n), -1, pencil.A);
    for (dim_t j = 0; j < n; j++)
        pencil.values.at[j] /= 6 - pencil.values.at[j];
    return pencil;
}

Pencil diagonal_pencil(FLA_Datatype type, dim_t n, double (*element)(dim_t i))
{
    Pencil pencil = empty_pencil(type, n);

    for (dim_t i = 0; i < n; i++)
        AT(pencil.A, i, i) = pencil.values.at[i] = element(i);
    return sorted(pencil);
}

static Dense mass_of(Pencil pencil)
{
    return pencil.B.m ? pencil.B : identity(pencil.A.m);
}

Pencil transformed(Pencil pencil, double factor, double shift)
{
    const Dense values = zeros(pencil.A.m, 1);

    for (dim_t j = 0; j < values.m; j++)
        values.at[j] = factor * pencil.values.at[j] + shift;
    return sorted((Pencil){pencil.type, combined(factor, pencil.A, shift, mass_of(pencil)),
                           pencil.B, values});
}

Pencil reflected(Pencil pencil)
{
    const Dense u = random_matrix(pencil.type, pencil.A.m, 1, &(uint64_t){7});
    const Dense ut = op(FLA_CONJ_TRANSPOSE, u);
    const Dense H = combined(1, identity(u.m), -2 / times(ut, u).at[0], times(u, ut));
    const Dense A = times(H, times(pencil.A, H));

    pencil.A = rounded(pencil.type, combined(0.5, A, 0.5, op(FLA_CONJ_TRANSPOSE, A)));
    return pencil;
}

Pencil in_other_units(Pencil pencil)
{
    const int range = epsilon_of(pencil.type) > 1e-10 ? 24 : 100;
    const dim_t n = pencil.A.m;

    for (dim_t k = 0; k < n * n; k++) {
        const int exponent = (int)(k % n * 37) % range + (int)(k / n * 37) % range - range;

        pencil.A.at[k] *= ldexp(1, exponent);
        pencil.B.at[k] *= ldexp(1, exponent);
    }
    return pencil;
}

FLA_Sparse sparse_of(FLA_Datatype type, Dense A)
{
    int *starts = calloc(A.m + 1 + A.m * A.n, sizeof *starts);
    int *columns = starts + A.m + 1;
    const Dense values = zeros(A.m * A.n, 1);
    int count = 0;
    FLA_Sparse wide;
    FLA_Sparse sparse;

    assert_non_null(starts);
    for (dim_t i = 0; i < A.m; starts[++i] = count) {
        for (dim_t j = 0; j < A.n; j++) {
            columns[count] = (int)j;
            values.at[count] = AT(A, i, j);
            count += AT(A, i, j) != 0;
        }
    }
    assert_success(FLA_Sparse_create_from_csr(FLA_DOUBLE_COMPLEX, A.m, A.n, starts, columns,
                                              values.at, &wide));
    assert_success(FLA_Sparse_create_copy_of(type, wide, &sparse));
    FLA_Sparse_free(&wide);
    free(starts);
    return sparse;
}

FLA_Sparse long_chain(int length)
{
    int *starts = calloc(4 * (size_t)length + 1, sizeof *starts);
    double *values = calloc(3 * (size_t)length, sizeof *values);
    int count = 0;
    FLA_Sparse A;

    assert_non_null(starts);
    assert_non_null(values);

    int *columns = starts + length + 1;

    for (int i = 0; i < length; starts[++i] = count) {
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < length; j++) {
            columns[count] = j;
            values[count++] = pow((length + 1) / M_PI, 2) * (i == j ? 2 : -1);
        }
    }
    assert_success(FLA_Sparse_create_from_csr(FLA_DOUBLE, (dim_t)length, (dim_t)length, starts,
                                              columns, values, &A));
    free(starts);
    free(values);
    return A;
}

FLA_Error apply_dense(FLA_Obj X, FLA_Obj Y, void *matrix)
{
    const Dense *A = matrix;
    FLA_Obj wide;
    FLA_Obj narrow;

    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE_COMPLEX, A->m, A->n, &wide));
    assert_success(FLA_Obj_attach_buffer(A->at, 1, A->m, &wide));
    assert_success(FLA_Obj_create(FLA_Obj_datatype(X), A->m, A->n, 0, 0, &narrow));
    assert_success(FLA_Copy(wide, narrow));

    const FLA_Error status =
        FLA_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, narrow, X, FLA_ZERO, Y);

    FLA_Obj_free(&narrow);
    FLA_Obj_free_without_buffer(&wide);
    return status;
}

double default_tolerance(FLA_Datatype type)
{
    return epsilon_of(type) > 1e-10 ? 1e-4 : 1e-8;
}

static double length(Dense X, dim_t j)
{
    double sum = 0;

    for (dim_t i = 0; i < X.m; i++)
        sum = hypot(sum, cabs(AT(X, i, j)));
    return sum;
}

void assert_truthful(Pencil pencil, const FLA_Lobpcg_options *options, Solution solution)
{
    const FLA_Lobpcg_result *result = solution.result;
    const dim_t k = result->pairs;
    const bool has_tolerance = options->tolerance > 0 || options->absolute_tolerance > 0;
    const double tolerance = has_tolerance ? options->tolerance : default_tolerance(pencil.type);
    const Dense X = solution.X;
    const Dense BX = pencil.B.m ? times(pencil.B, X) : X;
    const Dense R = times(pencil.A, X);
    const double norm_of_a = norm(pencil.A);
    const double norm_of_b = pencil.B.m ? norm(pencil.B) : 1;
    dim_t converged = 0;

    assert_small(pencil.type, combined(1, times(op(FLA_CONJ_TRANSPOSE, X), BX), -1, identity(k)),
                 (double)k + 4);
    for (dim_t j = 0; j < k; j++) {
        const double value = result->values[j];
        const double rounding = 32 * epsilon_of(pencil.type) * length(X, j) / length(BX, j) *
                                (norm_of_a + fabs(value) * norm_of_b);

        for (dim_t i = 0; i < X.m; i++)
            AT(R, i, j) -= value * AT(BX, i, j);
        assert_true(fabs(length(R, j) / length(BX, j) - result->residuals[j]) <= rounding);
        assert_true(result->residuals[j] == result->history[result->iterations * k + j]);
        assert_int_equal(result->convergence[j] == FLA_PAIR_CONVERGED,
                         result->residuals[j] <=
                             fmax(tolerance * fabs(value), options->absolute_tolerance));
        if (result->convergence[j] == FLA_PAIR_AT_FLOOR)
            assert_true(result->residuals[j] <= 2 * rounding);
        converged += result->convergence[j] != FLA_PAIR_UNCONVERGED;
    }
    assert_int_equal(result->converged, converged);
    assert_true(solution.status == FLA_NOT_CONVERGED || converged == k);
}

Solution solve_pencil(Pencil pencil, dim_t k, FLA_Lobpcg_options options, bool calls_back)
{
    static uint64_t turn;
    Trial trial = trial_begin(pencil.type, turn % FORMS, turn);
    const FLA_Obj X = operand(&trial, all_nan(pencil.A.m, k));
    const FLA_Obj lambda = vector_operand(&trial, all_nan(k, 1));
    FLA_Operator A = {NULL, apply_dense, &pencil.A};
    Solution solution;

    turn++;
    if (!calls_back)
        A = (FLA_Operator){.matrix = sparse_of(pencil.type, pencil.A)};
    if (pencil.B.m && !options.B.apply)
        options.B.matrix = sparse_of(pencil.type, pencil.B);
    solution.status = FLA_Lobpcg(A, &options, lambda, X, &solution.result);
    solution.X = contents(X);
    assert_non_null(solution.result);
    assert_truthful(pencil, &options, solution);
    if (settings()->devices == DEVICES_NAMED && !settings()->device_memory && !calls_back &&
        !options.B.apply)
        assert_string_equal(solution.result->device, "cuda:0");
    assert_same(vector_contents(lambda),
                rounded(pencil.type, matrix_of(k, 1, solution.result->values)));
    FLA_Sparse_free(&A.matrix);
    FLA_Sparse_free(&options.B.matrix);
    free_operands(&trial);
    return solution;
}

void assert_found(Pencil pencil, Solution solution, bool largest, double share)
{
    const double rounding = 32 * epsilon_of(pencil.type) * norm(pencil.A) / norm(mass_of(pencil));

    assert_success(solution.status);
    for (dim_t j = 0; j < solution.result->pairs; j++) {
        const double right = creal(pencil.values.at[largest ? pencil.A.m - 1 - j : j]);
        const double found = solution.result->values[j];

        if (!(fabs(found - right) <= share * fabs(right) + rounding))
            fail_msg("value %lu is %.17g, not %.17g, in type %d", j, found, right, pencil.type);
    }
    FLA_Lobpcg_result_free(solution.result);
}

void assert_solves(Pencil pencil, dim_t k, FLA_Lobpcg_options options)
{
    assert_found(pencil, solve_pencil(pencil, k, options, false), options.largest,
                 default_tolerance(pencil.type));
}
