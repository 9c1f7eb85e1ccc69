/* The drop-in inside another program: its threads, forks, OpenBLAS and failures. */
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "base/drop_in.h"
#include "netlib/fortran.h"
#include "netlib/netlib.h"

static FortranFactor *const potrf[] = {spotrf_, dpotrf_, cpotrf_, zpotrf_};

static bool factors_four_times_identity(FLA_Datatype type, dim_t n)
{
    FortranFactor *const factor = potrf[type_index(type)];
    const Tile A = create_matrix(type, n, n, 4, 0);
    int info = 9;

    factor("L", INT(n), MATRIX(A), &info);

    const bool is_right = info == 0 && holds_in_band(main_diagonal, A, 2) &&
                          holds_in_band(triangle(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG), A, 0);

    free(A.memory);
    return is_right;
}

static bool factors_two_by_two(FLA_Datatype type)
{
    const Tile A = tile_packed(type, 2, 2, (double[8]){0});
    int info = 9;

    for (dim_t k = 0; k < 4; k++)
        tile_put(A, k % 2, k / 2, (Scalar){(double[]){4, 2, 2, 10}[k], 0});
    potrf[type_index(type)]("L", INT(2), MATRIX(A), &info);
    return info == 0 && holds(A, 0, 0, 2) && holds(A, 1, 0, 1) && holds(A, 0, 1, 2) &&
           holds(A, 1, 1, 3);
}

static void *factor_often(void *wrong)
{
    for (int k = 0; k < 10000; k++) {
        if (!factors_two_by_two(all_types[k % 4]) ||
            (k % 2500 == 1 && !factors_four_times_identity(all_types[k / 2500], 300)))
            ++*(atomic_uint *)wrong;
    }
    return NULL;
}

TEST(several_threads_may_call_at_once)
{
    pthread_t threads[8];
    atomic_uint wrong = 0;

    for (size_t k = 0; k < COUNT(threads); k++)
        assert_int_equal(pthread_create(&threads[k], NULL, factor_often, &wrong), 0);
    for (size_t k = 0; k < COUNT(threads); k++)
        pthread_join(threads[k], NULL);
    assert_int_equal(wrong, 0);
}

static void assert_child_succeeds(pid_t child)
{
    int status = -1;

    assert_true(child > 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(both_sides_of_a_fork_go_on)
{
    FOR_EACH_TYPE (type) {
        assert_true(factors_four_times_identity(type, 512));

        const pid_t child = fork();

        if (child == 0) {
            alarm(60);
            _exit(!factors_four_times_identity(type, 512));
        }
        assert_true(factors_four_times_identity(type, 512));
        assert_child_succeeds(child);
    }
}

static atomic_uint factorizations;
static atomic_bool must_stop;

static void *factor_until_stopped(void *wrong)
{
    for (; !must_stop; factorizations++)
        *(bool *)wrong |= !factors_four_times_identity(FLA_DOUBLE, 400);
    return NULL;
}

/* As threadpoolctl does it: save the count, set 1, and restore it. */
TEST(the_thread_count_of_the_programs_openblas_is_never_touched)
{
    void *openblas = dlopen(OPENBLAS_LIBRARY, RTLD_NOW);
    void (*set_threads)(int) = dlsym(openblas, "openblas_set_num_threads");
    int (*get_threads)(void) = dlsym(openblas, "openblas_get_num_threads");
    bool is_wrong = false;
    unsigned surprises = 0;
    pthread_t thread;

    set_threads(2);

    const int before = get_threads();

    assert_int_equal(pthread_create(&thread, NULL, factor_until_stopped, &is_wrong), 0);
    while (factorizations < 20) {
        const int saved = get_threads();

        set_threads(1);
        usleep(100);
        surprises += saved != before || get_threads() != 1;
        set_threads(saved);
        usleep(100);
    }
    must_stop = true;
    pthread_join(thread, NULL);
    assert_false(is_wrong);
    assert_int_equal(surprises, 0);
    assert_int_equal(get_threads(), before);
}

/* The handler and the settings are this program's, so the two share one runtime. */
TEST(a_missing_device_gives_the_answers_and_one_warning)
{
    double a[] = {4, 2, -7, 10};
    double x[] = {7, -7, 2};
    int info = 9;

    restart_with(NULL, NULL, "cuda:999", NULL);
    capture_messages();
    dpotrf_("L", INT(2), a, INT(2), &info);
    dtrsv_("L", "N", "N", INT(2), a, INT(2), x, INT(-2));
    assert_true(factors_four_times_identity(FLA_DOUBLE, 300));
    assert_one_message(FLA_WARNING, "not available");
    assert_int_equal(info, 0);
    assert_memory_equal(a, ((double[]){2, 1, -7, 3}), sizeof a);
    assert_memory_equal(x, ((double[]){2, -7, 1}), sizeof x);

    /* The program's own calls still fail. */
    FLA_Obj A;

    assert_success(FLA_Obj_create(FLA_DOUBLE, 1, 1, 0, 0, &A));
    assert_refused(FLA_Chol(FLA_LOWER_TRIANGULAR, A), FLA_DEVICE_UNAVAILABLE, "not available");
    FLA_Obj_free(&A);
}

static bool refuses_memory;

/* The library's aligned memory comes from here. */
__attribute__((visibility("default"))) int posix_memalign(void **memptr, size_t alignment,
                                                          size_t size)
{
    *memptr =
        refuses_memory ? NULL : aligned_alloc(alignment, divide_up(size, alignment) * alignment);
    return *memptr ? 0 : ENOMEM;
}

TEST(no_memory_for_a_copy_gives_the_answer_and_a_warning)
{
    const double a[] = {2, 1, 0, 4};
    double x[] = {9, 2};

    capture_messages();
    refuses_memory = true;
    dtrmv_("L", "N", "N", INT(2), a, INT(2), x, INT(-1));
    refuses_memory = false;
    assert_one_message(FLA_WARNING, "16 bytes");
    assert_true(x[0] == 38 && x[1] == 4);
}

static double times(const double *a, double x)
{
    dtrmv_("L", "N", "N", INT(1), a, INT(1), &x, INT(1));
    return x;
}

TEST(a_small_call_rounds_to_nearest_in_any_mode)
{
    const double a = 1 + 0x1p-52;

    assert_true(times(&a, a) == 1 + 0x1p-51);
    fesetround(FE_UPWARD);

    const double square = times(&a, a);

    fesetround(FE_TONEAREST);
    assert_true(square == 1 + 0x1p-51);
}

TEST(a_small_call_waits_for_the_programs_tasks)
{
    const Tile A = create_matrix(FLA_DOUBLE, 800, 800, 4, 0);
    const double *last = tile_address(tile_part(A, A.m - 1, A.n - 1, 1, 1));
    FLA_Obj blocks;

    assert_true(times(last, 3) == 12);
    assert_success(
        FLASH_Obj_create_without_buffer(FLA_DOUBLE, A.m, A.n, 1, &(dim_t){100}, &blocks));
    assert_success(FLASH_Obj_attach_buffer(A.memory, 1, A.cs, &blocks));
    FLASH_Queue_begin();
    assert_success(FLASH_Chol(FLA_LOWER_TRIANGULAR, blocks));
    assert_true(times(last, 3) == 6);
    assert_success(FLASH_Queue_end());
    assert_int_equal(*triflame_loop_obstacles(), 0);
    FLASH_Obj_free_without_buffer(&blocks);
    free(A.memory);
}

static void assert_loops_allowed(bool expected)
{
    assert_int_equal(triflame_allows_loops(), expected);
    assert_int_equal(*triflame_loop_obstacles() == 0, expected);
}

TEST(the_obstacles_to_loops_follow_the_settings)
{
    FLA_Obj A;

    assert_loops_allowed(true);
    FLASH_Queue_set_block_size(8);
    assert_loops_allowed(false);
    FLASH_Queue_set_block_size(0);
    assert_success(FLA_Obj_create(FLA_DOUBLE, 1, 1, 0, 0, &A));
    assert_success(FLA_Obj_set_resident(TRUE, A));
    assert_loops_allowed(false);
    FLA_Obj_free(&A);
    assert_loops_allowed(true);
    restart_with("2", "8", "cpu", NULL);
    assert_int_not_equal(*triflame_loop_obstacles(), 0);
    assert_loops_allowed(false);
    restart_with("2", NULL, "cuda:999", NULL);
    assert_loops_allowed(false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAIN(several_threads_may_call_at_once),
        PLAIN(both_sides_of_a_fork_go_on),
        PLAIN(the_thread_count_of_the_programs_openblas_is_never_touched),
        PLAIN(a_missing_device_gives_the_answers_and_one_warning),
        QUEUED(no_memory_for_a_copy_gives_the_answer_and_a_warning),
        PLAIN(a_small_call_rounds_to_nearest_in_any_mode),
        PLAIN(a_small_call_waits_for_the_programs_tasks),
        PLAIN(the_obstacles_to_loops_follow_the_settings),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
