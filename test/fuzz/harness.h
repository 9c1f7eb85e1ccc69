/*
 * What must hold of any bytes, beside the sanitizers' silence: a reader either refuses them with
 * one line of printable text, or gives a matrix that is the same after being written and read.
 * The sparse reader agrees with the dense one.
 */
#ifndef TRIFLAME_TEST_FUZZ_HARNESS_H
#define TRIFLAME_TEST_FUZZ_HARNESS_H

#undef NDEBUG
#include <assert.h>
#include <ctype.h>
#include <stdint.h>
#include <sys/mman.h>

#include "base/elements.h"
#include "base/leaves.h"
#include "base/sparse.h"
#include "io/formats.h"

enum {
    MOST_TO_COMPARE = 256 /* elements */
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

static void count_message(FLA_Error code, const char *message, void *count)
{
    assert(code == FLA_MALFORMED_FILE || code == FLA_SIZE_TOO_LARGE || code == FLA_OUT_OF_MEMORY);
    for (const char *c = message; *c; c++)
        assert(!iscntrl((unsigned char)*c));
    ++*(unsigned *)count;
}

/* Empties a file in memory, and gives its path. */
static const char *blank_file(int *descriptor)
{
    static int file = -1;
    static char path[32];

    if (file < 0) {
        file = memfd_create("matrix", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    assert(ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0);
    *descriptor = file;
    return path;
}

static bool same_number(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static void check_round_trip(FileMatrix array)
{
    const FLA_Obj A = array.matrix;
    int descriptor = -1;
    const char *path = blank_file(&descriptor);
    FileMatrix back;

    assert(FLA_Obj_write_file_as(path, array.format, FALSE, A) == FLA_SUCCESS);
    assert(FLA_Obj_read_file_and_format(path, &back.matrix, &back.format) == FLA_SUCCESS);
    assert(back.format == array.format && back.matrix.m == A.m && back.matrix.n == A.n);
    for (dim_t k = 0; k < A.m * A.n; k++) {
        const Scalar a = tile_get(tile_of(A), k % A.m, k / A.m);
        const Scalar b = tile_get(tile_of(back.matrix), k % A.m, k / A.m);

        assert(same_number(a.real, b.real) && same_number(a.imag, b.imag));
    }
    FLA_Obj_free(&back.matrix);
}

static void check_same_elements(const Sparse *S, Tile A)
{
    dim_t nonzeros = 0;

    assert(S->datatype == A.type && S->m == A.m && S->n == A.n);
    for (dim_t k = 0; k < A.m * A.n; k++) {
        const Scalar a = tile_get(A, k % A.m, k / A.m);
        const Scalar s = sparse_at(S, k % A.m, k / A.m);

        /* Adding 0 drops the sign of a zero, which a sparse matrix does not keep. */
        assert(same_number(a.real + 0, s.real + 0) && same_number(a.imag + 0, s.imag + 0));
        nonzeros += !is_zero(a);
    }
    assert(S->starts[S->m] == nonzeros);
}

static bool lacks_room(FLA_Error status)
{
    return status == FLA_SIZE_TOO_LARGE || status == FLA_OUT_OF_MEMORY;
}

/* `dense` is NULL unless there is a matrix to compare with. */
static void check_sparse(const char *path, FLA_Error dense_status, const FLA_Obj *dense)
{
    unsigned messages = 0;
    FLA_Sparse S = NULL;

    FLA_Error_handler_set(count_message, &messages);

    const FLA_Error status = FLA_Sparse_read_file(path, &S);

    assert(messages == (S ? 0 : 1));
    assert(status == dense_status || lacks_room(status) || lacks_room(dense_status));
    if (S && dense)
        check_same_elements(S, tile_of(*dense));
    FLA_Sparse_free(&S);
}

/* `options` follow the path. */
static void try_bytes(const void *bytes, size_t count, const char *options)
{
    int descriptor = -1;
    char path[128];
    unsigned messages = 0;
    FileMatrix array = {0};

    snprintf(path, sizeof path, "%s%s", blank_file(&descriptor), options);
    assert(write(descriptor, bytes, count) == (ssize_t)count);
    FLA_Error_handler_set(count_message, &messages);

    const FLA_Error status = FLA_Obj_read_file_and_format(path, &array.matrix, &array.format);
    const bool accepted = status == FLA_SUCCESS;
    const bool is_small = accepted && array.matrix.m * array.matrix.n <= MOST_TO_COMPARE;

    assert(messages == (accepted ? 0 : 1));
    check_sparse(path, status, is_small ? &array.matrix : NULL);
    FLA_Error_handler_set(NULL, NULL);
    if (is_small)
        check_round_trip(array);
    if (is_object(array.matrix))
        FLA_Obj_free(&array.matrix);
}

#endif
