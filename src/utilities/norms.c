/* Norms of vectors and matrices. */
#include "base/elements.h"
#include "base/leaves.h"
#include "utilities/arguments.h"

static Check check_norm(const char *function, const char *name, FLA_Obj A, FLA_Obj norm)
{
    Check check = check_call(function);

    if (!is_ordinary(A))
        check_matrix(&check, name, A);
    check_result(&check, "norm", norm, A);
    return check;
}

typedef struct TwoNorm {
    Check *check;
    double value;
} TwoNorm;

/* The leaf goes in pieces whose sizes and offsets fit an int. */
FLATTENED static void continue_two_norm(Tile leaf, dim_t top, dim_t left, void *context)
{
    TwoNorm *norm = context;
    const Tile A = tile_runs_by_rows(leaf) ? tile_transposed(leaf) : leaf;
    const dim_t height = max_dim(INT_MAX / A.rs, 1);
    const dim_t width = A.m > height ? 1 : INT_MAX;

    (void)top;
    (void)left;
    for (dim_t j = 0; j < A.n; j += width) {
        for (dim_t i = 0; i < A.m; i += height) {
            const Tile piece =
                tile_part(A, i, j, min_dim(height, A.m - i), min_dim(width, A.n - j));

            run_vector_kernel(
                norm->check, &nrm2_kernel, (Arguments){0},
                (FLA_Obj[]){object_over(piece, &(Base){0}),
                            object_over(tile_packed(FLA_DOUBLE, 1, 1, &norm->value), &(Base){0})});
        }
    }
}

static FLA_Error two_norm(Check *check, FLA_Obj A, FLA_Obj result)
{
    TwoNorm norm = {check, 0};

    if (failed(check))
        return check->error;
    if (is_leaf(A) && !is_empty(A))
        continue_two_norm(tile_of(A), 0, 0, &norm);
    else
        for_each_leaf(A, continue_two_norm, &norm);
    if (!failed(check))
        fill_object(everything, (Scalar){norm.value, 0}, result);
    return check->error;
}

FLATTENED static FLA_Error nrm2(const char *function, FLA_Obj x, FLA_Obj norm)
{
    Check check = check_norm(function, "x", x, norm);

    check_vector(&check, "x", x);
    return two_norm(&check, x, norm);
}

FLA_Error FLA_Nrm2(FLA_Obj x, FLA_Obj norm)
{
    return nrm2(__func__, x, norm);
}

FLA_Error FLA_Nrm2_external(FLA_Obj x, FLA_Obj norm)
{
    return nrm2(__func__, x, norm);
}

FLA_Error FLA_Norm_frob(FLA_Obj A, FLA_Obj norm)
{
    Check check = check_norm(__func__, "A", A, norm);

    return two_norm(&check, A, norm);
}

static double magnitude(Scalar x)
{
    return fabs(x.real) + fabs(x.imag);
}

static void add_to_one_sum(dim_t count, const Scalar values[], double *sum)
{
    double total = 0;

    for (dim_t k = 0; k < count; k++)
        total += magnitude(values[k]);
    *sum += total;
}

static void add_to_each_sum(dim_t count, const Scalar values[], double sums[])
{
    for (dim_t k = 0; k < count; k++)
        sums[k] += magnitude(values[k]);
}

/* This reads the leaf in the order of its storage, which may run along the sums or across them. */
static void add_to_column_sums(Tile leaf, dim_t top, dim_t left, void *context)
{
    const bool flip = tile_runs_by_rows(leaf);
    double *sums = (double *)context + left;
    Scalar values[RUN_LENGTH];

    (void)top;
    leaf = flip ? tile_transposed(leaf) : leaf;
    for (dim_t j = 0; j < leaf.n; j++) {
        for (dim_t i = 0; i < leaf.m; i += RUN_LENGTH) {
            tile_get_run(leaf, i, j, values);
            if (flip)
                add_to_each_sum(run_length(leaf, i), values, &sums[i]);
            else
                add_to_one_sum(run_length(leaf, i), values, &sums[j]);
        }
    }
}

static FLA_Error largest_column_sum(Check check, FLA_Obj A, FLA_Obj norm)
{
    Scalar result = zero;

    if (failed(&check))
        return check.error;

    const dim_t n = is_empty(A) ? 0 : scalar_columns(A);
    double *sums = calloc(n + 1, sizeof *sums);

    if (!sums)
        return refuse(&check, FLA_OUT_OF_MEMORY, "no memory for %lu sums", n);
    await_object(A, TO_READ);
    for_each_leaf(A, add_to_column_sums, sums);
    for (dim_t j = 0; j < n; j++)
        result.real = larger_or_nan(result.real, sums[j]);
    free(sums);
    fill_object(everything, result, norm);
    return FLA_SUCCESS;
}

FLA_Error FLA_Norm1(FLA_Obj A, FLA_Obj norm)
{
    return largest_column_sum(check_norm(__func__, "A", A, norm), A, norm);
}

FLA_Error FLASH_Norm1(FLA_Obj A, FLA_Obj norm)
{
    return largest_column_sum(check_norm(__func__, "A", A, norm), A, norm);
}

FLA_Error FLA_Norm_inf(FLA_Obj A, FLA_Obj norm)
{
    return largest_column_sum(check_norm(__func__, "A", A, norm), transposed(A), norm);
}

static FLA_Error asum(const char *function, FLA_Obj x, FLA_Obj norm)
{
    Check check = check_norm(function, "x", x, norm);

    check_vector(&check, "x", x);
    return failed(&check) ? check.error : largest_column_sum(check, as_column(x), norm);
}

FLA_Error FLA_Asum(FLA_Obj x, FLA_Obj norm)
{
    return asum(__func__, x, norm);
}

FLA_Error FLA_Asum_external(FLA_Obj x, FLA_Obj norm)
{
    return asum(__func__, x, norm);
}

/* The modulus is at most the magnitude, so few elements need it. */
static void find_largest_modulus(Tile leaf, dim_t top, dim_t left, void *context)
{
    double largest = *(double *)context;
    Scalar values[RUN_LENGTH];

    (void)top;
    (void)left;
    leaf = tile_runs_by_rows(leaf) ? tile_transposed(leaf) : leaf;
    for (dim_t j = 0; j < leaf.n; j++) {
        for (dim_t i = 0; i < leaf.m; i += RUN_LENGTH) {
            tile_get_run(leaf, i, j, values);
            for (const Scalar *x = values; x < values + run_length(leaf, i); x++) {
                if (isnan(magnitude(*x)))
                    largest = NAN;
                else if (magnitude(*x) > largest)
                    largest = larger_or_nan(largest, hypot(x->real, x->imag));
            }
        }
    }
    *(double *)context = largest;
}

FLA_Error FLA_Max_abs_value(FLA_Obj A, FLA_Obj norm)
{
    const Check check = check_norm(__func__, "A", A, norm);
    Scalar largest = zero;

    if (failed(&check))
        return check.error;
    await_object(A, TO_READ);
    for_each_leaf(A, find_largest_modulus, &largest.real);
    fill_object(everything, largest, norm);
    return FLA_SUCCESS;
}

static dim_t row_of_largest(Tile x)
{
    Scalar values[RUN_LENGTH];
    double largest = 0;
    dim_t row = 0;

    for (dim_t i = 0; i < x.m; i += RUN_LENGTH) {
        tile_get_run(x, i, 0, values);
        for (dim_t k = 0; k < run_length(x, i); k++) {
            if (isnan(magnitude(values[k])))
                return i + k;
            if (magnitude(values[k]) > largest) {
                largest = magnitude(values[k]);
                row = i + k;
            }
        }
    }
    return row;
}

static FLA_Error amax(const char *function, FLA_Obj x, FLA_Obj index)
{
    Check check = check_call(function);

    x = check_blas_vector(&check, "x", x);
    check_stored(&check, "index", index);
    if (!failed(&check) && index.base->datatype != FLA_INT)
        refuse(&check, FLA_INVALID_DATATYPE, "index is %s, not FLA_INT",
               datatype_name(index.base->datatype));
    check_scalar(&check, "index", index, index);
    if (failed(&check))
        return check.error;
    await_object(x, TO_READ);
    fill_object(everything, (Scalar){(double)row_of_largest(tile_of(x)), 0}, index);
    return FLA_SUCCESS;
}

FLA_Error FLA_Amax(FLA_Obj x, FLA_Obj index)
{
    return amax(__func__, x, index);
}

FLA_Error FLA_Amax_external(FLA_Obj x, FLA_Obj index)
{
    return amax(__func__, x, index);
}
