/* The summary that inv, solve and chol print to stderr. */
#include "cli/dense.h"
#include "cli/matrices.h"

enum {
    WORST_RATIO = 30 /* of a residual to n epsilon, as in LAPACK's tests */
};

static void print_matrix(const Problem *problem)
{
    static const char *const structures[] = {[LOWER] = "lower triangular",
                                             [UPPER] = "upper triangular",
                                             [SPD] = "positive definite",
                                             [GENERAL] = "general"};
    const FLA_Datatype type = problem->A.base->datatype;

    fprintf(stderr, "matrix     %lu by %lu, %s%s, %s, %s precision\n", problem->A.m, problem->A.n,
            problem->diag == FLA_UNIT_DIAG ? "unit " : "", structures[problem->structure],
            is_complex(type) ? "complex" : "real", is_single(type) ? "single" : "double");
    if (problem->asymmetry > 0)
        fprintf(stderr, "asymmetry  %.1e, so the lower triangle is used\n", problem->asymmetry);
}

static void print_solution(const Problem *problem)
{
    if (problem->misfit >= 0)
        fprintf(stderr, "solution   %s, with a residual norm of %.6g\n", problem->solution,
                problem->misfit);
    else if (problem->solution)
        fprintf(stderr, "solution   %s\n", problem->solution);
}

static void print_tasks(const char *place, const char *detail, unsigned long tasks)
{
    fprintf(stderr, "device     %s (%s), %lu task%s\n", place, detail, tasks, plural(tasks));
}

static void print_devices(const FLA_Machine *machine)
{
    char threads[32];
    unsigned long tasks = 0;

    for (const FLA_Device *const *device = machine->devices; *device; device++) {
        if ((*device)->tasks > 0)
            print_tasks((*device)->label, (*device)->name, (*device)->tasks);
        tasks += (*device)->tasks;
    }
    snprintf(threads, sizeof threads, "%u thread%s", machine->threads, plural(machine->threads));
    if (machine->tasks > 0)
        print_tasks("cpu", threads, machine->tasks);
    else if (tasks == 0)
        fputs("device     cpu, without the queue\n", stderr);
}

void print_summary(const Problem *problem, const FLA_Machine *machine)
{
    const FLA_Datatype type = problem->A.base->datatype;
    const double flops = problem->flops * (is_complex(type) ? 4 : 1);

    print_matrix(problem);
    print_solution(problem);
    fprintf(stderr, "time       %.3g s\n", problem->seconds);
    fprintf(stderr, "rate       %.*f GFLOP/s\n", flops < 1e10 * problem->seconds ? 3 : 1,
            problem->seconds > 0 ? flops / problem->seconds / 1e9 : 0);
    print_devices(machine);
    fprintf(stderr, "residual   %.1e\n", problem->residual);
    fprintf(stderr, "condition  %.1e\n", problem->condition);

    /* An oblong matrix has passed the library's test of its rank, which allows for its scaling. */
    if (problem->condition * epsilon(type) >= 1 && !problem->solution)
        command_error("warning: %s: the matrix is singular to working precision, so the result may "
                      "be inaccurate",
                      problem->paths[0]);
    if (problem->residual >
        WORST_RATIO * (double)max_dim(problem->A.m, problem->A.n) * epsilon(type))
        command_error("warning: %s: the residual is larger than rounding explains%s",
                      problem->paths[0],
                      problem->structure == GENERAL && !problem->solution
                          ? ", as happens when the LU factors grow"
                          : "");
}
