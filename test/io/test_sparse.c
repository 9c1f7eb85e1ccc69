/* Sparse matrices from arrays and from files. */
#include <glob.h>

#include "base/sparse.h"
#include "io/scratch.h"
#include "support/shortage.h"

static void assert_holds(FLA_Sparse A, Tile expected)
{
    dim_t nonzeros = 0;

    assert_int_equal(FLA_Sparse_datatype(A), expected.type);
    assert_int_equal(FLA_Sparse_length(A), expected.m);
    assert_int_equal(FLA_Sparse_width(A), expected.n);
    for (dim_t k = 0; k < expected.m * expected.n; k++) {
        const Scalar x = sparse_at(A, k / expected.n, k % expected.n);
        const Scalar y = tile_get(expected, k / expected.n, k % expected.n);

        assert_true(x.real == y.real && x.imag == y.imag);
        nonzeros += !is_zero(y);
    }
    assert_int_equal(FLA_Sparse_nonzeros(A), nonzeros);
    FLA_Sparse_free(&A);
    assert_null(A);
}

TEST(entries_may_repeat_cancel_and_come_in_any_order)
{
    const double values[] = {3, 1, 4, 5, -5, 0, 2};
    const Tile expected = tile_packed(FLA_DOUBLE, 3, 4, (double[12]){[0] = 1, [9] = 7, [5] = 2});
    FLA_Sparse A;
    FLA_Sparse narrow;

    assert_success(FLA_Sparse_create_from_csr(FLA_DOUBLE, 3, 4, (int[]){0, 3, 3, 7},
                                              (int[]){3, 0, 3, 2, 2, 0, 1}, values, &A));
    assert_holds(A, expected);
    assert_success(FLA_Sparse_create_from_csr64(FLA_DOUBLE, 3, 4, (long[]){0, 3, 3, 7},
                                                (long[]){3, 0, 3, 2, 2, 0, 1}, values, &A));
    assert_success(FLA_Sparse_create_copy_of(FLA_COMPLEX, A, &narrow));
    assert_holds(A, expected);
    assert_holds(narrow, tile_packed(FLA_COMPLEX, 3, 4, (float[24]){[0] = 1, [18] = 7, [10] = 2}));
    assert_success(FLA_Sparse_create_from_csr(FLA_FLOAT, 2, 2, (int[3]){0}, NULL, NULL, &A));
    assert_holds(A, tile_packed(FLA_FLOAT, 2, 2, (float[4]){0}));
}

static FLA_Error create_two_by_two(const int *starts, const int *columns)
{
    FLA_Sparse A = NULL;
    const FLA_Error status =
        FLA_Sparse_create_from_csr(FLA_DOUBLE, 2, 2, starts, columns, (double[]){1, 2}, &A);

    assert_null(A);
    return status;
}

TEST(malformed_rows_are_refused)
{
    const int starts[] = {0, 1, 2};
    const int from_one[] = {1, 2, 3};
    const int falling[] = {0, 2, 1};
    const int negative[] = {0, -1};
    FLA_Sparse A = NULL;

    assert_refused(create_two_by_two(from_one, starts), FLA_INVALID_VALUE, "count from 0");
    assert_refused(create_two_by_two(falling, starts), FLA_INVALID_VALUE, "row_starts[2] is 1");
    assert_refused(create_two_by_two(starts, from_one), FLA_INVALID_VALUE, "columns[1] is 2");
    assert_refused(create_two_by_two(starts, negative), FLA_INVALID_VALUE, "columns[1] is -1");
    assert_refused(create_two_by_two(NULL, starts), FLA_NULL_POINTER, "row_starts");
    assert_refused(create_two_by_two(starts, NULL), FLA_NULL_POINTER, "columns");
    assert_refused(FLA_Sparse_create_from_csr(FLA_INT, 2, 2, starts, starts, starts, &A),
                   FLA_INVALID_DATATYPE, "datatype");
    assert_refused(FLA_Sparse_create_from_csr(FLA_FLOAT, 2, 1UL << 31, starts, starts, starts, &A),
                   FLA_SIZE_TOO_LARGE, "2147483648");
    assert_refused(FLA_Sparse_create_copy_of(FLA_FLOAT, NULL, &A), FLA_NULL_POINTER, "old");
}

static void assert_reads_as_dense(const char *path)
{
    FLA_Sparse sparse;
    FLA_Obj dense;

    assert_success(FLA_Sparse_read_file(path, &sparse));
    assert_success(FLA_Obj_read_file(path, &dense));
    assert_holds(sparse, tile_of(dense));
    assert_success(FLA_Obj_write_file("again.npy", dense));
    assert_success(FLA_Sparse_read_file("again.npy", &sparse));
    assert_holds(sparse, tile_of(dense));
    FLA_Obj_free(&dense);
}

#define BANNER "%%MatrixMarket matrix "

TEST(a_file_gives_the_same_matrix_as_when_read_dense)
{
    static const char *const texts[] = {
        BANNER "coordinate real general\n2 3 4\n2 3 1\n1 1 2\n2 3 0.5\n1 2 0\n",
        BANNER "coordinate complex hermitian\r\n2 2 2\r\n1 1 4 0\r\n2 1 1 -2",
        BANNER "coordinate real symmetric\n3 3 2\n1 3 7\n2 1 5\n",
        BANNER "coordinate real symmetric\n3 3 2\n1 3 0\n2 1 5\n",
        BANNER "coordinate complex hermitian\n3 3 4\n1 2 1 1\n2 1 3 -2\n1 2 2 1\n1 3 7 1\n",
        BANNER "array real symmetric\n2 2\n1\n2\n2\n0\n",
        BANNER "array real symmetric\n3 3\n0\n2\n3\n0\n5\n6\n",
        "a,b\n1.5,0\n-2,4\n",
        BANNER "coordinate pattern symmetric\n3 3 1\n3 2\n",
        BANNER "array real skew-symmetric\n3 3\n1\n0\n3\n",
        BANNER "coordinate real general\n0 0 0\n"};

    for (size_t k = 0; k < COUNT(texts); k++) {
        make_text("A.mtx", texts[k]);
        assert_reads_as_dense("A.mtx");
    }
}

TEST(so_do_the_sample_files)
{
    const char *data = getenv("TRIFLAME_TEST_DATA");
    char pattern[PATH_MAX];
    glob_t found;

    if (!data || !*data)
        skip_because("TRIFLAME_TEST_DATA is not set");
    snprintf(pattern, sizeof pattern, "%s/formats/*", data);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t k = 0; k < found.gl_pathc; k++)
        assert_reads_as_dense(found.gl_pathv[k]);
    globfree(&found);
}

static void assert_text_refused(const char *text, FLA_Error code, const char *words)
{
    FLA_Sparse A = NULL;

    make_text("A.mtx", text);
    assert_refused(FLA_Sparse_read_file("A.mtx", &A), code, words);
    assert_null(A);
}

TEST(a_damaged_file_is_refused)
{
    assert_text_refused(BANNER "coordinate real general\n3 3 3\n1 1 2\n", FLA_MALFORMED_FILE,
                        "3 entries");
    assert_text_refused(BANNER "coordinate real general\n3 3 1\n4 1 2\n", FLA_MALFORMED_FILE,
                        "line 3");
    assert_text_refused(BANNER "coordinate real symmetric\n2 2 2\n2 1 5\n1 2 6\n",
                        FLA_MALFORMED_FILE, "(2, 1)");
    assert_text_refused(BANNER "coordinate real symmetric\n2 2 2\n2 1 5\n1 2 0\n",
                        FLA_MALFORMED_FILE, "both given");
    assert_text_refused(BANNER "coordinate real symmetric\n2 2 4\n2 1 5\n1 2 5\n2 1 -5\n1 2 -4\n",
                        FLA_MALFORMED_FILE, "both given");
    assert_text_refused(BANNER "array real symmetric\n2 2\n1\n0\n2\n1\n", FLA_MALFORMED_FILE,
                        "both given");
    assert_text_refused(BANNER "coordinate real general\n3000000000 3000000000 0\n",
                        FLA_SIZE_TOO_LARGE, "3000000000");
}

TEST(a_matrix_too_large_to_be_dense_is_read)
{
    FLA_Sparse A;

    make_text("A.mtx", BANNER "coordinate real symmetric\n2000000 2000000 1\n2000000 1 3\n");
    assert_success(FLA_Sparse_read_file("A.mtx", &A));
    assert_int_equal(FLA_Sparse_nonzeros(A), 2);
    assert_true(sparse_at(A, 0, 1999999).real == 3);
    FLA_Sparse_free(&A);
}

static void read_in_shortage(void *path)
{
    FLA_Sparse A = NULL;
    FLA_Sparse narrow = NULL;

    capture_messages();
    shortage_begin();

    FLA_Error status = FLA_Sparse_read_file(path, &A);

    if (status == FLA_SUCCESS)
        status = FLA_Sparse_create_copy_of(FLA_FLOAT, A, &narrow);
    shortage_end();
    assert_status(status, shortage_has_struck() ? FLA_OUT_OF_MEMORY : FLA_SUCCESS);
    assert_int_equal(captured_count(), shortage_has_struck());
    FLA_Error_handler_set(NULL, NULL);
    FLA_Sparse_free(&A);
    FLA_Sparse_free(&narrow);
}

TEST(every_allocation_may_fail)
{
    make_text("A.mtx", BANNER "coordinate real symmetric\n3 3 2\n1 3 7\n2 1 5\n");
    assert_reads_as_dense("A.mtx");
    assert_true(for_each_failed_allocation(read_in_shortage, "A.mtx") > 0);
    assert_true(for_each_failed_allocation(read_in_shortage, "again.npy") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_may_repeat_cancel_and_come_in_any_order),
        cmocka_unit_test(malformed_rows_are_refused),
        cmocka_unit_test(a_file_gives_the_same_matrix_as_when_read_dense),
        cmocka_unit_test(so_do_the_sample_files),
        cmocka_unit_test(a_damaged_file_is_refused),
        cmocka_unit_test(a_matrix_too_large_to_be_dense_is_read),
        cmocka_unit_test(every_allocation_may_fail),
    };

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
