/* A region makes one graph of its distributed calls, and still gives the result of their order. */
#include "distributed.h"

enum {
    ORDER = 24
};

static FLASH_Grid grid;
static uint64_t seed = 1;
static Dense whole;
static Distributed A, I2; /* I2 is twice the identity. */

static Distributed distributed_on(FLASH_Grid where, Dense M)
{
    return distribute(where, FLA_DOUBLE, (FLASH_Layout){.mb = 3, .nb = 3}, M);
}

static int set_up(void **state __attribute__((unused)))
{
    restart_with("2", "8", "cpu", NULL);
    grid = create_some_grid(2);
    whole = random_matrix(FLA_DOUBLE, ORDER, ORDER, &seed);
    A = distributed_on(grid, whole);
    I2 = distributed_on(grid, combined(2, identity(ORDER), 0, whole));
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    free_distributed(&A);
    free_distributed(&I2);
    assert_success(FLASH_Grid_free(&grid));
    forget_matrices();
    return 0;
}

static void multiply(FLA_Obj by, FLA_Obj B)
{
    assert_success(FLASH_Trmm(FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG,
                              FLA_ONE, by, B));
}

static void assert_multiple(Distributed M, double factor)
{
    assert_same(collected(M), combined(factor, whole, 0, whole));
}

/* `collected` is an MPI call of the program's own. */
TEST(nothing_runs_until_the_program_waits)
{
    FLASH_Queue_begin();
    multiply(I2.object, A.object);
    multiply(I2.object, A.object);
    assert_multiple(A, 1);
    assert_success(FLA_Obj_wait(A.object));
    assert_multiple(A, 4);
    multiply(I2.object, A.object);
    assert_ptr_equal(FLASH_Obj_local_array(A.object).buffer, A.array);
    assert_multiple(A, 8);
    for (int k = 0; k < 20; k++)
        multiply(I2.object, A.object);
    assert_success(FLASH_Queue_end());
    assert_multiple(A, 8 << 20);
}

TEST(one_rank_may_wait_alone)
{
    FLASH_Queue_begin();
    for (int k = 0; k < world_size(); k++) {
        multiply(I2.object, A.object);
        if (k == world_rank())
            assert_success(FLA_Obj_wait(A.object));
    }
    assert_success(FLASH_Queue_end());
    assert_multiple(A, 1 << world_size());
}

/* No other order of the three calls gives this result. */
TEST(local_calls_on_the_same_array_keep_their_place)
{
    Distributed original = distributed_on(grid, whole);

    for (dim_t depth = 0; depth < 2; depth++) {
        FLA_Obj local;

        assert_success(
            FLASH_Obj_create_without_buffer(FLA_DOUBLE, A.m, A.n, depth, &(dim_t){4}, &local));
        assert_success(FLASH_Obj_attach_buffer(A.array, 1, A.ld, &local));
        FLASH_Queue_begin();
        assert_success((depth ? FLASH_Scal : FLA_Scal)(FLA_ZERO, local));
        assert_success(FLASH_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, I2.object,
                                  original.object, FLA_ONE, A.object));
        assert_success((depth ? FLASH_Scal : FLA_Scal)(FLA_TWO, local));
        assert_success(FLASH_Queue_end());
        assert_multiple(A, 4);
        FLASH_Obj_free_without_buffer(&local);
    }
    free_distributed(&original);
}

TEST(objects_may_share_an_array_and_be_freed_early)
{
    Distributed product = distributed_on(grid, all_nan(ORDER, ORDER));
    FLA_Obj twin;

    FLASH_Queue_begin();
    multiply(I2.object, A.object);
    assert_success(
        FLASH_Obj_create_distributed_over(FLA_DOUBLE, grid, A.layout, A.array, A.ld, &twin));
    assert_success(FLASH_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, twin, I2.object,
                              FLA_ZERO, product.object));
    multiply(I2.object, A.object);
    FLASH_Obj_free_without_buffer(&twin);
    assert_multiple(product, 4);
    assert_success(FLASH_Queue_end());
    free_distributed(&product);
}

TEST(a_region_may_use_two_grids)
{
    FLASH_Grid other = create_some_grid(1);
    Distributed B = distributed_on(other, whole);
    Distributed J2 = distributed_on(other, collected(I2));

    FLASH_Queue_begin();
    for (int k = 0; k < 2; k++) {
        multiply(I2.object, A.object);
        multiply(J2.object, B.object);
    }
    assert_success(FLASH_Queue_end());
    assert_multiple(A, 4);
    assert_multiple(B, 4);
    free_distributed(&B);
    free_distributed(&J2);
    assert_success(FLASH_Grid_free(&other));
}

#define WITH_MATRICES(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WITH_MATRICES(nothing_runs_until_the_program_waits),
        WITH_MATRICES(one_rank_may_wait_alone),
        WITH_MATRICES(local_calls_on_the_same_array_keep_their_place),
        WITH_MATRICES(objects_may_share_an_array_and_be_freed_early),
        WITH_MATRICES(a_region_may_use_two_grids),
    };

    return run_on_ranks(argc, argv, tests, COUNT(tests));
}
