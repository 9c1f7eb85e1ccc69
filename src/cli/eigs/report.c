/* The output of triflame eigs. */
#include "base/memory.h"
#include "cli/eigs/eigs.h"
#include "cli/plot.h"

/* Prints a comment line that lists the pairs in one state, if there are any. */
static void list_pairs(const FLA_Lobpcg_result *result, FLA_Convergence state, const char *words)
{
    bool has_begun = false;

    for (dim_t j = 0; j < result->pairs; j++) {
        if (result->convergence[j] == state) {
            printf("%s %lu", has_begun ? "" : words, j + 1);
            has_begun = true;
        }
    }
    if (has_begun)
        putchar('\n');
}

static void print_method(const Request *request, const FLA_Lobpcg_result *result)
{
    printf("# preconditioner  %s", preconditioner_name(result->preconditioner));
    if (result->shift != 0)
        printf(", shifted by %.6g", result->shift);
    if (request->options.preconditioner == FLA_PRECONDITIONER_AUTO)
        fputs(" (auto)", stdout);
    printf("\n# iterations      %lu%s\n", result->iterations,
           result->is_dense ? ", after a dense solve" : "");
}

static void explain_failure(const Request *request, FLA_Datatype type,
                            const FLA_Lobpcg_result *result)
{
    fprintf(stderr, "triflame: %s: %snot converged after %lu iteration%s: ", request->matrix,
            result->was_stopped ? "interrupted, and " : "", result->iterations,
            plural(result->iterations));
    if (result->converged == result->pairs)
        fprintf(stderr, "these are eigenpairs, but more extreme ones%s are not yet ruled out",
                request->mass ? ", or an indefinite B," : "");
    else
        fprintf(stderr, "%lu of %lu pair%s within the tolerance", result->converged, result->pairs,
                result->pairs == 1 ? " is" : "s are");
    if (result->was_stopped)
        fputs(request->vectors ? "; --start can go on from the vectors\n" : "\n", stderr);
    else if (result->converged < result->pairs &&
             result->iterations < request->options.max_iterations)
        fprintf(stderr, "; rounding hides the others, so try %smore pairs\n",
                is_single(type) ? "double precision, or " : "");
    else
        fprintf(stderr, "; try a larger --maxiter%s\n",
                result->preconditioner == FLA_PRECONDITIONER_CHOLESKY ? ""
                                                                      : ", or --precond cholesky");
}

void print_pairs(const Request *request, FLA_Sparse A, const FLA_Lobpcg_result *result,
                 FLA_Error status)
{
    const FLA_Datatype type = FLA_Sparse_datatype(A);

    printf("# matrix          %lu by %lu, %lu nonzero%s, %s, %s precision\n", FLA_Sparse_length(A),
           FLA_Sparse_width(A), FLA_Sparse_nonzeros(A), plural(FLA_Sparse_nonzeros(A)),
           is_complex(type) ? "complex" : "real", is_single(type) ? "single" : "double");
    print_method(request, result);
    if (result->was_stopped && status != FLA_SUCCESS)
        puts("# interrupted before it had converged");
    list_pairs(result, FLA_PAIR_AT_FLOOR, "# limited by the rounding floor, not the tolerance:");
    list_pairs(result, FLA_PAIR_UNCONVERGED, "# not converged:");
    puts("# index eigenvalue residual");
    for (dim_t j = 0; j < result->pairs; j++)
        printf("%lu %.16e %.2e\n", j + 1, result->values[j], result->residuals[j]);
    fflush(stdout);
    fprintf(stderr, "# time            %.3g s, on %s\n", result->seconds, result->device);
    if (status != FLA_SUCCESS)
        explain_failure(request, type, result);
}

void write_history(Output *output, const FLA_Lobpcg_result *result)
{
    output_printf(output, "iteration");
    for (dim_t j = 0; j < result->pairs; j++)
        output_printf(output, ",residual_%lu", j + 1);
    for (dim_t i = 0; i <= result->iterations; i++) {
        output_printf(output, "\n%lu", i);
        for (dim_t j = 0; j < result->pairs; j++)
            output_printf(output, ",%.6e", result->history[i * result->pairs + j]);
    }
    output_printf(output, "\n");
}

typedef char Name[48];

void plot_history(Output *output, const Request *request, const FLA_Lobpcg_result *result)
{
    const dim_t k = result->pairs;
    const dim_t points = result->iterations + 1;
    Check *check = output->check;
    double *columns =
        allocate_zeros(check, (double)((k + 1) * points), sizeof *columns, "the plot");
    Name *names = allocate_zeros(check, (double)k, sizeof *names, "the plot");
    Series *series = allocate_zeros(check, (double)k, sizeof *series, "the plot");
    char title[512];

    for (dim_t j = 0; j < k && series; j++) {
        double *residuals = columns + (j + 1) * points;

        for (dim_t i = 0; i < points; i++) {
            columns[i] = (double)i;
            residuals[i] = result->history[i * k + j];
        }
        snprintf(names[j], sizeof names[j], "%lu: %.6g", j + 1, result->values[j]);
        series[j] = (Series){names[j], points, columns, residuals};
    }
    snprintf(title, sizeof title, "The %s eigenpairs of %s (preconditioner: %s)",
             request->options.largest ? "largest" : "smallest", basename(request->matrix),
             preconditioner_name(result->preconditioner));
    if (series)
        plot_write(output, &(Plot){title,
                                   {"iteration", SCALE_LINEAR, NULL},
                                   {"residual", SCALE_LOG10, NULL},
                                   k,
                                   series});
    free(series);
    free(names);
    free(columns);
}
