#include "distributed.h"

enum {
    GAP = 3,
    GAP_BYTE = 0x5a
};

int world_rank(void)
{
    int rank = 0;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int world_size(void)
{
    int size = 0;

    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

FLASH_Grid create_some_grid(unsigned k)
{
    const bool is_by_rows = k % 2 == 0;
    FLASH_Grid grid = NULL;
    int rows = 0;

    for (unsigned found = 0; found <= k / 2; found += world_size() % rows == 0)
        rows = rows % world_size() + 1;
    assert_success(FLASH_Grid_create(MPI_COMM_WORLD, rows, world_size() / rows,
                                     is_by_rows ? FLASH_GRID_ROW_MAJOR : FLASH_GRID_COLUMN_MAJOR,
                                     &grid));

    const FLASH_Grid_info info = FLASH_Grid_get_info(grid);

    assert_int_equal(world_rank(), is_by_rows ? info.row * info.columns + info.column
                                              : info.column * rows + info.row);
    return grid;
}

/* Lists this rank's indices by the layout's definition, and returns how many there are. */
static dim_t own_indices(dim_t length, dim_t block, int source, int parts, int part, dim_t list[])
{
    dim_t count = 0;

    for (dim_t k = 0; k < length; k++) {
        if (((dim_t)source + k / block) % (dim_t)parts == (dim_t)part)
            list[count++] = k;
    }
    return count;
}

typedef void Visit(FLA_Datatype type, void *local, double complex *global);

static void for_own_elements(Distributed *A, Dense whole, Visit *visit)
{
    const FLASH_Grid_info info = FLASH_Grid_get_info(A->grid);
    const FLASH_Layout layout = A->layout;
    dim_t down[layout.m + 1];
    dim_t across[layout.n + 1];

    A->m = own_indices(layout.m, layout.mb, layout.source_row, info.rows, info.row, down);
    A->n =
        own_indices(layout.n, layout.nb, layout.source_column, info.columns, info.column, across);
    for (dim_t j = 0; j < A->n && visit; j++) {
        for (dim_t i = 0; i < A->m; i++)
            visit(A->type, A->array + (i + j * A->ld) * FLA_Obj_datatype_size(A->type),
                  &AT(whole, down[i], across[j]));
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a Visit
static void put(FLA_Datatype type, void *local, double complex *global)
{
    const double complex wide = *global;
    const float complex narrow = (float complex)wide;
    const bool is_single = type == FLA_FLOAT || type == FLA_COMPLEX;

    memcpy(local, is_single ? (const void *)&narrow : &wide, FLA_Obj_datatype_size(type));
}

static void get(FLA_Datatype type, void *local, double complex *global)
{
    double complex wide = 0;
    float complex narrow = 0;
    const bool is_single = type == FLA_FLOAT || type == FLA_COMPLEX;

    memcpy(is_single ? (void *)&narrow : &wide, local, FLA_Obj_datatype_size(type));
    *global = is_single ? narrow : wide;
}

Distributed distribute(FLASH_Grid grid, FLA_Datatype type, FLASH_Layout layout, Dense A)
{
    layout.m = A.m;
    layout.n = A.n;

    Distributed D = {.grid = grid, layout, type};
    dim_t size[2];

    for_own_elements(&D, A, NULL);
    assert_success(FLASH_Grid_local_size(grid, layout, &size[0], &size[1]));
    assert_true(size[0] == D.m && size[1] == D.n);
    D.ld = D.m + (world_rank() % 2 ? 0 : GAP);

    const size_t bytes = D.ld * D.n * FLA_Obj_datatype_size(type);

    if (D.m * D.n > 0) {
        D.array = malloc(bytes);
        assert_non_null(D.array);
        memset(D.array, GAP_BYTE, bytes);
    }
    for_own_elements(&D, A, put);
    assert_success(FLASH_Obj_create_distributed_over(type, grid, layout, D.array, D.ld, &D.object));
    return D;
}

Dense collected(Distributed A)
{
    const Dense whole = zeros(A.layout.m, A.layout.n);
    const dim_t size = FLA_Obj_datatype_size(A.type);

    for (dim_t j = 0; j < A.n && A.array; j++) {
        for (dim_t byte = A.m * size; byte < A.ld * size; byte++)
            assert_int_equal(A.array[j * A.ld * size + byte], GAP_BYTE);
    }
    for_own_elements(&A, whole, get);
    MPI_Allreduce(MPI_IN_PLACE, whole.at, (int)(2 * whole.m * whole.n), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    return whole;
}

void free_distributed(Distributed *A)
{
    FLASH_Obj_free_without_buffer(&A->object);
    free(A->array);
}

int run_on_ranks(int argc, char **argv, const struct CMUnitTest tests[], size_t count)
{
    MPI_Init(&argc, &argv);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    if (world_rank() > 0)
        assert_non_null(freopen("/dev/null", "w", stdout));

    const int failures = _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL);

    MPI_Finalize();
    return failures;
}
