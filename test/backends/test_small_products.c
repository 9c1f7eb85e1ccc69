/* The vector kernels of small products, in each instruction set that this processor has. */
#include <sys/mman.h>
#include <unistd.h>

#include "backends/cpu/simd/kernels.h"
#include "base/elements.h"
#include "support/reference.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

enum {
    ARRAY_BYTES = 1 << 17, /* a multiple of any page size */
    UNTOUCHED = 0xff       /* bytes that make a NaN */
};

/* Each of a product's three arrays lies between pages that cannot be touched. */
static char *arrays[3];

typedef struct Trial {
    SmallKernel *kernel;
    FLA_Datatype type;
    uint64_t seed;
} Trial;

static int map_arrays(void **state)
{
    (void)state;
    for (size_t k = 0; k < COUNT(arrays) && !arrays[k]; k++) {
        char *pages = mmap(NULL, 3UL * ARRAY_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        if (pages == MAP_FAILED ||
            mprotect(pages + ARRAY_BYTES, ARRAY_BYTES, PROT_READ | PROT_WRITE))
            return -1;
        arrays[k] = pages + ARRAY_BYTES;
    }
    return 0;
}

static Trial trial_of(void **set, TinyLoop loop, FLA_Datatype type, uint64_t seed)
{
    const InstructionSet *instructions = *set;

    if (!instructions->is_available())
        skip_because("the processor lacks these instructions");
    return (Trial){instructions->kernels[type_index(type)]->small[loop], type, seed};
}

static bool toss(Trial *trial)
{
    return random_below(&trial->seed, 2);
}

/* A tile that shows A, at either end of an array. It has NaN in any gaps. */
static Tile stored(Trial *trial, void *array, bool by_rows, bool conj, Dense A)
{
    const dim_t step = (by_rows ? A.n : A.m) + random_below(&trial->seed, 2);
    Tile tile = {array,
                 0,
                 A.m,
                 A.n,
                 by_rows ? step : 1,
                 by_rows ? 1 : step,
                 trial->type,
                 conj && is_complex(trial->type)};

    tile.offset = toss(trial) ? ARRAY_BYTES - tile_span(tile) : 0;
    memset(tile_address(tile), UNTOUCHED, tile_span(tile));
    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i++)
            tile_put(tile, i, j, (Scalar){creal(AT(A, i, j)), cimag(AT(A, i, j))});
    }
    return tile;
}

static Dense shown_by(Tile tile)
{
    const Dense A = zeros(tile.m, tile.n);

    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i++)
            AT(A, i, j) = tile_get(tile, i, j).real + tile_get(tile, i, j).imag * I;
    }
    return A;
}

static void assert_gaps_untouched(Tile C)
{
    const Tile by_columns = C.rs == 1 && C.cs >= C.m ? C : tile_transposed(C);

    for (dim_t j = 0; j + 1 < by_columns.n && by_columns.cs > by_columns.m; j++)
        assert_int_equal(
            *(unsigned char *)tile_address(tile_part(by_columns, by_columns.m, j, 1, 1)),
            UNTOUCHED);
}

static Scalar scalar_of(double complex x)
{
    return (Scalar){creal(x), cimag(x)};
}

/* Bits 0 to 2 of the layout make A, B and C row-major. */
static void try_gemm(Trial *trial, dim_t m, dim_t n, dim_t k, unsigned layout)
{
    const double complex alpha = toss(trial) ? -2 : random_number(trial->type, &trial->seed);
    const double complex beta = toss(trial) ? 0 : random_number(trial->type, &trial->seed);
    const Dense A = random_matrix(trial->type, m, k, &trial->seed);
    const Dense B = random_matrix(trial->type, k, n, &trial->seed);
    const Dense C = random_matrix(trial->type, m, n, &trial->seed);
    Tile tiles[3];

    tiles[0] = stored(trial, arrays[0], layout & 1, toss(trial), A);
    tiles[1] = stored(trial, arrays[1], layout & 2, toss(trial), B);
    tiles[2] = stored(trial, arrays[2], layout & 4, false, beta == 0 ? all_nan(m, n) : C);
    describe_case("type %d, %lu by %lu by %lu, layout %u", trial->type, m, n, k, layout);
    assert_true(trial->kernel(&(Arguments){scalar_of(alpha), .beta = scalar_of(beta)}, tiles));
    assert_small(trial->type,
                 combined(1, shown_by(tiles[2]), -1, combined(alpha, times(A, B), beta, C)),
                 norm(A) * norm(B) + norm(C));
    assert_gaps_untouched(tiles[2]);
    forget_matrices();
}

/* That every type and instruction set takes with so many rows. */
static dim_t most_terms(dim_t rows)
{
    return min_dim(LONGEST_SMALL_SIDE, 2UL * MOST_SMALL_VECTORS / rows);
}

/* Every count of rows ends in another mask, and the columns end in blocks of every width. */
static void gemm_is_right_in_every_shape_and_layout(void **set)
{
    for (unsigned t = 0; t < FLOATING_TYPES; t++) {
        Trial trial = trial_of(set, TINY_GEMM, all_types[t], t);

        for (dim_t rows = 1; rows <= LONGEST_SMALL_SIDE; rows++) {
            for (unsigned layout = 0; layout < 8; layout++) {
                const dim_t columns = rows == 1 ? 1 : 1 + (rows + layout) % 11;
                const dim_t terms = 1 + random_below(&trial.seed, most_terms(rows));

                try_gemm(&trial, layout & 4 ? columns : rows, layout & 4 ? rows : columns, terms,
                         layout);
            }
        }
    }
}

static void gemv_is_right_at_every_order(void **set)
{
    for (unsigned t = 0; t < FLOATING_TYPES; t++) {
        Trial trial = trial_of(set, TINY_GEMM, all_types[t], t);

        for (dim_t n = 2; n <= 64; n++) {
            for (unsigned layout = 0; layout < 4; layout++)
                try_gemm(&trial, layout < 2 ? n : min_dim(n, 32), 1, layout < 2 ? most_terms(n) : n,
                         layout % 2);
        }
    }
}

/* The sums of idle lanes are NaN then, and so are those of the neighbours in a transposition. */
static void an_infinity_stays_in_its_row_and_column(void **set)
{
    for (unsigned variant = 0; variant < 4 * FLOATING_TYPES; variant++) {
        Trial trial = trial_of(set, TINY_GEMM, all_types[variant / 4], variant);
        const dim_t n = variant & 2 ? 1 : 6;
        const Dense A = random_matrix(trial.type, 11, 9, &trial.seed);
        const Dense B = random_matrix(trial.type, 9, n, &trial.seed);
        Tile tiles[3];

        AT(A, 3, 8) = INFINITY;
        AT(B, 2, n - 1) = n > 1 ? INFINITY : 1;
        tiles[0] = stored(&trial, arrays[0], variant & 1, false, A);
        tiles[1] = stored(&trial, arrays[1], false, false, B);
        tiles[2] = stored(&trial, arrays[2], false, false, all_nan(A.m, n));
        assert_true(trial.kernel(&(Arguments){.alpha = one}, tiles));

        const Dense C = shown_by(tiles[2]);

        for (dim_t j = 0; j < n; j++) {
            for (dim_t i = 0; i < C.m; i++)
                assert_int_equal(!isfinite(cabs(AT(C, i, j))), i == 3 || j == 5);
        }
    }
}

static dim_t largest_triangle(const InstructionSet *set, unsigned t)
{
    static const dim_t orders[2][FLOATING_TYPES] = {{16, 11, 11, 8}, {42, 32, 32, 21}};

    return orders[set == instruction_sets[0]][t];
}

/* The bits of the variant choose the triangle, the diagonal and the layouts. */
static void try_trmm(Trial *trial, dim_t m, dim_t n, unsigned variant)
{
    const double complex alpha = random_number(trial->type, &trial->seed);
    const Arguments given = {scalar_of(alpha), .uplo = all_uplos[variant & 1],
                             .diag = all_diags[variant >> 1 & 1]};
    const Dense A = random_triangle(trial->type, given.uplo, given.diag, m, &trial->seed);
    const Dense full = as_triangle(given.uplo, given.diag, A);
    const Dense B = random_matrix(trial->type, m, n, &trial->seed);
    Tile tiles[2];

    tiles[0] = stored(trial, arrays[0], variant & 4, toss(trial), A);
    tiles[1] = stored(trial, arrays[1], variant & 8, false, B);
    describe_case("type %d, %lu by %lu, variant %u", trial->type, m, n, variant);
    assert_true(trial->kernel(&given, tiles));
    assert_small(trial->type, combined(1, shown_by(tiles[1]), -alpha, times(full, B)),
                 norm(full) * norm(B));
    assert_gaps_untouched(tiles[1]);

    AT(B, m / 2, n - 1) = toss(trial) ? NAN : -INFINITY;
    tiles[1] = stored(trial, arrays[1], variant & 8, false, B);
    assert_false(trial->kernel(&given, tiles));
    assert_same(shown_by(tiles[1]), B);
    forget_matrices();
}

static void trmm_is_right_and_declines_what_is_not_finite(void **set)
{
    for (unsigned t = 0; t < FLOATING_TYPES; t++) {
        Trial trial = trial_of(set, TINY_TRMM, all_types[t], t);

        for (dim_t m = 3; m <= largest_triangle(*set, t); m++) {
            for (unsigned variant = 0; variant < 16; variant++)
                try_trmm(&trial, m, 6 + random_below(&trial.seed, 11), variant);
        }
    }
}

/* The bits of the variant choose the symmetry, a zero beta and the layouts. */
static void try_herk(Trial *trial, dim_t n, dim_t k, unsigned variant)
{
    const bool is_hermitian = variant & 1;
    const FLA_Datatype scalars = is_hermitian ? real_type(trial->type) : trial->type;
    const double complex alpha = random_number(scalars, &trial->seed);
    const double complex beta = variant & 2 ? 0 : random_number(scalars, &trial->seed);
    const Dense A = random_matrix(trial->type, n, k, &trial->seed);
    const Dense mirror = op(is_hermitian ? FLA_CONJ_TRANSPOSE : FLA_TRANSPOSE, A);
    const Dense C = random_matrix(trial->type, n, n, &trial->seed);
    const Dense expected =
        combined(alpha, times(A, mirror), beta, is_hermitian ? as_hermitian(LOWER, C) : C);
    Tile tiles[2];

    tiles[0] = stored(trial, arrays[0], variant & 4, toss(trial), A);
    tiles[1] = stored(trial, arrays[1], variant & 8, false,
                      beta == 0 ? all_nan(n, n) : only_triangle(LOWER, NONUNIT, C));
    describe_case("type %d, %lu by %lu, variant %u", trial->type, n, k, variant);
    assert_true(trial->kernel(&(Arguments){scalar_of(alpha), scalar_of(beta), LOWER, NONUNIT,
                                           .symmetry = is_hermitian ? HERMITIAN : SYMMETRIC},
                              tiles));

    const Dense result = shown_by(tiles[1]);

    assert_same(result, only_triangle(LOWER, NONUNIT, result));
    assert_small(trial->type, as_triangle(LOWER, NONUNIT, combined(1, result, -1, expected)),
                 norm(A) * norm(mirror) + norm(C));
    for (dim_t j = 0; j < n && is_hermitian; j++)
        assert_true(cimag(AT(result, j, j)) == 0);
    assert_gaps_untouched(tiles[1]);
    forget_matrices();
}

static void herk_is_right_and_keeps_to_its_triangle(void **set)
{
    for (unsigned t = 0; t < FLOATING_TYPES; t++) {
        Trial trial = trial_of(set, TINY_HERK, all_types[t], t);

        for (dim_t n = 5; n <= largest_triangle(*set, t); n++) {
            for (unsigned variant = 0; variant < 16; variant++)
                try_herk(&trial, n, 1 + random_below(&trial.seed, 20), variant);
        }
    }
}

int main(void)
{
    int failures = 0;

    for (const InstructionSet *const *set = instruction_sets; *set != &baseline_instructions;
         set++) {
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(gemm_is_right_in_every_shape_and_layout, (void *)*set),
            cmocka_unit_test_prestate(gemv_is_right_at_every_order, (void *)*set),
            cmocka_unit_test_prestate(an_infinity_stays_in_its_row_and_column, (void *)*set),
            cmocka_unit_test_prestate(trmm_is_right_and_declines_what_is_not_finite, (void *)*set),
            cmocka_unit_test_prestate(herk_is_right_and_keeps_to_its_triangle, (void *)*set),
        };

        failures += cmocka_run_group_tests_name((*set)->name, tests, map_arrays, NULL);
    }
    return failures;
}
