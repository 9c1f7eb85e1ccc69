/* What a rank takes of its node, and of the network. It runs on four ranks, which are not bound. */
#include <dirent.h>
#include <stdatomic.h>
#include <sys/prctl.h>

#include "base/settings.h"
#include "distributed.h"
#include "support/device.h"
#include "support/machines.h"

static const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
static uint64_t seed = 1;

/* Returns the bytes that this rank received. */
static dim_t factor_on(FLASH_Grid grid, dim_t order, dim_t block)
{
    const dim_t before = FLASH_Grid_get_info(grid).bytes_received;
    const Dense whole = random_positive_definite(FLA_DOUBLE, order, &seed);
    Distributed A = distribute(grid, FLA_DOUBLE, (FLASH_Layout){.mb = block, .nb = block}, whole);

    assert_success(FLASH_Chol(lower, A.object));

    const Dense L = as_triangle(lower, FLA_NONUNIT_DIAG, collected(A));

    assert_small(FLA_DOUBLE, combined(1, times(L, op(FLA_TRANSPOSE, L)), -1, whole), norm(whole));
    free_distributed(&A);
    forget_matrices();
    return FLASH_Grid_get_info(grid).bytes_received - before;
}

/* The cards that this rank used, as bits. */
static unsigned cards_in_use(FLASH_Grid grid, const char *devices)
{
    RuntimeInfo info;
    unsigned cards = 0;

    use_test_devices(0, "1", NULL);
    restart_with("1", "8", devices, NULL);
    factor_on(grid, 40, 8);
    get_runtime_info(&info);
    for (unsigned k = 0; k < info.device_count; k++)
        cards |= 1U << info.devices[k].index;
    assert_true(device_totals().tasks > 0);
    return cards;
}

/* Each rank's first grid is its own, so only the launcher can tell it of the others. */
TEST(ranks_share_the_cores_and_cards_of_their_node)
{
    FLASH_Grid alone = NULL;

    restart_with(NULL, NULL, "cpu", NULL);

    const unsigned cores = FLASH_Queue_get_num_threads();

    assert_success(FLASH_Grid_create(MPI_COMM_SELF, 1, 1, FLASH_GRID_ROW_MAJOR, &alone));
    assert_int_equal(node_share().card_sharers, 4);
    assert_int_equal(node_share().place, world_rank());

    FLASH_Grid grid = create_some_grid(2);

    assert_int_equal(node_share().core_sharers, 4);
    assert_int_equal(FLASH_Queue_get_num_threads(), max(cores / 4, 1));
    assert_int_equal(cards_in_use(grid, "cuda"), 0x11U << world_rank());
    assert_int_equal(cards_in_use(grid, "cuda:1"), 2);
    assert_success(FLASH_Grid_free(&grid));
    assert_success(FLASH_Grid_free(&alone));
}

TEST(ranks_that_outnumber_the_cards_share_their_memory)
{
    FLASH_Grid grid = create_some_grid(2);
    const NodeShare actual = node_share();
    size_t caches[2];

    for (unsigned k = 0; k < 2; k++) {
        RuntimeInfo info;

        set_node_share(
            (NodeShare){4, (k + 1) * TEST_CARDS, .place = k * TEST_CARDS + actual.place});
        assert_int_equal(cards_in_use(grid, "cuda"), 1U << world_rank());
        get_runtime_info(&info);
        caches[k] = info.devices[0].cache_bytes;
    }
    assert_int_equal(caches[1], caches[0] / 2);
    set_node_share(actual);
    assert_success(FLASH_Grid_free(&grid));
}

/* A thread that has just been joined may be listed for a moment more. */
static unsigned count_threads(void)
{
    unsigned least = UINT_MAX;

    for (int attempt = 0; attempt < 20; attempt++, usleep(5000)) {
        DIR *folder = opendir("/proc/self/task");
        unsigned count = 0;

        assert_non_null(folder);
        while (readdir(folder))
            count++;
        closedir(folder);
        least = min(least, count);
    }
    return least;
}

TEST(no_thread_is_left_to_spin_between_calls)
{
    char names[2][16] = {""};

    restart_with("1", "8", "cpu", NULL);
    prctl(PR_GET_NAME, names[0]);

    const unsigned before = count_threads();
    FLASH_Grid grid = create_some_grid(2);

    factor_on(grid, 40, 4);
    assert_int_equal(count_threads(), before);
    prctl(PR_GET_NAME, names[1]);
    assert_string_equal(names[0], names[1]);
    assert_success(FLASH_Grid_free(&grid));
}

/* A narrow solve is one chain, so OpenBLAS's threads share it. They would spin long after it. */
TEST(no_thread_of_openblas_outlasts_a_call)
{
    const dim_t order = 128;
    const FLASH_Layout layout = {.mb = order, .nb = order};
    const Dense stored = random_triangle(FLA_DOUBLE, lower, FLA_NONUNIT_DIAG, order, &seed);
    const Dense L = as_triangle(lower, FLA_NONUNIT_DIAG, stored);
    const Dense B = random_matrix(FLA_DOUBLE, order, 14, &seed);
    FLASH_Grid grid = create_some_grid(2);
    Distributed A = distribute(grid, FLA_DOUBLE, layout, stored);

    assert_int_equal(unsetenv("OPENBLAS_NUM_THREADS"), 0);
    restart_with("2", NULL, "cpu", NULL);

    const unsigned before = count_threads();

    for (int round = 0; round < 3; round++) {
        Distributed X = distribute(grid, FLA_DOUBLE, layout, B);

        assert_success(FLASH_Trsm(FLA_LEFT, lower, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE,
                                  A.object, X.object));
        assert_int_equal(count_threads(), before);

        const Dense solution = collected(X);

        assert_small(FLA_DOUBLE, combined(1, times(L, solution), -1, B), norm(L) * norm(solution));
        free_distributed(&X);
    }
    free_distributed(&A);
    assert_success(FLASH_Grid_free(&grid));
    forget_matrices();
}

/* A call of this size makes no tasks, so OpenBLAS would start a thread for each core. */
TEST(openblas_keeps_to_the_ranks_share_of_the_cores)
{
    FLASH_Grid grid = create_some_grid(2);

    assert_int_equal(unsetenv("OPENBLAS_NUM_THREADS"), 0);
    restart_with(NULL, NULL, "cpu", NULL);

    const unsigned before = count_threads();

    factor_on(grid, 160, 80);
    assert_true(count_threads() < before + FLASH_Queue_get_num_threads());
    assert_success(FLASH_Grid_free(&grid));
}

/* A rank needs the half of the factor in its rows and the half in its columns, less its own. */
TEST(a_rank_receives_only_its_rows_and_columns)
{
    const dim_t order = 160;
    const double factor_bytes = 4 * (double)(order * order);
    FLASH_Grid grid = create_some_grid(2);
    const FLASH_Grid_info info = FLASH_Grid_get_info(grid);

    restart_with("1", "8", "cpu", NULL);

    const double expected = info.row == info.column ? 0.25 : 0.75;
    const double received = (double)factor_on(grid, order, 8) / factor_bytes;

    assert_under("the distance from the expected traffic", fabs(received - expected), 0.06);
    assert_success(FLASH_Grid_free(&grid));
}

/* Only the diagonal blocks and the vector travel, on any grid and wherever the vector starts. */
TEST(a_solve_for_one_vector_leaves_the_triangle_in_place)
{
    const dim_t order = 320;
    const dim_t block = 8;
    const Dense stored = random_triangle(FLA_DOUBLE, lower, FLA_NONUNIT_DIAG, order, &seed);
    const Dense L = as_triangle(lower, FLA_NONUNIT_DIAG, stored);
    const Dense b = random_matrix(FLA_DOUBLE, order, 1, &seed);

    restart_with("1", "8", "cpu", NULL);
    for (unsigned k = 0; k < 6; k++) {
        FLASH_Grid grid = create_some_grid(k);
        const int row = k % 2 ? FLASH_Grid_get_info(grid).rows - 1 : 0;
        Distributed A =
            distribute(grid, FLA_DOUBLE, (FLASH_Layout){.mb = block, .nb = block}, stored);
        Distributed x = distribute(grid, FLA_DOUBLE, (FLASH_Layout){0, 0, block, block, row, 0}, b);

        assert_success(FLASH_Chol_solve(lower, A.object, x.object, x.object));

        const Dense X = collected(x);
        const Dense product = times(L, times(op(FLA_TRANSPOSE, L), X));

        assert_small(FLA_DOUBLE, combined(1, product, -1, b), norm(L) * norm(L) * norm(X));
        assert_under(
            "the share of the triangle that was received",
            (double)FLASH_Grid_get_info(grid).bytes_received / (4 * (double)(order * order)), 0.4);
        free_distributed(&A);
        free_distributed(&x);
        assert_success(FLASH_Grid_free(&grid));
    }
    forget_matrices();
}

/* Long operands are taken in pieces, so that a rank's copies stay small. */
TEST(tall_and_wide_matrices_are_right)
{
    FLASH_Grid grid = create_some_grid(2);
    const FLASH_Layout layout = {.mb = 3, .nb = 3};
    const Dense T = as_triangle(lower, FLA_NONUNIT_DIAG,
                                random_triangle(FLA_DOUBLE, lower, FLA_NONUNIT_DIAG, 5, &seed));
    const Dense wide = random_matrix(FLA_DOUBLE, 5, 9000, &seed);
    Distributed t = distribute(grid, FLA_DOUBLE, layout, T);
    Distributed b = distribute(grid, FLA_DOUBLE, layout, wide);
    Distributed x = distribute(grid, FLA_DOUBLE, layout, all_nan(5, 9000));
    Distributed c = distribute(grid, FLA_DOUBLE, layout, all_nan(9000, 5));

    restart_with("1", NULL, "cpu", NULL);
    assert_success(FLASH_Chol_solve(lower, t.object, b.object, x.object));
    assert_success(FLASH_Gemm(FLA_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, x.object, t.object,
                              FLA_ZERO, c.object));
    assert_success(FLASH_Gemm(FLA_NO_TRANSPOSE, FLA_TRANSPOSE, FLA_ONE, t.object, c.object,
                              FLA_ZERO, x.object));
    assert_small(FLA_DOUBLE, combined(1, collected(x), -1, wide), norm(wide));
    free_distributed(&t);
    free_distributed(&b);
    free_distributed(&x);
    free_distributed(&c);
    assert_success(FLASH_Grid_free(&grid));
    forget_matrices();
}

static atomic_int threads_in_mpi, overlaps, datatypes;

/* These two stand before MPI's own. The pause gives another thread the time to come in. */
int MPI_Type_commit(MPI_Datatype *type)
{
    overlaps += threads_in_mpi++ > 0;
    if (gettid() == getpid()) {
        datatypes++;
        usleep(2000);
    }

    const int result = PMPI_Type_commit(type);

    threads_in_mpi--;
    return result;
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    overlaps += threads_in_mpi++ > 0;

    const int result = PMPI_Test(request, flag, status);

    threads_in_mpi--;
    return result;
}

/* The calling thread makes a datatype only if a message has been announced early, which is rare. */
TEST(mpi_never_has_two_callers_at_once)
{
    FLASH_Grid grid = create_some_grid(2);
    int seen = 0;

    restart_with("1", "8", "cpu", NULL);
    overlaps = datatypes = 0;
    for (int k = 0; k < 500 && seen < 5; k++) {
        factor_on(grid, 100, 3);
        seen = datatypes;
        MPI_Allreduce(MPI_IN_PLACE, &seen, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    assert_success(FLASH_Grid_free(&grid));
    if (seen == 0)
        skip();
    assert_int_equal(overlaps, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_share_the_cores_and_cards_of_their_node),
        cmocka_unit_test(ranks_that_outnumber_the_cards_share_their_memory),
        cmocka_unit_test(no_thread_is_left_to_spin_between_calls),
        cmocka_unit_test(no_thread_of_openblas_outlasts_a_call),
        cmocka_unit_test(openblas_keeps_to_the_ranks_share_of_the_cores),
        cmocka_unit_test(a_rank_receives_only_its_rows_and_columns),
        cmocka_unit_test(a_solve_for_one_vector_leaves_the_triangle_in_place),
        cmocka_unit_test(tall_and_wide_matrices_are_right),
        cmocka_unit_test(mpi_never_has_two_callers_at_once),
    };

    return run_on_ranks(argc, argv, tests, COUNT(tests));
}
