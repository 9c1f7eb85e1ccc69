/* Reading Matrix Market files. */
#include <locale.h>
#include <spawn.h>
#include <sys/wait.h>
#include <zlib.h>

#include "io/scratch.h"

#define ARRAY      "%%MatrixMarket matrix array "
#define COORDINATE "%%MatrixMarket matrix coordinate "

static void assert_real(const char *text, dim_t m, dim_t n, const char *values)
{
    make_text("A.mtx", text);
    assert_reads_as("A.mtx", FLA_DOUBLE, m, n, values);
}

static void assert_complex(const char *text, const char *values)
{
    make_text("A.mtx", text);
    assert_reads_as("A.mtx", FLA_DOUBLE_COMPLEX, 2, 2, values);
}

static void assert_malformed(const char *text, const char *words)
{
    make_text("A.mtx", text);
    assert_unreadable("A.mtx", FLA_MALFORMED_FILE, words);
}

TEST(arrays_go_down_the_columns)
{
    assert_real(ARRAY "real general\n2 3\n1\n4\n2\n5\n3\n6\n", 2, 3, "1 2 3 4 5 6");
    assert_real(ARRAY "integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", 3, 3, "1 2 3 2 4 5 3 5 6");
    assert_real(ARRAY "real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, "0 -1 -2 1 0 -3 2 3 0");
    assert_real(ARRAY "real skew-symmetric\n1 1\n", 1, 1, "0");
    assert_real(ARRAY "real general\n0 4\n", 0, 4, "");
    assert_complex(ARRAY "complex hermitian\n2 2\n1 0\n2 3\n4 0\n", "1 2-3i 2+3i 4");
    assert_complex(ARRAY "complex symmetric\n2 2\n1 1\n2 3\n4 0\n", "1+1i 2+3i 2+3i 4");
    assert_complex(ARRAY "complex skew-symmetric\n2 2\n2 3\n", "0 -2-3i 2+3i 0");
}

TEST(coordinates_come_in_any_order_and_add_up)
{
    assert_real(COORDINATE "real general\n2 3 4\n2 3 1\n1 1 .5\n2 3 2\n1 1 -4\n", 2, 3,
                "-3.5 0 0 0 0 3");
    assert_real(COORDINATE "pattern symmetric\n2 2 2\n2 1\n2 2\n", 2, 2, "0 1 1 1");
    assert_real(COORDINATE "real symmetric\n3 3 3\n2 1 5\n1 3 7\n2 1 1\n", 3, 3,
                "0 6 7 6 0 0 7 0 0");
    assert_real(COORDINATE "real general\n1 2 0\n", 1, 2, "0 0");
    assert_complex(COORDINATE "complex hermitian\n2 2 2\n1 2 1 2\n1 2 1 1\n", "0 2+3i 2-3i 0");
}

TEST(layout_is_free)
{
    assert_real("\xEF\xBB\xBF%%matrixmarket\tMATRIX  Coordinate REAL General \r\n\r\n % note\r\n"
                "\t2 2\t2\r\n\r\n  1\t1\t+3\r\n% between\r\n2 1 4",
                2, 2, "3 0 4 0");
    assert_real("\n%MatrixMarket matrix coordinate double general\n1 2 1\n1.0 2.000e+00 7\n\n%\n",
                1, 2, "0 7");
    assert_real(ARRAY "real\r1 2\r1 % first\r2\r", 1, 2, "1 2");

    char *text = NULL;

    assert_true(asprintf(&text, "%s\n%%%200000s\n1 1\n%200000s\n", ARRAY "real general", "x", "8") >
                0);
    assert_real(text, 1, 1, "8");
    free(text);
}

TEST(numbers_come_from_c_and_fortran)
{
    assert_real(ARRAY "real general\n1 6\n1.5D+02\n-2d-1\n3.Q1\n0.25-100\n0.5+101\n1E2\n", 1, 6,
                "150 -0.2 30 0.25e-100 0.5e101 100");
    assert_real(ARRAY "real general\n1 5\nNaN\n-Infinity\ninf\n4.9e-324\n1e-999\n", 1, 5,
                "nan -inf inf 4.9e-324 0");
}

TEST(a_bad_header_is_named)
{
    assert_malformed("", "A.mtx: the file is empty");
    assert_malformed("%%MatrixMarkt matrix coordinate real\n", "line 1: the first word is");
    assert_malformed("% note\n" COORDINATE "real general\n1 1 1\n1 1 1\n",
                     "line 2: a Matrix Market banner must be the first line");
    assert_malformed("%%MatrixMarket vector array real general\n", "the object is \"vector\"");
    assert_malformed(ARRAY "quaternion general\n", "line 1: the field is \"quaternion\"");
    assert_malformed("%%MatrixMarket\u00A0matrix array real general\n", "a no-break space");
    assert_malformed(ARRAY "real\u00A0general\n", "a no-break space");
    assert_malformed("\xFD-compressed\n", "not a table, a Matrix Market file or a .npy file");
    assert_malformed(ARRAY "pattern general\n1 1\n", "a pattern needs the coordinate format");
    assert_malformed(ARRAY "real general\n% no more\n", "line 2: the file ends before its size");
    assert_malformed(ARRAY "real general\n1 1 1\n1 1 1\n",
                     "line 2: unexpected \"1\" after the size");
    assert_malformed(ARRAY "real general\n-1 1\n", "line 2: the number of rows -1 is outside 0 to");
    assert_malformed(ARRAY "real symmetric\n2 3\n", "line 2: a 2 by 3 matrix is not square");
    assert_malformed(COORDINATE "real general\n2 2\n", "line 2: the number of entries is missing");
}

TEST(a_bad_entry_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {"3 1 1", "the row 3 is outside 1 to 2"},
        {"1 0 1", "the column is 0, but Matrix Market counts from 1: add 1"},
        {"18446744073709551617 1 1", "the row 18446744073709551617 is outside"},
        {"1.5 1 1", "the row 1.5 is not a whole number"},
        {"nan 1 1", "the row nan is not a whole number"},
        {"1 1", "the value is missing"},
        {"1 1 1,5", "the value \"1,5\" is not a number: write a decimal point"},
        {"1 1 1.5x", "the value \"1.5x\" is not a number"},
        {"1 1 1.5-2", "the value \"1.5-2\" is not a number"},
        {"1 1 1d", "the value \"1d\" is not a number"},
        {"1 1 \033[0m", "the value \"\\x1B[0m\" is not a number"},
        {"1 1 \u22121",
         "the value \"\\xE2\\x88\\x921\" is not a number: it has a character that is not ASCII"},
        {"1 1 1e999", "the value 1e999 is too large"},
        {"1 1 1D999", "the value 1D999 is too large"},
        {"1 1 1 0", "unexpected \"0\" after the entry"},
    };

    for (size_t k = 0; k < COUNT(cases); k++) {
        char text[128];
        char words[128];

        snprintf(text, sizeof text, "%s\n2 2 2\n2 1 5\n\n%s\n", COORDINATE "real symmetric",
                 cases[k][0]);
        snprintf(words, sizeof words, "A.mtx: line 5: %s", cases[k][1]);
        assert_malformed(text, words);
    }
    assert_malformed(ARRAY "complex general\n1 1\n1\n", "line 3: the imaginary part is missing");
    assert_malformed(ARRAY "real general\n2 2\n1 2\n3 4\n",
                     "line 3: unexpected \"2\" after the entry: an array has one a line");

    char binary[512];
    const int length =
        snprintf(binary, sizeof binary, "%s\n1 1\n%300s%c2\n", ARRAY "real general", "1", 0);

    make_file("A.mtx", binary, (size_t)length);
    assert_unreadable("A.mtx", FLA_MALFORMED_FILE, "line 3: there is a zero byte");
    make_file("A.mtx", "\xFF\xFE%\0%\0", 6);
    assert_unreadable("A.mtx", FLA_MALFORMED_FILE, "UTF-16: save it as UTF-8");
}

TEST(a_wrong_count_gives_both)
{
    assert_malformed(COORDINATE "real general\n3 3 3\n1 1 1\n",
                     "line 3: the file ends after 1 of the 3 entries");
    assert_malformed(COORDINATE "real general\n3 3 3\n1 1 1\n2 2 1e",
                     "line 4: the file ends after 1 of the 3 entries");
    assert_malformed(ARRAY "real symmetric\n3 3\n1\n2\n", "after 2 of the 6 entries");
    assert_malformed(ARRAY "real symmetric\n2 2\n1\n2\n2\n3\n4\n",
                     "line 7: the file goes on to 5 entries, but its size line promises 3");
    assert_malformed(ARRAY "real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n7\n", "goes on to 7 entries");
}

TEST(both_triangles_may_be_given_if_they_agree)
{
    assert_real(COORDINATE "real symmetric\n3 3 4\n2 1 5\n1 2 2\n1 2 3\n1 3 7\n", 3, 3,
                "0 5 7 5 0 0 7 0 0");
    assert_real(COORDINATE "pattern symmetric\n2 2 2\n2 1\n1 2\n", 2, 2, "0 1 1 0");
    assert_real(ARRAY "real skew-symmetric\n2 2\n0\n2\n-2\n0\n", 2, 2, "0 -2 2 0");
    assert_complex(COORDINATE "complex hermitian\n2 2 2\n1 2 1 2\n2 1 1 -2\n", "0 1+2i 1-2i 0");
    assert_malformed(COORDINATE "complex hermitian\n2 2 2\n1 2 1 2\n2 1 1 2\n",
                     "entries (2, 1) and (1, 2) are both given");
    assert_malformed(ARRAY "real symmetric\n2 2\n1\n2\n3\n4\n", "contradict the symmetry");
}

TEST(a_last_number_that_is_cut_short_is_refused)
{
    static const char *const cuts[] = {"1", "1.", "1.7", "1.725", "1.725e", "1.725e+0"};
    char text[128];

    for (size_t k = 0; k < COUNT(cuts); k++) {
        snprintf(text, sizeof text, "%s\n3 1\n4.000e+00\n-2.000e-100\n%s", ARRAY "real general",
                 cuts[k]);
        assert_malformed(text, k == 4 ? "is not a number" : "line 5: the file looks cut off");
    }
    assert_real(ARRAY "real general\n3 1\n4.000e+00\n2.000e+00\n1.725e+01", 3, 1, "4 2 17.25");
    assert_real(ARRAY "real general\n3 1\n4.000e+00\n2.000e+00\n1.7\n", 3, 1, "4 2 1.7");
    assert_real(ARRAY "real general\n3 1\n1.5\n2.5\n3", 3, 1, "1.5 2.5 3");
}

TEST(an_impossible_size_is_refused_at_once)
{
    make_text("A.mtx", COORDINATE "real general\n10000000 10000000 1\n1 1 1\n");
    assert_unreadable("A.mtx", FLA_SIZE_TOO_LARGE, "10000000 by 10000000 matrix needs 800 TB");
    make_text("A.mtx", ARRAY "complex general\n4294967296 4294967296\n");
    assert_unreadable("A.mtx", FLA_SIZE_TOO_LARGE, "needs 295 EB");
}

TEST(gzip_is_known_by_content_and_verified)
{
    gzFile file = gzopen("A.dat", "w");
    char bytes[256];

    assert_true(gzputs(file, ARRAY "real general\n1 2\n5\n6\n") > 0);
    assert_int_equal(gzclose(file), Z_OK);
    assert_reads_as("A.dat", FLA_DOUBLE, 1, 2, "5 6");

    const size_t count = load_file("A.dat", bytes, sizeof bytes);

    make_file("A.dat", bytes, count - 4);
    assert_unreadable("A.dat", FLA_MALFORMED_FILE, "the gzip data is cut off");
    make_file("A.dat", bytes, 10);
    assert_unreadable("A.dat", FLA_MALFORMED_FILE, "the gzip data is cut off");
    bytes[count - 8] ^= 1;
    make_file("A.dat", bytes, count);
    assert_unreadable("A.dat", FLA_MALFORMED_FILE, "the gzip data is corrupt");
}

TEST(a_bad_path_is_named)
{
    assert_unreadable("absent.mtx", FLA_FILE_ERROR, "absent.mtx: cannot open: No such file");
    assert_unreadable(".", FLA_FILE_ERROR, "cannot read: Is a directory");
    assert_unreadable(NULL, FLA_NULL_POINTER, "FLA_Obj_read_file: path is NULL");
    assert_refused(FLA_Obj_read_file("A.mtx", NULL), FLA_NULL_POINTER, "A is NULL");
}

/* Turkish has a decimal comma, and a lower case of I that is not i. */
static bool enter_turkish_locale(const char *folder)
{
    char *arguments[] = {"localedef", "--quiet", "-i", "tr_TR", "-f", "ISO-8859-9", "./tr", NULL};
    pid_t child = 0;

    return posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ) == 0 &&
           waitpid(child, NULL, 0) == child && setenv("LOCPATH", folder, 1) == 0 &&
           setlocale(LC_ALL, "tr") && unsetenv("LOCPATH") == 0;
}

static void the_locale_changes_nothing(void **state)
{
    FLA_Obj A;
    char text[128];

    if (!enter_turkish_locale(*state))
        skip_because("no Turkish locale could be made");
    make_text("A.mtx", "%%MATRIXMARKET MATRIX ARRAY REAL GENERAL\n1 1\n1.5\n");
    assert_success(FLA_Obj_read_file("A.mtx", &A));
    assert_success(FLA_Obj_write_file("B.mtx", A));
    assert_success(FLA_Obj_free(&A));
    snprintf(text, sizeof text, "%g", 1.5);
    assert_non_null(setlocale(LC_ALL, "C"));
    assert_string_equal(text, "1,5");
    load_file("B.mtx", text, sizeof text);
    assert_string_equal(text, ARRAY "real general\n1 1\n1.5\n");
}

/* Each line of the table has a file's name, rows, columns and values. */
TEST(files_of_other_programs_read_to_their_values)
{
    const char *data = getenv("TRIFLAME_TEST_DATA");
    char path[PATH_MAX];
    static char text[1 << 16];
    char *rest = NULL;
    unsigned files = 0;

    if (!data || !*data)
        skip_because("TRIFLAME_TEST_DATA is not set");
    snprintf(path, sizeof path, "%s/formats.tsv", data);
    load_file(path, text, sizeof text);
    strtok_r(text, "\n", &rest);
    for (char *line = NULL; (line = strtok_r(NULL, "\n", &rest)); files++) {
        const char *name = strsep(&line, "\t");
        const dim_t m = strtoul(line, &line, 10);
        const dim_t n = strtoul(line, &line, 10);

        snprintf(path, sizeof path, "%s/formats/%s", data, name);
        assert_reads_as(path, strstr(name, "complex") ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE, m, n,
                        line);
    }
    assert_true(files > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_go_down_the_columns),
        cmocka_unit_test(coordinates_come_in_any_order_and_add_up),
        cmocka_unit_test(layout_is_free),
        cmocka_unit_test(numbers_come_from_c_and_fortran),
        cmocka_unit_test(a_bad_header_is_named),
        cmocka_unit_test(a_bad_entry_is_named_with_its_line),
        cmocka_unit_test(a_wrong_count_gives_both),
        cmocka_unit_test(both_triangles_may_be_given_if_they_agree),
        cmocka_unit_test(a_last_number_that_is_cut_short_is_refused),
        cmocka_unit_test(an_impossible_size_is_refused_at_once),
        cmocka_unit_test(gzip_is_known_by_content_and_verified),
        cmocka_unit_test(a_bad_path_is_named),
        cmocka_unit_test(the_locale_changes_nothing),
        cmocka_unit_test(files_of_other_programs_read_to_their_values),
    };

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
