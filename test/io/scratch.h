/* What the tests of files share: an empty working folder, and files made from bytes. */
#ifndef TRIFLAME_TEST_IO_SCRATCH_H
#define TRIFLAME_TEST_IO_SCRATCH_H

#include <ftw.h>

#include "base/elements.h"
#include "base/object.h"
#include "support/testing.h"

static inline int enter_scratch(void **state)
{
    const char *parent = getenv("TMPDIR");
    char *folder = NULL;

    if (asprintf(&folder, "%s/triflame-XXXXXX", parent ? parent : "/tmp") < 0)
        return -1;
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static inline int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *at)
{
    (void)facts, (void)kind, (void)at;
    return remove(path);
}

static inline int leave_scratch(void **state)
{
    const int status = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

    free(*state);
    return status;
}

static inline void make_file(const char *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "w");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}

static inline void make_text(const char *path, const char *text)
{
    make_file(path, text, strlen(text));
}

/* The start of a file, as a string too. Returns its length. */
static inline size_t load_file(const char *path, char *bytes, size_t capacity)
{
    FILE *file = fopen(path, "r");

    assert_non_null(file);

    const size_t count = fread(bytes, 1, capacity - 1, file);

    bytes[count] = '\0';
    assert_int_equal(fclose(file), 0);
    return count;
}

/* `values` go row by row, as in "1 2.5+3i", and must match exactly. */
static inline void assert_reads_as(const char *path, FLA_Datatype type, dim_t m, dim_t n,
                                   const char *values)
{
    FLA_Obj A;

    assert_success(FLA_Obj_read_file(path, &A));
    assert_int_equal(FLA_Obj_datatype(A), type);
    assert_int_equal(FLA_Obj_length(A), m);
    assert_int_equal(FLA_Obj_width(A), n);
    assert_int_equal(FLA_Obj_row_stride(A), 1);
    for (dim_t k = 0; k < m * n; k++) {
        const Scalar x = tile_get(tile_of(A), k / n, k % n);
        char *end = NULL;
        const double real = strtod(values, &end);
        const double imag = *end == '+' || *end == '-' ? strtod(end, &end) : 0;

        if (end == values || (x.real != real && !(isnan(x.real) && isnan(real))) || x.imag != imag)
            fail_msg("%s: element %lu is %.17g%+.17gi, not \"%.30s\"", path, k, x.real, x.imag,
                     values);
        values = end + (*end == 'i');
    }
    assert_success(FLA_Obj_free(&A));
}

static inline void assert_unreadable(const char *path, FLA_Error code, const char *words)
{
    FLA_Obj A = FLA_TWO;

    assert_refused(FLA_Obj_read_file(path, &A), code, words);
    assert_true(FLA_Obj_is(A, FLA_TWO));
}

#endif
