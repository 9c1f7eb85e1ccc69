#include "mpi/calls.h"

#include "base/overlap.h"
#include "dispatch/entry.h"
#include "mpi/executor.h"

void await_calls(void)
{
}

void agree_on_call(Check *check, Grid *grid, Proposal *proposal)
{
    agree(check, grid, proposal);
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
                 tiles_overlap(spread_of(A).local, spread_of(output).local) == OVERLAPPING)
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
    Grid *grid = ((Matrix *)distribution)->grid;
    Check check = check_of(function);
    Proposal proposal = proposal_of(function);
    const bool is_in_region = core()->inside_region();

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

    const Work work = plan_work(&check, grid, problem, &proposal);

    status = run_graph(&check, grid, &work, 1);
    free_work(&work);
    if (is_in_region)
        core()->keep_region_failure(status);
    return is_in_region ? FLA_SUCCESS : status;
}
