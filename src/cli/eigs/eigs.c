/* triflame eigs */
#include "cli/eigs/eigs.h"
#include "base/sparse_layout.h"
#include "cli/matrices.h"
#include "cli/outputs.h"

typedef struct Eigenproblem {
    Request request;
    Check check; /* its subject is A's file */
    FLA_Sparse A;
    FLA_Obj lambda, X;
    Output *vectors, *history, *plot; /* opened before the run, so that a bad name shows at once */
} Eigenproblem;

static void convert(Check *check, FLA_Datatype type, FLA_Sparse *A)
{
    FLA_Sparse old = *A;

    if (failed(check) || !old || FLA_Sparse_datatype(old) == type)
        return;
    keep(check, FLA_Sparse_create_copy_of(type, old, A));
    if (!failed(check))
        FLA_Sparse_free(&old);
}

static void check_shapes(Eigenproblem *problem)
{
    Check *check = &problem->check;
    const Request *request = &problem->request;
    FLA_Sparse B = request->options.B.matrix;
    const dim_t n = FLA_Sparse_length(problem->A);

    if (FLA_Sparse_width(problem->A) != n)
        refuse(check, FLA_OBJECT_NOT_SQUARE, "the matrix is %lu by %lu, which is not square", n,
               FLA_Sparse_width(problem->A));
    if (n == 0 || request->pairs > n)
        refuse(check, FLA_INVALID_VALUE, "-k is %lu, but the matrix has only %lu rows",
               request->pairs ? request->pairs : DEFAULT_PAIRS, n);
    if (B && (FLA_Sparse_length(B) != n || FLA_Sparse_width(B) != n))
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "the matrix is %lu by %lu, but %s is %lu by %lu",
               n, n, request->mass, FLA_Sparse_length(B), FLA_Sparse_width(B));
    if (request->start && FLA_Obj_length(request->options.start) != n)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS, "the matrix has %lu rows, but %s has %lu", n,
               request->start, FLA_Obj_length(request->options.start));
}

/* There are no more finite eigenvalues than rows of B with an entry. */
static dim_t default_pairs(dim_t n, const Sparse *B)
{
    dim_t massive = 0;

    for (dim_t i = 0; i < n && massive < DEFAULT_PAIRS; i++)
        massive += !B || B->starts[i] < B->starts[i + 1];
    return max_dim(massive, 1);
}

static void load(Eigenproblem *problem)
{
    Check *check = &problem->check;
    Request *request = &problem->request;
    FLA_Sparse *B = &request->options.B.matrix;
    FLA_Obj *start = &request->options.start;

    keep(check, FLA_Sparse_read_file(request->matrix, &problem->A));
    if (!failed(check) && request->mass)
        keep(check, FLA_Sparse_read_file(request->mass, B));
    if (!failed(check) && request->start)
        read_finite(check, request->start, ", but the start must be finite", start);
    if (!failed(check))
        check_shapes(problem);
    if (failed(check))
        return;

    const dim_t n = FLA_Sparse_length(problem->A);
    const dim_t k = request->pairs ? request->pairs : default_pairs(n, *B);
    FLA_Datatype type = FLA_Sparse_datatype(problem->A);

    type = *B ? common_datatype(type, FLA_Sparse_datatype(*B)) : type;
    type = request->start ? common_datatype(type, FLA_Obj_datatype(*start)) : type;
    convert(check, type, &problem->A);
    convert(check, type, B);
    if (request->start)
        promote(check, type, start);
    if (!failed(check))
        keep(check, FLA_Obj_create(FLA_DOUBLE, k, 1, 0, 0, &problem->lambda));
    if (!failed(check))
        keep(check, FLA_Obj_create(type, n, k, 0, 0, &problem->X));
}

/* An error handler that replaces the function's name with the names of the files of A and B. */
static void print_with_file_names(FLA_Error code, const char *message, void *context)
{
    static const char subject[] = "FLA_Lobpcg: ";
    const Request *request = context;

    if (isatty(STDERR_FILENO))
        clear_progress();
    fprintf(stderr, "triflame: %s", code == FLA_WARNING ? "warning: " : "");
    if (strncmp(message, subject, strlen(subject)) != 0)
        fprintf(stderr, "%s\n", message);
    else if (request->mass)
        fprintf(stderr, "A = %s, B = %s: %s\n", request->matrix, request->mass,
                message + strlen(subject));
    else
        fprintf(stderr, "%s: %s\n", request->matrix, message + strlen(subject));
}

/* Returns whether it converged. */
static bool solve_and_report(Eigenproblem *problem)
{
    Request *request = &problem->request;
    FLA_Lobpcg_result *result = NULL;
    Watch watch = {.is_on_terminal = isatty(STDERR_FILENO)};

    request->options.monitor = watch_run;
    request->options.monitor_context = &watch;
    stop_at_interrupt();
    FLA_Error_handler_set(print_with_file_names, request);

    const FLA_Error status = FLA_Lobpcg((FLA_Operator){.matrix = problem->A}, &request->options,
                                        problem->lambda, problem->X, &result);

    FLA_Error_handler_set(NULL, NULL);
    if (watch.is_on_terminal)
        clear_progress();
    if (!result) {
        keep(&problem->check, status);
        return false;
    }
    print_pairs(request, problem->A, result, status);
    if (request->history)
        write_history(problem->history, result);
    if (request->plot)
        plot_history(problem->plot, request, result);
    FLA_Lobpcg_result_free(result);
    return status == FLA_SUCCESS;
}

int eigs_command(int argc, char **argv)
{
    Eigenproblem problem = {.A = NULL};
    Request *request = &problem.request;
    Check *check = &problem.check;
    const int status = parse_request(argc, argv, request);

    if (status != EXIT_DONE)
        return status;
    *check = check_call(request->matrix);
    load(&problem);
    problem.history =
        open_output(check, request->history, request->history && names_gzip(request->history));
    problem.plot = open_output(check, request->plot, false);
    problem.vectors = open_matrix_output(check, request->vectors);

    const bool has_converged = !failed(check) && solve_and_report(&problem);

    finish_output(check, problem.history);
    finish_output(check, problem.plot);
    write_matrix(check, problem.vectors, problem.X, false);
    FLA_Sparse_free(&problem.A);
    FLA_Sparse_free(&request->options.B.matrix);
    free_matrix(&request->options.start);
    free_matrix(&problem.lambda);
    free_matrix(&problem.X);
    if (failed(check) && check->error != FLA_NOT_POSITIVE_DEFINITE && check->error != FLA_FAILURE)
        return EXIT_REFUSED;
    return has_converged && !failed(check) ? EXIT_DONE : EXIT_NUMERICAL;
}
