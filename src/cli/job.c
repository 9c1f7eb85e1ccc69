#include "cli/job.h"

#include "backends/cpu/openblas.h"
#include "cli/accuracy.h"
#include "cli/matrices.h"
#include "cli/outputs.h"
#include "io/files.h"
#include "supermatrix/exec/runtime_info.h"

static Destination destination;

static void open_destination(Job *job)
{
    register_output(&destination.output);
    keep(&job->check, destination_open(&destination, job->output ? job->output : "/dev/fd/1"));
    if (!job->output)
        destination.check.function = "standard output";
}

static void check_finite(Check *check, FLA_Obj A)
{
    const double norm = measure(check, FLA_Norm1, A);
    Mention entry;

    if (find_nonfinite(A, norm, &entry))
        refuse(check, FLA_INVALID_VALUE, "entry %s, but every entry in use must be finite",
               entry.text);
}

static void load_matrix(Job *job)
{
    Check *check = &job->check;

    keep(check, FLA_Obj_read_file(job->paths[0], &job->A));
    check_square(check, "the matrix", job->A);
    job->structure = settle_structure(check, job->A, job->structure, job->diag);
    if (!failed(check) && job->structure != SPD)
        keep(check, FLA_Triangularize(uplo_of(job->structure), job->diag, job->A));
    check_finite(check, job->A);
    job->log_norm = log_of_norm(check, job->A);
}

/* Returns whether the file had one dimension. */
static bool load_right_hand_side(Job *job)
{
    Check check = check_call(job->paths[1]);
    Array array = {0};

    keep(&check, read_array(job->paths[1], &array));
    job->B = array.matrix;
    check_finite(&check, job->B);
    keep(&job->check, check.error);
    if (failed(&check))
        return false;

    const FLA_Datatype common = common_datatype(job->A.base->datatype, job->B.base->datatype);

    promote(&job->check, common, &job->A);
    promote(&job->check, common, &job->B);
    return array.is_1d;
}

/* Keeps loading out of the time. Trouble here comes up again in the operation, which reports it. */
static void warm_up(void)
{
    (void)openblas_load();
    if (settings()->devices == DEVICES_NAMED)
        (void)start_devices();
}

void keep_outcome(Job *job, FLA_Error status)
{
    if (status >= 0 && job->structure == SPD)
        refuse(&job->check, status,
               "the matrix is not positive definite: the pivot in row %d is not positive",
               status + 1);
    else if (status >= 0)
        refuse(&job->check, status, "the matrix is singular: the pivot in row %d is zero",
               status + 1);
    keep(&job->check, status);
}

static void compute_and_write(const Recipe *recipe, Job *job, bool is_1d)
{
    Check *check = &job->check;
    Mention entry;

    warm_up();
    recipe->compute(job);

    const FLA_Obj result = job->operands == 2 ? job->B : job->A;

    if (find_nonfinite(result, measure(check, FLA_Norm1, result), &entry))
        refuse(check, FLA_FAILURE, "the result overflows: its entry %s", entry.text);
    if (!failed(check))
        keep(check, destination_write(&destination, (Array){result, is_1d}));
}

int run_job(const Recipe *recipe, int argc, char **argv)
{
    Job job;
    int status = EXIT_DONE;

    if (!parse_job(recipe, argc, argv, &job, &status))
        return status;
    job.check = check_call(job.paths[0]);
    load_matrix(&job);

    const bool is_1d = !failed(&job.check) && job.operands == 2 && load_right_hand_side(&job);

    if (!failed(&job.check))
        open_destination(&job);
    if (!failed(&job.check))
        compute_and_write(recipe, &job, is_1d);
    if (!failed(&job.check))
        print_summary(&job);
    else
        status = job.check.error >= FLA_FAILURE ? EXIT_NUMERICAL : EXIT_REFUSED;
    discard(&job.A);
    discard(&job.B);
    return status;
}
