#include "cli/dense.h"

#include "base/elements.h"
#include "cli/accuracy.h"
#include "cli/matrices.h"
#include "cli/outputs.h"

static const char must_be_finite[] = ", but every entry in use must be finite";

static bool may_be_oblong(const DenseCommand *command, const Problem *problem)
{
    return command->operands == 2 && problem->diag == FLA_NONUNIT_DIAG &&
           (problem->structure == UNDECIDED || problem->structure == GENERAL);
}

/* Writes the conjugate of one strict triangle over the other. */
static void mirror(FLA_Uplo from, FLA_Obj A)
{
    tile_copy(triangle(other_uplo(from), FLA_UNIT_DIAG), tile_of(adjoint(A)), tile_of(A));
}

/* A table's header or labels are read as entries if they are numbers with no clear pattern. */
static const char *advice_on_shape(FLA_Obj A)
{
    if (A.m == A.n + 1)
        return ": add :header=yes to the path if its first row is a header";
    return A.n == A.m + 1 ? ": add :labels=yes to the path if its first column holds labels" : "";
}

static void load_matrix(const DenseCommand *command, Problem *problem)
{
    Check *check = &problem->check;
    FLA_File_format format = FLA_FILE_MARKET;

    keep(check, FLA_Obj_read_file_and_format(problem->paths[0], &problem->A, &format));

    const FLA_Obj A = problem->A;

    if (!failed(check) && A.m != A.n && !may_be_oblong(command, problem))
        refuse(check, FLA_OBJECT_NOT_SQUARE, "the matrix is %lu by %lu, not square%s", A.m, A.n,
               format == FLA_FILE_CSV ? advice_on_shape(A) : "");
    if (!failed(check) && problem->half != UNDECIDED) {
        keep(check, FLA_Triangularize(uplo_of(problem->half), FLA_NONUNIT_DIAG, A));
        check_finite(check, A, FLA_NOT_FINITE, "entry", must_be_finite);
        mirror(uplo_of(problem->half), A);
    }
    if (problem->structure == UNDECIDED)
        problem->structure = detect_structure(check, A, problem->diag);
    else if (problem->structure == SPD)
        problem->asymmetry = measure_asymmetry(check, A);
    if (!failed(check) && (problem->structure == LOWER || problem->structure == UPPER))
        keep(check, FLA_Triangularize(uplo_of(problem->structure), problem->diag, A));
    check_finite(check, A, FLA_NOT_FINITE, "entry", must_be_finite);
    if (!failed(check) && problem->asymmetry > 0) /* The residual is that of the matrix in use. */
        keep(check, FLA_Hermitianize(FLA_LOWER_TRIANGULAR, A));
    problem->log_norm = log_of_norm(check, A);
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
    if (status >= 0 && problem->may_be_indefinite)
        keep(&problem->check, status);
    else if (status >= 0 && problem->structure == SPD)
        refuse(&problem->check, status,
               "the matrix is not positive definite: the pivot in row %d is not positive",
               status + 1);
    else if (status >= 0)
        refuse(&problem->check, status, "the matrix is singular: the pivot in row %d is zero",
               status + 1);
    keep(&problem->check, status);
}

FLA_Obj factor_by_lu(Problem *problem)
{
    Check *check = &problem->check;
    const FLA_Obj p = create_matrix(check, FLA_INT, problem->A.m, 1);

    if (!failed(check))
        keep_pivot_status(problem, FLA_LU_piv(problem->A, p));

    /* An infinite pivot would give a finite, wrong result. */
    for (dim_t k = 0; k < problem->A.m && !failed(check); k++) {
        if (!isfinite(modulus(scalar_times(0.5, tile_get(tile_of(problem->A), k, k)))))
            refuse(check, FLA_FAILURE, "the LU factors overflow, at the pivot in row %lu", k + 1);
    }
    return p;
}

static Tile diagonal_of(FLA_Obj A)
{
    Tile diagonal = tile_part(tile_of(A), 0, 0, A.m, 1);

    diagonal.rs += diagonal.cs;
    return diagonal;
}

/*
 * Tries Cholesky, and else LU on the matrix as it was. If it is exactly Hermitian, its upper
 * triangle is a copy of the lower, so that only the diagonal has to be saved.
 */
static void compute_on_hermitian(const DenseCommand *command, Problem *problem)
{
    Check *check = &problem->check;
    const FLA_Obj A = problem->A;
    const Tile at_risk = problem->structure == HERMITIAN_EXACTLY ? diagonal_of(A) : tile_of(A);
    FLA_Obj saved = create_matrix(check, at_risk.type, at_risk.m, at_risk.n);

    if (failed(check))
        return;
    tile_copy(everything, at_risk, tile_of(saved));
    problem->structure = SPD;
    problem->may_be_indefinite = true;
    command->compute(problem);
    problem->may_be_indefinite = false;
    if (check->error >= 0) {
        mirror(FLA_UPPER_TRIANGULAR, A);
        tile_copy(everything, tile_of(saved), at_risk);
        check->error = FLA_SUCCESS;
        problem->structure = GENERAL;
    }
    free_matrix(&saved);
    if (problem->structure == GENERAL)
        command->compute(problem);
}

static void compute_and_write(const DenseCommand *command, Problem *problem)
{
    Check *check = &problem->check;
    const bool uses_stdout = strcmp(problem->output, "-") == 0;
    Output *output = open_matrix_output(check, uses_stdout ? "/dev/fd/1" : problem->output);

    if (!output)
        return;
    if (uses_stdout)
        output->check->function = "standard output";
    warm_up(check);
    if (problem->structure == HERMITIAN_EXACTLY || problem->structure == HERMITIAN_TO_ROUNDING)
        compute_on_hermitian(command, problem);
    else
        command->compute(problem);

    const FLA_Obj result = command->operands == 2 ? problem->B : problem->A;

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
    load_matrix(command, &problem);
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
