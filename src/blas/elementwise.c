/* Algorithms that treat each element on its own. */
#include "blas/elementwise.h"

/* The kernel on each leaf of B, after the matching leaf of A if it takes two operands. */
static void on_each_leaf(Call *call, const Kernel *kernel, const Arguments *arguments, FLA_Obj A,
                         FLA_Obj B)
{
    if (is_one_kernel(call, B)) {
        if (!is_empty(B))
            submit(call, kernel, *arguments, kernel->operands == 1 ? &B : (FLA_Obj[]){A, B});
        return;
    }
    for (dim_t j = 0; j < columns(B); j++) {
        for (dim_t i = 0; i < rows(B); i++)
            on_each_leaf(call, kernel, arguments, block_at(A, i, j), block_at(B, i, j));
    }
}

void scale(Call *call, Scalar beta, FLA_Obj C)
{
    if (!is_one(beta))
        on_each_leaf(call, &scale_kernel, &(Arguments){.beta = beta}, C, C);
}

void copy(Call *call, FLA_Obj A, FLA_Obj B)
{
    if (!is_same_view(A, B))
        on_each_leaf(call, &copy_kernel, &(Arguments){.beta = zero}, A, B);
}

void axpy(Call *call, Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    if (!is_zero(alpha))
        on_each_leaf(call, &axpy_kernel, &(Arguments){.alpha = alpha}, A, B);
}

void on_lower_triangle(Call *call, TriangleKernels kernels, Scalar beta, FLA_Obj A, FLA_Obj B)
{
    const Arguments arguments = on_lower(SYMMETRIC, zero, beta);

    if (is_leaf(B)) {
        on_each_leaf(call, kernels.on_diagonal, &arguments, A, B);
        return;
    }
    for (dim_t k = 0; k < min_dim(rows(B), columns(B)); k++) {
        const dim_t rest = rows(B) - k - 1;

        on_lower_triangle(call, kernels, beta, block_at(A, k, k), block_at(B, k, k));
        on_each_leaf(call, kernels.below, &arguments, part(A, k + 1, k, rest, 1),
                     part(B, k + 1, k, rest, 1));
    }
}

void on_diagonal(Call *call, const Kernel *kernel, Arguments arguments, FLA_Obj A)
{
    if (is_leaf(A)) {
        arguments.first_row = first_row_of(call, A);
        submit(call, kernel, arguments, &A);
        return;
    }
    for (dim_t k = 0; k < rows(A); k++) {
        on_diagonal(call, kernel, arguments, block_at(A, k, k));
        scale(call, arguments.beta, partition_at(A, k).A21);
    }
}

FLA_Obj check_pair(Check *check, Entry entry, FLA_Obj A, FLA_Obj B)
{
    check_operand(check, entry, "B", B);
    check_input_or_output(check, entry, "A", A, "B", B);
    if (failed(check))
        return A;
    A = aligned_with(A, B);
    check_conformal(check, "A", A, ROWS, "B", B, ROWS);
    check_conformal(check, "A", A, COLUMNS, "B", B, COLUMNS);
    return A;
}
