#include "mpi/calls.h"

#include "base/overlap.h"
#include "dispatch/entry.h"
#include "mpi/executor.h"
#include "mpi/matrix.h"
#include "mpi/membership.h"

enum {
    MOST_DEFERRED = 16 /* calls in one graph */
};

/*
 * A region puts its distributed calls off, and runs them as one graph. So StarPU is at work only
 * while the program waits, and never beside the program's own MPI calls.
 */
static _Thread_local struct {
    Grid *grid; /* NULL if there are none */
    Work works[MOST_DEFERRED];
    size_t count;
    Check check;    /* of laying their blocks */
    bool is_agreed; /* that they are to run now */
} deferred;

static bool deferred_calls_conflict(Tile memory, Intent intent)
{
    for (const Work *work = deferred.works; work < deferred.works + deferred.count; work++) {
        for (unsigned k = 0; k < work->problem.operation->operands; k++) {
            if ((intent == TO_WRITE || work->problem.operation->access[k] != READ) &&
                tiles_overlap(work->views[k].local, memory) != DISJOINT)
                return true;
        }
    }
    return false;
}

/* The other ranks join in when they make their next collective call, whichever that is. */
static FLA_Error run_deferred_calls(void)
{
    __typeof__(deferred) taken = deferred;
    const Work *works = taken.works;
    Check reach = check_of(works[0].function);

    memset(&deferred, 0, sizeof deferred);
    check_can_communicate(&reach);
    if (!failed(&reach) && !taken.is_agreed)
        agree(&reach, taken.grid, &(Proposal){.is_waiting = true});

    const FLA_Error status =
        failed(&reach) ? reach.error : run_graph(&taken.check, taken.grid, works, taken.count);

    for (size_t k = 0; k < taken.count; k++)
        free_work(&works[k]);
    release_grid(taken.grid);
    return status;
}

void await_calls(void)
{
    core()->region_finish_deferred();
}

void agree_on_call(Check *check, Grid *grid, Proposal *proposal)
{
    const Proposal own = *proposal;

    if (deferred.grid != grid)
        await_calls();
    note_calling_thread();
    agree(check, grid, proposal);
    if (!proposal->is_waiting)
        return;
    deferred.is_agreed = true;
    await_calls();
    *proposal = own;
    agree(check, grid, proposal);
}

static void defer(const char *function, Grid *grid, const Problem *problem, const Proposal *agreed)
{
    static const Deferred calls = {deferred_calls_conflict, run_deferred_calls};

    if (!deferred.grid) {
        deferred.grid = grid;
        deferred.check = check_of(function);
        grid->references++;
    }
    deferred.check.function = function;
    deferred.works[deferred.count] = plan_work(&deferred.check, grid, problem, agreed);
    core()->region_defer(&calls);
    if (++deferred.count == MOST_DEFERRED)
        await_calls();
}

/* The checks that the library cannot make. Objects on one rank may lie over the same array. */
static void check_operands(Check *check, const Grid *grid, const Problem *problem)
{
    const FLA_Obj output = output_of_problem(problem);

    for (unsigned k = 0; k < problem->operation->operands; k++) {
        const FLA_Obj A = problem->operands[k];

        if (matrix_of(A)->grid != grid)
            core()->refuse(check, FLA_WRONG_MEMORY, "the operands are on different grids");
        else if (A.base != output.base &&
                 tiles_overlap(distributed_view_of(A).local, distributed_view_of(output).local) ==
                     OVERLAPPING)
            core()->refuse(check, FLA_OBJECTS_OVERLAP, "an input and the output share elements");
    }
}

static void propose_problem(Proposal *proposal, const Problem *problem)
{
    const Arguments *given = &problem->arguments;
    const double scalars[] = {given->alpha.real + 0, given->alpha.imag + 0, given->beta.real + 0,
                              given->beta.imag + 0}; /* the sum turns -0 into 0 */

    proposal->hashes[CASES] = hash_bytes(0, scalars, sizeof scalars);
    propose(proposal, CASES, (dim_t)given->uplo);
    propose(proposal, CASES, (dim_t)given->diag);
    for (unsigned k = 0; k < problem->operation->operands; k++) {
        const FLA_Obj A = problem->operands[k];

        propose(proposal, DATATYPES, (dim_t)A.base->datatype);
        propose(proposal, MATRICES, matrix_of(A)->number);
        propose(proposal, CASES, A.flags);
        for (Axis axis = ROWS; axis <= COLUMNS; axis++) {
            propose(proposal, SHAPES, scalar_extent(unflagged(A), axis));
            propose(proposal, MATRICES, root_offset(A, axis));
        }
    }
}

FLA_Error run_call(const char *function, Distribution *distribution, FLA_Error status,
                   const Problem *problem)
{
    Grid *grid = grid_numbered(distribution->grid_number);
    Check check = check_of(function);
    Proposal proposal = proposal_of(function);
    const bool is_in_region = core()->inside_region();

    if (!grid) /* A freed handle names one that this rank has left, as the others will hear. */
        return status;
    check_can_communicate(&check);
    if (failed(&check))
        return check.error;
    check.error = status;
    if (problem) {
        check_operands(&check, grid, problem);
        propose_problem(&proposal, problem);
    }
    propose(&proposal, REGIONS, is_in_region);
    proposal.threads = FLASH_Queue_get_num_threads();
    proposal.block_size = FLASH_Queue_get_block_size();
    agree_on_call(&check, grid, &proposal);
    if (failed(&check))
        return check.error;
    if (is_in_region) {
        defer(function, grid, problem, &proposal);
        return FLA_SUCCESS;
    }

    const Work work = plan_work(&check, grid, problem, &proposal);

    status = run_graph(&check, grid, &work, 1);
    free_work(&work);
    return status;
}
