/* Reading text tables. */
#include <sys/resource.h>
#include <zlib.h>

#include "io/scratch.h"
#include "io/text.h"

static void assert_table(const char *text, const char *options, dim_t m, dim_t n,
                         const char *values)
{
    char path[64];

    snprintf(path, sizeof path, "A.csv%s", options);
    make_text("A.csv", text);
    assert_reads_as(path,
                    strchr(values, 'i') && !strstr(values, "inf") ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE,
                    m, n, values);
}

static void assert_all_refused(const char *const cases[][2], size_t count)
{
    for (size_t k = 0; k < count; k++) {
        make_text("A.csv", cases[k][0]);
        assert_unreadable("A.csv", FLA_MALFORMED_FILE, cases[k][1]);
    }
}

TEST(each_programs_layout_gives_the_same_matrix)
{
    static const char *const texts[] = {
        "4,2\n-3,17.25\n",
        "\uFEFF4,2\r\n-3,17.25\r\n\x1A",
        "4, 2\r-3, 17.25",
        "4;2\n-3;17,25\n",
        "sep=;\n4;2;\n-3;17.25;\n",
        "4\t2\n-3\t17,25\n",
        "4,\t2\n-3,\t17.25\n",
        "| 4 | 2 |\n| -3 | 17.25 |\n",
        "   4.0e+00   2.0D+00\n\n  -3.0e+00\t1.725e+01 # a note\n% the end\n",
        "\"4\",\"2\"\n\"-3\",\"17,25\"\n",
        "# name: A\n# type: matrix\n# rows: 2\n# columns: 2\n 4 2\n -3 17.25\n\n\n",
        "Gauges of 2024,,\n,,\n,4,2\n,,\n,-3,17.25\n,,\n",
        "2024 survey,\n4,2\n-3,17.25\n",
        ",1Y,5Y\n1Y,4,2\n5Y,-3,17.25\n",
        "\"lot 1 #a\" 4 2\n\"% b\" -3 17.25 # \"c\n",
        "#,1,2\n,a,b\nx,4,2 # a, b\n#,5\ny,-3,17.25\n",
        "Table 1\n4,2\n-3,17.25\n",
        "north,\"east, up\"\n4,2\n-3,17.25\n",
        "Gr\366\337e;\u5217 1\n4;2\n-3;17,25\n",
        ",0,1\n0,4.0,2.0\n1,-3.0,17.25\n",
        ",0,1\n7,4.0,2.0\n3,-3.0,17.25\n",
        ",a,b\nx 1,4,2\nNA,-3,17.25\n",
        "node,0,1\n0,4,2\n1,-3,17.25\n",
        "id,a,b\n17,4,2\n5,-3,17.25\n",
        "day,a,b\n2024-01-02,4,2\n2024-01-03,-3,17.25\n",
        "     0      1\n0  4.0   2.00\n1 -3.0  17.25\n",
        "\"\",\"V1\",\"V2\"\n\"1\",4,2\n\"2\",-3,17.25\n",
        "\"V1\" \"V2\"\n\"1\" 4 2\n\"2\" -3 17,25\n",
        "V1 V2\n1 4 2\n2 -3 17.25\n",
        "\"1\",\"2\"\n4,2\n-3,17.25\n",
        "\"say \"\"a, b\"\"\",4,2\nc,-3,17.25\n",
    };

    for (size_t k = 0; k < COUNT(texts); k++)
        assert_table(texts[k], "", 2, 2, "4 2 -3 17.25");
}

TEST(a_table_may_be_one_row_or_one_column)
{
    assert_table("5", "", 1, 1, "5");
    assert_table("1,2,3\n", "", 1, 3, "1 2 3");
    assert_table("0\n1.5\n3\n", "", 3, 1, "0 1.5 3");
    assert_table("b\n1\n2\n3\n", "", 3, 1, "1 2 3");
    assert_table(",0\n0,8\n1,22\n2,5\n", "", 3, 1, "8 22 5");
    assert_table(",0\n0,1.5\n1,2.5\n", "", 2, 1, "1.5 2.5");
    assert_table("\"\";\"x\"\n\"1\";1,5\n\"2\";2\n", "", 2, 1, "1.5 2");
}

TEST(plain_whole_numbers_are_entries)
{
    assert_table("0 1\n1 0\n", "", 2, 2, "0 1 1 0");
    assert_table("1,2,3\n2,5,6\n3,6,10\n", "", 3, 3, "1 2 3 2 5 6 3 6 10");
    assert_table("1 2 3\n4 5 6\n7 8 9\n10 11 12\n", "", 4, 3, "1 2 3 4 5 6 7 8 9 10 11 12");
}

TEST(a_sum_or_a_title_alone_is_no_sign_of_totals)
{
    assert_table("1 0 0\n0 1 0\n0 0 1\n1 1 1\n", "", 4, 3, "1 0 0 0 1 0 0 0 1 1 1 1");
    assert_table("Grand total\n4 2 1 3\n", "", 1, 4, "4 2 1 3");
    assert_table("0.5\n0.25\n1\n1.75\n", "", 4, 1, "0.5 0.25 1 1.75");
    assert_table("4 2\n3 1\n7.1 3\n", ":totals=yes", 2, 2, "4 2 3 1");
    assert_table("4.5,2\n3,1\n1,5\n8.5,8\n", "", 4, 2, "4.5 2 3 1 1 5 8.5 8");
    make_text("A.csv", "4,2,0\n");
    assert_unreadable("A.csv:totals=yes", FLA_MALFORMED_FILE, "no row beside its totals");
}

TEST(numbers_come_in_each_programs_notation)
{
    assert_table("NA NaN -Inf 1e-999\n", "", 1, 4, "nan nan -inf 0");
    assert_table("7,1+2i,(3-4e-1j), (5.0+-6.0j),2j,1 - 2im\n", "", 1, 6,
                 "7 1+2i 3-0.4i 5-6i 0+2i 1-2i");
    assert_table(" (1,2) (3.5,-4)\n", "", 1, 2, "1+2i 3.5-4i");
    assert_table("1,5+2,5i;3\n", "", 1, 2, "1.5+2.5i 3");
    assert_table("\"1,200.5\",\"1,234,567\"\n", "", 1, 2, "1200.5 1234567");
    assert_table("1.125,1e+22\n", "", 1, 2, "1.125 1e22");
    assert_table("1.200,5;1,234\n", "", 1, 2, "1200.5 1.234");
}

TEST(what_could_mean_two_things_is_refused_until_the_path_says_which)
{
    static const struct {
        const char *text, *option, *values;
        dim_t m, n;
    } cases[] = {
        {"0,1\n4.0,2.0\n3.0,1.0\n", ":header=yes", "4 2 3 1", 2, 2},
        {"0,1\n4.0,2.0\n3.0,1.0\n", ":header=no", "0 1 4 2 3 1", 3, 2},
        {"Title\n0,1\n4.0,2.0\n3.0,1.0\n", ":header=yes", "4 2 3 1", 2, 2},
        {"0\n4.0\n", ":header=yes", "4", 1, 1},
        {"2019,2020\n4.5,2.5\n", ":header=yes", "4.5 2.5", 1, 2},
        {",2,7\n2,4,1\n7,1,3\n", ":header=yes", "4 1 1 3", 2, 2},
        {"site,5,9\na,4,1\nb,1,3\n", ":header=yes", "4 1 1 3", 2, 2},
        {"1 2\n1 4 1\n2 1 3\n", ":header=yes", "4 1 1 3", 2, 2},
        {"0,4,2\n1,3,1\n", ":labels=yes", "4 2 3 1", 2, 2},
        {"0,4,2\n1,3,1\n", ":labels=no", "0 4 2 1 3 1", 2, 3},
        {"year,a,b\n2001,4,2\n2005,3,1\n", ":labels=yes", "4 2 3 1", 2, 2},
        {"1 1.5\n2 2.5\n3 4.5\n", ":labels=yes", "1.5 2.5 4.5", 3, 1},
        {"V1 V2\n1 8 22.5\n", ":labels=yes", "8 22.5", 1, 2},
        {"2024\n4,2,0\n", ":header=yes", "4 2 0", 1, 3},
        {"2024\n4 2 0\n", ":header=yes", "4 2 0", 1, 3},
        {",a,b\nday,,\nx,4,2\n", ":header=yes", "4 2", 1, 2},
        {"5%,4\n9%,3\n", ":labels=yes", "4 3", 2, 1},
        {"a,4\n7,3\n", ":header=no:labels=yes", "4 3", 2, 1},
        {"2001,4.5\n2002,2.5\n2003,1.5\n", ":labels=yes", "4.5 2.5 1.5", 3, 1},
        {"   a\n7 4.5\n3 2.5\n9 1.5\n", ":labels=yes", "4.5 2.5 1.5", 3, 1},
        {"a b c\nkey\n7 4 2 0\n3 2 5 1\n9 0 1 6\n", ":labels=yes", "4 2 0 2 5 1 0 1 6", 3, 3},
        {",,a\nx,0,4.5\nx,1,2\ny,0,3\n", ":labels=yes", "0 4.5 1 2 0 3", 3, 2},
        {"2019;2020\n4;2\n3;1\n", ":header=yes", "4 2 3 1", 2, 2},
        {",a,b\nx,4,2\ny,3,1\nTotal,7,3\n", ":totals=yes", "4 2 3 1", 2, 2},
        {",a,b\nx,4,2\ny,3,1\nTotal,7,3\n", ":totals=no", "4 2 3 1 7 3", 3, 2},
        {"a,b,Sum\n4,2,6\n3,1,4\n", ":totals=yes", "4 2 3 1", 2, 2},
        {",a,b,All\nx,4,2,6\ny,3,1,4\nAll,7,3,10\n", ":totals=yes", "4 2 3 1", 2, 2},
        {"x;4;2\ny;3;1\nz;1;5\nSumme;8;8\n", ":totals=yes", "4 2 3 1 1 5", 3, 2},
        {"a b\n4.5 2\n3 1\n1 5\n8.5 8\n", ":totals=yes", "4.5 2 3 1 1 5", 3, 2},
        {"1,5E-01\n2,5E+00\n", ":decimal=comma", "0.15 2.5", 2, 1},
        {"1.234,5\n2.345,25\n", ":decimal=comma", "1234.5 2345.25", 2, 1},
        {"1,234.5\n2,345.25\n", ":decimal=point", "1 234.5 2 345.25", 2, 2},
        {"1,234\t5\n", ":decimal=point", "1234 5", 1, 2},
        {"1,234\t5\n", ":decimal=comma", "1.234 5", 1, 2},
        {"1.234;5\n", ":decimal=comma", "1234 5", 1, 2},
        {"1.234;0,5\n", ":decimal=comma", "1234 0.5", 1, 2},
        {"7,5\n2,25\n3,5\n", ":decimal=comma", "7.5 2.25 3.5", 3, 1},
        {"7,5\n2,25\n3,5\n", ":decimal=point", "7 5 2 25 3 5", 3, 2},
        {"4\n2,10\n", ":decimal=comma", "4 2.1", 2, 1},
        {"2,5\n4\n", ":decimal=comma", "2.5 4", 2, 1},
    };

    for (size_t k = 0; k < COUNT(cases); k++) {
        assert_table(cases[k].text, cases[k].option, cases[k].m, cases[k].n, cases[k].values);
        assert_unreadable("A.csv", FLA_MALFORMED_FILE, cases[k].option);
    }
    make_text("A.csv", "4 2;\n2 10;\n0 3\n");
    assert_unreadable("A.csv:header=yes", FLA_MALFORMED_FILE, "line 2: \"10;\" is not a number");
    assert_unreadable("A.csv:header=1", FLA_INVALID_VALUE, "write :header=yes or :header=no");
}

TEST(a_row_with_a_mistake_is_never_passed_over)
{
    static const char *const cases[][2] = {
        {"4,2,0\n2,10\n", "line 2: the row has 2 cells, but line 1 has 3"},
        {"4,2\n2,10,3\n", "line 2: the row has 3 cells, but line 1 has 2"},
        {"4,2,0\n2,,3\n", "line 2, column 2: the cell is empty: write 0 or nan"},
        {"4,2,\n2,10,3\n", "line 1, column 3: the cell is empty"},
        {"4\t\t0\n\t1\t2\n", "line 1, column 2: the cell is empty"},
        {",2,0\n2,10,3\n0,3,17\n", "line 1: the cell is empty"},
        {"a,b,c\n4,2,\n2,10,\n", "line 2, column 3: the cell is empty"},
        {"\"\"\n1.5\n2.5\n", "line 1: the cell is empty"},
        {"1.5\n\"\"\n2.5\n", "line 2, column 1: the cell is empty"},
        {"4,x\n2,10\n", "line 1: \"x\" is not a number"},
        {"x,2\n2,10\n", "line 1: \"x\" is not a number"},
        {"4x\n2\n", "line 1: \"4x\" is not a number"},
        {"4,2,a note\n2,10\n", "line 1: \"a note\" is not a number"},
        {"4,2\n#N/A,10\n", "line 2, column 1: \"#N/A\" is not a number"},
        {"#DIV/0!,2\n2,10\n", "line 1: \"#DIV/0!\" is not a number"},
        {"4;2\n2;10 %\n", "line 2, column 2: \"10 %\" is not a number"},
        {"$4,$2\n$2,$10\n", "\"$2\" is not a number: save the cells as plain numbers"},
        {"4,5;2,5;x\n2,5;1,5;y\n", "\"y\" is not a number; only the first column may hold text"},
        {"a,4\nb,2\nSource: a survey\n", "start the line with # if it is a note"},
        {"4,2\n\u22122,10\n", "it has a character that is not ASCII"},
        {"4,2\n2,1e999\n", "1e999 is too large"},
        {"4,2\n2,10\nTotal,12\n", "line 3, column 1: \"Total\" is not a number"},
        {"4.000e+00 2.000e+00\n2.000e+00 1.000e+0", "line 2: the file looks cut off"},
        {"1.0e+03 *\n4 2 0\n2 1 3\n", "line 1: \"*\" is not a number"},
        {",Unnamed: 0,a,b\n0,0,4,2\n1,1,2,10\n", "the column after the labels could number"},
        {"New York 4 2\nRome 2 10\n", "line 1: this could be a title, or a row"},
        {"Lee, J,4,2\nWu,2,10\n", "line 1: this could be a title, or a row"},
        {",a,b\n% change,4,2\nlevel,2,10\n", "line 2: this could be a comment, or a row"},
        {"x;4\ny;2\n# of visits;1,5\n", "line 3: this could be a comment, or a row"},
        {"lot 1 #a,4,2\nlot 2,2,10\n", "line 1: this could be a comment, or a row"},
        {"4\t2 0\n2\t10 3\n", "\"10 3\" is not a number: use one kind of separator"},
        {"[4 2;\n2 10]\n", "without brackets"},
        {"a,b\n", "no line is a row of numbers"},
    };

    assert_all_refused(cases, COUNT(cases));
}

TEST(other_formats_are_named)
{
    static const char *const cases[][2] = {
        {"title\n 3 1 1 1\nrsa 3 3 5 0\n(4I3) (5I3)\n", "Rutherford-Boeing"},
        {"# name: S\n# type: sparse matrix\n1 1 4\n",
         "line 2: Octave has not saved this as a table"},
        {"# name: A\n 1 2\n# name: B\n 3 4\n", "line 3: a second variable"},
    };

    assert_all_refused(cases, COUNT(cases));
    make_file("A.mat", "MATLAB 5.0 MAT-file\0\1IM", 23);
    assert_unreadable("A.mat", FLA_MALFORMED_FILE, "save -ascii");
    make_file("A.txt", "1\0,\0002\0\n\0", 8);
    assert_unreadable("A.txt", FLA_MALFORMED_FILE, "UTF-16");
}

/* gzip streams may be joined, so one small piece is written many times. */
static void make_long_line(const char *before, size_t mebibytes, const char *after)
{
    static char piece[1 << 20];
    gzFile file = gzopen("piece.gz", "w");

    memset(piece, 'x', sizeof piece);
    assert_int_equal(gzwrite(file, piece, sizeof piece), sizeof piece);
    assert_int_equal(gzclose(file), Z_OK);

    const size_t length = load_file("piece.gz", piece, sizeof piece);

    remove("long.gz");
    for (size_t k = 0; k < 2; k++) {
        file = gzopen("long.gz", "a");
        assert_true(gzputs(file, k == 0 ? before : after) > 0);
        assert_int_equal(gzclose(file), Z_OK);

        FILE *raw = fopen("long.gz", "a");

        for (size_t copy = 0; k == 0 && copy < mebibytes; copy++)
            assert_int_equal(fwrite(piece, 1, length, raw), length);
        assert_int_equal(fclose(raw), 0);
    }
}

static long peak_kilobytes(void)
{
    struct rusage used;

    getrusage(RUSAGE_SELF, &used);
    return used.ru_maxrss;
}

TEST(a_comment_takes_no_memory_but_a_line_of_data_has_a_limit)
{
    static const char *const texts[][2] = {
        {"# ", "\n8\n"},
        {"8 # ", "\n"},
        {"%%MatrixMarket matrix array real general\n%", "\n1 1\n8\n"}};
    const size_t beyond = (LONGEST_LINE >> 20) + 1;
    const long before = peak_kilobytes();

    for (size_t k = 0; k < COUNT(texts); k++) {
        make_long_line(texts[k][0], beyond, texts[k][1]);
        assert_reads_as("long.gz", FLA_DOUBLE, 1, 1, "8");
    }
    assert_true(peak_kilobytes() - before < 16 << 10);
    make_long_line("8 ", beyond, "\n");
    assert_unreadable("long.gz", FLA_MALFORMED_FILE,
                      "line 1: it is longer than the limit of 64 MiB");
}

static bool has_libarchive(void)
{
    static char maps[1 << 20];

    load_file("/proc/self/maps", maps, sizeof maps);
    return strstr(maps, "libarchive");
}

TEST(libarchive_waits_for_the_first_file)
{
    FLA_Init();
    assert_false(has_libarchive());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libarchive_waits_for_the_first_file),
        cmocka_unit_test(each_programs_layout_gives_the_same_matrix),
        cmocka_unit_test(a_table_may_be_one_row_or_one_column),
        cmocka_unit_test(plain_whole_numbers_are_entries),
        cmocka_unit_test(a_sum_or_a_title_alone_is_no_sign_of_totals),
        cmocka_unit_test(numbers_come_in_each_programs_notation),
        cmocka_unit_test(what_could_mean_two_things_is_refused_until_the_path_says_which),
        cmocka_unit_test(a_row_with_a_mistake_is_never_passed_over),
        cmocka_unit_test(other_formats_are_named),
        cmocka_unit_test(a_comment_takes_no_memory_but_a_line_of_data_has_a_limit),
    };

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
