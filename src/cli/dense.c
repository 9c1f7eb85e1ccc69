#include "cli/dense.h"

#include "cli/accuracy.h"
#include "cli/matrices.h"
#include "cli/outputs.h"

static const char must_be_finite[] = ", but every entry in use must be finite";

static void load_matrix(Problem *problem)
{
    Check *check = &problem->check;

    keep(check, FLA_Obj_read_file(problem->paths[0], &problem->A));
    if (!failed(check) && problem->A.m != problem->A.n)
        refuse(check, FLA_OBJECT_NOT_SQUARE, "the matrix is %lu by %lu, not square", problem->A.m,
               problem->A.n);
    problem->structure = determine_structure(check, problem->A, problem->structure, problem->diag);
    if (!failed(check) && problem->structure != SPD)
        keep(check, FLA_Triangularize(uplo_of(problem->structure), problem->diag, problem->A));
    check_finite(check, problem->A, FLA_NOT_FINITE, "entry", must_be_finite);
    problem->log_norm = log_of_norm(check, problem->A);
}

static void load_right_hand_side(Problem *problem)
{
    Check *check = &problem->check;

    problem->is_1d =
        read_finite(check, problem->paths[1], must_be_finite, &problem->B) == FLA_FILE_NPY_1D;
    if (failed(check))
        return;

    const FLA_Datatype common =
        common_datatype(problem->A.base->datatype, problem->B.base->datatype);

    promote(check, common, &problem->A);
    promote(check, common, &problem->B);
}

/*
 * Loads OpenBLAS and any named devices before the clock starts. The operation reports their errors.
 */
static void warm_up(Check *check)
{
    FLA_Machine *machine = NULL;

    keep(check,
         FLA_Machine_describe(device_choice(NULL) == USE_NAMED ? FLA_START_DEVICES : 0, &machine));
    FLA_Machine_free(machine);
}

void keep_pivot_status(Problem *problem, FLA_Error status)
{
    if (status >= 0 && problem->structure == SPD)
        refuse(&problem->check, status,
               "the matrix is not positive definite: the pivot in row %d is not positive",
               status + 1);
    else if (status >= 0)
        refuse(&problem->check, status, "the matrix is singular: the pivot in row %d is zero",
               status + 1);
    keep(&problem->check, status);
}

static void compute_and_write(const DenseCommand *command, Problem *problem)
{
    Check *check = &problem->check;
    const bool uses_stdout = strcmp(problem->output, "-") == 0;
    Output *output = open_matrix_output(check, uses_stdout ? "/dev/fd/1" : problem->output);
    const FLA_Obj result = command->operands == 2 ? problem->B : problem->A;

    if (!output)
        return;
    if (uses_stdout)
        output->check->function = "standard output";
    warm_up(check);
    command->compute(problem);
    check_finite(check, result, FLA_FAILURE, "the result overflows: its entry", "");
    write_matrix(check, output, result, problem->is_1d);
}

int run_dense_command(const DenseCommand *command, int argc, char **argv)
{
    Problem problem;
    Check *check = &problem.check;
    FLA_Machine *machine = NULL;
    int status = parse_dense_options(command, argc, argv, &problem);

    if (status != EXIT_DONE)
        return status;
    *check = check_call(problem.paths[0]);
    load_matrix(&problem);
    if (!failed(check) && command->operands == 2)
        load_right_hand_side(&problem);
    compute_and_write(command, &problem);
    if (!failed(check))
        keep(check, FLA_Machine_describe(0, &machine));
    if (machine)
        print_summary(&problem, machine);
    else
        status = check->error >= FLA_FAILURE ? EXIT_NUMERICAL : EXIT_REFUSED;
    FLA_Machine_free(machine);
    free_matrix(&problem.A);
    free_matrix(&problem.B);
    return status;
}
