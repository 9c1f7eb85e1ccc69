/* The argument checks that operations are made of, and the handler that they report to. */
#include "base/check.h"
#include "base/error.h"
#include "base/samples.h"

/* Runs one check, which names its state `check`. */
#define assert_fails(step, code, words)                                                            \
    do {                                                                                           \
        Check *check = &(Check){"Caller", .error = FLA_SUCCESS};                                   \
        assert_refused((step, check->error), code, words);                                         \
    } while (0)

#define assert_passes(step)                                                                        \
    do {                                                                                           \
        Check *check = &(Check){"Caller", .error = FLA_SUCCESS};                                   \
        assert_success((step, check->error));                                                      \
    } while (0)

TEST(flags_are_named_with_their_values)
{
    assert_fails(check_side(check, FLA_TOP), FLA_INVALID_SIDE, "Caller: side is 200");
    assert_fails(check_uplo(check, 302), FLA_INVALID_UPLO, "uplo is 302");
    assert_fails(check_trans(check, "transb", 404), FLA_INVALID_TRANS, "transb is 404");
    assert_fails(check_diag(check, FLA_ZERO_DIAG), FLA_INVALID_DIAG, "diag is 502");
}

TEST(only_the_first_failure_counts)
{
    assert_fails((check_matrix(check, "A", no_object), check_square(check, "A", no_object),
                  check_vector(check, "A", no_object), check_flat(check, "A", no_object),
                  check_scalar(check, "alpha", FLA_ONE, no_object), check_uplo(check, 0),
                  check_same_shape(check, "A", no_object, "B", no_object),
                  check_same_datatype(check, "A", no_object, "B", no_object),
                  check_apart(check, "A", no_object, "B", no_object)),
                 FLA_UNINITIALIZED_OBJECT, "A is uninitialised");
}

TEST(a_scalar_has_the_datatype_of_its_matrix_or_the_real_one)
{
    for (FLA_Datatype type = FLA_FLOAT; type <= FLA_INT; type++) {
        for (FLA_Datatype own = FLA_FLOAT; own <= FLA_INT; own++) {
            const Sample A = sample(type, 'A', 2, 3, BLOCKS);
            const Sample alpha = scalar_sample(own, 1);

            if (own == type || (own == FLA_FLOAT && type == FLA_COMPLEX) ||
                (own == FLA_DOUBLE && type == FLA_DOUBLE_COMPLEX))
                assert_passes(check_scalar(check, "alpha", alpha.object, A.object));
            else
                assert_fails(check_scalar(check, "alpha", alpha.object, A.object),
                             FLA_INCONSISTENT_DATATYPES, datatype_name(own));
            assert_fails(check_scalar(check, "beta", A.object, A.object), FLA_OBJECT_NOT_SCALAR,
                         "beta is 2 by 3");
            discard(A);
            discard(alpha);
        }
    }
}

TEST(shapes_are_named_as_the_user_gave_them)
{
    const Sample A = sample(FLA_INT, 'A', 5, 9, BY_COLUMNS);
    const FLA_Obj T = transposed(A.object);

    assert_fails(check_matrix(check, "A", T), FLA_INVALID_DATATYPE, "A is FLA_INT");
    assert_fails(check_square(check, "A", T), FLA_OBJECT_NOT_SQUARE, "A is 5 by 9");
    assert_fails(check_vector(check, "x", A.object), FLA_OBJECT_NOT_VECTOR, "x is 5 by 9");
    assert_fails(check_conformal(check, "A", T, ROWS, "B", A.object, ROWS),
                 FLA_NONCONFORMAL_DIMENSIONS, "the columns of A must match the rows of B");
    assert_fails(check_apart(check, "A", T, "B", A.object), FLA_OBJECTS_OVERLAP, "A and B");
    assert_passes(check_conformal(check, "A", T, COLUMNS, "B", A.object, ROWS));
    discard(A);
}

TEST(blocks_must_match_where_they_divide)
{
    const Sample oblong = sample(FLA_FLOAT, 'A', 14, 14, DEEP_OBLONG_BLOCKS);
    const Sample shallow = sample(FLA_FLOAT, 'B', 14, 14, BLOCKS);
    FLA_Obj single;

    assert_fails(check_square(check, "A", oblong.object), FLA_NONCONFORMAL_BLOCKS,
                 "blocks of A have 6 rows, but blocks of A have 8 columns");
    assert_fails(check_conformal(check, "A", oblong.object, ROWS, "B", shallow.object, ROWS),
                 FLA_NONCONFORMAL_BLOCKS, "A has depth 3, but B has depth 1");
    assert_success(FLASH_Obj_create_ext(FLA_FLOAT, 3, 3, 1, (dim_t[]){3}, (dim_t[]){9}, &single));
    assert_passes(check_square(check, "A", single));
    FLASH_Obj_free(&single);
    discard(oblong);
    discard(shallow);
}

static void count_and_resign(FLA_Error code, const char *message, void *context)
{
    assert_status(code, FLA_FILE_ERROR);
    assert_string_equal(message, "subject: 7 words");
    ++*(int *)context;
    capture_messages();
}

TEST(a_handler_gets_its_context_and_may_replace_itself)
{
    int calls = 0;

    FLA_Error_handler_set(count_and_resign, &calls);
    assert_status(report(FLA_FILE_ERROR, "subject", "%d words", 7), FLA_FILE_ERROR);
    report(FLA_WARNING, "later", "%5000s", "long");
    assert_int_equal(calls, 1);
    assert_one_message(FLA_WARNING, "later: ");
}

TEST(the_default_handler_prints_one_line)
{
    FILE *file = tmpfile();
    const int saved = dup(STDERR_FILENO);
    char text[128] = "";

    if (!file)
        abort();
    assert_true(saved >= 0 && dup2(fileno(file), STDERR_FILENO) >= 0);
    FLA_Obj_free(NULL);
    report(FLA_WARNING, "NAME", "odd");
    assert_true(dup2(saved, STDERR_FILENO) >= 0 &&
                pread(fileno(file), text, sizeof text - 1, 0) > 0);
    assert_string_equal(text, "triflame: FLA_Obj_free: A is NULL\ntriflame: warning: NAME: odd\n");
    close(saved);
    fclose(file);
}

TEST(every_status_has_words)
{
    for (int code = FLA_INVALID_SIDE; code >= FLA_MALFORMED_FILE; code--) {
        if (code >= FLA_NO_OPEN_REGION || code <= FLA_OUT_OF_MEMORY)
            assert_string_not_equal(FLA_Error_string_for_code(code), "unknown status");
    }
    assert_string_equal(FLA_Error_string_for_code(FLA_SUCCESS), "success");
    assert_non_null(strstr(FLA_Error_string_for_code(0), "pivot"));
    assert_string_equal(FLA_Error_string_for_code(-3), "unknown status");
    assert_string_equal(FLA_Error_string_for_code(INT_MIN), "unknown status");
}

TEST(the_checking_level_is_recorded_but_checks_still_run)
{
    assert_int_equal(FLA_Check_error_level_set(FLA_NO_ERROR_CHECKING), FLA_FULL_ERROR_CHECKING);
    assert_reports(FLA_Check_error_level_set(3), FLA_INVALID_VALUE, "level is 3");
    assert_int_equal(FLA_Check_error_level(), FLA_NO_ERROR_CHECKING);
    assert_refused(FLA_Obj_free(NULL), FLA_NULL_POINTER, "A");
    assert_int_equal(FLA_Check_error_level_set(FLA_FULL_ERROR_CHECKING), FLA_NO_ERROR_CHECKING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_named_with_their_values),
        cmocka_unit_test(only_the_first_failure_counts),
        cmocka_unit_test(a_scalar_has_the_datatype_of_its_matrix_or_the_real_one),
        cmocka_unit_test(shapes_are_named_as_the_user_gave_them),
        cmocka_unit_test(blocks_must_match_where_they_divide),
        cmocka_unit_test(a_handler_gets_its_context_and_may_replace_itself),
        cmocka_unit_test(the_default_handler_prints_one_line),
        cmocka_unit_test(every_status_has_words),
        cmocka_unit_test(the_checking_level_is_recorded_but_checks_still_run),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
