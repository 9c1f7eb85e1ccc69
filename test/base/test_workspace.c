/* The host's large workspace, which waits for the next call. */
#include <malloc.h>

#include "base/workspace.h"
#include "support/testing.h"

enum {
    BYTES = 8 << 20
};

static void memory_is_reused_by_one_caller_at_a_time(void **state)
{
    char *first = acquire_host_workspace(BYTES);

    (void)state;
    assert_non_null(first);
    assert_int_equal((uintptr_t)first % 64, 0);
    memset(first, 7, BYTES);
    release_host_workspace(first);

    char *again = acquire_host_workspace(BYTES / 2);
    char *other = acquire_host_workspace(BYTES / 2);

    assert_ptr_equal(again, first);
    assert_int_equal(again[BYTES / 2 - 1], 7);
    assert_non_null(other);
    assert_ptr_not_equal(other, again);
    release_host_workspace(again);
    release_host_workspace(other);
    release_host_workspace(NULL);
    assert_null(acquire_host_workspace(SIZE_MAX / 2));
}

static size_t bytes_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();

    return heap.uordblks + heap.hblkhd;
}

static void finalizing_frees_what_was_kept(void **state)
{
    const size_t before = bytes_in_use();

    (void)state;
    release_host_workspace(acquire_host_workspace(BYTES));
    if (bytes_in_use() == before)
        skip_because("this allocator does not count its memory");
    assert_true(bytes_in_use() >= before + BYTES);
    FLA_Finalize();
    assert_true(bytes_in_use() < before + BYTES / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finalizing_frees_what_was_kept),
        cmocka_unit_test(memory_is_reused_by_one_caller_at_a_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
