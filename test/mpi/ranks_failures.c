/* What goes wrong on one rank must end the call on all of them, with one status. */
#include <sys/resource.h>

#include "failures.h"

/* Beside a second such entry in the last row, which must not be the one that is reported. */
static Distributed with_pivot_of(FLA_Datatype type, double value, dim_t row)
{
    const Dense M = combined(1, whole, 0, whole);

    AT(M, row, row) = AT(M, ORDER - 1, ORDER - 1) = value;
    return distribute(grid, type, usual, M);
}

TEST(every_rank_gets_the_row_of_a_failed_pivot)
{
    static const dim_t failed_rows[] = {0, 4, 8, 17, ORDER - 1};

    for (unsigned k = 0; k < 2 * COUNT(failed_rows); k++) {
        const dim_t row = failed_rows[k / 2];
        Distributed M = with_pivot_of(all_types[k % 4], k % 3 ? -1 : NAN, row);

        capture_messages();
        assert_status((k % 4 < 2 ? FLASH_Chol : FLASH_SPDinv)(all_uplos[k % 2], M.object), row);
        assert_int_equal(captured_count(), 0);
        free_distributed(&M);

        M = with_pivot_of(all_types[k % 4], 0, row);

        const Dense before = collected(M);

        assert_status(FLASH_Trinv(all_uplos[k % 2], nonunit, M.object), row);
        assert_same(collected(M), before);
        free_distributed(&M);
    }
}

TEST(a_region_returns_its_first_failure)
{
    Distributed late = with_pivot_of(FLA_DOUBLE, 0, 20);
    Distributed early = with_pivot_of(FLA_DOUBLE, -1, 2);

    FLASH_Queue_begin();
    assert_success(FLASH_Chol(lower, B.object));
    assert_success(FLASH_Trinv(lower, nonunit, late.object));
    assert_refused(FLASH_Chol(is_last() ? 0 : lower, A.object), FLA_INVALID_UPLO, "uplo is 0");
    assert_success(FLASH_Chol(lower, early.object));
    assert_status(FLASH_Queue_end(), 20);

    const Dense L = as_triangle(lower, nonunit, collected(B));

    assert_small(FLA_DOUBLE, combined(1, times(L, op(FLA_TRANSPOSE, L)), -1, whole), norm(whole));
    free_distributed(&late);
    free_distributed(&early);
}

TEST(a_bad_argument_on_one_rank_is_an_error_on_all)
{
    const FLA_Obj a = A.object;
    const FLA_Obj b = B.object;
    const FLA_Obj none = {0};
    FLA_Obj local;
    FLA_Obj top;
    FLA_Obj bottom;

    assert_success(FLASH_Obj_create(FLA_DOUBLE, ORDER, ORDER, 1, &usual.mb, &local));
    assert_success(FLA_Part_2x1(a, &top, &bottom, 2, FLA_TOP));
    assert_refused(FLASH_Chol(is_last() ? 7 : lower, a), FLA_INVALID_UPLO, "uplo is 7");
    assert_refused(FLASH_Trinv(lower, is_last() ? 7 : nonunit, a), FLA_INVALID_DIAG, "diag is 7");
    assert_refused(FLASH_SPDinv(lower, is_last() ? top : a), FLA_OBJECT_NOT_SQUARE, "not square");
    assert_refused(FLASH_Ttmm(world_rank() ? 8 : 7, a), FLA_INVALID_UPLO, "uplo is");
    assert_refused(FLASH_Trsm(FLA_LEFT, lower, plain, nonunit, is_last() ? none : FLA_ONE, b, a),
                   FLA_UNINITIALIZED_OBJECT, "alpha");
    assert_refused(FLASH_Trmm(FLA_LEFT, lower, plain, nonunit, FLA_ONE, is_last() ? local : b, a),
                   FLA_WRONG_MEMORY, "A is local");
    assert_refused(FLASH_Gemm(plain, plain, FLA_ONE, b, b, FLA_ONE, is_last() ? none : a),
                   FLA_UNINITIALIZED_OBJECT, "C is uninitialised");
    assert_refused(FLASH_Herk(lower, plain, FLA_ONE, is_last() ? a : b, FLA_ONE, a),
                   FLA_OBJECTS_OVERLAP, "share elements");
    assert_refused(FLASH_Chol_solve(lower, b, is_last() ? top : a, is_last() ? top : a),
                   FLA_NONCONFORMAL_DIMENSIONS, "must match");
    assert_refused(FLASH_Trsv(lower, plain, nonunit, b, a), FLA_OBJECT_NOT_VECTOR, "not a vector");
    FLASH_Obj_free(&local);
}

TEST(the_operands_must_go_together)
{
    FLASH_Grid other_grid = create_some_grid(1);
    Distributed elsewhere = distribute(other_grid, FLA_DOUBLE, usual, whole);
    Distributed coarse = distribute(grid, FLA_DOUBLE, (FLASH_Layout){.mb = 4, .nb = 4}, whole);
    FLA_Obj twin;

    assert_success(FLASH_Grid_free(&other_grid)); /* Its matrix keeps it. */
    assert_success(FLASH_Obj_create_distributed_over(FLA_DOUBLE, grid, usual,
                                                     is_last() ? A.array : B.array, A.ld, &twin));
    assert_refused(FLASH_Chol_solve(lower, twin, A.object, A.object), FLA_OBJECTS_OVERLAP, "share");
    assert_refused(FLASH_Chol_solve(lower, elsewhere.object, A.object, A.object), FLA_WRONG_MEMORY,
                   "different grids");
    assert_refused(FLASH_Chol_solve(lower, coarse.object, A.object, A.object),
                   FLA_NONCONFORMAL_BLOCKS, "blocks of A");
    assert_success(FLASH_Chol(lower, elsewhere.object));
    FLASH_Obj_free_without_buffer(&twin);
    free_distributed(&elsewhere);
    free_distributed(&coarse);
}

TEST(ranks_that_disagree_on_a_call_are_told_on_what)
{
    const FLA_Obj a = A.object;
    FLA_Obj parts[4];
    FLA_Obj made;

    assert_success(FLA_Part_2x2(a, &parts[0], &parts[1], &parts[2], &parts[3], 5, 5, FLA_TL));
    assert_refused(FLASH_Chol(lower, is_last() ? parts[0] : a), FLA_NONCONFORMAL_DIMENSIONS,
                   "disagree on the dimensions");
    assert_refused(FLASH_Chol(lower, parts[is_last() ? 3 : 0]), FLA_INVALID_VALUE, "which views");
    assert_refused(FLASH_Chol(lower, is_last() ? B.object : a), FLA_INVALID_VALUE,
                   "which matrices");
    assert_refused(FLASH_Chol(all_uplos[is_last()], a), FLA_INVALID_VALUE, "such as uplo");
    assert_refused(FLASH_Herk(lower, plain, is_last() ? FLA_ZERO : FLA_ONE, B.object, FLA_ONE, a),
                   FLA_INVALID_VALUE, "a scalar");
    assert_refused((is_last() ? FLASH_Ttmm : FLASH_Chol)(lower, a), FLA_INVALID_VALUE,
                   "which function");
    assert_refused(is_last() ? FLASH_Obj_create_distributed(FLA_DOUBLE, grid, usual, &made)
                             : FLASH_Chol(lower, a),
                   FLA_INVALID_VALUE, "which function");
    if (is_last())
        FLASH_Queue_begin();
    assert_refused(FLASH_Chol(lower, a), FLA_INVALID_VALUE, "whether a region is open");
    if (is_last())
        assert_success(FLASH_Queue_end());
}

static FLA_Error create_unless_last(FLA_Datatype type, FLASH_Layout layout)
{
    FLA_Obj made = {0};
    const FLA_Error status = FLASH_Obj_create_distributed(is_last() ? type : FLA_DOUBLE, grid,
                                                          is_last() ? layout : usual, &made);

    assert_null(made.base);
    return status;
}

TEST(a_matrix_is_created_on_all_ranks_or_on_none)
{
    const dim_t huge = INT_MAX;
    FLA_Obj made;

    assert_refused(create_unless_last(FLA_FLOAT, usual), FLA_INCONSISTENT_DATATYPES, "datatype");
    assert_refused(create_unless_last(FLA_INT, usual), FLA_INVALID_DATATYPE, "datatype is");
    assert_refused(create_unless_last(FLA_DOUBLE, (FLASH_Layout){ORDER, 31, 3, 3, 0, 0}),
                   FLA_NONCONFORMAL_DIMENSIONS, "disagree on the dimensions");
    assert_refused(create_unless_last(FLA_DOUBLE, (FLASH_Layout){ORDER, ORDER, 3, 4, 0, 0}),
                   FLA_NONCONFORMAL_BLOCKS, "disagree on the block sizes");
    assert_refused(create_unless_last(FLA_DOUBLE, (FLASH_Layout){ORDER, ORDER, 3, 3, 0, 1}),
                   FLA_NONCONFORMAL_BLOCKS, "first block");
    assert_refused(create_unless_last(FLA_DOUBLE, (FLASH_Layout){ORDER, ORDER, 0, 3, 0, 0}),
                   FLA_INVALID_BLOCKSIZE, "0 by 3");
    assert_refused(create_unless_last(FLA_DOUBLE, (FLASH_Layout){ORDER, ORDER, 3, 3, -1, 0}),
                   FLA_INVALID_VALUE, "the source is row -1");
    assert_refused(create_unless_last(FLA_DOUBLE, (FLASH_Layout){huge + 1, 1, 3, 3, 0, 0}),
                   FLA_SIZE_TOO_LARGE, "a side");
    assert_refused(create_unless_last(FLA_DOUBLE, (FLASH_Layout){huge, 1 << 22, 3, 3, 0, 0}),
                   FLA_OUT_OF_MEMORY, "cannot allocate");
    assert_refused(FLASH_Obj_create_distributed_over(FLA_DOUBLE, grid, usual,
                                                     is_last() ? NULL : A.array, A.ld, &made),
                   FLA_NULL_POINTER, "buffer");
    assert_refused(
        FLASH_Obj_create_distributed_over(FLA_DOUBLE, grid, usual, A.array, A.m - is_last(), &made),
        FLA_INVALID_STRIDES, "ld is");
    assert_refused(FLASH_Obj_create_distributed(FLA_DOUBLE, grid, usual, is_last() ? NULL : &made),
                   FLA_NULL_POINTER, "H is NULL");
}

TEST(a_grid_is_created_on_all_ranks_or_on_none)
{
    const int size = world_size();
    FLASH_Grid made = grid;

    assert_refused(FLASH_Grid_create(MPI_COMM_WORLD, 1, size + is_last(), 0, &made),
                   FLA_INVALID_VALUE, "do not make a grid");
    assert_refused(FLASH_Grid_create(MPI_COMM_WORLD, -1, -size, 0, &made), FLA_INVALID_VALUE,
                   "do not make a grid");
    assert_refused(FLASH_Grid_create(MPI_COMM_WORLD, is_last() ? 1 : size, 0, 0, &made),
                   FLA_NONCONFORMAL_DIMENSIONS, "disagree");
    assert_refused(FLASH_Grid_create(MPI_COMM_WORLD, 0, 0, is_last(), &made), FLA_INVALID_VALUE,
                   "disagree");
    assert_refused(FLASH_Grid_create(MPI_COMM_WORLD, 0, 0, 2, &made), FLA_INVALID_VALUE, "order");
    assert_refused(FLASH_Grid_create(MPI_COMM_WORLD, 0, 0, 0, is_last() ? NULL : &made),
                   FLA_NULL_POINTER, "grid is NULL");
    assert_refused(FLASH_Grid_create(MPI_COMM_NULL, 0, 0, 0, &made), FLA_INVALID_VALUE,
                   "MPI_COMM_NULL");
    assert_null(made);
}

#define assert_local_only(call) assert_refused(call, FLA_WRONG_MEMORY, "is distributed")

TEST(other_calls_refuse_a_distributed_matrix)
{
    FLA_Obj a = A.object;
    const FLA_Obj b = B.object;
    FLA_Obj made[2];

    assert_local_only(FLASH_LU_nopiv(a));
    assert_local_only(FLASH_Hemm(FLA_LEFT, lower, FLA_ONE, b, b, FLA_ONE, a));
    assert_local_only(FLASH_Syrk(lower, plain, FLA_ONE, b, FLA_ONE, a));
    assert_local_only(FLASH_Copy(b, a));
    assert_local_only(FLASH_Scal(FLA_ZERO, a));
    assert_local_only(FLASH_Random_matrix(a));
    assert_local_only(FLA_Chol(lower, a));
    assert_local_only(FLASH_Obj_create_conf_to(plain, a, made));
    assert_local_only(FLASH_Obj_create_flat_copy_of_hier(a, made));
    assert_local_only(FLASH_Part_create_2x1(a, &made[0], &made[1], 4, FLA_TOP));
    assert_local_only(FLASH_Obj_attach_buffer(B.array, 1, ORDER, &a));
    assert_local_only(FLA_Obj_set_resident(TRUE, a));
    assert_null(FLASH_OBJ_PTR_AT(a));
}

static rlim_t address_space_in_use(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[256] = "";

    assert_true(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtoul(line, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

/* The last rank is given more and more memory, until it has enough. */
TEST(a_shortage_on_one_rank_is_an_error_on_all)
{
    struct rlimit unlimited;
    FLA_Error status = FLA_OUT_OF_MEMORY;
    rlim_t room = 0;

    assert_success(FLASH_Trmm(FLA_LEFT, lower, plain, FLA_UNIT_DIAG, FLA_ONE, A.object, B.object));
    assert_int_equal(getrlimit(RLIMIT_AS, &unlimited), 0);
    for (; status == FLA_OUT_OF_MEMORY; room += 4 << 20) {
        const Dense before = collected(B);
        const struct rlimit limit = {address_space_in_use() + room, unlimited.rlim_max};

        capture_messages();
        assert_int_equal(setrlimit(RLIMIT_AS, is_last() ? &limit : &unlimited), 0);
        status = FLASH_Chol_solve(lower, A.object, B.object, B.object);
        assert_int_equal(setrlimit(RLIMIT_AS, &unlimited), 0);
        if (status_on_all_ranks(status) == FLA_OUT_OF_MEMORY) {
            assert_one_message(FLA_OUT_OF_MEMORY, "memory");
            assert_same(collected(B), before);
        }
    }
    assert_success(status);
    assert_true(room > 4 << 20);
}

TEST(a_missing_device_on_one_rank_is_an_error_on_all)
{
    use_test_devices(0, "1", NULL);
    restart_with("1", "8", is_last() ? "cuda:9" : "cpu", NULL);
    assert_refused(FLASH_Chol(lower, A.object), FLA_DEVICE_UNAVAILABLE, "cuda:9");
}

TEST(a_device_that_fails_midway_fails_the_call_on_all_ranks)
{
    use_test_devices(1, "1", NULL);
    if (is_last())
        test_device_inject(FAULT_KERNEL, 4);
    capture_messages();
    assert_status(FLASH_Chol(lower, B.object), FLA_FAILURE);
    assert_non_null(strstr(FLA_Error_last_message(), "FLASH_Chol: the output is undefined"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WITH_MATRICES(every_rank_gets_the_row_of_a_failed_pivot),
        WITH_MATRICES(a_region_returns_its_first_failure),
        WITH_MATRICES(a_bad_argument_on_one_rank_is_an_error_on_all),
        WITH_MATRICES(the_operands_must_go_together),
        WITH_MATRICES(ranks_that_disagree_on_a_call_are_told_on_what),
        WITH_MATRICES(a_matrix_is_created_on_all_ranks_or_on_none),
        WITH_MATRICES(a_grid_is_created_on_all_ranks_or_on_none),
        WITH_MATRICES(other_calls_refuse_a_distributed_matrix),
        WITH_MATRICES(a_shortage_on_one_rank_is_an_error_on_all),
        WITH_MATRICES(a_missing_device_on_one_rank_is_an_error_on_all),
        WITH_MATRICES(a_device_that_fails_midway_fails_the_call_on_all_ranks),
    };

    return run_on_ranks(argc, argv, tests, COUNT(tests));
}
