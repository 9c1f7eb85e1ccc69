/* The public calls that create distributed objects, and that ask about them. */
#include "mpi/matrix.h"

#include "mpi/agreement.h"
#include "mpi/calls.h"
#include "mpi/membership.h"

static void release_matrix(Distribution *distribution)
{
    Matrix *matrix = (Matrix *)distribution;

    release_grid(matrix->grid);
    free(matrix);
}

static Distribution *find_distribution(dim_t grid_number)
{
    static Distribution of_no_grid = {&cluster, SIZE_MAX};
    Grid *grid = grid_numbered(grid_number);

    return grid ? &grid->distribution : &of_no_grid;
}

const Cluster cluster = {run_call, await_calls, release_matrix, find_distribution};

/* The layout with no memory behind it. */
static DistributedView check_whole_view(Check *check, const Grid *grid, FLASH_Layout layout)
{
    if (max_dim(layout.m, layout.n) > INT_MAX)
        core()->refuse(check, FLA_SIZE_TOO_LARGE, "the matrix is %lu by %lu, but at most %d a side",
                       layout.m, layout.n, INT_MAX);
    if (min_dim(layout.mb, layout.nb) == 0 || max_dim(layout.mb, layout.nb) > INT_MAX)
        core()->refuse(check, FLA_INVALID_BLOCKSIZE,
                       "blocks are %lu by %lu, which is not a possible size", layout.mb, layout.nb);
    if (!failed(check) &&
        ((dim_t)layout.source_row >= grid->rows || (dim_t)layout.source_column >= grid->columns))
        core()->refuse(check, FLA_INVALID_VALUE,
                       "the source is row %d and column %d, but the grid is %lu by %lu",
                       layout.source_row, layout.source_column, grid->rows, grid->columns);
    if (failed(check))
        return (DistributedView){0};

    const Cyclic down = {
        layout.m, layout.mb, grid->rows, (dim_t)layout.source_row * layout.mb, {1, 0}};
    const Cyclic across = {
        layout.n, layout.nb, grid->columns, (dim_t)layout.source_column * layout.nb, {0, 1}};

    return (DistributedView){
        {down, across},
        grid->place,
        .local = {.m = count_at(down, grid->place), .n = count_at(across, grid->place)}};
}

FLA_Error FLASH_Grid_local_size(FLASH_Grid grid, FLASH_Layout layout, dim_t *m, dim_t *n)
{
    Check check = check_of(__func__);

    core()->check_pointer(&check, "grid", grid);
    core()->check_pointer(&check, "m", m);
    core()->check_pointer(&check, "n", n);

    const Tile local = check_whole_view(&check, grid, layout).local;

    if (!failed(&check)) {
        *m = local.m;
        *n = local.n;
    }
    return check.error;
}

/* The program's array, or with no such array a new one. */
static Tile check_local_array(Check *check, FLA_Datatype type, Tile shape,
                              const FLASH_Local_array *given)
{
    if (!is_floating(type))
        core()->refuse(check, FLA_INVALID_DATATYPE,
                       "datatype is %d, not FLA_FLOAT, FLA_DOUBLE, FLA_COMPLEX or "
                       "FLA_DOUBLE_COMPLEX",
                       type);
    if (given && !tile_is_empty(shape) && given->ld < shape.m)
        core()->refuse(check, FLA_INVALID_STRIDES, "ld is %lu, but this rank has %lu rows",
                       given->ld, shape.m);
    if (given && !tile_is_empty(shape))
        core()->check_pointer(check, "buffer", given->buffer);
    if (failed(check))
        return (Tile){0};

    Tile array = core()->check_layout(check, type, shape.m, shape.n, 1,
                                      max_dim(given ? given->ld : shape.m, 1));

    array.memory = given ? given->buffer : NULL;
    if (!given && !failed(check) && !tile_is_empty(array) &&
        !(array.memory = malloc(tile_bytes(array))))
        core()->refuse(check, FLA_OUT_OF_MEMORY, "cannot allocate %zu bytes for a rank's blocks",
                       tile_bytes(array));
    return array;
}

static FLA_Obj describe(Check *check, Grid *grid, DistributedView whole)
{
    if (failed(check))
        return (FLA_Obj){0};

    const Tile shape =
        tile_packed(whole.local.type, length_of(whole, ROWS), length_of(whole, COLUMNS), NULL);
    const Blocking blocking = {1, &whole.axes[ROWS].block, &whole.axes[COLUMNS].block};
    Matrix *matrix = malloc(sizeof *matrix);
    const FLA_Obj H =
        matrix ? core()->create_distributed(shape, blocking, whole.local, &matrix->distribution)
               : (FLA_Obj){0};

    if (!H.base) {
        free(matrix);
        core()->refuse(check, FLA_OUT_OF_MEMORY, "no memory to describe a matrix");
        return H;
    }
    *matrix = (Matrix){grid->distribution, grid, grid->matrices, whole};
    grid->references++;
    return H;
}

static FLA_Error create(const char *function, FLA_Datatype type, Grid *grid, FLASH_Layout layout,
                        const FLASH_Local_array *given, FLA_Obj *H)
{
    static const char either_function[] = "create"; /* the ranks need not use the same one */
    Check check = check_of(function);

    if (H)
        *H = grid ? tombstone_for(&grid->distribution) : (FLA_Obj){0};
    core()->check_pointer(&check, "grid", grid);
    if (!grid)
        return core()->note_stray_call(either_function, check.error);
    check_can_communicate(&check);
    if (failed(&check))
        return check.error;
    core()->check_pointer(&check, "H", H);

    DistributedView whole = check_whole_view(&check, grid, layout);

    whole.local = check_local_array(&check, type, whole.local, given);

    const FLA_Obj made = describe(&check, grid, whole);
    Proposal proposal = proposal_of(either_function);

    propose(&proposal, DATATYPES, (dim_t)type);
    for (Axis axis = ROWS; axis <= COLUMNS; axis++) {
        propose(&proposal, SHAPES, whole.axes[axis].length);
        propose(&proposal, LAYOUTS, whole.axes[axis].block);
        propose(&proposal, LAYOUTS, whole.axes[axis].skipped);
    }
    agree_on_call(&check, grid, &proposal);
    if (!failed(&check)) {
        grid->matrices++;
        *H = made;
        return FLA_SUCCESS;
    }
    if (made.base)
        core()->destroy(made);
    if (!given)
        free(whole.local.memory);
    return check.error;
}

FLA_Error FLASH_Obj_create_distributed(FLA_Datatype datatype, FLASH_Grid grid, FLASH_Layout layout,
                                       FLA_Obj *H)
{
    return create(__func__, datatype, grid, layout, NULL, H);
}

FLA_Error FLASH_Obj_create_distributed_over(FLA_Datatype datatype, FLASH_Grid grid,
                                            FLASH_Layout layout, void *buffer, dim_t ld, FLA_Obj *H)
{
    return create(__func__, datatype, grid, layout, &(FLASH_Local_array){buffer, .ld = ld}, H);
}

static Check check_distributed(const char *function, FLA_Obj H)
{
    Check check = check_of(function);

    core()->check_object(&check, "H", H);
    if (!failed(&check) && !is_distributed(H))
        core()->refuse(&check, FLA_WRONG_MEMORY, "H is not distributed");
    return check;
}

FLASH_Local_array FLASH_Obj_local_array(FLA_Obj H)
{
    const Check check = check_distributed(__func__, H);

    if (failed(&check))
        return (FLASH_Local_array){0};

    const Tile local = distributed_view_of(H).local;

    await_calls();
    core()->await_tile(local, TO_WRITE);
    return (FLASH_Local_array){tile_is_empty(local) ? NULL : tile_address(local), local.m, local.n,
                               local.cs};
}

static dim_t global_index_in(const char *function, FLA_Obj H, Axis axis, dim_t local)
{
    Check check = check_distributed(function, H);

    if (failed(&check))
        return 0;

    const DistributedView whole = matrix_of(H)->whole;
    const Cyclic indices = slice_of(whole.axes[axis], root_offset(H, axis), scalar_extent(H, axis));
    const dim_t count = count_at(indices, whole.place);

    if (local < count)
        return global_index(indices, part_at(indices, whole.place), local);
    core()->refuse(&check, FLA_INVALID_VALUE, "the index is %lu, but this rank has %lu %s", local,
                   count, axis == ROWS ? "rows" : "columns");
    return 0;
}

dim_t FLASH_Obj_global_row(FLA_Obj H, dim_t i)
{
    return global_index_in(__func__, H, ROWS, i);
}

dim_t FLASH_Obj_global_column(FLA_Obj H, dim_t j)
{
    return global_index_in(__func__, H, COLUMNS, j);
}
