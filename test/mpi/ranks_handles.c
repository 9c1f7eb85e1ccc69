/* A rank whose handle holds no distributed matrix must not leave the others waiting. */
#include "failures.h"

#define assert_uninitialised(call) assert_refused(call, FLA_UNINITIALIZED_OBJECT, "uninitialised")

/* The program's own MPI call after each shows that no rank is left inside. */
static void assert_all_refuse(FLA_Obj x)
{
    const FLA_Obj y = x.base ? B.object : x;

    assert_uninitialised(status_on_all_ranks(FLASH_Chol(lower, x)));
    assert_uninitialised(status_on_all_ranks(FLASH_SPDinv(lower, x)));
    assert_uninitialised(status_on_all_ranks(FLASH_Ttmm(lower, x)));
    assert_uninitialised(status_on_all_ranks(FLASH_Trinv(lower, nonunit, x)));
    assert_uninitialised(status_on_all_ranks(FLASH_Chol_solve(lower, x, y, y)));
    assert_uninitialised(status_on_all_ranks(FLASH_Herk(lower, plain, FLA_ONE, x, FLA_ONE, y)));
}

TEST(a_handle_with_no_matrix_still_finds_the_other_ranks)
{
    const FLASH_Layout impossible = {ORDER, ORDER, 0, 0, 0, 0};
    FLA_Obj freed;
    FLA_Obj never_made = {0};
    FLA_Obj views[3] = {0};

    assert_success(FLASH_Obj_create_distributed(FLA_DOUBLE, grid, usual, &freed));
    if (is_last())
        FLASH_Obj_free(&freed);
    assert_all_refuse(freed);
    if (!is_last())
        FLASH_Obj_free(&freed);

    assert_refused(FLASH_Obj_create_distributed(FLA_DOUBLE, grid, impossible, &never_made),
                   FLA_INVALID_BLOCKSIZE, "0 by 0");
    assert_all_refuse(never_made);
    assert_all_refuse(is_last() ? never_made : A.object);

    assert_refused(FLA_Part_2x1(A.object, &views[0], &views[1], 2, 0), FLA_INVALID_SIDE, "side");
    assert_all_refuse(is_last() ? views[1] : A.object);
    assert_uninitialised(FLA_Part_1x2(freed, &views[0], &views[2], 2, FLA_LEFT));
    assert_all_refuse(is_last() ? views[2] : A.object);

    FLASH_Queue_begin();
    assert_success(FLASH_Chol(lower, B.object));
    assert_all_refuse(is_last() ? freed : A.object);
    assert_success(FLASH_Queue_end());
}

/* The failures below close a grid, so each has one of its own. */
static Distributed on_new_grid(void)
{
    return distribute(create_some_grid(1), FLA_DOUBLE, usual, whole);
}

/* The numbers can still be had from the ranks' arrays. */
static void assert_closed_and_whole(Distributed M)
{
    assert_refused(status_on_all_ranks(FLASH_Trinv(lower, nonunit, M.object)),
                   FLA_UNINITIALIZED_OBJECT, "make a new grid");
    assert_same(collected(M), whole);
    free_distributed(&M);
    assert_success(FLASH_Grid_free(&M.grid));
}

/* The usual grid has heard of the call too. A different call shows that it was not meant. */
static void use_usual_grid(void)
{
    assert_success(FLASH_Trmm(FLA_LEFT, lower, plain, nonunit, FLA_ONE, A.object, B.object));
}

TEST(a_zeroed_handle_on_some_ranks_is_an_error_on_all)
{
    const bool is_zeroed[] = {is_last(), world_rank() % 2 == 0};

    for (size_t k = 0; k < COUNT(is_zeroed); k++) {
        const Distributed M = on_new_grid();
        const FLA_Obj given = is_zeroed[k] ? (FLA_Obj){0} : M.object;

        assert_uninitialised(status_on_all_ranks(FLASH_Chol(lower, given)));
        assert_uninitialised(status_on_all_ranks(FLASH_Chol(lower, given)));
        assert_closed_and_whole(M);
        use_usual_grid();
    }
}

TEST(a_null_grid_on_one_rank_is_an_error_on_all)
{
    FLASH_Grid other = create_some_grid(1);
    FLA_Obj made;

    assert_refused(status_on_all_ranks(FLASH_Obj_create_distributed(
                       FLA_DOUBLE, is_last() ? NULL : other, usual, &made)),
                   FLA_NULL_POINTER, "NULL");
    assert_success(FLASH_Grid_free(&other));
}

/* The last rank's extra call could be taken for the next, which would shift all later ones. */
TEST(calls_that_may_be_out_of_step_do_not_run)
{
    const Distributed M = on_new_grid();

    if (is_last())
        assert_uninitialised(FLASH_Ttmm(lower, (FLA_Obj){0}));
    for (int k = 0; k < 3; k++)
        assert_uninitialised(FLASH_Ttmm(lower, M.object));
    assert_closed_and_whole(M);
}

TEST(a_rank_that_waits_in_a_region_hears_of_a_zeroed_handle)
{
    const Distributed M = on_new_grid();

    FLASH_Queue_begin();
    assert_success(FLASH_Ttmm(lower, M.object));
    if (world_rank() == 0)
        FLA_Obj_wait(M.object);
    assert_uninitialised(FLASH_SPDinv(lower, is_last() ? (FLA_Obj){0} : M.object));
    assert_status(status_on_all_ranks(FLASH_Queue_end()), FLA_UNINITIALIZED_OBJECT);
    assert_closed_and_whole(M);
}

TEST(zeroed_handles_on_all_ranks_leave_the_grid_open)
{
    assert_all_refuse((FLA_Obj){0});
    assert_success(FLASH_Chol(lower, B.object));
}

TEST(ranks_may_leave_a_grid_while_another_has_calls_to_announce)
{
    FLASH_Grid other = create_some_grid(1);

    for (int k = 0; k < 3 && is_last(); k++)
        assert_uninitialised(FLASH_Ttmm(lower, (FLA_Obj){0}));
    assert_success(FLASH_Grid_free(&other));
}

/* The handle names a grid that the last rank has left, so no other grid is troubled. */
TEST(a_matrix_may_be_freed_after_its_grid)
{
    FLASH_Grid other = create_some_grid(1);
    FLA_Obj M;

    assert_success(FLASH_Obj_create_distributed(FLA_DOUBLE, other, usual, &M));
    assert_success(FLASH_Grid_free(&other));
    if (is_last())
        FLASH_Obj_free(&M);
    assert_status(status_on_all_ranks(FLASH_Chol(lower, M)), FLA_UNINITIALIZED_OBJECT);
    if (!is_last())
        FLASH_Obj_free(&M);
    assert_success(FLASH_Chol(lower, B.object));
}

TEST(a_call_fails_if_a_rank_frees_the_grid_without_it)
{
    FLASH_Grid other_grid = create_some_grid(1);
    Distributed M = distribute(other_grid, FLA_DOUBLE, usual, whole);
    FLA_Obj local;

    assert_success(FLASH_Obj_create(FLA_DOUBLE, ORDER, ORDER, 1, &usual.mb, &local));
    assert_success(FLASH_Set(FLA_ZERO, local));
    if (is_last()) {
        assert_status(FLASH_Chol(lower, local), 0);
    } else {
        assert_refused(FLASH_Chol(lower, M.object), FLA_UNINITIALIZED_OBJECT, "has freed the grid");
        assert_refused(FLASH_Ttmm(lower, M.object), FLA_UNINITIALIZED_OBJECT, "has freed the grid");
    }
    FLASH_Obj_free_without_buffer(&M.object);
    assert_success(FLASH_Grid_free(&other_grid));
    M.grid = create_some_grid(1); /* of the same shape */
    assert_same(collected(M), whole);
    assert_uninitialised(FLASH_Chol(lower, M.object));
    assert_success(FLASH_Grid_free(&M.grid));
    free(M.array);
    FLASH_Obj_free(&local);
}

/* Neither a good nor a bad one waits for the other ranks, or changes what another call does. */
TEST(local_calls_on_one_rank_are_its_own_business)
{
    FLA_Obj local;

    for (int round = 0; round < 2; round++) {
        if (is_last()) {
            assert_success(FLASH_Obj_create(FLA_DOUBLE, ORDER, ORDER, 1, &usual.mb, &local));
            assert_success(FLASH_Set(FLA_ZERO, local));
            assert_success(FLASH_Ttmm(lower, local));
            assert_refused(FLASH_Ttmm(7, local), FLA_INVALID_UPLO, "uplo is 7");
            FLASH_Obj_free(&local);
            assert_uninitialised(FLASH_SPDinv(lower, local));
        }
        MPI_Barrier(MPI_COMM_WORLD);
        if (round == 0)
            assert_success(FLASH_Ttmm(lower, B.object));
        else
            assert_refused(FLASH_Chol(lower, is_last() ? B.object : A.object), FLA_INVALID_VALUE,
                           "which matrices");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WITH_MATRICES(a_handle_with_no_matrix_still_finds_the_other_ranks),
        WITH_MATRICES(a_zeroed_handle_on_some_ranks_is_an_error_on_all),
        WITH_MATRICES(a_null_grid_on_one_rank_is_an_error_on_all),
        WITH_MATRICES(calls_that_may_be_out_of_step_do_not_run),
        WITH_MATRICES(a_rank_that_waits_in_a_region_hears_of_a_zeroed_handle),
        WITH_MATRICES(zeroed_handles_on_all_ranks_leave_the_grid_open),
        WITH_MATRICES(ranks_may_leave_a_grid_while_another_has_calls_to_announce),
        WITH_MATRICES(a_matrix_may_be_freed_after_its_grid),
        WITH_MATRICES(a_call_fails_if_a_rank_frees_the_grid_without_it),
        WITH_MATRICES(local_calls_on_one_rank_are_its_own_business),
    };

    return run_on_ranks(argc, argv, tests, COUNT(tests));
}
