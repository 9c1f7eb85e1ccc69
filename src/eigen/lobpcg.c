/* The eigensolver's entry point, and the checks of its arguments. */
#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "eigen/iteration.h"
#include "eigen/semidefinite.h"

/* An operand must be on the host, or in the same memory as X. */
static void check_within_reach(Check *check, const char *name, FLA_Obj A, FLA_Obj X)
{
    check_matrix_anywhere(check, name, A);
    if (!failed(check) && is_on_device(A))
        check_same_memory(check, name, A, "X", X);
}

static void check_outputs(Check *check, FLA_Obj lambda, FLA_Obj X)
{
    check_matrix_anywhere(check, "X", X);
    if (!failed(check) && has_handle(X))
        refuse(check, FLA_WRONG_MEMORY, "X is in OpenCL memory, where the eigensolver cannot run");
    check_within_reach(check, "lambda", lambda, X);
    check_apart(check, "lambda", lambda, "X", X);
    if (failed(check))
        return;

    const dim_t n = scalar_rows(X);
    const dim_t k = scalar_columns(X);

    check_sparse_shape(check, n, n);
    if (k > n)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS,
               "X has %lu columns, but a matrix of order %lu has only %lu eigenpairs", k, n, n);
    if (k > 0)
        check_vector(check, "lambda", lambda);
    if (scalar_rows(lambda) * scalar_columns(lambda) != k)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "lambda has %lu elements, but X has %lu columns",
               scalar_rows(lambda) * scalar_columns(lambda), k);
}

static void check_operator(Check *check, const char *name, FLA_Operator M, FLA_Obj X)
{
    const Sparse *matrix = M.matrix;

    if (failed(check) || !matrix)
        return;
    if (M.apply)
        refuse(check, FLA_INVALID_VALUE, "%s has both a matrix and a callback", name);
    if (matrix->m != matrix->n)
        refuse(check, FLA_OBJECT_NOT_SQUARE, "%s is %lu by %lu, which is not square", name,
               matrix->m, matrix->n);
    if (matrix->m != scalar_rows(X))
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "%s has order %lu, but X has %lu rows", name,
               matrix->m, scalar_rows(X));
    if (matrix->datatype != X.base->datatype)
        refuse(check, FLA_INCONSISTENT_DATATYPES, "%s is %s, but X is %s", name,
               datatype_name(matrix->datatype), datatype_name(X.base->datatype));
}

static void check_start(Check *check, FLA_Obj start, FLA_Obj X)
{
    if (failed(check) || !start.base)
        return;
    check_within_reach(check, "start", start, X);
    check_same_datatype(check, "start", start, "X", X);
    if (!failed(check) && scalar_rows(start) != scalar_rows(X))
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "start has %lu rows, but X has %lu",
               scalar_rows(start), scalar_rows(X));
}

static void check_tolerance(Check *check, const char *name, double tolerance)
{
    if (!(tolerance >= 0 && isfinite(tolerance)))
        refuse(check, FLA_INVALID_VALUE, "%s is %g, but must be finite and not negative", name,
               tolerance);
}

static void check_preconditioner(Check *check, FLA_Operator A, const FLA_Lobpcg_options *options)
{
    const FLA_Preconditioner kind = options->preconditioner;

    if (kind == FLA_PRECONDITIONER_AUTO)
        return;
    if (kind < FLA_PRECONDITIONER_NONE || kind > FLA_PRECONDITIONER_CALLBACK)
        refuse(check, FLA_INVALID_VALUE,
               "preconditioner is %d, not FLA_PRECONDITIONER_AUTO, NONE, JACOBI, CHOLESKY or "
               "CALLBACK",
               kind);
    else if (kind == FLA_PRECONDITIONER_CALLBACK && !options->precondition)
        refuse(check, FLA_NULL_POINTER,
               "the preconditioner is a callback, but precondition is NULL");
    else if (kind != FLA_PRECONDITIONER_CALLBACK && options->precondition)
        refuse(check, FLA_INVALID_VALUE, "precondition is set, but preconditioner names another");
    else if ((kind == FLA_PRECONDITIONER_JACOBI || kind == FLA_PRECONDITIONER_CHOLESKY) &&
             !A.matrix)
        refuse(check, FLA_INVALID_VALUE,
               "the Jacobi and Cholesky preconditioners need A as a sparse matrix, not a callback");
}

static void check_arguments(Check *check, FLA_Operator A, const FLA_Lobpcg_options *options,
                            FLA_Obj lambda, FLA_Obj X)
{
    if (!is_given(A))
        refuse(check, FLA_NULL_POINTER, "A has neither a matrix nor a callback");
    check_outputs(check, lambda, X);
    check_operator(check, "A", A, X);
    check_operator(check, "B", options->B, X);
    check_start(check, options->start, X);
    check_tolerance(check, "tolerance", options->tolerance);
    check_tolerance(check, "absolute_tolerance", options->absolute_tolerance);
    check_preconditioner(check, A, options);
    for (size_t k = 0; k < sizeof options->spare / sizeof options->spare[0]; k++) {
        if (options->spare[k] != 0)
            refuse(check, FLA_INVALID_VALUE,
                   "the options have a field set that this release lacks: start them from {0}");
    }
}

static void deliver_values(Check *check, const FLA_Lobpcg_result *result, FLA_Obj lambda)
{
    const Tile values = tile_packed(FLA_DOUBLE, result->pairs, 1, result->values);

    if (is_on_device(lambda))
        space_put(space_of(check, lambda), object_over(values, &(Base){0}), tile_of(lambda));
    else
        space_get(host_space(check), values, lambda);
}

/* Creates the basis. Refuses an indefinite B, and puts a definite one in place of a singular one.
 */
static Definiteness set_up(Basis *basis, Regularization *R, MemorySpace home, FLA_Operator A,
                           const FLA_Lobpcg_options *options, Tile shape)
{
    *basis = basis_create(home, A, options, shape, false);

    const Definiteness given = test_definite(home, &basis->B, shape, options->max_iterations);

    if (given.inertia == INDEFINITE)
        refuse(home.check, FLA_NOT_POSITIVE_DEFINITE,
               "B is not positive definite or semidefinite: %s", given.evidence);
    if (failed(home.check) || given.inertia == POSITIVE_DEFINITE)
        return given;
    basis_free(basis);
    *basis = basis_create(home, A, options, shape, true);

    Definiteness regular = regularize(R, basis, home, shape, options);

    regular.is_settled &= given.is_settled;
    return regular;
}

static bool find_pairs(Check *check, FLA_Operator A, const FLA_Lobpcg_options *options,
                       FLA_Obj lambda, FLA_Obj X, FLA_Lobpcg_result *result)
{
    const double began = FLA_Clock();
    const Tile shape = tile_packed(X.base->datatype, scalar_rows(X), result->pairs, NULL);
    bool has_converged = false;
    double tau = 0;

    check_status(check, openblas_load());
    do {
        Regularization R = {.tau = tau};
        Basis basis;
        const Definiteness mass = set_up(&basis, &R, space_of(check, X), A, options, shape);

        basis_equilibrate(&basis, shape.n, mass.smallest / well_conditioned);
        has_converged = iterate(&basis, options, began, result) && mass.is_settled;
        tau = review_regularization(&basis, result);
        if (!failed(check) && tau == 0) {
            basis_deliver(&basis, X);
            deliver_values(check, result, as_column(lambda));
        }
        basis_free(&basis);
        regularization_free(&R);
    } while (tau > 0 && !failed(check));
    result->seconds = FLA_Clock() - began;
    return has_converged;
}

FLA_Error FLA_Lobpcg(FLA_Operator A, const FLA_Lobpcg_options *options, FLA_Obj lambda, FLA_Obj X,
                     FLA_Lobpcg_result **result)
{
    const FLA_Lobpcg_options chosen = options ? *options : (FLA_Lobpcg_options){0};
    Check check = check_call(__func__);

    check_arguments(&check, A, &chosen, lambda, X);

    FLA_Lobpcg_result *found = failed(&check) ? NULL : result_create(&check, scalar_columns(X));
    const bool has_converged =
        found && (found->pairs == 0 || find_pairs(&check, A, &chosen, lambda, X, found));

    if (result)
        *result = failed(&check) ? NULL : found;
    if (!result || failed(&check))
        FLA_Lobpcg_result_free(found);
    if (failed(&check))
        return check.error;
    return has_converged ? FLA_SUCCESS : FLA_NOT_CONVERGED;
}
