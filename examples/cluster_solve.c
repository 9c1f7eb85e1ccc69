/*
 * Solves a positive definite system on all the ranks, none of which holds the whole matrix.
 * Usage: mpirun -n 2 cluster_solve [order]
 */
#include <FLAME_mpi.h>

/* The covariance of points on a line, with some noise. */
static double covariance(dim_t i, dim_t j)
{
    return exp(-fabs((double)i - (double)j) / 50) + (i == j ? 0.1 : 0);
}

static double ones(dim_t i, dim_t j)
{
    (void)i;
    (void)j;
    return 1;
}

/* Each rank computes only the elements that it owns. */
static void fill(FLA_Obj A, double (*element)(dim_t i, dim_t j))
{
    const FLASH_Local_array local = FLASH_Obj_local_array(A);
    double *numbers = local.buffer;

    for (dim_t j = 0; j < local.n; j++) {
        const dim_t column = FLASH_Obj_global_column(A, j);

        for (dim_t i = 0; i < local.m; i++)
            numbers[i + j * local.ld] = element(FLASH_Obj_global_row(A, i), column);
    }
}

/* The largest distance of any rank's element from 1. */
static double distance_from_ones(FLA_Obj x)
{
    const FLASH_Local_array local = FLASH_Obj_local_array(x);
    double largest = 0;

    for (dim_t i = 0; i < local.m * local.n; i++) {
        const double distance = fabs(((double *)local.buffer)[i] - 1);

        largest = fmax(largest, isnan(distance) ? INFINITY : distance);
    }
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return largest;
}

/* Every rank gets the same status, so all of them leave together. */
static void require(FLA_Error status)
{
    if (status == FLA_SUCCESS)
        return;
    fprintf(stderr, "cluster_solve: %s\n", FLA_Error_string_for_code(status));
    MPI_Finalize();
    exit(1);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);

    const dim_t n = argc > 1 ? strtoul(argv[1], NULL, 10) : 2000;
    const FLASH_Layout square = {.m = n, .n = n, .mb = 128, .nb = 128};
    const FLASH_Layout column = {.m = n, .n = 1, .mb = 128, .nb = 128};
    FLASH_Grid grid;
    FLA_Obj A;
    FLA_Obj x;
    FLA_Obj b;

    require(FLASH_Grid_create(MPI_COMM_WORLD, 0, 0, FLASH_GRID_ROW_MAJOR, &grid));
    require(FLASH_Obj_create_distributed(FLA_DOUBLE, grid, square, &A));
    require(FLASH_Obj_create_distributed(FLA_DOUBLE, grid, column, &x));
    require(FLASH_Obj_create_distributed(FLA_DOUBLE, grid, column, &b));
    fill(A, covariance);
    fill(x, ones);

    FLASH_Queue_begin(); /* The three calls make one graph. */
    require(FLASH_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, A, x, FLA_ZERO, b));
    require(FLASH_Chol(FLA_LOWER_TRIANGULAR, A));
    require(FLASH_Chol_solve(FLA_LOWER_TRIANGULAR, A, b, b));
    require(FLASH_Queue_end());

    const double error = distance_from_ones(b);
    const FLASH_Grid_info info = FLASH_Grid_get_info(grid);
    const FLASH_Local_array local = FLASH_Obj_local_array(A);

    if (info.row == 0 && info.column == 0)
        printf("Order %lu on %d x %d ranks, of which the first holds %lu x %lu. Error %.1e.\n", n,
               info.rows, info.columns, local.m, local.n, error);
    FLASH_Obj_free(&A);
    FLASH_Obj_free(&x);
    FLASH_Obj_free(&b);
    FLASH_Grid_free(&grid);
    MPI_Finalize();
    return error < 1e-9 ? 0 : 1;
}
