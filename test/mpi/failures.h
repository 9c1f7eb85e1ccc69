/* The grid and the matrices that the tests of failed calls start with. */
#ifndef TRIFLAME_TEST_MPI_FAILURES_H
#define TRIFLAME_TEST_MPI_FAILURES_H

#include "distributed.h"
#include "support/device.h"
#include "support/machines.h"

enum {
    ORDER = 30
};

static const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
static const FLA_Trans plain = FLA_NO_TRANSPOSE;
static const FLA_Diag nonunit = FLA_NONUNIT_DIAG;
static const FLASH_Layout usual = {ORDER, ORDER, 3, 3, 0, 0};

static FLASH_Grid grid;
static uint64_t seed = 1;
static Dense whole;
static Distributed A, B;

static inline bool is_last(void)
{
    return world_rank() == world_size() - 1;
}

static int set_up(void **state __attribute__((unused)))
{
    restart_with("1", "8", "cpu", NULL);
    assert_success(FLASH_Grid_create(MPI_COMM_WORLD, 0, 0, FLASH_GRID_ROW_MAJOR, &grid));
    whole = random_positive_definite(FLA_DOUBLE, ORDER, &seed);
    A = distribute(grid, FLA_DOUBLE, usual, whole);
    B = distribute(grid, FLA_DOUBLE, usual, whole);
    return 0;
}

/* Every test leaves A as it was, and the grid in working order. */
static int tear_down(void **state __attribute__((unused)))
{
    restart_with("1", "8", "cpu", NULL);
    assert_same(collected(A), whole);
    assert_success(FLASH_Chol(lower, A.object));
    free_distributed(&A);
    free_distributed(&B);
    assert_success(FLASH_Grid_free(&grid));
    forget_matrices();
    return 0;
}

#define WITH_MATRICES(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static FLA_Error status_on_all_ranks(FLA_Error status)
{
    int extremes[] = {status, -status};

    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    assert_int_equal(extremes[0], -extremes[1]);
    return status;
}

#endif
