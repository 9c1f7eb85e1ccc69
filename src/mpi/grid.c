#include "mpi/grid.h"

#include "mpi/calls.h"
#include "mpi/matrix.h"
#include "mpi/membership.h"
#include "mpi/node.h"
#include "mpi/starpu_library.h"

void check_can_communicate(Check *check)
{
    int is_initialized = 0;

    MPI_Initialized(&is_initialized);
    if (!is_initialized)
        core()->refuse(check, FLA_INVALID_VALUE, "MPI_Init has not been called");
    else if (is_finalized())
        core()->refuse(check, FLA_INVALID_VALUE, "MPI_Finalize has been called");
    else if (core()->inside_task())
        core()->refuse(check, FLA_INVALID_VALUE, "a task cannot make a collective call");
}

static void check_communicator(Check *check, MPI_Comm comm)
{
    int is_inter = 0;

    check_can_communicate(check);
    if (failed(check))
        return;
    if (comm == MPI_COMM_NULL)
        core()->refuse(check, FLA_INVALID_VALUE, "comm is MPI_COMM_NULL");
    else if (MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter)
        core()->refuse(check, FLA_INVALID_VALUE, "comm is not an intracommunicator");
}

static void arrange(Check *check, Grid *grid, int rows, int columns)
{
    int sides[2] = {columns, rows}; /* MPI puts the longer side first */
    const long given = (long)(rows ? rows : 1) * (columns ? columns : 1);

    if (grid->order != FLASH_GRID_ROW_MAJOR && grid->order != FLASH_GRID_COLUMN_MAJOR)
        core()->refuse(check, FLA_INVALID_VALUE,
                       "order is %d, not FLASH_GRID_ROW_MAJOR or FLASH_GRID_COLUMN_MAJOR",
                       grid->order);
    if (rows < 0 || columns < 0 || (rows && columns ? grid->size != given : grid->size % given))
        core()->refuse(check, FLA_INVALID_VALUE, "%d ranks do not make a grid of %d by %d",
                       grid->size, rows, columns);
    if (failed(check))
        return;
    MPI_Dims_create(grid->size, 2, sides);
    grid->columns = (dim_t)sides[0];
    grid->rows = (dim_t)sides[1];
    grid->place = place_of_rank(grid, grid->rank);
}

FLA_Error FLASH_Grid_create(MPI_Comm comm, int rows, int columns, FLASH_Grid_order order,
                            FLASH_Grid *grid)
{
    Check check = check_of(__func__);
    Grid made = {.distribution.cluster = &cluster, .order = order, .references = 1};

    if (grid)
        *grid = NULL;
    await_calls();
    check_communicator(&check, comm);
    if (!failed(&check))
        check_mpi(&check, "MPI_Comm_dup", MPI_Comm_dup(comm, &made.comm));
    if (failed(&check))
        return check.error;
    MPI_Comm_rank(made.comm, &made.rank);
    MPI_Comm_size(made.comm, &made.size);

    Member *member = malloc(sizeof *member);

    core()->check_pointer(&check, "grid", grid);
    arrange(&check, &made, rows, columns);
    if (!member)
        core()->refuse(&check, FLA_OUT_OF_MEMORY, "no memory to describe a grid");
    share_node(&check, made.comm);
    load_starpu(&check);
    watch_for_finalize(&check);

    Proposal proposal = proposal_of(__func__);

    propose(&proposal, SHAPES, made.rows);
    propose(&proposal, CASES, (dim_t)order);
    agree(&check, &made, &proposal);
    if (failed(&check) || !member || !grid) {
        MPI_Comm_free(&made.comm);
        free(member);
        return check.error;
    }
    *grid = join_grid(member, made);
    return FLA_SUCCESS;
}

FLA_Error FLASH_Grid_free(FLASH_Grid *grid)
{
    Check check = check_of(__func__);

    core()->check_pointer(&check, "grid", grid);
    if (failed(&check) || !*grid)
        return check.error;
    release_grid(*grid);
    *grid = NULL;
    return FLA_SUCCESS;
}

FLASH_Grid_info FLASH_Grid_get_info(FLASH_Grid grid)
{
    Check check = check_of(__func__);

    core()->check_pointer(&check, "grid", grid);
    if (!grid)
        return (FLASH_Grid_info){0};
    return (FLASH_Grid_info){(int)grid->rows, (int)grid->columns, (int)grid->place.row,
                             (int)grid->place.column, grid->bytes_received};
}
