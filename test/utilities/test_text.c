/* Printing matrices, and reading letters. The expected text is what libflame 5.2 prints. */
#include "base/samples.h"

typedef FLA_Error Show(const char *header, FLA_Obj A, const char *format, const char *footer);

static void assert_shown(Show *show, FLA_Obj A, const char *format, const char *expected)
{
    FILE *file = tmpfile();
    const int saved = dup(STDOUT_FILENO);
    char text[512] = "";

    fflush(stdout);
    if (!file)
        abort();
    assert_true(saved >= 0 && dup2(fileno(file), STDOUT_FILENO) >= 0);

    const FLA_Error status = show("[", A, format, "]");

    fflush(stdout);
    assert_true(dup2(saved, STDOUT_FILENO) >= 0 &&
                pread(fileno(file), text, sizeof text - 1, 0) >= 0);
    close(saved);
    fclose(file);
    assert_string_equal(text, expected);
    assert_status(status, *expected ? FLA_SUCCESS : FLA_INVALID_VALUE);
}

static Sample counting(FLA_Datatype type, dim_t m, dim_t n, Form form)
{
    const Sample A = sample(type, 'A', m, n, form);

    FOR_EACH_ELEMENT (i, j, A.object)
        put(A.object, i, j, complex_of((double)(i * n + j), (double)j - (double)i));
    return A;
}

TEST(real_and_whole_numbers)
{
    FOR_EACH (Form, form, all_forms) {
        const Sample A = counting(FLA_FLOAT, 2, 5, form);
        const Sample K = counting(FLA_INT, 2, 2, form);

        assert_shown(FLASH_Obj_show, A.object, "%4.1f",
                     "[\n 0.0  1.0  2.0  3.0  4.0 \n 5.0  6.0  7.0  8.0  9.0 \n]\n");
        assert_shown(FLA_Obj_show, K.object, "%d%%", "[\n0% 1% \n2% 3% \n]\n");
        assert_shown(FLA_Obj_show, view_at(A.object, 0, 0, 0, 1), "%le", "[\n]\n");
        assert_shown(FLA_Obj_show, view_at(K.object, 0, 0, 2, 0), "%d", "[\n\n\n]\n");
        discard(A);
        discard(K);
    }
}

TEST(complex_numbers)
{
    const char *const both = "[\n0 + 0  1 + 1  \n2 + -1  3 + 0  \n]\n";
    const Sample F = counting(FLA_COMPLEX, 2, 2, BY_ROWS);
    const Sample H = counting(FLA_DOUBLE_COMPLEX, 2, 2, BLOCKS);

    assert_shown(FLA_Obj_show, F.object, "%g", both);
    assert_shown(FLASH_Obj_show, F.object, "%g", both);
    assert_shown(FLASH_Obj_show, H.object, "%g", "[\n0 1 \n2 3 \n]\n");
    assert_shown(FLASH_Obj_show, H.object, "%g%+gi", "[\n0+0i 1+1i \n2-1i 3+0i \n]\n");
    assert_shown(FLA_Obj_show, F.object, "%g%+gi", "[\n0+0i 1+1i \n2-1i 3+0i \n]\n");
    discard(F);
    discard(H);
}

TEST(constants)
{
    assert_shown(
        FLA_Obj_show, FLA_ONE_HALF, "%g",
        "[\nint      = 0\nfloat    = 5.000000e-01\ndouble   = 5.000000e-01\n"
        "scomplex = 5.000000e-01 + 0.000000e+00\ndcomplex = 5.000000e-01 + 0.000000e+00\n]\n");
}

TEST(a_format_for_something_else_prints_nothing)
{
    static const char *const formats[] = {"%d", "%s", "%g %g", "%Lf", "%*g"};
    const Sample A = counting(FLA_DOUBLE, 2, 2, BY_COLUMNS);

    FOR_EACH (char *const, format, formats)
        assert_reports(assert_shown(FLA_Obj_show, A.object, format, ""), FLA_INVALID_VALUE, format);
    discard(A);
}

TEST(files_are_written_or_the_failure_is_reported)
{
    const Sample A = counting(FLA_DOUBLE, 1, 2, BY_COLUMNS);
    char text[32] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    FILE *read_only = fmemopen(text, sizeof text, "r");

    assert_true(file && read_only);
    assert_refused(FLA_Obj_fshow(NULL, "", A.object, "%g", ""), FLA_NULL_POINTER, "file");
    assert_refused(FLA_Obj_fshow(file, NULL, A.object, "%g", ""), FLA_NULL_POINTER, "header");
    assert_refused(FLA_Obj_fshow(file, "", A.object, NULL, ""), FLA_NULL_POINTER, "format");
    assert_refused(FLA_Obj_fshow(file, "", A.object, "%g", NULL), FLA_NULL_POINTER, "footer");
    assert_refused(FLA_Obj_fshow(file, "", no_object, "%g", ""), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_Obj_fshow(read_only, "", A.object, "%g", ""), FLA_FILE_ERROR, "write");
    assert_success(FLA_Obj_fshow(file, "%s", A.object, "%g", "end"));
    fclose(file);
    fclose(read_only);
    assert_string_equal(text, "%s\n0 1 \nend\n");
    discard(A);
}

TEST(letters_of_either_case_become_constants)
{
    static const struct {
        void (*map)(const char *letter, int *out);
        const char *letters;
        int constants[4];
        FLA_Error error;
    } maps[] = {
        {FLA_Param_map_char_to_flame_side, "lLrR", {FLA_LEFT, FLA_RIGHT}, FLA_INVALID_SIDE},
        {FLA_Param_map_char_to_flame_uplo,
         "lLuU",
         {FLA_LOWER_TRIANGULAR, FLA_UPPER_TRIANGULAR},
         FLA_INVALID_UPLO},
        {FLA_Param_map_char_to_flame_diag,
         "nNuU",
         {FLA_NONUNIT_DIAG, FLA_UNIT_DIAG},
         FLA_INVALID_DIAG},
        {FLA_Param_map_char_to_flame_trans,
         "nNtTcChH",
         {FLA_NO_TRANSPOSE, FLA_TRANSPOSE, FLA_CONJ_NO_TRANSPOSE, FLA_CONJ_TRANSPOSE},
         FLA_INVALID_TRANS},
    };

    for (size_t m = 0; m < COUNT(maps); m++) {
        int out = 0;

        assert_reports(maps[m].map(&(char){'x'}, &out), maps[m].error, "letter is 'x'");
        assert_reports(maps[m].map("", &out), maps[m].error, "letter is ''");
        assert_reports(maps[m].map(NULL, &out), FLA_NULL_POINTER, "letter");
        assert_reports(maps[m].map("l", NULL), FLA_NULL_POINTER, "out");
        assert_int_equal(out, 0);
        for (size_t k = 0; maps[m].letters[k]; k++) {
            maps[m].map(&maps[m].letters[k], &out);
            assert_int_equal(out, maps[m].constants[k / 2]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_and_whole_numbers),
        cmocka_unit_test(complex_numbers),
        cmocka_unit_test(constants),
        cmocka_unit_test(a_format_for_something_else_prints_nothing),
        cmocka_unit_test(files_are_written_or_the_failure_is_reported),
        cmocka_unit_test(letters_of_either_case_become_constants),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
