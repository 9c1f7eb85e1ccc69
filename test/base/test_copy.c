/* Moving numbers between arrays, flat objects and hierarchies. */
#include "base/samples.h"

/* A random rectangle within m by n, which may be empty. */
typedef struct Place {
    dim_t i, j, m, n;
} Place;

static Place random_place(uint64_t *seed, dim_t m, dim_t n)
{
    const dim_t i = random_below(seed, m + 1);
    const dim_t j = random_below(seed, n + 1);
    const dim_t height = random_below(seed, m - i + 1);

    return (Place){i, j, height, random_below(seed, n - j + 1)};
}

/* A holds op(sample F) at the place, and its own numbers around it. */
static void assert_inlaid(FLA_Obj A, Place at, FLA_Trans trans)
{
    const FLA_Datatype type = FLA_Obj_datatype(A);

    FOR_EACH_ELEMENT (i, j, A) {
        const bool inside = i - at.i < at.m && j - at.j < at.n;

        assert_value(get(A, i, j), inside ? known_under(trans, type, 'F', i - at.i, j - at.j)
                                          : known(type, 'A', i, j));
    }
}

static void copy_in_and_out(FLA_Datatype type, Form form, Form flat, FLA_Trans trans, Place at)
{
    const dim_t m = swaps(trans) ? at.n : at.m;
    const dim_t n = swaps(trans) ? at.m : at.n;
    const Sample A = sample(type, 'A', 14, 13, form);
    const Sample F = sample(type, 'F', m, n, flat);
    const Sample G = sample(type, 'G', m, n, flat);
    const dim_t rs = FLA_Obj_row_stride(F.object);
    const dim_t cs = FLA_Obj_col_stride(F.object);

    if (trans != FLA_NO_TRANSPOSE || form == BY_COLUMNS) {
        assert_success(
            FLA_Copy_buffer_to_object(trans, m, n, F.array, rs, cs, at.i, at.j, A.object));
        assert_success(
            FLA_Copy_object_to_buffer(trans, at.i, at.j, A.object, m, n, G.array, rs, cs));
    } else if (m % 2) {
        assert_success(FLASH_Copy_buffer_to_hier(m, n, F.array, rs, cs, at.i, at.j, A.object));
        assert_success(FLASH_Copy_hier_to_flat(at.i, at.j, A.object, G.object));
    } else {
        assert_success(FLASH_Copy_flat_to_hier(F.object, at.i, at.j, A.object));
        assert_success(FLASH_Copy_hier_to_buffer(at.i, at.j, A.object, m, n, G.array, rs, cs));
    }
    assert_inlaid(A.object, at, trans);
    discard(A);
    discard_unchanged(F, 'F');
    discard_unchanged(G, 'F');
}

TEST(any_rectangle_goes_in_and_comes_out)
{
    uint64_t seed = 2;

    for (int trial = 0; trial < 15; trial++) {
        FOR_EACH (Form, form, all_forms) {
            FOR_EACH (FLA_Trans, trans, all_transes)
                copy_in_and_out(FLA_FLOAT + trial % 5, form, flat_forms[trial % 3], trans,
                                random_place(&seed, 14, 13));
        }
    }
}

TEST(whole_matrices_go_in_and_come_out)
{
    FOR_EACH (Form, form, all_forms) {
        FOR_EACH (Shape, s, all_shapes) {
            const Sample F = sample(FLA_COMPLEX, 'F', s.m, s.n, BY_ROWS);
            const Sample H = sample(FLA_COMPLEX, 'H', s.m, s.n, form);
            const Sample G = sample(FLA_COMPLEX, 'G', s.m, s.n, STRIDED);

            assert_success(FLASH_Obj_hierarchify(F.object, H.object));
            assert_success(FLASH_Obj_flatten(H.object, G.object));
            discard_unchanged(F, 'F');
            discard_unchanged(H, 'F');
            discard_unchanged(G, 'F');
        }
    }
}

TEST(a_large_transpose_crosses_its_strips)
{
    const Sample A = sample(FLA_DOUBLE, 'A', 70, 131, BY_COLUMNS);
    FLA_Obj copy;

    assert_success(FLA_Obj_create_copy_of(FLA_TRANSPOSE, A.object, &copy));
    assert_holds(copy, FLA_TRANSPOSE, 'A');
    assert_success(FLA_Obj_free(&copy));
    discard(A);
}

TEST(scalars_are_extracted)
{
    FOR_EACH (FLA_Datatype, type, all_types) {
        FOR_EACH (Form, form, all_forms) {
            const Sample alpha = sample(type, 'a', 1, 1, form);
            dcomplex both = {NAN, NAN};
            double real = NAN;

            FLA_Obj_extract_real_scalar(alpha.object, &real);
            FLA_Obj_extract_complex_scalar(alpha.object, &both);
            assert_value(real, creal(known(type, 'a', 0, 0)));
            assert_value(complex_of(both.real, both.imag), known(type, 'a', 0, 0));
            discard(alpha);
        }
    }
}

TEST(bad_copies_write_nothing)
{
    const Sample f = sample(FLA_DOUBLE, 'F', 3, 2, BY_COLUMNS);
    const Sample h = sample(FLA_DOUBLE, 'H', 6, 6, BLOCKS);
    const FLA_Obj F = f.object;
    const FLA_Obj H = h.object;
    double array[6] = {0};

    assert_refused(FLASH_Copy_flat_to_hier(F, 4, 0, H), FLA_NONCONFORMAL_DIMENSIONS, "i = 4");
    assert_refused(FLASH_Copy_hier_to_flat(0, (dim_t)-1, H, F), FLA_NONCONFORMAL_DIMENSIONS, "fit");
    assert_refused(FLASH_Obj_hierarchify(F, FLASH_OBJ_PTR_AT(H)[1]), FLA_NONCONFORMAL_DIMENSIONS,
                   "3 by 2 elements");
    assert_refused(FLASH_Obj_flatten(H, H), FLA_INVALID_ELEMTYPE, "F is hierarchical");
    assert_refused(FLASH_Obj_flatten(no_object, F), FLA_UNINITIALIZED_OBJECT, "H is");
    assert_refused(FLASH_Copy_buffer_to_hier(2, 2, NULL, 1, 2, 0, 0, H), FLA_NULL_POINTER,
                   "buffer");
    assert_refused(FLASH_Copy_hier_to_buffer(0, 0, H, 2, 2, array, 1, 1), FLA_INVALID_STRIDES,
                   "cs");
    assert_refused(FLA_Copy_buffer_to_object(0, 3, 2, array, 1, 3, 0, 0, F), FLA_INVALID_TRANS,
                   "trans is 0");
    assert_refused(FLA_Copy_object_to_buffer(FLA_TRANSPOSE, 0, 0, F, 3, 2, array, 1, 3),
                   FLA_NONCONFORMAL_DIMENSIONS, "2 by 3 elements");
    assert_refused(FLA_Copy_buffer_to_object(FLA_TRANSPOSE, 1, 1, array, 1, 1, 0, 0, FLA_ONE),
                   FLA_OBJECT_IS_CONSTANT, "A is");
    assert_reports(FLA_Obj_extract_real_scalar(F, array), FLA_OBJECT_NOT_SCALAR, "3 by 2");
    assert_reports(FLA_Obj_extract_real_scalar(no_object, array), FLA_UNINITIALIZED_OBJECT,
                   "alpha");
    assert_reports(FLA_Obj_extract_complex_scalar(FLA_ONE, NULL), FLA_NULL_POINTER, "value");
    assert_memory_equal(array, (double[6]){0}, sizeof array);
    discard_unchanged(f, 'F');
    discard_unchanged(h, 'H');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rectangle_goes_in_and_comes_out),
        cmocka_unit_test(whole_matrices_go_in_and_come_out),
        cmocka_unit_test(a_large_transpose_crosses_its_strips),
        cmocka_unit_test(scalars_are_extracted),
        cmocka_unit_test(bad_copies_write_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
