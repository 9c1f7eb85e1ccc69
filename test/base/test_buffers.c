/* Buffers that come and go apart from their objects, the leak counter, and nested starts. */
#include "support/operands.h"

#define PLAIN FLA_NO_TRANSPOSE

TEST(a_buffer_is_created_and_freed_on_its_own)
{
    FLA_Obj A;
    FLA_Obj H;
    FLA_Obj constant = FLA_ONE;

    assert_success(FLA_Obj_create_without_buffer(FLA_COMPLEX, 3, 2, &A));
    assert_refused(FLA_Obj_create_buffer(1, 2, &A), FLA_INVALID_STRIDES, "cs = 2");
    assert_refused(FLA_Obj_create_buffer(1, (dim_t)1 << 62, &A), FLA_SIZE_TOO_LARGE, "m = 3");
    assert_true(FLA_Obj_buffer_is_null(A));
    assert_success(FLA_Obj_create_buffer(5, 1, &A));
    assert_false(FLA_Obj_buffer_is_null(A));
    assert_success(FLA_Set_to_identity(A));
    assert_true(FLA_COMPLEX_PTR(A)[6].real == 1);
    assert_ptr_equal(FLA_Submatrix_at(FLA_COMPLEX, FLA_COMPLEX_PTR(A), 1, 1, 5, 1),
                     FLA_COMPLEX_PTR(A) + 6);
    assert_success(FLA_Obj_free_buffer(&A));
    assert_true(FLA_Obj_buffer_is_null(A));
    assert_refused(FLA_Set(FLA_ONE, A), FLA_OBJECT_HAS_NO_BUFFER, "A has");

    assert_success(FLASH_Obj_create_hier_conf_to_flat_ext(FLA_TRANSPOSE, A, 1, (dim_t[]){1},
                                                          (dim_t[]){2}, &H));
    assert_true(FLA_Obj_length(H) == 2 && FLA_Obj_width(H) == 2 && FLASH_Obj_scalar_width(H) == 3);
    assert_ptr_equal(FLASH_Obj_extract_buffer(H), FLA_Obj_buffer_at_view(*FLASH_OBJ_PTR_AT(H)));
    assert_refused(FLA_Obj_free_buffer(&H), FLA_INVALID_ELEMTYPE, "A is hierarchical");
    assert_refused(FLA_Obj_create_buffer(0, 0, &H), FLA_INVALID_ELEMTYPE, "A is hierarchical");
    assert_refused(FLA_Obj_free_buffer(&constant), FLA_OBJECT_IS_CONSTANT, "A is");
    assert_refused(FLA_Obj_free_buffer(NULL), FLA_NULL_POINTER, "A is");
    assert_refused(FLA_Obj_create_buffer(0, 0, NULL), FLA_NULL_POINTER, "A is");
    capture_messages();
    assert_null(FLA_Submatrix_at(FLA_CONSTANT, &A, 0, 0, 1, 1));
    assert_one_message(FLA_INVALID_DATATYPE, "datatype is 105");
    assert_true(FLA_Obj_is_floating_point(A) && !FLA_Obj_is_int(A));
    FLASH_Obj_free(&H);
    assert_success(FLA_Obj_free(&A));
}

TEST(arrays_are_added_to_and_from_objects)
{
    double array[] = {1, 2, 3, 4, 5, 6};
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj A = operand(&trial, identity(4));

    assert_success(FLA_Axpy_buffer_to_object(FLA_TRANSPOSE, FLA_TWO, 2, 3, array, 1, 2, 1, 2, A));
    assert_refused(FLA_Axpy_buffer_to_object(PLAIN, FLA_TWO, 2, 3, array, 1, 2, 1, 2, A),
                   FLA_NONCONFORMAL_DIMENSIONS, "do not fit");
    assert_refused(FLA_Axpy_object_to_buffer(PLAIN, FLA_TWO, 0, 0, A, 2, 3, NULL, 1, 2),
                   FLA_NULL_POINTER, "buffer");
    assert_refused(FLA_Axpy_object_to_buffer(PLAIN, A, 0, 0, A, 2, 3, array, 1, 2),
                   FLA_OBJECT_NOT_SCALAR, "alpha");
    assert_same(contents(A),
                matrix_of(4, 4, (double[]){1, 0, 0, 0, 0, 1, 2, 4, 0, 0, 7, 8, 0, 0, 10, 13}));
    assert_success(
        FLA_Axpy_object_to_buffer(FLA_TRANSPOSE, FLA_MINUS_ONE, 1, 2, A, 2, 3, array, 1, 2));
    assert_same(matrix_of(1, 6, array), matrix_of(1, 6, (double[]){-1, -2, -4, -4, -5, -7}));
    trial_end(&trial);
}

TEST(only_counted_objects_that_remain_are_leaks)
{
    const dim_t b = 2;
    FLA_Obj before;
    FLA_Obj A;
    FLA_Obj H;

    assert_success(FLA_Obj_create(FLA_INT, 1, 1, 0, 0, &before));
    assert_true(FLA_Obj_is_int(before) && !FLA_Obj_is_floating_point(before));
    assert_false(FLA_Memory_leak_counter_set(TRUE));
    assert_true(FLA_Memory_leak_counter_set(TRUE));
    assert_success(FLA_Obj_create(FLA_DOUBLE, 3, 3, 0, 0, &A));
    assert_success(FLASH_Obj_create(FLA_DOUBLE, 3, 3, 1, &b, &H));
    assert_success(FLA_Obj_free(&before));
    capture_messages();
    FLA_Finalize();
    assert_one_message(FLA_WARNING, "2 counted objects have not been freed");
    assert_false(FLA_Memory_leak_counter_set(TRUE));
    assert_success(FLA_Obj_free(&A));
    FLASH_Obj_free(&H);
    capture_messages();
    FLA_Finalize();
    assert_int_equal(captured_count(), 0);
}

TEST(only_the_first_start_finalizes)
{
    FLA_Error outer = 0;
    FLA_Error inner = 0;

    FLA_Finalize();
    capture_messages();
    FLA_Init_safe(NULL);
    assert_one_message(FLA_NULL_POINTER, "result");
    FLA_Init_safe(&outer);
    FLA_Init_safe(&inner);
    assert_true(outer == FLA_SUCCESS && inner == FLA_FAILURE);
    FLA_Finalize_safe(inner);
    assert_true(FLA_Initialized());
    FLA_Finalize_safe(outer);
    assert_false(FLA_Initialized());
}

TEST(a_message_goes_to_stderr_with_its_place)
{
    char text[64] = "";
    FILE *file = tmpfile();
    const int saved = dup(STDERR_FILENO);

    assert_true(file && saved >= 0 && dup2(fileno(file), STDERR_FILENO) >= 0);
    FLA_Print_message("100%s", "a.c", 7);
    assert_true(dup2(saved, STDERR_FILENO) >= 0 && close(saved) == 0);
    rewind(file);
    assert_non_null(fgets(text, sizeof text, file));
    assert_string_equal(text, "a.c (line 7): 100%s\n");
    fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_is_created_and_freed_on_its_own),
        cmocka_unit_test(arrays_are_added_to_and_from_objects),
        cmocka_unit_test(only_counted_objects_that_remain_are_leaks),
        cmocka_unit_test(only_the_first_start_finalizes),
        cmocka_unit_test(a_message_goes_to_stderr_with_its_place),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
