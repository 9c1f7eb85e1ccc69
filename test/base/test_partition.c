/* FLAME partitioning. */
#include "base/samples.h"

static const FLA_Quadrant quadrants[] = {FLA_TL, FLA_TR, FLA_BL, FLA_BR};
static const FLA_Side sides[] = {FLA_TOP, FLA_BOTTOM, FLA_LEFT, FLA_RIGHT};
static const dim_t steps[] = {1, 2, 3, (dim_t)-1};

/* The boundaries along an axis, once `done` and then `step` more are taken from one end. */
typedef struct Edges {
    dim_t at[4];
} Edges;

static Edges edges(dim_t length, bool from_start, dim_t done, dim_t step)
{
    done = min(done, length);

    const dim_t next = done + min(step, length - done);

    return from_start ? (Edges){{0, done, next, length}}
                      : (Edges){{0, length - next, length - done, length}};
}

static Edges split(dim_t length, bool from_start, dim_t done)
{
    return (Edges){{0, edges(length, from_start, done, 0).at[1], length}};
}

static Edges whole(dim_t length)
{
    return (Edges){{0, length}};
}

static void assert_grid(FLA_Obj A, const FLA_Obj *views, dim_t height, Edges down, dim_t width,
                        Edges across)
{
    for (dim_t k = 0; k < height * width; k++) {
        const dim_t *top = &down.at[k / width];
        const dim_t *left = &across.at[k % width];

        assert_true(FLA_Obj_is(views[k], A));
        assert_int_equal(FLA_Obj_row_offset(views[k]), FLA_Obj_row_offset(A) + top[0]);
        assert_int_equal(FLA_Obj_col_offset(views[k]), FLA_Obj_col_offset(A) + left[0]);
        assert_int_equal(FLA_Obj_length(views[k]), top[1] - top[0]);
        assert_int_equal(FLA_Obj_width(views[k]), left[1] - left[0]);
    }
}

static void sweep_from_quadrant(FLA_Obj A, FLA_Quadrant start, dim_t mb, dim_t nb)
{
    const FLA_Quadrant opposite = FLA_TL + FLA_BR - start;
    const bool top = start == FLA_TL || start == FLA_TR;
    const bool left = start == FLA_TL || start == FLA_BL;
    const dim_t m = FLA_Obj_length(A);
    const dim_t n = FLA_Obj_width(A);
    FLA_Obj q[4];
    FLA_Obj a[9];

    assert_success(FLA_Part_2x2(A, q, q + 1, q + 2, q + 3, mb, nb, start));
    for (dim_t i = min(mb, m), j = min(nb, n), turn = 0; turn < 9; turn++) {
        assert_grid(A, q, 2, split(m, top, i), 2, split(n, left, j));
        assert_success(FLA_Merge_2x2(q[0], q[1], q[2], q[3], a));
        assert_grid(A, a, 1, whole(m), 1, whole(n));
        assert_success(FLA_Repart_2x2_to_3x3(q[0], q[1], a, a + 1, a + 2, a + 3, a + 4, a + 5, q[2],
                                             q[3], a + 6, a + 7, a + 8, mb, nb, opposite));
        assert_grid(A, a, 3, edges(m, top, i, mb), 3, edges(n, left, j, nb));
        assert_success(FLA_Cont_with_3x3_to_2x2(q, q + 1, a[0], a[1], a[2], a[3], a[4], a[5], q + 2,
                                                q + 3, a[6], a[7], a[8], start));
        i += FLA_Obj_length(a[4]);
        j += FLA_Obj_width(a[4]);
    }
}

static void sweep_rows(FLA_Obj A, FLA_Side start, dim_t mb)
{
    const bool top = start == FLA_TOP;
    const dim_t m = FLA_Obj_length(A);
    const Edges across = whole(FLA_Obj_width(A));
    FLA_Obj h[2];
    FLA_Obj a[3];

    assert_success(FLA_Part_2x1(A, h, h + 1, 0, start));
    for (dim_t i = 0, turn = 0; turn < 9; turn++, i += FLA_Obj_length(a[1])) {
        assert_grid(A, h, 2, split(m, top, i), 1, across);
        assert_success(FLA_Merge_2x1(h[0], h[1], a));
        assert_grid(A, a, 1, whole(m), 1, across);
        assert_success(
            FLA_Repart_2x1_to_3x1(h[0], a, a + 1, h[1], a + 2, mb, top ? FLA_BOTTOM : FLA_TOP));
        assert_grid(A, a, 3, edges(m, top, i, mb), 1, across);
        assert_success(FLA_Cont_with_3x1_to_2x1(h, a[0], a[1], h + 1, a[2], start));
    }
}

static void sweep_columns(FLA_Obj A, FLA_Side start, dim_t nb)
{
    const bool left = start == FLA_LEFT;
    const dim_t n = FLA_Obj_width(A);
    const Edges down = whole(FLA_Obj_length(A));
    FLA_Obj h[2];
    FLA_Obj a[3];

    assert_success(FLA_Part_1x2(A, h, h + 1, 0, start));
    for (dim_t j = 0, turn = 0; turn < 9; turn++, j += FLA_Obj_width(a[1])) {
        assert_grid(A, h, 1, down, 2, split(n, left, j));
        assert_success(FLA_Merge_1x2(h[0], h[1], a));
        assert_grid(A, a, 1, down, 1, whole(n));
        assert_success(
            FLA_Repart_1x2_to_1x3(h[0], h[1], a, a + 1, a + 2, nb, left ? FLA_RIGHT : FLA_LEFT));
        assert_grid(A, a, 1, down, 3, edges(n, left, j, nb));
        assert_success(FLA_Cont_with_1x3_to_1x2(h, h + 1, a[0], a[1], a[2], start));
    }
}

TEST(sweeps_go_from_every_corner_and_side_and_stop_at_the_end)
{
    FOR_EACH (Form, form, all_forms) {
        FOR_EACH (Shape, s, all_shapes) {
            const Sample A = sample(FLA_FLOAT, 'A', s.m + 6, s.n + 6, form);
            const FLA_Obj inner = view_at(A.object, 1, 1, s.m, s.n);

            FOR_EACH (dim_t, step, steps) {
                FOR_EACH (FLA_Quadrant, quadrant, quadrants)
                    sweep_from_quadrant(inner, quadrant, step, step ^ 3);
                for (size_t k = 0; k < 2; k++) {
                    sweep_rows(inner, sides[k], step);
                    sweep_columns(inner, sides[k + 2], step);
                }
            }
            discard_unchanged(A, 'A');
        }
    }
}

TEST(bad_partitions_write_no_view)
{
    const Sample A = sample(FLA_DOUBLE, 'A', 4, 4, BY_COLUMNS);
    const Sample B = sample(FLA_DOUBLE, 'B', 4, 4, BY_COLUMNS);
    const FLA_Obj top = view_at(A.object, 0, 0, 2, 4);
    const FLA_Obj bottom = view_at(A.object, 2, 0, 2, 4);
    FLA_Obj v = no_object;

    assert_refused(FLA_Part_2x2(top, &v, &v, &v, &v, 1, 1, FLA_TOP), FLA_INVALID_QUADRANT,
                   "is 200");
    assert_refused(FLA_Part_2x2(top, &v, &v, NULL, &v, 1, 1, FLA_TL), FLA_NULL_POINTER, "ABL");
    assert_refused(FLA_Part_2x1(top, &v, &v, 1, FLA_LEFT), FLA_INVALID_SIDE, "FLA_TOP");
    assert_refused(FLA_Part_1x2(top, &v, &v, 1, FLA_TOP), FLA_INVALID_SIDE, "FLA_LEFT");
    assert_refused(FLA_Part_1x2(no_object, &v, &v, 1, FLA_LEFT), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_Repart_2x1_to_3x1(top, &v, NULL, bottom, &v, 1, FLA_TOP), FLA_NULL_POINTER,
                   "A1");
    assert_refused(FLA_Repart_2x1_to_3x1(top, &v, &v, no_object, &v, 1, FLA_TOP),
                   FLA_UNINITIALIZED_OBJECT, "AB");
    assert_refused(FLA_Repart_1x2_to_1x3(top, bottom, &v, &v, &v, 1, FLA_LEFT),
                   FLA_OBJECTS_NOT_ADJACENT, "AR");
    assert_refused(FLA_Cont_with_3x1_to_2x1(&v, top, bottom, &v, bottom, FLA_TOP),
                   FLA_OBJECTS_NOT_ADJACENT, "A2");
    assert_refused(FLA_Merge_2x1(bottom, top, &v), FLA_OBJECTS_NOT_ADJACENT, "AB");
    assert_refused(FLA_Merge_2x1(top, view_at(bottom, 0, 0, 2, 3), &v), FLA_OBJECTS_NOT_ADJACENT,
                   "2 by 3 at (2, 0)");
    assert_refused(FLA_Merge_2x1(top, view_at(B.object, 2, 0, 2, 4), &v), FLA_OBJECTS_NOT_ADJACENT,
                   "AB");
    assert_refused(FLA_Merge_2x1(top, bottom, NULL), FLA_NULL_POINTER, "A is NULL");
    assert_memory_equal(&v, &no_object, sizeof v);
    discard(A);
    discard(B);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sweeps_go_from_every_corner_and_side_and_stop_at_the_end),
        cmocka_unit_test(bad_partitions_write_no_view),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
