/* Reading .npy files, made here byte by byte. */
#include "io/formats.h"
#include "io/scratch.h"

static void make_npy(int version, const char *dictionary, const void *data, size_t bytes)
{
    FILE *file = fopen("A.npy", "w");
    const unsigned char length[4] = {(unsigned char)strlen(dictionary)};

    assert_non_null(file);
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    fwrite(length, 1, version == 1 ? 2 : 4, file);
    fputs(dictionary, file);
    fwrite(data, 1, bytes, file);
    assert_int_equal(fclose(file), 0);
}

static void make_array(const char *type, const char *order, const char *shape, const void *data,
                       size_t bytes)
{
    char dictionary[128];

    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%s', 'fortran_order': %s, 'shape': %s, } \n", type, order, shape);
    make_npy(1, dictionary, data, bytes);
}

TEST(every_type_reads_in_both_byte_orders)
{
    static const struct {
        char kind;
        unsigned size;
        FLA_Datatype type;
        char big_endian[17];
        const char *value;
    } cases[] = {
        {'b', 1, FLA_DOUBLE, "\x01", "1"},
        {'i', 1, FLA_DOUBLE, "\xFE", "-2"},
        {'u', 1, FLA_DOUBLE, "\xFE", "254"},
        {'i', 2, FLA_DOUBLE, "\xFF\x01", "-255"},
        {'u', 2, FLA_DOUBLE, "\xFF\x01", "65281"},
        {'i', 4, FLA_DOUBLE, "\x80\0\0\x01", "-2147483647"},
        {'u', 4, FLA_DOUBLE, "\x80\0\0\x01", "2147483649"},
        {'i', 8, FLA_DOUBLE, "\xC0", "-0x1p62"},
        {'u', 8, FLA_DOUBLE, "\xC0", "0x3p62"},
        {'f', 2, FLA_DOUBLE, "\xC1\x00", "-2.5"},
        {'f', 2, FLA_DOUBLE, "\x00\x03", "0x3p-24"},
        {'f', 2, FLA_DOUBLE, "\x7C\x00", "inf"},
        {'f', 2, FLA_DOUBLE, "\x7E\x00", "nan"},
        {'f', 4, FLA_FLOAT, "\x3F\xC0", "1.5"},
        {'f', 8, FLA_DOUBLE, "\x3F\xB9\x99\x99\x99\x99\x99\x9A", "0.1"},
        {'c', 8, FLA_COMPLEX, "\x3F\xC0\0\0\xC0", "1.5-2i"},
        {'c', 16, FLA_DOUBLE_COMPLEX, "\x3F\xF8\0\0\0\0\0\0\xC0", "1.5-2i"},
    };

    for (size_t k = 0; k < 2 * COUNT(cases); k++) {
        const bool little = k % 2;
        const unsigned size = cases[k / 2].size;
        const unsigned part = cases[k / 2].kind == 'c' ? size / 2 : size;
        char bytes[16];
        char type[16];

        for (unsigned b = 0; b < size; b++)
            bytes[b] = cases[k / 2].big_endian[little ? b ^ (part - 1) : b];
        snprintf(type, sizeof type, "%c%c%u", little ? '<' : '>', cases[k / 2].kind, size);
        make_array(type, "False", "(1, 1)", bytes, size);
        assert_reads_as("A.npy", cases[k / 2].type, 1, 1, cases[k / 2].value);
    }
}

TEST(long_doubles_round_to_double)
{
    static const long double parts[] = {0.1L, -3};
    char type[16];

    snprintf(type, sizeof type, "=c%zu", sizeof parts);
    make_array(type, "False", "(1,)", parts, sizeof parts);
    assert_reads_as("A.npy", FLA_DOUBLE_COMPLEX, 1, 1, "0.1-3i");
}

TEST(every_shape_and_order_reads)
{
    make_array("|u1", "False", "(2, 3)", "\1\2\3\4\5\6", 6);
    assert_reads_as("A.npy", FLA_DOUBLE, 2, 3, "1 2 3 4 5 6");
    make_array("|u1", "True", "(2L, 3L)", "\1\2\3\4\5\6", 6);
    assert_reads_as("A.npy", FLA_DOUBLE, 2, 3, "1 3 5 2 4 6");
    make_array("|u1", "False", "(3,)", "\1\2\3", 3);
    assert_reads_as("A.npy", FLA_DOUBLE, 3, 1, "1 2 3");
    make_array("|u1", "False", "()", "\7", 1);
    assert_reads_as("A.npy", FLA_DOUBLE, 1, 1, "7");
    make_array("<f4", "False", "(0, 5)", "", 0);
    assert_reads_as("A.npy", FLA_FLOAT, 0, 5, "");
    for (int version = 1; version <= 3; version++) {
        make_npy(version, "{\"shape\":(1,2),\"fortran_order\":False,\"descr\":\"i1\"}", "\1\2", 2);
        assert_reads_as("A.npy", FLA_DOUBLE, 1, 2, "1 2");
    }
}

/* Pieces of several rows, and rows of several pieces. */
TEST(large_arrays_read_across_pieces)
{
    static const dim_t shapes[][2] = {{601, 499}, {2, PIECE_NUMBERS + 3}};
    static int32_t counting[2 * (PIECE_NUMBERS + 3)];

    for (size_t k = 0; k < COUNT(counting); k++)
        counting[k] = (int32_t)k;
    for (size_t s = 0; s < COUNT(shapes); s++) {
        const dim_t m = shapes[s][0];
        const dim_t n = shapes[s][1];
        char shape[64];
        FLA_Obj A;

        snprintf(shape, sizeof shape, "(%lu, %lu)", m, n);
        make_array("=i4", "False", shape, counting, m * n * sizeof counting[0]);
        assert_success(FLA_Obj_read_file("A.npy", &A));

        const double *a = FLA_DOUBLE_PTR(A);

        for (dim_t k = 0; k < m * n; k++)
            assert_true(a[k / n + k % n * m] == (double)k);
        assert_success(FLA_Obj_free(&A));
    }
}

TEST(what_is_no_matrix_is_refused)
{
    static const char *const cases[][4] = {
        {"|u1", "False", "(1, 2, 2)", "the array has 3 dimensions"},
        {"<U1", "False", "(1,)", "the array's type is \"U1\", which is text"},
        {"|O", "False", "(1,)", "the array's type is \"|O\""},
        {"<f0", "False", "(1,)", "the array's type is \"<f0\""},
        {"", "False", "(1,)", "the array's type is \"\""},
        {"|u1", "Maybe", "(4,)", "makes no sense from \"Maybe"},
        {"|u1", "False", "(-4,)", "makes no sense from \"-4"},
        {"|u1", "False", "(2, 3)", "the file ends after 4 of the 6 entries"},
        {"<f8", "False", "(1,)", "the file ends after 0 of the 1 entries"},
        {"|u1", "False", "(3,)", "the file goes on after the 3 entries"},
    };

    for (size_t k = 0; k < COUNT(cases); k++) {
        make_array(cases[k][0], cases[k][1], cases[k][2], "\1\2\3\4", 4);
        assert_unreadable("A.npy", FLA_MALFORMED_FILE, cases[k][3]);
    }
    make_npy(1, "{'descr': [('x', '<f8')], 'fortran_order': False, 'shape': (1,)}", "", 0);
    assert_unreadable("A.npy", FLA_MALFORMED_FILE, "holds records");
    make_npy(1, "{'descr': '<f8', 'shape': (1,)}", "", 0);
    assert_unreadable("A.npy", FLA_MALFORMED_FILE, "makes no sense from \"}\"");
    make_npy(4, "{}", "", 0);
    assert_unreadable("A.npy", FLA_MALFORMED_FILE, "version is 4");
    make_array("<f4", "True", "(100000000, 100000000)", "", 0);
    assert_unreadable("A.npy", FLA_SIZE_TOO_LARGE, "needs 40 PB");
}

TEST(a_file_cut_anywhere_is_refused)
{
    char bytes[256];

    make_array("<i2", "False", "(2,)", "\1\0\2\0", 4);
    for (size_t count = load_file("A.npy", bytes, sizeof bytes) - 1; count > 0; count--) {
        make_file("cut.npy", bytes, count);
        assert_unreadable("cut.npy", FLA_MALFORMED_FILE, "cut.npy: the file ends");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_reads_in_both_byte_orders),
        cmocka_unit_test(long_doubles_round_to_double),
        cmocka_unit_test(every_shape_and_order_reads),
        cmocka_unit_test(large_arrays_read_across_pieces),
        cmocka_unit_test(what_is_no_matrix_is_refused),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
    };

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
