/* Several outputs take their places together, or leave every old file as it was. */
#include <errno.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/output.h"
#include "scratch.h"

enum {
    FILES = 4
};

static const char *const names[FILES] = {"a", "b", "c", "d"};
static bool can_exchange;

/* Stands in for the C library's, to act as a file system that cannot exchange two files. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    errno = EINVAL;
    return can_exchange ? (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags) : -1;
}

static void assert_holds(const char *path, const char *text)
{
    char found[16];

    load_file(path, found, sizeof found);
    assert_string_equal(found, text);
}

/* Every file but the second exists. A folder then takes the place of one, unless that is FILES. */
static void replace_all_but(size_t blocked)
{
    Check checks[FILES];
    Output outputs[FILES];
    Output *const all[FILES] = {&outputs[0], &outputs[1], &outputs[2], &outputs[3]};

    for (size_t k = 0; k < FILES; k++) {
        if (k != 1)
            make_text(names[k], "old");
        checks[k] = check_call(names[k]);
        output_open(&outputs[k], &checks[k], names[k], false);
        output_printf(&outputs[k], "new");
        output_finish(&outputs[k]);
    }
    if (blocked < FILES) {
        unlink(names[blocked]);
        assert_int_equal(mkdir(names[blocked], S_IRWXU), 0);
        capture_messages();
    }
    assert_int_equal(replace_together(all, FILES), blocked == FILES);
    if (blocked < FILES)
        assert_one_message(FLA_FILE_ERROR, "cannot write: Is a directory");
    for (size_t k = 0; k < FILES; k++)
        output_discard(&outputs[k]);
}

TEST(all_files_are_replaced_or_none)
{
    for (size_t trial = 0; trial < 2 * (size_t)(FILES + 1); trial++) {
        const size_t blocked = trial / 2;
        glob_t left;

        can_exchange = trial % 2;
        replace_all_but(blocked);
        for (size_t k = 0; k < FILES; k++) {
            if (k == blocked)
                assert_int_equal(rmdir(names[k]), 0);
            else if (k != 1 || blocked == FILES)
                assert_holds(names[k], blocked == FILES ? "new" : "old");
            else
                assert_int_equal(access(names[k], F_OK), -1);
            unlink(names[k]);
        }
        assert_int_equal(glob("*", 0, NULL, &left), GLOB_NOMATCH);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_files_are_replaced_or_none)};

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
