/*
 * A program with MPI business of its own, which links the shared libraries as a user's would.
 * Its argument is the thread level to ask for, from 0 to 3. With WITH_STARPU, it runs its own
 * StarPU too: 0 starts that before Triflame's first call, and 1 after it.
 */
#include <FLAME_mpi.h>

#include <stdbool.h>

#ifdef WITH_STARPU
#include <starpu_mpi.h>
#endif

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *condition)
{
    if (holds)
        return;
    fprintf(stderr, "this is false: %s\n", condition);
    exit(1);
}

/* The factor of the matrix min(i, j) + 1 has ones in its whole triangle. */
static void factor_on(FLASH_Grid grid, dim_t n)
{
    const FLASH_Layout layout = {.m = n, .n = n, .mb = 16, .nb = 16};
    FLA_Obj A;

    REQUIRE(FLASH_Obj_create_distributed(FLA_FLOAT, grid, layout, &A) == FLA_SUCCESS);

    const FLASH_Local_array local = FLASH_Obj_local_array(A);

    for (int pass = 0; pass < 2; pass++) {
        for (dim_t k = 0; k < local.m * local.n; k++) {
            const dim_t i = FLASH_Obj_global_row(A, k % local.m);
            const dim_t j = FLASH_Obj_global_column(A, k / local.m);
            float *element = (float *)local.buffer + k % local.m + k / local.m * local.ld;

            if (pass == 0)
                *element = (float)min(i, j) + 1;
            else
                REQUIRE(*element == (i >= j ? 1 : (float)i + 1));
        }
        if (pass == 0)
            REQUIRE(FLASH_Chol(FLA_LOWER_TRIANGULAR, A) == FLA_SUCCESS);
    }
    FLASH_Obj_free(&A);
}

static FLASH_Grid grid_on(MPI_Comm comm)
{
    FLASH_Grid grid = NULL;

    REQUIRE(FLASH_Grid_create(comm, 0, 0, FLASH_GRID_COLUMN_MAJOR, &grid) == FLA_SUCCESS);
    return grid;
}

#ifdef WITH_STARPU
static void add(void *buffers[], void *unused)
{
    *(int *)STARPU_VARIABLE_GET_PTR(buffers[1]) += *(int *)STARPU_VARIABLE_GET_PTR(buffers[0]);
    (void)unused;
}

/* Rank 1 adds a number of rank 0's to its own. */
static void use_own_starpu(int rank)
{
    static struct starpu_codelet codelet = {
        .cpu_funcs = {add}, .nbuffers = 2, .modes = {STARPU_R, STARPU_RW}};
    starpu_data_handle_t handles[2];
    int number = 10 + rank;

    for (int k = 0; k < 2; k++) {
        starpu_variable_data_register(&handles[k], k == rank ? STARPU_MAIN_RAM : -1,
                                      k == rank ? (uintptr_t)&number : 0, sizeof number);
        starpu_mpi_data_register(handles[k], k, k);
    }
    starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_R, handles[0], STARPU_RW, handles[1],
                           0);
    starpu_mpi_wait_for_all(MPI_COMM_WORLD);
    for (int k = 0; k < 2; k++)
        starpu_data_unregister(handles[k]);
    REQUIRE(number == (rank == 1 ? 21 : 10));
}

int main(int argc, char **argv)
{
    const bool starts_late = argv[1][0] == '1';
    FLASH_Grid grid = NULL;
    int level = 0;

    if (starts_late) {
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
        grid = grid_on(MPI_COMM_WORLD);
        factor_on(grid, 300);
    }
    REQUIRE(!starpu_is_initialized());
    REQUIRE(starpu_mpi_init_conf(&argc, &argv, !starts_late, MPI_COMM_WORLD, NULL) == 0);
    grid = grid ? grid : grid_on(MPI_COMM_WORLD);
    for (int round = 0; round < 2; round++) {
        use_own_starpu(starpu_mpi_world_rank());
        factor_on(grid, 300);
    }
    starpu_mpi_shutdown();
    if (starts_late) {
        factor_on(grid, 300);
        MPI_Finalize();
    }
    return FLASH_Grid_free(&grid) != FLA_SUCCESS;
}
#else
static void ignore(FLA_Error code, const char *message, void *context)
{
    (void)code;
    (void)message;
    (void)context;
}

/* The odd and the even ranks do different work at once, each on a communicator that is freed. */
static void work_in_halves(int rank)
{
    for (int round = 0; round < 3; round++) {
        MPI_Comm half;

        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);

        FLASH_Grid grid = grid_on(half);

        MPI_Comm_free(&half);
        for (int k = 0; k <= rank % 2; k++)
            factor_on(grid, rank % 2 ? 10 : 300);
        REQUIRE(FLASH_Grid_free(&grid) == FLA_SUCCESS);
    }
}

int main(int argc, char **argv)
{
    const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                          MPI_THREAD_MULTIPLE};
    FLASH_Grid grid = NULL;
    MPI_Request request;
    FLA_Obj A;
    int level = 0;
    int rank = 0;
    int received = -1;

    FLA_Error_handler_set(ignore, NULL);
    REQUIRE(FLASH_Grid_create(MPI_COMM_WORLD, 0, 0, 0, &grid) == FLA_INVALID_VALUE);
    FLA_Error_handler_set(NULL, NULL);
    MPI_Init_thread(&argc, &argv, levels[argv[1][0] - '0'], &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    /* None of Triflame's messages may end up here. */
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    work_in_halves(rank);
    grid = grid_on(MPI_COMM_WORLD);
    factor_on(grid, 600);
    FLA_Finalize();
    factor_on(grid, 0);
    factor_on(grid, 300);
    MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(received == rank);

    REQUIRE(FLASH_Obj_create_distributed(FLA_DOUBLE, grid, (FLASH_Layout){9, 9, 2, 2, 0, 0}, &A) ==
            FLA_SUCCESS);
    FLA_Error_handler_set(ignore, NULL);

    /* Rank 0 gives up, and the others must not wait for it. */
    REQUIRE(rank == 0 || FLASH_Chol(FLA_LOWER_TRIANGULAR, A) == FLA_UNINITIALIZED_OBJECT);
    MPI_Finalize();
    REQUIRE(FLASH_Chol(FLA_LOWER_TRIANGULAR, A) == FLA_INVALID_VALUE);
    FLASH_Obj_free(&A);
    return FLASH_Grid_free(&grid) != FLA_SUCCESS;
}
#endif
