/* What the batch calls refuse, and the close layouts that they must not refuse. */
#include "batch/overlap.h"
#include "support/batches.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

enum {
    ELEMENTS = 1024
};

/* One array of doubles, and the objects that a test has laid over it. */
static struct {
    TestMemory memory;
    FLA_Obj objects[32];
    size_t count;
} array;

static void begin(void **state)
{
    batches_begin(state);
    array.memory = memory_create(ELEMENTS * sizeof(double));
    for (size_t k = 0; k < ELEMENTS; k++)
        ((double *)array.memory.host)[k] = 4;
    memory_send(array.memory);
}

/* Returns how many numbers have changed. */
static size_t end(void)
{
    size_t changed = 0;

    memory_fetch(array.memory);
    for (size_t k = 0; k < ELEMENTS; k++)
        changed += ((double *)array.memory.host)[k] != 4;
    while (array.count > 0)
        assert_success(FLA_Obj_free_without_buffer(&array.objects[--array.count]));
    memory_free(array.memory);
    batches_end();
    return changed;
}

static FLA_Obj matrix_at(dim_t first, dim_t m, dim_t n, dim_t rs, dim_t cs)
{
    assert_true(array.count < COUNT(array.objects));
    return array.objects[array.count++] = object_at(array.memory, FLA_DOUBLE, first, m, n, rs, cs);
}

/* Of order 2, and packed within each member. */
static FLA_Batch pairs_at(dim_t first, dim_t count, dim_t stride)
{
    return (FLA_Batch){matrix_at(first, 2, 2, 1, 2), count, stride};
}

static FLA_Error solve(FLA_Batch A, FLA_Batch B)
{
    return FLA_Trsm_batch(FLA_LEFT, LOWER, FLA_NO_TRANSPOSE, NONUNIT, FLA_ONE, A, B);
}

static FLA_Error invert(FLA_Batch A)
{
    return FLA_Trinv_batch(LOWER, NONUNIT, A, NULL);
}

static void the_single_calls_checks_apply(void **state)
{
    begin(state);

    const FLA_Batch A = pairs_at(0, 3, 4);
    const FLA_Batch B = pairs_at(100, 3, 4);
    const FLA_Batch tall = {matrix_at(200, 3, 2, 1, 3), 3, 6};
    const FLA_Batch unset = {.count = 3, .stride = 4};
    FLA_Batch other = B;

    assert_refused(FLA_Trinv_batch(0, NONUNIT, A, NULL), FLA_INVALID_UPLO, "FLA_Trinv_batch: uplo");
    assert_refused(FLA_Trinv_batch(LOWER, 0, A, NULL), FLA_INVALID_DIAG, "diag");
    assert_refused(FLA_Chol_batch(0, A, NULL), FLA_INVALID_UPLO, "FLA_Chol_batch: uplo");
    assert_refused(FLA_SPDinv_batch(LOWER, tall, NULL), FLA_OBJECT_NOT_SQUARE, "A is 3 by 2");
    assert_refused(FLA_Chol_solve_batch(0, A, B), FLA_INVALID_UPLO, "FLA_Chol_solve_batch: uplo");
    assert_refused(FLA_Chol_solve_batch(LOWER, A, tall), FLA_NONCONFORMAL_DIMENSIONS, "rows of B");
    assert_refused(FLA_Trmm_batch(0, LOWER, FLA_TRANSPOSE, NONUNIT, FLA_ONE, A, B),
                   FLA_INVALID_SIDE, "FLA_Trmm_batch: side");
    assert_refused(FLA_Trmm_batch(FLA_LEFT, LOWER, 0, NONUNIT, FLA_ONE, A, B), FLA_INVALID_TRANS,
                   "trans");
    assert_refused(FLA_Trsm_batch(FLA_LEFT, LOWER, FLA_TRANSPOSE, NONUNIT, unset.first, A, B),
                   FLA_UNINITIALIZED_OBJECT, "alpha");
    assert_refused(solve(A, tall), FLA_NONCONFORMAL_DIMENSIONS, "rows of B");
    assert_refused(solve(unset, B), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(solve(A, unset), FLA_UNINITIALIZED_OBJECT, "B is");
    assert_refused(invert(unset), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_Chol_batch(LOWER, unset, NULL), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_Chol_solve_batch(LOWER, unset, B), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(invert((FLA_Batch){FLA_ONE, 1, 1}), FLA_OBJECT_IS_CONSTANT, "A is");

    assert_success(FLASH_Obj_create(FLA_DOUBLE, 2, 2, 1, (dim_t[]){1}, &other.first));
    assert_refused(invert(other), FLA_INVALID_ELEMTYPE, "A is hierarchical");
    assert_refused(solve(A, other), FLA_INVALID_ELEMTYPE, "B is hierarchical");
    FLASH_Obj_free(&other.first);
    assert_success(FLA_Obj_create(FLA_FLOAT, 2, 2, 0, 0, &other.first));
    assert_refused(solve(A, other), batch_program() ? FLA_WRONG_MEMORY : FLA_INCONSISTENT_DATATYPES,
                   "but B is");
    assert_success(FLA_Obj_free(&other.first));
    assert_int_equal(end(), 0);
}

static void counts_and_strides_are_checked(void **state)
{
    begin(state);
    assert_refused(solve(pairs_at(0, 3, 4), pairs_at(100, 4, 4)), FLA_NONCONFORMAL_DIMENSIONS,
                   "A has 3 members, but B has 4");
    assert_refused(solve(pairs_at(0, 1, 0), pairs_at(100, 4, 4)), FLA_NONCONFORMAL_DIMENSIONS,
                   "A has 1 members");
    assert_refused(invert(pairs_at(0, SIZE_MAX, 4)), FLA_SIZE_TOO_LARGE, "more than memory");
    assert_refused(invert(pairs_at(0, 2, (dim_t)-4)), FLA_SIZE_TOO_LARGE, "A has 2 members");
    assert_refused(invert(pairs_at(0, (1UL << 32) + 1, 1UL << 32)), FLA_SIZE_TOO_LARGE, "A has");
    assert_refused(solve(pairs_at(0, 3, 0), pairs_at(100, 3, 1UL << 61)), FLA_SIZE_TOO_LARGE,
                   "B has 3 members");
    assert_int_equal(end(), 0);
}

/* An empty array's address is often NULL, or the same as another's. */
static void an_empty_batch_needs_no_buffer(void **state)
{
    FLA_Batch none = {.count = 0, .stride = 4};

    begin(state);
    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 2, 2, &none.first));
    assert_success(invert(none));
    assert_success(FLA_Chol_batch(LOWER, none, NULL));
    assert_success(FLA_Chol_solve_batch(LOWER, none, none));
    assert_success(solve(pairs_at(0, 0, 0), none));
    assert_success(solve(pairs_at(0, 0, 4), pairs_at(0, 0, 4)));
    assert_refused(FLA_Chol_batch(0, none, NULL), FLA_INVALID_UPLO, "uplo");
    none.count = 1;
    assert_refused(invert(none), FLA_OBJECT_HAS_NO_BUFFER, "A has no buffer");
    assert_success(FLA_Obj_free_without_buffer(&none.first));
    assert_int_equal(end(), 0);
}

static void overlaps_are_refused(void **state)
{
    begin(state);
    assert_refused(invert(pairs_at(0, 2, 0)), FLA_OBJECTS_OVERLAP, "with a stride of 0");
    assert_refused(invert(pairs_at(0, 9, 3)), FLA_OBJECTS_OVERLAP, "its members share elements");
    assert_refused(invert((FLA_Batch){matrix_at(0, 2, 2, 8, 16), 9, 1}), FLA_OBJECTS_OVERLAP,
                   "A is an output");
    assert_refused(solve(pairs_at(0, 2, 4), pairs_at(100, 2, 0)), FLA_OBJECTS_OVERLAP,
                   "B is an output");
    assert_refused(solve(pairs_at(0, 5, 4), pairs_at(19, 5, 4)), FLA_OBJECTS_OVERLAP, "A and B");
    assert_refused(solve(pairs_at(16, 5, 0), pairs_at(0, 5, 4)), FLA_OBJECTS_OVERLAP, "A and B");
    assert_refused(solve(pairs_at(0, 5, 8), pairs_at(4, 5, 9)), FLA_OBJECTS_OVERLAP, "A and B");
    if (!batch_program() || batch_program()->kind == KIND_CUDA)
        assert_refused(
            FLA_Chol_batch(LOWER, pairs_at(0, 5, 4), statuses_for_call(array.memory) + 39),
            FLA_OBJECTS_OVERLAP, "A and statuses");
    assert_int_equal(end(), 0);
}

/* Pivots for members of order 2. `first` and `stride` count ints, of which a double has two. */
static FLA_Batch pivots_at(dim_t first, dim_t length, dim_t count, dim_t stride)
{
    assert_true(array.count < COUNT(array.objects));
    array.objects[array.count] = object_at(array.memory, FLA_INT, first, length, 1, 1, 2);
    return (FLA_Batch){array.objects[array.count++], count, stride};
}

static void the_operands_of_lu_are_checked(void **state)
{
    begin(state);

    const FLA_Batch A = pairs_at(0, 5, 4);
    const FLA_Batch B = pairs_at(100, 5, 4);
    const FLA_Batch p = pivots_at(400, 2, 5, 2);
    const FLA_Batch unset = {.count = 5};

    assert_refused(FLA_LU_piv_batch(A, B, NULL), FLA_INVALID_DATATYPE, "not FLA_INT");
    assert_refused(FLA_LU_piv_batch(unset, p, NULL), FLA_UNINITIALIZED_OBJECT, "A is");
    assert_refused(FLA_LU_piv_batch(A, unset, NULL), FLA_UNINITIALIZED_OBJECT, "p is");
    assert_refused(FLA_LU_piv_solve_batch(A, unset, B), FLA_UNINITIALIZED_OBJECT, "p is");
    assert_refused(FLA_LU_piv_solve_batch(A, p, unset), FLA_UNINITIALIZED_OBJECT, "B is");
    assert_refused(FLA_LU_piv_solve_batch((FLA_Batch){matrix_at(0, 2, 1, 1, 2), 5, 2}, p, B),
                   FLA_OBJECT_NOT_SQUARE, "A is 2 by 1");
    assert_refused(FLA_LU_piv_batch(A, pivots_at(400, 1, 5, 2), NULL), FLA_NONCONFORMAL_DIMENSIONS,
                   "of p");
    assert_refused(FLA_LU_piv_batch(A, pivots_at(400, 2, 4, 2), NULL), FLA_NONCONFORMAL_DIMENSIONS,
                   "A has 5 members, but p has 4");
    assert_refused(FLA_LU_piv_solve_batch(A, pivots_at(400, 2, 5, (dim_t)-2), B),
                   FLA_SIZE_TOO_LARGE, "p has 5 members");
    assert_refused(FLA_LU_piv_batch(A, pivots_at(400, 2, 5, 1), NULL), FLA_OBJECTS_OVERLAP,
                   "p is an output");
    assert_refused(FLA_LU_piv_batch(A, pivots_at(39, 2, 5, 2), NULL), FLA_OBJECTS_OVERLAP,
                   "p and A");
    assert_refused(FLA_LU_piv_solve_batch(A, pivots_at(191, 2, 5, 2), B), FLA_OBJECTS_OVERLAP,
                   "p and B");
    assert_refused(FLA_LU_piv_solve_batch(A, p, pairs_at(19, 5, 4)), FLA_OBJECTS_OVERLAP,
                   "A and B");
    if (!batch_program() || batch_program()->kind == KIND_CUDA)
        assert_refused(FLA_LU_piv_batch(A, p, statuses_for_call(array.memory) + 409),
                       FLA_OBJECTS_OVERLAP, "p and statuses");
    if (batch_program())
        assert_refused(FLA_LU_piv_batch(A, pivots_at(400, 2, 5, 1UL << 40), NULL), FLA_WRONG_MEMORY,
                       "members of p");
    assert_success(FLA_LU_piv_batch(pairs_at(0, 0, 4), pivots_at(0, 2, 0, 2), NULL));
    assert_int_equal(end(), 0);
}

static void close_layouts_are_accepted(void **state)
{
    begin(state);
    assert_success(invert((FLA_Batch){matrix_at(0, 2, 2, 8, 16), 8, 1}));    /* interleaved */
    assert_success(invert((FLA_Batch){matrix_at(100, 2, 2, 1, 10), 5, 2}));  /* stacked */
    assert_success(invert((FLA_Batch){matrix_at(200, 2, 2, 1, 10), 5, 22})); /* diagonal blocks */
    assert_success(invert(pairs_at(300, 1, SIZE_MAX))); /* a stride not taken */
    assert_success(invert(pairs_at(310, 1, 0)));
    assert_success(solve(pairs_at(400, 5, 8), pairs_at(404, 5, 8)));    /* records */
    assert_success(solve(pairs_at(504, 5, 0), pairs_at(500, 5, 8)));    /* A in a gap of B */
    assert_success(solve((FLA_Batch){matrix_at(600, 2, 2, 2, 4), 5, 8}, /* element by element */
                         (FLA_Batch){matrix_at(601, 2, 2, 2, 4), 5, 8}));
    assert_success(solve(pairs_at(0, 0, 0), pairs_at(700, 0, 0)));
    assert_int_equal(end(), 3 * (8 + 5 + 5 + 1 + 1) + 4 * 3 * 5);
}

/* A kernel that strayed would cost the program its context. */
static void memory_that_the_device_cannot_use_is_refused(void **state)
{
    const dim_t far = 1UL << 40;
    FLA_Error statuses[3] = {7, 7, 7};

    begin(state);
    assert_refused(invert(pairs_at(0, 3, far)), FLA_WRONG_MEMORY, "the last of the 3 members of A");
    assert_refused(solve(pairs_at(0, 3, 4), pairs_at(100, 3, far)), FLA_WRONG_MEMORY,
                   "members of B");
    if (!is_on_real_gpu()) /* whose memory comes in large pages */
        assert_refused(invert(pairs_at(1, ELEMENTS / 4, 4)), FLA_WRONG_MEMORY, "lies beyond");
    if (batch_program()->kind == KIND_CUDA)
        assert_refused(FLA_Chol_batch(LOWER, pairs_at(0, 3, 4), statuses), FLA_WRONG_MEMORY,
                       "statuses must be an array of 3 entries on that device");
    assert_int_equal(statuses[0], 7);
    assert_int_equal(end(), 0);
}

static Tiles random_tiles(char *memory, uint64_t *seed)
{
    const FLA_Datatype type =
        (FLA_Datatype[]){FLA_INT, FLA_DOUBLE, FLA_DOUBLE}[random_below(seed, 3)];
    Tile tile = tile_packed(type, 1 + random_below(seed, 3), 1 + random_below(seed, 3),
                            memory + 4 * random_below(seed, 60));

    tile.rs = 1 + random_below(seed, 9);
    tile.cs = tile.rs * (tile.m - 1) + 1 + random_below(seed, 9);
    return (Tiles){random_below(seed, 2) ? tile : tile_transposed(tile), 1 + random_below(seed, 4),
                   random_below(seed, 25)};
}

/* Sets that bit in all their bytes. Returns whether any of them had a bit of `others`. */
static bool mark(Tiles tiles, char bit, char others)
{
    const Tile A = tiles.first;
    const size_t size = type_size(A.type);
    bool meets = false;

    for (dim_t k = 0; k < tiles.count * A.m * A.n * size; k++) {
        const dim_t e = k / size;
        char *byte = (char *)A.memory + k % size +
                     size * (e % A.m * A.rs + e / A.m % A.n * A.cs + e / A.m / A.n * tiles.stride);

        meets |= (*byte & others) != 0;
        *byte = (char)(*byte | bit);
    }
    return meets;
}

TEST(the_test_of_overlap_is_exact)
{
    uint64_t seed = 1;
    unsigned overlaps = 0;

    for (unsigned k = 0; k < 20000; k++) {
        char memory[2048] = {0};
        const Tiles a = random_tiles(memory, &seed);
        const Tiles b = random_tiles(memory, &seed);

        assert_int_equal(members_overlap(a), mark(a, 1, 1) ? OVERLAPPING : DISJOINT);
        assert_int_equal(tile_sets_overlap(a, b), mark(b, 2, 1) ? OVERLAPPING : DISJOINT);
        overlaps += tile_sets_overlap(b, a) == OVERLAPPING;
    }
    assert_in_range(overlaps, 5000, 15000);
}

/* A search that went through these counts would give up, and call the answer uncertain. */
TEST(usual_layouts_take_no_long_search)
{
    const dim_t count = 1UL << 28;
    const Tile at = {&(double){0}, .m = 5, .n = 5, .rs = 1, .cs = 5, .type = FLA_DOUBLE};
    const Tiles layouts[] = {
        {{at.memory, 0, 5, 5, 2 * count, 10 * count, at.type, false}, count, 2},
        {{at.memory, 0, 5, 5, 2, 10 * count, at.type, false}, count, 10},
        {{at.memory, 0, 5, 5, 2, 10 * count, at.type, false}, count / 4, 50 * count + 10},
        {{at.memory, 0, 5, 5, 10, 2, at.type, false}, count, 50},
    };

    for (size_t k = 0; k < COUNT(layouts); k++) {
        Tiles between = layouts[k];

        between.first.offset = sizeof(double);
        assert_int_equal(members_overlap(layouts[k]), DISJOINT);
        assert_int_equal(tile_sets_overlap(layouts[k], between), DISJOINT);
    }
    assert_int_equal(
        tile_sets_overlap((Tiles){at, count, 50}, (Tiles){tile_part(at, 0, 5, 5, 5), count, 50}),
        DISJOINT);
}

TEST(a_failed_batch_has_its_words)
{
    assert_non_null(strstr(FLA_Error_string_for_code(FLA_BATCH_FAILED), "member of the batch"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_MEMORY(the_single_calls_checks_apply),
        IN_EVERY_MEMORY(counts_and_strides_are_checked),
        IN_EVERY_MEMORY(an_empty_batch_needs_no_buffer),
        IN_EVERY_MEMORY(overlaps_are_refused),
        IN_EVERY_MEMORY(the_operands_of_lu_are_checked),
        IN_EVERY_WAY(close_layouts_are_accepted),
        IN_MEMORY_OF(memory_that_the_device_cannot_use_is_refused, one_test_device),
        IN_MEMORY_OF(memory_that_the_device_cannot_use_is_refused, one_gpu),
        IN_MEMORY_OF(memory_that_the_device_cannot_use_is_refused, one_opencl_device),
        cmocka_unit_test(the_test_of_overlap_is_exact),
        cmocka_unit_test(usual_layouts_take_no_long_search),
        cmocka_unit_test(a_failed_batch_has_its_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
