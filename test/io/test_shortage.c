/* Reading and writing files with each allocation failing in turn. */
#include <glob.h>

#include "io/scratch.h"
#include "support/shortage.h"

static const char symmetric[] = "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 5\n";

/* The paths to read and to write. */
static void convert(void *context)
{
    const char *const *paths = context;
    char text[16];
    glob_t leftovers;
    FLA_Obj A;

    make_text(paths[1], "precious");
    capture_messages();
    shortage_begin();

    FLA_Error status = FLA_Obj_read_file(paths[0], &A);

    if (status == FLA_SUCCESS) {
        status = FLA_Obj_write_file(paths[1], A);
        FLA_Obj_free(&A);
    }
    shortage_end();
    assert_int_equal(glob("*.part", 0, NULL, &leftovers), GLOB_NOMATCH);
    if (shortage_has_struck()) {
        assert_status(status, FLA_OUT_OF_MEMORY);
        assert_one_message(FLA_OUT_OF_MEMORY, "A.");
        load_file(paths[1], text, sizeof text);
        assert_string_equal(text, "precious");
    } else {
        assert_success(status);
        assert_reads_as(paths[1], FLA_DOUBLE, 2, 2, "0 5 5 0");
    }
}

TEST(each_failure_is_reported_and_spares_the_old_file)
{
    const char *paths[] = {"A.mtx", "A.npy", "A.mtx.gz", "A.csv", "A.mm"};

    make_text(paths[0], symmetric);
    for (size_t k = 0; k + 1 < COUNT(paths); k++)
        assert_true(for_each_failed_allocation(convert, paths + k) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_is_reported_and_spares_the_old_file),
    };

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
