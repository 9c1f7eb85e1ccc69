/* Writing files, and what becomes of the file that was there. */
#include <fcntl.h>
#include <fenv.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "io/scratch.h"

static const char row_as_text[] = "%%MatrixMarket matrix array integer general\n1 2\n7\n-8\n";

static FLA_Error write_row(const char *path)
{
    int numbers[] = {7, -8};
    Base base;

    return FLA_Obj_write_file(path, object_over(tile_packed(FLA_INT, 1, 2, numbers), &base));
}

static void assert_holds(const char *path, const char *expected)
{
    char text[256];
    glob_t leftovers;

    load_file(path, text, sizeof text);
    assert_string_equal(text, expected);
    assert_int_equal(glob("*.part", 0, NULL, &leftovers), GLOB_NOMATCH);
}

/* Row-major, with numbers of all sizes that need every digit. */
static FLA_Obj awkward_matrix(FLA_Datatype type)
{
    const double special[] = {-0.0, INFINITY, DBL_TRUE_MIN, FLT_TRUE_MIN, -FLT_MAX};
    uint64_t seed = 1;
    FLA_Obj A;

    assert_success(FLA_Obj_create(type, 7, 5, 5, 1, &A));
    for (dim_t k = 0; k < 35; k++) {
        const double real = ldexp(random_signed(&seed), (int)random_below(&seed, 200) - 100);

        tile_put(tile_of(A), k % 7, k / 7,
                 (Scalar){k < COUNT(special) ? special[k] : real, random_signed(&seed)});
    }
    return A;
}

static void assert_round_trip(const char *path, FLA_Obj written, FLA_Obj A)
{
    const FLA_Datatype type = FLA_Obj_datatype(A);
    const FLA_Datatype wide = is_complex(type) ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE;
    FLA_Obj B;

    assert_success(FLA_Obj_write_file(path, written));
    assert_success(FLA_Obj_read_file(path, &B));
    assert_int_equal(FLA_Obj_datatype(B), strcasestr(path, ".npy") ? type : wide);
    assert_true(FLA_Obj_is_conformal_to(FLA_NO_TRANSPOSE, A, B));
    for (dim_t k = 0; k < A.m * A.n; k++) {
        const Number a = number_as(type, tile_get(tile_of(A), k % A.m, k / A.m));
        const Number b = number_as(type, tile_get(tile_of(B), k % A.m, k / A.m));

        assert_memory_equal(&a, &b, type_size(type));
    }
    assert_success(FLA_Obj_free(&B));
}

TEST(every_bit_survives_a_round_trip)
{
    static const char *const paths[] = {"A.mtx", "A.NPY", "A.mtx.gz", "A.npy.gz",
                                        "A.mm",  "A",     "A.csv",    "A.CSV.gz"};

    for (size_t k = 0; k < COUNT(all_types) * COUNT(paths); k++) {
        const char *path = paths[k / COUNT(all_types)];
        FLA_Obj A = awkward_matrix(all_types[k % COUNT(all_types)]);
        FLA_Obj H;

        assert_success(FLASH_Obj_create_hier_copy_of_flat(A, 1, &(dim_t){3}, &H));
        assert_round_trip(path, A, A);
        assert_round_trip(path, H, A);
        assert_round_trip(path, part(A, 1, 2, 4, 3), part(A, 1, 2, 4, 3));
        if (!strcasestr(path, ".csv"))
            assert_round_trip(path, part(A, 0, 0, 0, 3), part(A, 0, 0, 0, 3));
        else
            assert_refused(FLA_Obj_write_file(path, part(A, 0, 0, 0, 3)), FLA_INVALID_VALUE,
                           "no entries");
        FLASH_Obj_free(&H);
        assert_success(FLA_Obj_free(&A));
    }
}

TEST(the_extension_picks_the_format)
{
    char bytes[256];

    assert_success(write_row("row.mtx"));
    assert_holds("row.mtx", row_as_text);
    assert_success(write_row("row.mtx.gz"));
    load_file("row.mtx.gz", bytes, sizeof bytes);
    assert_memory_equal(bytes, "\x1f\x8b", 2);

    assert_success(write_row("row.npy"));
    assert_int_equal(load_file("row.npy", bytes, sizeof bytes), 128 + 2 * sizeof(int));
    assert_memory_equal(bytes, "\x93NUMPY\x01\x00\x76\x00{'descr': '", 21);
    assert_non_null(strstr(bytes + 21, "i4', 'fortran_order': True, 'shape': (1, 2), }   "));
    assert_int_equal(bytes[127], '\n');
    assert_reads_as("row.npy", FLA_DOUBLE, 1, 2, "7 -8");

    assert_success(write_row("row.csv"));
    assert_holds("row.csv", "7.0,-8.0\n");

    assert_refused(write_row("row.xlsx"), FLA_INVALID_VALUE, "row.xlsx: the extension names no");
    assert_int_not_equal(access("row.xlsx", F_OK), 0);
}

TEST(a_failed_write_leaves_the_old_file_whole)
{
    struct rlimit before;

    make_text("old.mtx", "precious");
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_IGN);
    capture_messages();
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, before.rlim_max}), 0);

    const FLA_Error status = write_row("old.mtx");

    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_status(status, FLA_FILE_ERROR);
    assert_one_message(FLA_FILE_ERROR, "old.mtx: cannot write: File too large");
    assert_holds("old.mtx", "precious");
}

static mode_t mode_of(const char *path)
{
    struct stat facts;

    assert_int_equal(lstat(path, &facts), 0);
    return facts.st_mode;
}

TEST(a_new_file_obeys_the_umask_and_an_old_one_keeps_its_mode)
{
    const mode_t before = umask(027);

    assert_success(write_row("mode.mtx"));
    assert_int_equal(mode_of("mode.mtx"), S_IFREG | 0640);
    assert_int_equal(chmod("mode.mtx", 0604), 0);
    assert_success(write_row("mode.mtx"));
    assert_int_equal(mode_of("mode.mtx"), S_IFREG | 0604);
    umask(before);
}

TEST(a_link_is_written_through)
{
    assert_int_equal(mkdir("folder", 0700), 0);
    assert_int_equal(symlink("folder/middle", "link.mtx"), 0);
    assert_int_equal(symlink("end", "folder/middle"), 0);
    for (int existed = 0; existed < 2; existed++) {
        assert_success(write_row("link.mtx"));
        assert_true(S_ISLNK(mode_of("link.mtx")) && S_ISLNK(mode_of("folder/middle")));
        assert_holds("folder/end", row_as_text);
        make_text("folder/end", "old");
    }
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_refused(write_row("loop"), FLA_FILE_ERROR, "Too many levels of symbolic links");
}

TEST(a_fifo_is_written_directly)
{
    char text[256] = "";

    assert_int_equal(mkfifo("fifo", 0600), 0);

    const int reader = open("fifo", O_RDONLY | O_NONBLOCK);

    assert_success(write_row("fifo"));
    assert_true(S_ISFIFO(mode_of("fifo")));
    assert_int_equal(read(reader, text, sizeof text - 1), strlen(row_as_text));
    assert_string_equal(text, row_as_text);
    close(reader);
}

TEST(an_open_descriptor_keeps_its_position)
{
    const int log = open("log", O_WRONLY | O_CREAT, 0600);
    char path[32];
    char expected[256];

    snprintf(path, sizeof path, "/dev/fd/%d", log);
    snprintf(expected, sizeof expected, "<%s>", row_as_text);
    assert_int_equal(write(log, "<", 1), 1);
    assert_success(write_row(path));
    assert_int_equal(write(log, ">", 1), 1);
    assert_holds("log", expected);
    close(log);
}

TEST(bad_arguments_are_named)
{
    assert_refused(write_row("absent/A.mtx"), FLA_FILE_ERROR, "A.mtx: cannot write: No such file");
    assert_refused(write_row(""), FLA_FILE_ERROR, "cannot write: No such file");
    assert_refused(write_row("./"), FLA_FILE_ERROR, "cannot write: Is a directory");
    assert_refused(write_row(NULL), FLA_NULL_POINTER, "FLA_Obj_write_file: path is NULL");
    assert_refused(FLA_Obj_write_file("A.mtx", (FLA_Obj){0}), FLA_UNINITIALIZED_OBJECT, "A is");
}

TEST(the_callers_arithmetic_changes_nothing)
{
    const double tenths[] = {0.1, 0.3, 0.7, -0.1, -0.3, -0.7};
    FLA_Obj A;
    FLA_Obj B;

    assert_success(FLA_Obj_create(FLA_DOUBLE, COUNT(tenths), 1, 0, 0, &A));
    memcpy(FLA_DOUBLE_PTR(A), tenths, sizeof tenths);
    make_text("huge.mtx", "%%MatrixMarket matrix array real general\n1 1\n1e999\n");
    fesetround(FE_UPWARD);
    feenableexcept(FE_OVERFLOW);
    assert_refused(FLA_Obj_read_file("huge.mtx", &B), FLA_MALFORMED_FILE, "line 3");
    assert_success(FLA_Obj_write_file("A.mtx", A));
    assert_success(FLA_Obj_read_file("A.mtx", &B));
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetenv(FE_DFL_ENV);
    assert_memory_equal(FLA_DOUBLE_PTR(B), tenths, sizeof tenths);
    FLA_Obj_free(&A);
    FLA_Obj_free(&B);
}

TEST(a_format_can_be_given_and_found)
{
    FLA_File_format found = 0;
    FLA_Obj A;
    FLA_Obj B;
    char start[8];

    assert_success(FLA_Obj_create(FLA_DOUBLE, 2, 2, 0, 0, &A));
    assert_success(FLA_Set_to_identity(A));
    for (FLA_File_format format = FLA_FILE_MARKET; format <= FLA_FILE_NPY_1D; format++) {
        for (FLA_Bool compress = FALSE; compress <= TRUE; compress++) {
            FILE *file = NULL;

            assert_success(FLA_Obj_write_file_as("x.dat", format, compress, part(A, 0, 1, 2, 1)));
            assert_reads_as("x.dat", FLA_DOUBLE, 2, 1, "0 1");
            assert_success(FLA_Obj_read_file_and_format("x.dat", &B, &found));
            assert_int_equal(found, format);
            assert_non_null(file = fopen("x.dat", "r"));
            assert_int_equal(fread(start, 1, 1, file), 1);
            assert_int_equal(start[0] == '\x1f', compress);
            fclose(file);
            FLA_Obj_free(&B);
        }
    }
    assert_refused(FLA_Obj_write_file_as("x", 0, FALSE, A), FLA_INVALID_VALUE, "format is 0");
    assert_refused(FLA_Obj_write_file_as("x", FLA_FILE_NPY_1D, FALSE, A), FLA_OBJECT_NOT_VECTOR,
                   "A has 2 columns");
    assert_refused(FLA_Obj_read_file_and_format("x.dat", &B, NULL), FLA_NULL_POINTER,
                   "format is NULL");
    FLA_Obj_free(&A);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bit_survives_a_round_trip),
        cmocka_unit_test(the_callers_arithmetic_changes_nothing),
        cmocka_unit_test(the_extension_picks_the_format),
        cmocka_unit_test(a_format_can_be_given_and_found),
        cmocka_unit_test(a_failed_write_leaves_the_old_file_whole),
        cmocka_unit_test(a_new_file_obeys_the_umask_and_an_old_one_keeps_its_mode),
        cmocka_unit_test(a_link_is_written_through),
        cmocka_unit_test(a_fifo_is_written_directly),
        cmocka_unit_test(an_open_descriptor_keeps_its_position),
        cmocka_unit_test(bad_arguments_are_named),
    };

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
