/* Comparing two matrices, element by element. */
#include "base/check.h"
#include "base/elements.h"
#include "base/leaves.h"

/* Equal infinities are no distance apart. */
static double distance(double a, double b)
{
    return a == b ? 0 : fabs(a - b);
}

static double larger_difference(double largest, Scalar a, Scalar b)
{
    /* Nearly every element leaves here, so that the loop waits for no earlier result. */
    if (fabs(a.real - b.real) <= largest && fabs(a.imag - b.imag) <= largest)
        return largest;
    return larger_or_nan(largest,
                         larger_or_nan(distance(a.real, b.real), distance(a.imag, b.imag)));
}

static void compare_leaves(Tile A, Tile B, void *context)
{
    double largest = *(double *)context;
    Scalar a[RUN_LENGTH];
    Scalar b[RUN_LENGTH];

    if (tile_runs_by_rows(A)) {
        A = tile_transposed(A);
        B = tile_transposed(B);
    }
    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i += RUN_LENGTH) {
            tile_get_run(A, i, j, a);
            tile_get_run(B, i, j, b);
            for (dim_t k = 0; k < run_length(A, i); k++)
                largest = larger_difference(largest, a[k], b[k]);
        }
    }
    *(double *)context = largest;
}

static double largest_difference(const char *function, FLA_Obj A, FLA_Obj B)
{
    Check check = check_call(function);
    double largest = 0;

    check_stored(&check, "A", A);
    check_stored(&check, "B", B);
    check_same_datatype(&check, "A", A, "B", B);
    check_same_shape(&check, "A", A, "B", B);
    if (failed(&check))
        return NAN;
    await_object(A, TO_READ);
    await_object(B, TO_READ);
    for_each_pair(A, B, compare_leaves, &largest);
    return largest;
}

double FLA_Max_elemwise_diff(FLA_Obj A, FLA_Obj B)
{
    return largest_difference(__func__, A, B);
}

double FLASH_Max_elemwise_diff(FLA_Obj A, FLA_Obj B)
{
    return largest_difference(__func__, A, B);
}

FLA_Bool FLA_Obj_equals(FLA_Obj A, FLA_Obj B)
{
    Check check = check_call(__func__);

    check_object(&check, "A", A);
    check_object(&check, "B", B);
    if (failed(&check))
        return FALSE;
    if (!is_constant(A) && !is_constant(B))
        return largest_difference(__func__, A, B) == 0;
    check_scalar(&check, "A", A, A);
    check_scalar(&check, "B", B, B);
    return !failed(&check) && larger_difference(0, scalar_value(A), scalar_value(B)) == 0;
}
