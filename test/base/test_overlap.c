/* Overlap, against brute force. */
#include "base/leaves.h"
#include "base/overlap.h"
#include "base/samples.h"

enum {
    ARENA_FLOATS = 1024
};

static Tile random_tile(uint64_t *seed, void *arena)
{
    const FLA_Datatype type = random_below(seed, 4) ? FLA_FLOAT : FLA_COMPLEX;
    const dim_t m = random_below(seed, 5);
    const dim_t n = random_below(seed, 5);
    const dim_t rs = random_below(seed, 4) ? 1 : 2;
    const dim_t cs = random_below(seed, 4) ? 8 : m * rs + 1;
    const Tile tile = {arena, random_below(seed, 40) * sizeof(float), m, n, rs, cs, type, false};

    return random_below(seed, 2) ? tile : tile_transposed(tile);
}

/* Marks the floats under a tile, and says whether any was marked already. */
static bool mark(Tile tile)
{
    bool seen = false;

    for (dim_t k = 0; k < tile.m * tile.n; k++) {
        float *x = tile_address(tile_part(tile, k % tile.m, k / tile.m, 1, 1));

        for (size_t part = 0; part < type_size(tile.type) / sizeof(float); part++) {
            seen = seen || x[part] != 0;
            x[part] = 1;
        }
    }
    return seen;
}

TEST(a_certain_answer_about_tiles_is_right)
{
    unsigned answers[3] = {0};
    uint64_t seed = 3;

    for (int trial = 0; trial < 100000; trial++) {
        float arena[ARENA_FLOATS] = {0};
        const Tile a = random_tile(&seed, arena);
        const Tile b = random_tile(&seed, arena);
        const Overlap answer = tiles_overlap(a, b);

        assert_false(mark(a));
        assert_int_not_equal(answer, mark(b) ? DISJOINT : OVERLAPPING);
        assert_int_equal(tiles_overlap(b, a), answer);
        answers[answer]++;
    }
    assert_true(answers[OVERLAPPING] > 1000 && answers[DISJOINT] > 1000);
}

/* A random view, sometimes of a block further down. */
static FLA_Obj random_view(uint64_t *seed, FLA_Obj A)
{
    const dim_t i = random_below(seed, A.m);
    const dim_t j = random_below(seed, A.n);
    const dim_t m = random_below(seed, A.m + 1);

    if (!is_leaf(A) && random_below(seed, 2))
        return random_view(seed, block_at(A, i, j));
    return view_at(A, i, j, m, random_below(seed, A.n + 1));
}

static bool share_an_element(FLA_Obj A, FLA_Obj B)
{
    bool shared = false;

    fill_object(everything, zero, B);
    fill_object(everything, one, A);
    FOR_EACH_ELEMENT (i, j, B)
        shared = shared || get(B, i, j) == 1;
    return shared;
}

static void compare_random_views(FLA_Obj A, FLA_Obj B)
{
    uint64_t seed = 4;

    for (int trial = 0; trial < 2000; trial++) {
        const FLA_Obj a = random_view(&seed, A);
        const FLA_Obj b = random_view(&seed, B);
        const bool shared = share_an_element(a, b);

        assert_int_equal(objects_overlap(a, b), shared);
        assert_int_equal(objects_overlap(transposed(b), a), shared);
        assert_false(shared && tiles_overlap(footprint(a), footprint(b)) == DISJOINT);
    }
}

TEST(views_of_one_matrix_are_judged_exactly)
{
    FOR_EACH (Form, form, all_forms) {
        const Sample A = sample(FLA_FLOAT, 'A', 14, 13, form);

        compare_random_views(A.object, A.object);
        discard(A);
    }
}

TEST(two_objects_over_one_array_are_judged_exactly)
{
    const Sample A = sample(FLA_FLOAT, 'A', 14, 13, BLOCKS_OVER_ROWS);
    FLA_Obj B;

    for (dim_t depth = 0; depth < 2; depth++) {
        assert_success(FLASH_Obj_create_without_buffer(FLA_FLOAT, 14, 13, depth, (dim_t[]){5}, &B));
        assert_success(FLASH_Obj_attach_buffer(A.array, 14, 1, &B));
        compare_random_views(A.object, B);
        FLASH_Obj_free_without_buffer(&B);
    }
    discard(A);
}

TEST(an_object_over_one_block_overlaps_no_other)
{
    const Sample H = sample(FLA_FLOAT, 'H', 14, 13, BLOCKS);
    Base base;

    compare_random_views(H.object, object_over(tile_of(block_at(H.object, 1, 1)), &base));
    discard(H);
}

TEST(objects_with_no_buffer_do_not_overlap)
{
    const Tile shape = tile_packed(FLA_DOUBLE, 3, 3, NULL);
    Base a;
    Base b;

    assert_false(objects_overlap(object_over(shape, &a), object_over(shape, &b)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_certain_answer_about_tiles_is_right),
        cmocka_unit_test(views_of_one_matrix_are_judged_exactly),
        cmocka_unit_test(two_objects_over_one_array_are_judged_exactly),
        cmocka_unit_test(an_object_over_one_block_overlaps_no_other),
        cmocka_unit_test(objects_with_no_buffer_do_not_overlap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
