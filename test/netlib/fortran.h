/* What the tests of the drop-in share: arguments as Fortran passes them, and the host's xerbla_. */
#ifndef TRIFLAME_TEST_NETLIB_FORTRAN_H
#define TRIFLAME_TEST_NETLIB_FORTRAN_H

#include "base/elements.h"
#include "support/testing.h"

#define INT(value)          (&(const int){(int)(value)})
#define MATRIX(tile)        tile_address(tile), INT((tile).cs)
#define SCALAR(type, value) ((const Number[]){number_as(type, (Scalar){value, 0})})

#define FOR_EACH_TYPE(type)                                                                        \
    for (FLA_Datatype type = FLA_FLOAT; (type) <= FLA_DOUBLE_COMPLEX; (type)++)

static struct {
    unsigned count;
    char name[16];
    int position;
} complaint;

__attribute__((visibility("default"))) void xerbla_(const char *name, const int *position,
                                                    size_t length);

/* Each test program is one file, so this is defined once. */
void xerbla_(const char *name, const int *position, size_t length)
{
    complaint.count++;
    complaint.position = *position;
    snprintf(complaint.name, sizeof complaint.name, "%.*s|", (int)length, name);
}

/* There must have been one call of xerbla_. The bar marks the end of the name's hidden length. */
static inline void assert_complaint(const char *name_and_bar, int position)
{
    const unsigned count = complaint.count;

    complaint.count = 0;
    assert_int_equal(count, 1);
    assert_string_equal(complaint.name, name_and_bar);
    assert_int_equal(complaint.position, position);
}

/* One diagonal value, and another everywhere else, the two spare rows included. Free its memory. */
static inline Tile create_matrix(FLA_Datatype type, dim_t m, dim_t n, double diagonal, double rest)
{
    const Tile array = tile_packed(type, m + 2, n, malloc((m + 2) * n * type_size(type)));
    const Tile A = tile_part(array, 0, 0, m, n);

    assert_non_null(array.memory);
    tile_fill(everything, (Scalar){rest, 0}, array);
    tile_fill(main_diagonal, (Scalar){diagonal, 0}, A);
    return A;
}

static inline bool holds(Tile A, dim_t i, dim_t j, double expected)
{
    const Scalar found = tile_get(A, i, j);

    return isnan(expected) ? isnan(found.real) : found.real == expected && found.imag == 0;
}

static inline bool holds_in_band(Band band, Tile A, double expected)
{
    for (dim_t j = 0; j < A.n; j++) {
        const RowRange range = rows_in_band(band, j, 0, A.m);

        for (dim_t i = range.first; i < range.end; i++) {
            if (!holds(A, i, j, expected))
                return false;
        }
    }
    return true;
}

static inline int with_default_blocks(void **state)
{
    (void)state;
    restart_with("2", NULL, "cpu", NULL);
    return 0;
}

static inline int in_blocks_of_two(void **state)
{
    (void)state;
    restart_with("2", "2", "cpu", NULL);
    return 0;
}

static inline int with_no_complaint(void **state)
{
    const unsigned count = complaint.count;

    (void)state;
    complaint.count = 0;
    FLA_Finalize();
    return count == 0 ? 0 : -1;
}

#define PLAIN(test) cmocka_unit_test_setup_teardown(test, with_default_blocks, with_no_complaint)
#define QUEUED(test)                                                                               \
    {                                                                                              \
#test " (queued)", test, in_blocks_of_two, with_no_complaint, NULL                         \
    }
#define BOTH(test) PLAIN(test), QUEUED(test)

#endif
