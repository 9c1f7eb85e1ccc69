/* The shape and storage of hierarchical objects. */
#include "base/samples.h"

/* Each level must tile the one above in whole blocks, but for its last row and column. */
static void assert_blocks(FLA_Obj H, dim_t m, dim_t n, dim_t depth, const dim_t *b_m,
                          const dim_t *b_n)
{
    dim_t height = 1;
    dim_t width = 1;

    for (dim_t level = 0; level < depth; level++) {
        height *= b_m[level];
        width *= b_n[level];
    }
    assert_int_equal(FLASH_Obj_depth(H), depth);
    assert_int_equal(FLASH_Obj_scalar_length(H), m);
    assert_int_equal(FLASH_Obj_scalar_width(H), n);
    assert_int_equal(FLA_Obj_length(H), (m + height - 1) / height);
    assert_int_equal(FLA_Obj_width(H), (n + width - 1) / width);
    assert_int_equal(FLA_Obj_elemtype(H), depth ? FLA_MATRIX : FLA_SCALAR);
    for (dim_t j = 0; depth > 0 && j < FLA_Obj_width(H); j++) {
        for (dim_t i = 0; i < FLA_Obj_length(H); i++) {
            const FLA_Obj *block =
                FLASH_OBJ_PTR_AT(H) + i * FLA_Obj_row_stride(H) + j * FLA_Obj_col_stride(H);

            assert_ptr_equal(FLASH_OBJ_PTR_AT(view_at(H, i, j, 1, 1)), block);
            assert_int_equal(FLA_Obj_datatype(*block), FLASH_Obj_datatype(H));
            assert_blocks(*block, min(height, m - i * height), min(width, n - j * width), depth - 1,
                          b_m + 1, b_n + 1);
        }
    }
}

TEST(random_hierarchies_have_the_blocks_asked_for)
{
    uint64_t seed = 1;

    for (int trial = 0; trial < 300; trial++) {
        const FLA_Datatype type = all_types[trial % 4];
        const dim_t m = random_below(&seed, 25);
        const dim_t n = random_below(&seed, 25);
        const dim_t depth = random_below(&seed, 6);
        dim_t b[2][5];
        dim_t answer[2][5];
        FLA_Obj H;

        for (dim_t k = 0; k < 10; k++)
            b[k % 2][k / 2] = 1 + random_below(&seed, 4);
        assert_success(FLASH_Obj_create_ext(type, m, n, depth, b[0], b[1], &H));
        assert_blocks(H, m, n, depth, b[0], b[1]);
        assert_int_equal(FLASH_Obj_blocksizes(H, answer[0], answer[1]), depth);
        assert_memory_equal(answer[0], b[0], depth * sizeof(dim_t));
        assert_memory_equal(answer[1], b[1], depth * sizeof(dim_t));
        FOR_EACH_ELEMENT (i, j, H)
            put(H, i, j, known(type, 'H', i, j));
        assert_holds(H, FLA_NO_TRANSPOSE, 'H');
        FOR_EACH (FLA_Trans, trans, all_transes) {
            FLA_Obj copy;

            assert_success(FLASH_Obj_create_copy_of(trans, H, &copy));
            assert_blocks(copy, swaps(trans) ? n : m, swaps(trans) ? m : n, depth, b[swaps(trans)],
                          b[!swaps(trans)]);
            assert_holds(copy, trans, 'H');
            FLASH_Obj_free(&copy);
        }
        FLASH_Obj_free(&H);
    }
}

TEST(created_blocks_are_contiguous)
{
    const Sample H = sample(FLA_DOUBLE, 'H', 6, 7, BLOCKS);

    assert_int_equal(FLA_Obj_elem_size(H.object), sizeof(FLA_Obj));
    for (dim_t k = 0; k < 4; k++) {
        const FLA_Obj block = FLASH_OBJ_PTR_AT(H.object)[k];

        assert_int_equal(FLA_Obj_row_stride(block), 1);
        assert_int_equal(FLA_Obj_col_stride(block), FLA_Obj_length(block));
    }
    discard(H);
}

TEST(attached_blocks_lie_over_the_array)
{
    static const Shape strides[] = {{0, 0}, {1, 9}, {6, 1}, {2, 15}};
    const dim_t b_m[] = {2, 2};
    const dim_t b_n[] = {1, 3};
    float array[80];
    FLA_Obj H;

    assert_success(FLASH_Obj_create_without_buffer_ext(FLA_FLOAT, 7, 5, 2, b_m, b_n, &H));
    assert_blocks(H, 7, 5, 2, b_m, b_n);
    FOR_EACH (Shape, s, strides) {
        assert_success(FLASH_Obj_attach_buffer(array, s.m, s.n, &H));
        FOR_EACH_ELEMENT (i, j, H)
            assert_ptr_equal(address_of(H, i, j), array + (s.m ? i * s.m + j * s.n : i + j * 7));
    }
    FLASH_Obj_free_without_buffer(&H);
}

TEST(a_view_or_a_block_is_a_model_like_any_other)
{
    const Sample H = sample(FLA_COMPLEX, 'H', 14, 13, BLOCKS_OVER_ROWS);
    const FLA_Obj corner = view_at(H.object, 1, 1, 2, 2);
    const dim_t b[] = {2, 3};
    FLA_Obj copy;

    assert_success(FLASH_Obj_create_copy_of(FLA_NO_TRANSPOSE, corner, &copy));
    assert_blocks(copy, 8, 7, 2, b, b);
    FOR_EACH_ELEMENT (i, j, copy)
        assert_value(get(copy, i, j), get(H.object, i + 6, j + 6));
    FLASH_Obj_free(&copy);
    assert_success(FLASH_Obj_create_conf_to(FLA_TRANSPOSE, FLASH_OBJ_PTR_AT(corner)[1], &copy));
    assert_blocks(copy, 6, 2, 1, b + 1, b + 1);
    FLASH_Obj_free(&copy);
    assert_int_equal(FLASH_Obj_scalar_length(view_at(H.object, 3, 0, 1, 1)), 0);
    discard(H);
}

TEST(flat_and_hierarchical_objects_make_each_other)
{
    const dim_t b[] = {3, 2};
    const dim_t c[] = {1, 5};

    FOR_EACH (Form, form, flat_forms) {
        FOR_EACH (Shape, s, all_shapes) {
            const Sample F = sample(FLA_DOUBLE_COMPLEX, 'F', s.m, s.n, form);
            FLA_Obj made[5];

            assert_success(FLASH_Obj_create_hier_copy_of_flat(F.object, 2, b, &made[0]));
            assert_success(FLASH_Obj_create_hier_copy_of_flat_ext(F.object, 2, b, c, &made[1]));
            assert_success(FLASH_Obj_create_flat_copy_of_hier(made[1], &made[2]));
            assert_success(
                FLASH_Obj_create_hier_conf_to_flat(FLA_TRANSPOSE, F.object, 1, b, &made[3]));
            assert_success(FLASH_Obj_create_flat_conf_to_hier(FLA_TRANSPOSE, made[0], &made[4]));
            assert_blocks(made[0], s.m, s.n, 2, b, b);
            assert_blocks(made[1], s.m, s.n, 2, b, c);
            assert_blocks(made[2], s.m, s.n, 0, b, b);
            assert_blocks(made[3], s.n, s.m, 1, b, b);
            assert_blocks(made[4], s.n, s.m, 0, b, b);
            for (size_t k = 0; k < 3; k++)
                assert_holds(made[k], FLA_NO_TRANSPOSE, 'F');
            for (size_t k = 0; k < COUNT(made); k++)
                FLASH_Obj_free(&made[k]);
            discard_unchanged(F, 'F');
        }
    }
}

TEST(bad_blocks_are_refused)
{
    const dim_t good[] = {2, 2};
    FLA_Obj H = no_object;

    assert_refused(FLASH_Obj_create(FLA_FLOAT, 4, 4, 1, NULL, &H), FLA_NULL_POINTER, "b is NULL");
    assert_refused(FLASH_Obj_create(FLA_FLOAT, 4, 4, 2, (dim_t[]){2, 0}, &H), FLA_INVALID_BLOCKSIZE,
                   "b[1] is 0");
    assert_refused(FLASH_Obj_create_ext(FLA_FLOAT, 4, 4, 1, good, (dim_t[]){(dim_t)-1}, &H),
                   FLA_INVALID_BLOCKSIZE, "b_n[0]");
    assert_refused(FLASH_Obj_create(FLA_FLOAT, 4, 4, 2, (dim_t[]){1UL << 32, 1UL << 32}, &H),
                   FLA_INVALID_BLOCKSIZE, "b[1]");
    assert_refused(FLASH_Obj_create(FLA_FLOAT, 4, 4, 65, good, &H), FLA_INVALID_VALUE,
                   "depth is 65");
    assert_refused(FLASH_Obj_create(0, 4, 4, 1, good, &H), FLA_INVALID_DATATYPE, "datatype is 0");
    assert_refused(FLASH_Obj_create(FLA_FLOAT, 4, 4, 1, good, NULL), FLA_NULL_POINTER, "H is NULL");
    assert_refused(FLASH_Obj_create_conf_to(FLA_TRANSPOSE, no_object, &H), FLA_UNINITIALIZED_OBJECT,
                   "old");
    assert_refused(FLASH_Obj_create_hier_copy_of_flat(no_object, 1, good, &H),
                   FLA_UNINITIALIZED_OBJECT, "F is");
    assert_memory_equal(&H, &no_object, sizeof H);
}

TEST(a_block_goes_only_with_its_hierarchy)
{
    const Sample H = sample(FLA_DOUBLE, 'H', 6, 6, BLOCKS);
    FLA_Obj *block = FLASH_OBJ_PTR_AT(H.object);
    double array[16];
    dim_t b = 0;
    FLA_Obj A;

    assert_refused(FLA_Obj_free(block), FLA_INVALID_ELEMTYPE, "one block");
    assert_refused(FLA_Obj_attach_buffer(array, 0, 0, block), FLA_INVALID_ELEMTYPE, "one block");
    assert_refused(FLA_Obj_create_conf_to(FLA_TRANSPOSE, H.object, &A), FLA_INVALID_ELEMTYPE,
                   "must be flat");
    assert_reports(FLASH_Obj_blocksizes(H.object, &b, NULL), FLA_NULL_POINTER, "b_n");
    assert_int_equal(b, 0);
    discard_unchanged(H, 'H');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_hierarchies_have_the_blocks_asked_for),
        cmocka_unit_test(created_blocks_are_contiguous),
        cmocka_unit_test(attached_blocks_lie_over_the_array),
        cmocka_unit_test(a_view_or_a_block_is_a_model_like_any_other),
        cmocka_unit_test(flat_and_hierarchical_objects_make_each_other),
        cmocka_unit_test(bad_blocks_are_refused),
        cmocka_unit_test(a_block_goes_only_with_its_hierarchy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
