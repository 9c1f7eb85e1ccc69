/* The bound that decides whether an inverse may take variant 3. */
#include "backends/cpu/condition.h"
#include "base/elements.h"
#include "support/testing.h"

enum {
    ORDER = 21,
    STRIDE = 2 * ORDER + 1
};

/* Twice the identity, beside NaN that must not be read. */
static Triangle fresh_triangle(FLA_Datatype type, unsigned layout, FLA_Uplo uplo, FLA_Diag diag)
{
    static double memory[2 * ORDER * STRIDE];
    const Tile by_columns = {memory, 0, ORDER, ORDER, 1 + layout / 2, STRIDE, type, false};
    const Tile tile = layout % 2 ? tile_transposed(by_columns) : by_columns;

    tile_fill(everything, (Scalar){NAN, NAN}, tile);
    tile_fill(triangle(uplo, FLA_UNIT_DIAG), zero, tile);
    if (diag == FLA_NONUNIT_DIAG)
        tile_fill(main_diagonal, (Scalar){2, 0}, tile);
    return (Triangle){tile, uplo, diag};
}

/* In units of the diagonal. An upper triangle is counted from its last corner. */
static void put(const Triangle *L, dim_t i, dim_t j, double size)
{
    const double value = L->diag == FLA_UNIT_DIAG ? -size : -2 * size;

    if (L->uplo == FLA_UPPER_TRIANGULAR) {
        i = ORDER - 1 - i;
        j = ORDER - 1 - j;
    }
    tile_put(L->tile, i, j, is_complex(L->tile.type) ? (Scalar){0, value} : (Scalar){value, 0});
}

static void for_each_place(void (*try_at)(const Triangle *L, dim_t i, dim_t j))
{
    for (unsigned k = 0; k < 4 * 4 * 2 * 2; k++) {
        for (dim_t i = 0; i < ORDER; i++) {
            for (dim_t j = 0; j < i; j++) {
                const Triangle L = fresh_triangle(all_types[k % 4], k / 4 % 4, all_uplos[k / 32],
                                                  all_diags[k / 16 % 2]);

                try_at(&L, i, j);
            }
        }
    }
}

/* Skeel's number is 1 + 2 size. */
static void try_one_entry(const Triangle *L, dim_t i, dim_t j)
{
    put(L, i, j, 14);
    assert_false(may_be_ill_conditioned(L));
    put(L, i, j, 15);
    assert_true(may_be_ill_conditioned(L));
    put(L, i, j, NAN);
    assert_true(may_be_ill_conditioned(L));
}

TEST(every_entry_counts_in_every_layout)
{
    for_each_place(try_one_entry);
}

/* Skeel's number is 1 + 6 size, if row j has an entry of 2. */
static void try_chain(const Triangle *L, dim_t i, dim_t j)
{
    if (j == 0)
        return;
    put(L, j, j / 2, 2);
    put(L, i, j, 4);
    assert_false(may_be_ill_conditioned(L));
    put(L, i, j, 5);
    assert_true(may_be_ill_conditioned(L));
}

TEST(a_row_magnifies_those_that_depend_on_it)
{
    for_each_place(try_chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_entry_counts_in_every_layout),
        cmocka_unit_test(a_row_magnifies_those_that_depend_on_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
