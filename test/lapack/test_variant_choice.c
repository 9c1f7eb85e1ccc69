/* The graph that each choice of variant and block size gives. */
#include <pthread.h>
#include <stdatomic.h>

#include "backends/cpu/cpu.h"
#include "support/inversion.h"
#include "variants.h"

static const char *const operations[] = {"trinv", "chol", "ttmm", "trsm", "trsv"};

/* Runs an operation, by its name, on flat objects of order n that are always in one place. */
static void run(const char *operation, dim_t n)
{
    static double numbers[2][64 * 64];
    FLA_Obj A;
    FLA_Obj B;

    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, n, n, &A));
    assert_success(
        FLA_Obj_create_without_buffer(FLA_DOUBLE, n, strcmp(operation, "trsv") ? n : 1, &B));
    assert_success(FLA_Obj_attach_buffer(numbers[0], 0, 0, &A));
    assert_success(FLA_Obj_attach_buffer(numbers[1], 0, 0, &B));
    assert_success(FLA_Set_to_identity(A));
    if (strcmp(operation, "trinv") == 0)
        assert_success(FLA_Trinv(LOWER, NONUNIT, A));
    else if (strcmp(operation, "chol") == 0)
        assert_success(FLA_Chol(LOWER, A));
    else if (strcmp(operation, "ttmm") == 0)
        assert_success(FLA_Ttmm(LOWER, A));
    else if (strcmp(operation, "spdinv") == 0)
        assert_success(FLA_SPDinv(LOWER, A));
    else if (strcmp(operation, "trsm") == 0)
        assert_success(FLA_Trsm(FLA_LEFT, LOWER, FLA_NO_TRANSPOSE, NONUNIT, FLA_TWO, A, B));
    else
        assert_success(FLA_Trsv(LOWER, FLA_TRANSPOSE, NONUNIT, A, B));
    FLA_Obj_free_without_buffer(&A);
    FLA_Obj_free_without_buffer(&B);
}

static unsigned long tasks_of(const char *operation, dim_t n)
{
    RuntimeInfo before;
    RuntimeInfo after;

    get_runtime_info(&before);
    run(operation, n);
    get_runtime_info(&after);
    return after.cpu_tasks - before.cpu_tasks;
}

/*
 * On N blocks a side, a sweep over a triangle has a task for each diagonal block, two for each of
 * the N (N - 1) / 2 pairs of them, and a product for each of the N (N - 1) (N - 2) / 6 triples:
 * N (N + 1) (N + 2) / 6 in all. Trinv 4 has three products for each triple: one in its solve,
 * one in its update and one in its triangular product. A solve has a task for each block of the
 * triangle and each column of blocks.
 */
TEST(task_counts_follow_the_formulas)
{
    restart_with("2", "4", "cpu", NULL);
    for (dim_t N = 1; N <= 7; N++) {
        const dim_t sweep = N * (N + 1) * (N + 2) / 6;
        const dim_t triples = N * (N - 1) * (N - 2) / 6;

        for (unsigned k = 0; k < 4; k++) {
            const dim_t extra = k == 3 ? 2 * triples : 0;

            for (size_t o = 0; o < COUNT(operations); o++)
                choose(operations[o], k);
            /* By name, since a variant that someone adds has a count of its own. */
            assert_success(FLASH_Queue_set_variant("trinv", (char[]){(char)('1' + k), '\0'}));
            assert_int_equal(tasks_of("trinv", 4 * N), sweep + extra);
            assert_int_equal(tasks_of("chol", 4 * N), sweep);
            assert_int_equal(tasks_of("ttmm", 4 * N), sweep);
            assert_int_equal(tasks_of("spdinv", 4 * N), 3 * sweep + extra);
            assert_int_equal(tasks_of("trsm", 4 * N), N * N * (N + 1) / 2);
            assert_int_equal(tasks_of("trsv", 4 * N), N * (N + 1) / 2);
        }
    }
}

/* On blocks of 6. A factorization of one takes 72 flops, a solve 3 times that and a product 6. */
static void assert_path(const char *operation, const char *variant, dim_t N, dim_t tasks,
                        dim_t cost)
{
    assert_success(FLASH_Queue_set_variant(operation, variant));
    FLASH_Queue_set_counting(TRUE);

    const unsigned long all = tasks_of(operation, 6 * N);

    assert_int_equal(FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, NULL, FLASH_COUNT_CPU), all);
    assert_int_equal(FLASH_Queue_get_counter(FLASH_COUNTER_CRITICAL_TASKS, NULL, FLASH_COUNT_ALL),
                     tasks);
    if (cost > 0)
        assert_int_equal(
            FLASH_Queue_get_counter(FLASH_COUNTER_CRITICAL_FLOPS, NULL, FLASH_COUNT_ALL),
            72 * cost);
}

/*
 * The longest paths, in tasks:
 *   chol, ttmm  Three tasks lead from each diagonal block to the next: 3 (N - 1) + 1.
 *   trinv 1     The same, through the product and the solve on the block below the diagonal.
 *   eager, lazy As many: each block below the diagonal has a trmm and a solve, and then a product
 *               reads the next. The inversions of the first and last blocks are the ends.
 *   trinv 2     The first column's solve has N - 1 solves with products between, and then come a
 *               solve with A(0,0) and its inversion: 2N - 3 + 2.
 *   trinv 3     A solve, N - 2 products on the last row, a solve and an inversion.
 *   trinv 4     N - 2 solves and products down the subdiagonal, a solve, N - 2 products on the
 *               corner, a trmm, and N - 2 products and trmms down it again: 5 (N - 2) + 2.
 *   solves      N solves with products between, whether forward, as the trsm here, or backward.
 *
 * And in flops:
 *   chol, ttmm  Two factorizations, a solve and a herk, around N - 2 products and solves.
 *   trinv       The same paths as above, and so for trsm.
 */
TEST(critical_paths_follow_the_formulas)
{
    static const char *const chols[] = {"bordered", "left-looking", "right-looking"};
    static const char *const ttmms[] = {"1", "2", "3"};
    static const char *const solves[] = {"eager", "lazy"};

    restart_with("2", "6", "cpu", NULL);
    for (dim_t N = 2; N <= 7; N++) {
        for (size_t k = 0; k < COUNT(chols); k++) {
            assert_path("chol", chols[k], N, 3 * N - 2, 8 + 9 * (N - 2));
            assert_path("ttmm", ttmms[k], N, 3 * N - 2, 8 + 9 * (N - 2));
        }
        assert_path("trinv", "1", N, 3 * N - 2, 0);
        assert_path("trinv", "2", N, 2 * N - 1, 3 * N + 6 * (N - 2) + 1);
        assert_path("trinv", "3", N, N + 1, 3 + 6 * (N - 2) + 3 + 1);
        assert_path("trinv", NULL, N, N + 1, 0); /* variant 3, which is safe on the identity */
        assert_path("trinv", "4", N, 5 * N - 8, 0);
        for (size_t k = 0; k < COUNT(solves); k++) {
            assert_path("trinv", solves[k], N, 3 * N - 2, 2 + 6 * (N - 1) + 6 * (N - 2));
            assert_path("trsm", solves[k], N, 2 * N - 1, 3 * N + 6 * (N - 1));
            assert_path("trsv", solves[k], N, 2 * N - 1, 0);
        }
    }
}

static uint64_t fingerprint;
static void (*on_product)(void);

static Status note_tiles(Tile A, Tile B)
{
    fingerprint ^= (uintptr_t)tile_address(A) << 32 ^ (uintptr_t)tile_address(B);
    random_bits(&fingerprint);
    if (on_product)
        on_product();
    return status_ok;
}

static Status note_product(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    (void)stream, (void)alpha, (void)B, (void)beta;
    return note_tiles(A, C);
}

static Status note_update(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    (void)stream, (void)side, (void)alpha;
    return note_tiles(A.tile, B);
}

/* Stands for the blocks of every product and solve, in order. On the identity, none needs doing. */
static uint64_t order_of(const char *operation)
{
    Routines *routines = (Routines *)tuned_routines();
    const Routines before = *routines;

    routines->gemm = routines->gemv = note_product;
    routines->trsm = routines->trmm = note_update;
    fingerprint = 0;
    assert_success(FLASH_Queue_disable());
    FLASH_Queue_set_block_size(4);
    run(operation, 20);
    *routines = before;
    return fingerprint;
}

static void assert_variants_differ(const char *operation, const char *step)
{
    uint64_t orders[32];

    restart_with("1", NULL, "cpu", NULL);
    for (unsigned k = 0; k < min(count_variants(step), COUNT(orders)); k++) {
        choose(step, k);
        orders[k] = order_of(operation);
        for (unsigned earlier = 0; earlier < k; earlier++)
            assert_int_not_equal(orders[k], orders[earlier]);
    }
}

TEST(the_variants_differ)
{
    for (size_t o = 0; o < COUNT(operations); o++)
        assert_variants_differ(operations[o], operations[o]);
    for (size_t o = 0; o < 3; o++)
        assert_variants_differ("spdinv", operations[o]);
}

static void change_mind(void)
{
    assert_success(FLASH_Queue_set_variant("ttmm", "3"));
}

TEST(a_call_keeps_the_choices_that_it_began_with)
{
    restart_with("1", NULL, "cpu", NULL);
    assert_success(FLASH_Queue_set_variant("ttmm", "2"));

    const uint64_t undisturbed = order_of("spdinv");

    on_product = change_mind;
    assert_int_equal(order_of("spdinv"), undisturbed);
    on_product = NULL;
    assert_int_not_equal(order_of("spdinv"), undisturbed);
}

TEST(a_choice_reaches_tiny_flat_problems)
{
    restart_with("2", NULL, "cpu", NULL);
    assert_int_equal(tasks_of("chol", 12), 0);
    assert_success(FLASH_Queue_set_variant("chol", "bordered"));
    assert_int_equal(tasks_of("chol", 12), 20);
    assert_int_equal(tasks_of("chol", 2), 4);
    assert_int_equal(tasks_of("trinv", 12), 0);
    FLASH_Queue_set_block_size(6);
    assert_int_equal(tasks_of("chol", 12), 4);
    FLASH_Queue_set_block_size(0);
    assert_success(FLASH_Queue_set_variant("chol", NULL));
    assert_int_equal(tasks_of("chol", 12), 0);
}

TEST(the_block_size_overrides_the_environment)
{
    restart_with("2", "4", "cpu", NULL);
    FLASH_Queue_set_block_size(6);
    assert_int_equal(tasks_of("trinv", 12), 4);

    capture_messages();
    FLASH_Queue_set_block_size((dim_t)-1);
    assert_one_message(FLA_INVALID_BLOCKSIZE, "at most 2147483647");
    assert_int_equal(FLASH_Queue_get_block_size(), 6);

    FLASH_Queue_set_block_size(0);
    assert_int_equal(FLASH_Queue_get_block_size(), 4);
    assert_int_equal(tasks_of("trinv", 12), 10);
}

TEST(finalizing_restores_the_defaults)
{
    static const char *const defaults[] = {"eager", "right-looking", "1", "eager", "eager"};

    FLASH_Queue_set_block_size(6);
    for (size_t o = 0; o < COUNT(operations); o++) {
        choose(operations[o], 1);
        assert_string_equal(FLASH_Queue_get_variant(operations[o]),
                            FLASH_Queue_get_variant_name(operations[o], 1));
    }
    restart_with("2", NULL, "cpu", NULL);
    assert_int_equal(FLASH_Queue_get_block_size(), 0);
    for (size_t o = 0; o < COUNT(operations); o++)
        assert_string_equal(FLASH_Queue_get_variant(operations[o]), defaults[o]);
}

TEST(an_unknown_name_is_refused_with_the_known_ones)
{
    assert_success(FLASH_Queue_set_variant("chol", "bordered"));
    assert_refused(FLASH_Queue_set_variant("chol", "lazy"), FLA_INVALID_VALUE,
                   "\"lazy\", but those of chol are bordered, left-looking, right-looking");
    assert_string_equal(FLASH_Queue_get_variant("chol"), "bordered");
    assert_refused(FLASH_Queue_set_variant("gemm", "1"), FLA_INVALID_VALUE,
                   "\"gemm\", but those with variants are trinv, chol, ttmm, trsm, trsv");
    assert_refused(FLASH_Queue_set_variant(NULL, "1"), FLA_NULL_POINTER, "operation");
    assert_null(FLASH_Queue_get_variant_name("chol", UINT_MAX));

    capture_messages();
    assert_null(FLASH_Queue_get_variant(""));
    assert_one_message(FLA_INVALID_VALUE, "those with variants");
    capture_messages();
    assert_null(FLASH_Queue_get_variant_name(NULL, 0));
    assert_one_message(FLA_NULL_POINTER, "operation");
}

static atomic_uint mistakes;

/* Each thread has an operation of its own, whose choice the others must not undo. */
static void *choose_and_invert(void *operation)
{
    Inversion inversion = inversion_create(12, 3);

    for (unsigned k = 0; k < 100; k++) {
        const char *name = FLASH_Queue_get_variant_name(operation, k % 2);

        FLASH_Queue_set_variant(operation, name);
        FLASH_Queue_set_block_size(2 + k % 3);
        inversion_reset(&inversion);
        mistakes += invert_flat(&inversion) != FLA_SUCCESS || !is_inverted(&inversion) ||
                    FLASH_Queue_get_variant(operation) != name;
    }
    inversion_free(&inversion);
    return NULL;
}

TEST(threads_choose_while_others_compute)
{
    pthread_t threads[COUNT(operations)];

    restart_with("2", NULL, "cpu", NULL);
    for (size_t k = 0; k < COUNT(threads); k++)
        assert_int_equal(
            pthread_create(&threads[k], NULL, choose_and_invert, (void *)operations[k]), 0);
    for (size_t k = 0; k < COUNT(threads); k++)
        assert_int_equal(pthread_join(threads[k], NULL), 0);
    assert_int_equal(mistakes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(task_counts_follow_the_formulas),
        cmocka_unit_test(critical_paths_follow_the_formulas),
        cmocka_unit_test(the_variants_differ),
        cmocka_unit_test(a_call_keeps_the_choices_that_it_began_with),
        cmocka_unit_test(a_choice_reaches_tiny_flat_problems),
        cmocka_unit_test(the_block_size_overrides_the_environment),
        cmocka_unit_test(finalizing_restores_the_defaults),
        cmocka_unit_test(an_unknown_name_is_refused_with_the_known_ones),
        cmocka_unit_test(threads_choose_while_others_compute),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
