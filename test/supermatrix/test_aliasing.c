/* The interval tree of the memory that a graph uses. */
#include "base/overlap.h"
#include "supermatrix/graph/aliasing.h"
#include "support/machines.h"

enum {
    MANY = 100000
};

static double array[4 * MANY];

/* Any shape and layout within the first few thousand elements. Most share one of two pitches. */
static MemoryRange random_range(uint64_t *seed)
{
    const dim_t rs = 1 + (random_below(seed, 8) == 0);
    const dim_t cs = random_below(seed, 4) ? 50 : 37;
    const Tile tile = {array,
                       random_below(seed, 6000) * sizeof(float),
                       1 + random_below(seed, 9),
                       1 + random_below(seed, 5),
                       rs,
                       cs,
                       random_below(seed, 8) ? FLA_DOUBLE : FLA_FLOAT,
                       false};

    return (MemoryRange){random_below(seed, 4) ? tile : tile_transposed(tile), NULL,
                         random_below(seed, 2) ? TO_READ : TO_WRITE};
}

TEST(the_tree_agrees_with_a_search_of_every_range)
{
    for (uint64_t seed = 0, round = 0; round < 100; round++) {
        RangeTree tree = {.lock = PTHREAD_MUTEX_INITIALIZER};
        MemoryRange held[100];

        for (size_t count = 0; count < COUNT(held); count++) {
            MemoryRange range = random_range(&seed);
            bool overlaps = false;
            bool conflicts[2] = {false, false};

            if (count % 5 == 4)
                range.memory = held[random_below(&seed, count)].memory;
            for (size_t k = 0; k < count; k++) {
                const bool meets = tiles_overlap(held[k].memory, range.memory) != DISJOINT;
                const bool clashes =
                    meets && (held[k].intent == TO_WRITE || range.intent == TO_WRITE);

                overlaps |= meets;
                conflicts[false] |= clashes;
                conflicts[true] |= clashes && !tiles_are_same(held[k].memory, range.memory);
            }
            assert_int_equal(range_tree_overlaps(&tree, range.memory), overlaps);
            assert_int_equal(range_tree_conflicts(&tree, range, false), conflicts[false]);
            assert_int_equal(range_tree_conflicts(&tree, range, true), conflicts[true]);
            assert_true(range_tree_add(&tree, range));
            held[count] = range;
        }
        range_tree_free(&tree);
    }
}

/* Tile k of 2 by 2, counted along the rows of a column-major array with so many rows of tiles. */
static Tile tile_at(dim_t k, dim_t tile_rows)
{
    const dim_t tile_columns = MANY / tile_rows;

    return tile_part(tile_packed(FLA_DOUBLE, 2 * tile_rows, 2 * tile_columns, array),
                     k / tile_columns * 2, k % tile_columns * 2, 2, 2);
}

TEST(a_search_among_interleaved_tiles_is_logarithmic)
{
    static const dim_t shapes[] = {1, 400, MANY};

    for (size_t shape = 0; shape < COUNT(shapes); shape++) {
        RangeTree tree = {.lock = PTHREAD_MUTEX_INITIALIZER};
        size_t most = 0;

        for (dim_t k = 0; k < MANY; k++) {
            const MemoryRange range = {tile_at(k * 7919 % MANY, shapes[shape]), NULL, TO_WRITE};

            most = max_dim(most, range_tree_cost(&tree, range));
            assert_true(range_tree_add(&tree, range));
        }
        assert_in_range(most, 1, 10 * 17); /* log2(MANY) is 16.6 */
        range_tree_free(&tree);
    }
}

static FLA_Error add_one(const FLA_Obj blocks[], const void *unused)
{
    FLA_Obj own;

    /* Freeing reads the tree, while the submitting thread is still adding to it. */
    const FLA_Error status = FLA_Obj_create(FLA_DOUBLE, 1, 1, 0, 0, &own);

    (void)unused;
    ++*FLA_DOUBLE_PTR(blocks[0]);
    return status == FLA_SUCCESS ? FLA_Obj_free(&own) : status;
}

TEST(a_region_of_very_many_flat_views_is_one_graph)
{
    const FLA_Obj A = object_over(tile_packed(FLA_DOUBLE, 800, 500, array), &(Base){0});
    FLASH_Kernel kernel = NULL;

    use_test_devices(0, "2", NULL);
    assert_success(
        FLASH_Kernel_create("add", 1, (FLASH_Access[]){FLASH_ACCESS_READ_WRITE}, add_one, &kernel));
    FLASH_Queue_set_counting(TRUE);
    FLASH_Queue_begin();
    for (dim_t k = 0; k < MANY; k++) {
        const FLA_Obj view = part(A, k % 400 * 2, k / 400 * 2, 2, 2);

        assert_success(FLASH_Kernel_submit(kernel, &view, NULL, 0, 0));
    }
    assert_success(FLASH_Queue_end());
    assert_int_equal(FLASH_Queue_get_counter(FLASH_COUNTER_CRITICAL_TASKS, NULL, FLASH_COUNT_ALL),
                     1);
    for (size_t k = 0; k < COUNT(array); k++)
        assert_true(array[k] == (k % 2 == 0 && k / 800 % 2 == 0));
    assert_success(FLASH_Kernel_free(&kernel));
    FLA_Finalize();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_agrees_with_a_search_of_every_range),
        cmocka_unit_test(a_search_among_interleaved_tiles_is_logarithmic),
        cmocka_unit_test(a_region_of_very_many_flat_views_is_one_graph),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
