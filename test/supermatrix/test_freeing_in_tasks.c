/* A task must not take away an object that its region uses, but may free any other. */
#include <sched.h>
#include <stdatomic.h>

#include "base/object.h"
#include "supermatrix/sched/scheduler.h"
#include "support/machines.h"

enum {
    ORDER = 8
};

typedef enum Way {
    FREE,
    FREE_WITHOUT_BUFFER,
    FLASH_FREE,
    FLASH_FREE_WITHOUT_BUFFER,
    ATTACH,
    FLASH_ATTACH,
    ATTACH_ON_DEVICE,
    WAYS
} Way;

/* The arguments of a task. */
typedef struct Attempt {
    FLA_Obj *object; /* or NULL for the task's own block */
    Way way;
    FLASH_Kernel inner; /* to make the attempt in a task of this task's, on `inner_block` */
    FLA_Obj inner_block;
} Attempt;

static atomic_uint refusals, other_messages, tasks_run, tasks_on_workers;

static void count_message(FLA_Error code, const char *message, void *context)
{
    (void)context;
    if (code == FLA_INVALID_VALUE && strstr(message, "is in use by this task or its region"))
        refusals++;
    else
        other_messages++;
}

static void take_away(Way way, FLA_Obj *A)
{
    static double other[ORDER * ORDER];

    if (way == FREE)
        FLA_Obj_free(A);
    else if (way == FREE_WITHOUT_BUFFER)
        FLA_Obj_free_without_buffer(A);
    else if (way == FLASH_FREE)
        FLASH_Obj_free(A);
    else if (way == FLASH_FREE_WITHOUT_BUFFER)
        FLASH_Obj_free_without_buffer(A);
    else if (way == ATTACH)
        FLA_Obj_attach_buffer(other, 1, ORDER, A);
    else if (way == FLASH_ATTACH)
        FLASH_Obj_attach_buffer(other, 1, ORDER, A);
    else
        FLA_Obj_attach_cuda_buffer(other, 1, ORDER, NULL, A);
}

static FLA_Error attempt(const FLA_Obj blocks[], const void *arguments)
{
    const Attempt *given = arguments;
    const Attempt nested = {given->object, given->way, NULL, {0}};
    FLA_Obj own = blocks[0];

    if (given->inner)
        FLASH_Kernel_submit(given->inner, &given->inner_block, &nested, sizeof nested, 0);
    else
        take_away(given->way, given->object ? given->object : &own);
    tasks_on_workers += this_thread() != 0;
    tasks_run++;
    return FLA_SUCCESS;
}

/* NOLINTBEGIN(readability-non-const-parameter) */
static FLA_Error attempt_on_cuda(const FLA_Obj blocks[], const void *arguments,
                                 struct CUstream_st *stream, FLA_Error *status)
{
    (void)stream, (void)status;
    return attempt(blocks, arguments);
}
/* NOLINTEND(readability-non-const-parameter) */

static FLASH_Kernel kernel_of(FLASH_Cpu_function function)
{
    FLASH_Kernel kernel = NULL;

    assert_success(
        FLASH_Kernel_create("free", 1, &(FLASH_Access){FLASH_ACCESS_READ}, function, &kernel));
    refusals = other_messages = tasks_run = tasks_on_workers = 0;
    FLA_Error_handler_set(count_message, NULL);
    return kernel;
}

static void assert_refusals(unsigned count)
{
    FLA_Error_handler_set(NULL, NULL);
    assert_int_equal(refusals, count);
    assert_int_equal(other_messages, 0);
}

static FLA_Obj ones(dim_t depth)
{
    FLA_Obj A;

    assert_success(FLASH_Obj_create(FLA_DOUBLE, ORDER, ORDER, depth, &(dim_t){ORDER / 2}, &A));
    assert_success(FLASH_Set(FLA_ONE, A));
    return A;
}

static void assert_all_are(FLA_Obj A, double value)
{
    double found[ORDER * ORDER];

    assert_success(FLASH_Copy_hier_to_buffer(0, 0, A, ORDER, ORDER, found, 1, ORDER));
    for (size_t k = 0; k < COUNT(found); k++)
        assert_true(found[k] == value);
}

/* The region uses a flat matrix, a hierarchy, and one that lies over another's memory. */
static void attempt_every_way(FLASH_Kernel kernel, bool leaves_it_to_workers)
{
    FLA_Obj A[] = {ones(0), ones(1), ones(0), {0}, ones(0)};
    FLA_Obj *const objects[] = {&A[0], &A[1], &A[2], &A[3], &A[4], NULL};
    FLA_Obj unused = ones(0);
    unsigned submitted = 0;

    assert_success(
        FLASH_Obj_create_without_buffer(FLA_DOUBLE, ORDER, ORDER, 1, &(dim_t){ORDER / 2}, &A[3]));
    assert_success(FLASH_Obj_attach_buffer(FLA_Obj_buffer_at_view(A[2]), 1, ORDER, &A[3]));
    FLASH_Queue_begin();
    assert_success(FLASH_Scal(FLA_TWO, A[0]));
    assert_success(FLASH_Scal(FLA_TWO, A[1]));
    assert_success(FLASH_Scal(FLA_TWO, A[3]));
    for (unsigned k = 0; k < 2 * COUNT(objects) * WAYS; k++) {
        const Attempt arguments = {objects[k / 2 / WAYS], k / 2 % WAYS, k % 2 ? kernel : NULL,
                                   unused};

        assert_success(FLASH_Kernel_submit(kernel, &A[4], &arguments, sizeof arguments, 1));
        submitted++;
    }
    while (leaves_it_to_workers && tasks_run < submitted * 3 / 2)
        sched_yield();
    assert_success(FLASH_Queue_end());
    assert_refusals(submitted);
    for (size_t k = COUNT(A); k-- > 0;) {
        assert_all_are(A[k], k == 4 ? 1 : 2);
        (k == 3 ? FLASH_Obj_free_without_buffer : FLASH_Obj_free)(&A[k]);
    }
    assert_success(FLA_Obj_free(&unused));
    assert_success(FLASH_Kernel_free(&kernel));
}

TEST(a_task_on_the_caller_cannot_free_what_its_region_uses)
{
    use_test_devices(0, "1", NULL);
    attempt_every_way(kernel_of(attempt), false);
    assert_int_equal(tasks_on_workers, 0);
}

TEST(a_task_on_a_worker_cannot_free_what_its_region_uses)
{
    use_test_devices(0, "3", NULL);
    attempt_every_way(kernel_of(attempt), true);
    assert_int_equal(tasks_on_workers, tasks_run);
}

static void a_task_on_a_device_cannot_free_what_its_region_uses(void **state)
{
    use_machine(state);

    FLASH_Kernel kernel = kernel_of(attempt);

    assert_success(FLASH_Kernel_set_cuda_function(kernel, attempt_on_cuda));
    attempt_every_way(kernel, false);
}

TEST(a_function_that_runs_at_once_cannot_free_its_operand)
{
    use_test_devices(0, "1", NULL);

    FLASH_Kernel kernel = kernel_of(attempt);
    FLA_Obj A = ones(0);

    FLASH_Queue_disable();
    for (Way way = FREE; way < WAYS; way++)
        assert_success(
            FLASH_Kernel_submit(kernel, &A, &(Attempt){&A, way, NULL, {0}}, sizeof(Attempt), 1));
    FLASH_Queue_enable();
    assert_refusals(WAYS);
    assert_all_are(A, 1);
    assert_success(FLA_Obj_free(&A));
    assert_success(FLASH_Kernel_free(&kernel));
}

/* Frees a copy of its block, an object that it lays over its block, and the one it is handed. */
static FLA_Error free_its_own(const FLA_Obj blocks[], const void *handed)
{
    FLA_Obj copy;
    FLA_Obj alias;

    FLA_Obj_create_copy_of(FLA_NO_TRANSPOSE, blocks[0], &copy);
    FLA_Obj_free(&copy);
    FLASH_Obj_create_without_buffer(FLA_DOUBLE, ORDER, ORDER, 1, &(dim_t){2}, &alias);
    FLASH_Obj_attach_buffer(FLA_Obj_buffer_at_view(blocks[0]), 1, ORDER, &alias);
    FLASH_Obj_attach_buffer(FLA_Obj_buffer_at_view(blocks[0]), ORDER, 1, &alias);
    FLASH_Obj_free(&alias); /* the one refusal, since the buffer is the block's */
    FLASH_Obj_free_without_buffer(&alias);
    return alias.base ? FLA_FAILURE : FLA_Obj_free(*(FLA_Obj *const *)handed);
}

TEST(a_task_may_free_what_its_region_does_not_use)
{
    use_test_devices(0, "2", NULL);

    FLASH_Kernel kernel = kernel_of(free_its_own);
    FLA_Obj A = ones(0);
    FLA_Obj workspace = ones(0);
    FLA_Obj *handed = &workspace;

    FLASH_Queue_begin();
    assert_success(FLASH_Kernel_submit(kernel, &A, &handed, sizeof(FLA_Obj *), 1));
    assert_success(FLASH_Queue_end());
    assert_refusals(1);
    assert_null(workspace.base);
    assert_success(FLA_Obj_free(&A));
    assert_success(FLASH_Kernel_free(&kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_on_the_caller_cannot_free_what_its_region_uses),
        cmocka_unit_test(a_task_on_a_worker_cannot_free_what_its_region_uses),
        ON_BOTH_CARDS(a_task_on_a_device_cannot_free_what_its_region_uses),
        cmocka_unit_test(a_function_that_runs_at_once_cannot_free_its_operand),
        cmocka_unit_test(a_task_may_free_what_its_region_does_not_use),
    };

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    FLA_Finalize();
    return failures;
}
