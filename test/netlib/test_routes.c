/*
 * Every case of the solves and products, at sizes on both sides of each change of route: from
 * scalar loops to panels, to the library's routines, and to its plans. All results are exact.
 */
#include <sys/mman.h>

#include "netlib/arrays.h"
#include "netlib/netlib.h"

static FortranTrxm *const trsm[] = {strsm_, dtrsm_, ctrsm_, ztrsm_};
static FortranTrxm *const trmm[] = {strmm_, dtrmm_, ctrmm_, ztrmm_};
static FortranTrxv *const trmv[] = {strmv_, dtrmv_, ctrmv_, ztrmv_};
static FortranTbsv *const tbsv[] = {stbsv_, dtbsv_, ctbsv_, ztbsv_};
static FortranGetrs *const getrs[] = {sgetrs_, dgetrs_, cgetrs_, zgetrs_};
static FortranPotrs *const potrs[] = {spotrs_, dpotrs_, cpotrs_, zpotrs_};
static FortranFactor *const potrf[] = {spotrf_, dpotrf_, cpotrf_, zpotrf_};
static FortranFactor *const lauum[] = {slauum_, dlauum_, clauum_, zlauum_};

enum {
    LONGEST = 129,
    ROOM = 1 << 19 /* bytes for an array, in whole pages */
};

/* The order of the triangle, and the number of right-hand sides. */
static const dim_t shapes[][2] = {{3, 9},   {4, 4},  {5, 7},  {7, 17},  {10, 19},
                                  {13, 32}, {48, 9}, {49, 6}, {47, 55}, {LONGEST, 4}};

/* Each of the two arrays ends at an unmapped page. */
static Tile guarded(int which, FLA_Datatype type, Dense A)
{
    static char *memory[2];
    const size_t bytes = A.m * A.n * type_size(type);

    if (!memory[which]) {
        memory[which] = mmap(NULL, 2L * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_int_equal(mprotect(memory[which], ROOM, PROT_READ | PROT_WRITE), 0);
    }

    const Tile array = tile_packed(type, A.m, A.n, memory[which] + ROOM - bytes);

    for (dim_t k = 0; k < A.m * A.n; k++)
        tile_put(array, k % A.m, k / A.m, (Scalar){creal(A.at[k]), cimag(A.at[k])});
    return array;
}

static void assert_equals(Tile array, Dense expected)
{
    for (dim_t k = 0; k < array.m * array.n; k++) {
        const Scalar a = tile_get(array, k % array.m, k / array.m);

        if (isnan(creal(expected.at[k])) ? !isnan(a.real) : a.real + a.imag * I != expected.at[k])
            fail_msg("element %lu is %g, not %g", k, a.real, creal(expected.at[k]));
    }
}

static Dense integers(FLA_Datatype type, dim_t m, dim_t n)
{
    static uint64_t seed = 1;
    const Dense A = random_matrix(type, m, n, &seed);

    for (dim_t k = 0; k < m * n; k++)
        A.at[k] = round(2 * creal(A.at[k])) + round(2 * cimag(A.at[k])) * I;
    return A;
}

static double tiny(FLA_Datatype type)
{
    return is_single(type) ? 0x1p-140 : 0x1p-1060;
}

static Dense scaled_by(double scale, Dense A)
{
    return combined(scale, A, 0, A);
}

/* The letters are uplo, trans and diag. The diagonal has exact reciprocals. */
static Dense triangle_of_integers(FLA_Datatype type, const char *letters, dim_t n, dim_t bandwidth)
{
    const Dense A = integers(type, n, n);

    for (dim_t j = 0; j < n; j++) {
        for (dim_t i = 0; i < n; i++)
            AT(A, i, j) *= (letters[0] == 'L' ? i - j : j - i) <= bandwidth;
        AT(A, j, j) = letters[2] == 'U' ? 1 : is_complex(type) && j % 3 == 0 ? 2 * I : 2;
    }
    return A;
}

static Dense op_for(char trans, Dense A)
{
    return op(trans == 'N'   ? FLA_NO_TRANSPOSE
              : trans == 'T' ? FLA_TRANSPOSE
                             : FLA_CONJ_TRANSPOSE,
              A);
}

/* Puts NaN wherever a routine must not look. */
static Dense as_stored(const char *letters, Dense A)
{
    const Dense B = scaled_by(1, A);

    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i++) {
            if (i == j ? letters[2] == 'U' : (i < j) == (letters[0] == 'L'))
                AT(B, i, j) = NAN;
        }
    }
    return B;
}

static const char *const cases[] = {"LNN", "LTN", "LCN", "UNN", "UTN", "UCN",
                                    "LNU", "LTU", "LCU", "UNU", "UTU", "UCU"};

static void multiply_and_solve(FLA_Datatype type, const char *side, const char *is, dim_t n,
                               dim_t sides)
{
    const int t = type_index(type);
    const Dense T = triangle_of_integers(type, is, n, n);
    const Dense X = *side == 'L' ? integers(type, n, sides) : integers(type, sides, n);
    const Dense Y = times_on(*side == 'L' ? FLA_LEFT : FLA_RIGHT, op_for(is[1], T), X);
    const Scalar alpha = is_complex(type) ? (Scalar){0, 2} : (Scalar){2, 0};
    const Number alphas[] = {number_as(type, alpha), number_as(type, reciprocal(alpha))};
    Tile A = guarded(0, type, as_stored(is, T));
    Tile B = guarded(1, type, X);

    describe_case("type %d, %s %s, %lu by %lu", t, side, is, n, sides);
    trmm[t](side, is, is + 1, is + 2, INT(B.m), INT(B.n), &alphas[0], MATRIX(A), MATRIX(B));
    assert_equals(B, combined(alpha.real + alpha.imag * I, Y, 0, Y));
    trsm[t](side, is, is + 1, is + 2, INT(B.m), INT(B.n), &alphas[1], MATRIX(A), MATRIX(B));
    assert_equals(B, X);
    if (is[2] == 'N') {
        A = guarded(0, type, as_stored(is, scaled_by(tiny(type), T)));
        B = guarded(1, type, scaled_by(tiny(type), Y));
        trsm[t](side, is, is + 1, is + 2, INT(B.m), INT(B.n), SCALAR(type, 1), MATRIX(A),
                MATRIX(B));
        assert_equals(B, X);
    }
    forget_matrices();
}

TEST(trsm_undoes_trmm_even_with_a_subnormal_diagonal)
{
    FOR_EACH_TYPE (type) {
        for (size_t s = 0; s < COUNT(shapes); s++) {
            for (size_t k = 0; k < 2 * COUNT(cases); k++)
                multiply_and_solve(type, k % 2 ? "L" : "R", cases[k / 2], shapes[s][0],
                                   shapes[s][1]);
        }
    }
}

/* The vector is the first row of a matrix with so many rows. */
static void multiply_vector(FLA_Datatype type, const char *is, dim_t n, dim_t increment)
{
    const Dense T = triangle_of_integers(type, is, n, n);
    const Dense X = integers(type, increment, n);
    const Dense products = times_on(FLA_LEFT, op_for(is[1], T), op_for('T', X));
    const Tile A = guarded(0, type, as_stored(is, T));
    const Tile x = guarded(1, type, X);

    describe_case("type %d, %s, order %lu, increment %lu", type, is, n, increment);
    trmv[type_index(type)](is, is + 1, is + 2, INT(n), MATRIX(A), x.memory, INT(increment));
    for (dim_t i = 0; i < n; i++)
        AT(X, 0, i) = AT(products, i, 0);
    assert_equals(x, X);
    forget_matrices();
}

TEST(a_short_trmv_takes_every_case)
{
    FOR_EACH_TYPE (type) {
        for (dim_t n = 1; n <= 6; n++) {
            for (size_t k = 0; k < 2 * COUNT(cases); k++)
                multiply_vector(type, cases[k / 2], n, 1 + k % 2);
        }
    }
}

static void solve_by_lu(FLA_Datatype type, const char *trans, dim_t n, dim_t sides, double scale)
{
    const Dense L = triangle_of_integers(type, "LNU", n, n);
    const Dense U = scaled_by(scale, triangle_of_integers(type, "UNN", n, n));
    const Dense M = times(L, U);
    const Dense X = integers(type, n, sides);
    const Dense factors = combined(1, L, 1, U);
    int ipiv[LONGEST];
    int info = 9;

    for (dim_t i = n; i-- > 0;) {
        const dim_t row = i + 7 * i % (n - i);

        ipiv[i] = (int)row + 1;
        AT(factors, i, i) = AT(U, i, i);
        for (dim_t j = 0; j < n; j++) {
            const double complex a = AT(M, i, j);

            AT(M, i, j) = AT(M, row, j);
            AT(M, row, j) = a;
        }
    }

    const Tile A = guarded(0, type, factors);
    const Tile B = guarded(1, type, times(op_for(*trans, M), X));

    describe_case("type %d, %s, %lu by %lu, scale %g", type_index(type), trans, n, sides, scale);
    getrs[type_index(type)](trans, INT(n), INT(sides), MATRIX(A), ipiv, MATRIX(B), &info);
    assert_int_equal(info, 0);
    assert_equals(B, X);
    forget_matrices();
}

TEST(getrs_swaps_and_solves_even_with_subnormal_pivots)
{
    FOR_EACH_TYPE (type) {
        for (size_t s = 0; s < COUNT(shapes) - 1; s++) {
            for (int k = 0; k < 6; k++)
                solve_by_lu(type, &"NTC"[k / 2], shapes[s][0], shapes[s][1],
                            k % 2 ? tiny(type) : 1);
        }
    }
}

static void solve_band(FLA_Datatype type, const char *is, dim_t n, dim_t k, double scale)
{
    const Dense T = scaled_by(scale, triangle_of_integers(type, is, n, k));
    const FLA_Uplo uplo = is[0] == 'L' ? FLA_LOWER_TRIANGULAR : FLA_UPPER_TRIANGULAR;
    const Dense x = integers(type, n, 1);
    const Tile AB = guarded(0, type, band_storage(uplo, k, as_stored(is, T)));
    const Tile b = guarded(1, type, times(op_for(is[1], T), x));

    describe_case("type %d, %s, order %lu, bandwidth %lu", type_index(type), is, n, k);
    tbsv[type_index(type)](is, is + 1, is + 2, INT(n), INT(k), MATRIX(AB), b.memory, INT(1));
    assert_equals(b, x);
    forget_matrices();
}

TEST(a_band_may_be_wide_and_subnormal)
{
    static const dim_t bands[][2] = {{13, 12}, {30, 11}, {30, 12}, {43, 29}, {64, 63}};

    FOR_EACH_TYPE (type) {
        for (size_t s = 0; s < COUNT(bands); s++) {
            for (size_t k = 0; k < COUNT(cases); k++)
                solve_band(type, cases[k], bands[s][0], bands[s][1],
                           cases[k][2] == 'N' ? tiny(type) : 1);
        }
    }
}

static void use_cholesky_factor(FLA_Datatype type, const char *is, dim_t n)
{
    const int t = type_index(type);
    const Dense T = triangle_of_integers(type, is, n, n);
    const Dense X = integers(type, n, 50);
    int info[5] = {9, 9, 9, 9, 9};

    for (dim_t i = 0; i < n; i++)
        AT(T, i, i) = 2;

    const Dense L = op_for(is[0] == 'L' ? 'N' : 'C', T);
    const Dense H = times(L, op_for('C', L));
    const Tile A = guarded(0, type, as_stored(is, H));
    const Tile B = guarded(1, type, times(H, X));

    describe_case("type %d, %s, order %lu", t, is, n);
    potrf[t](is, INT(n), MATRIX(A), &info[0]);
    assert_equals(A, as_stored(is, T));
    potrs[t](is, INT(n), INT(B.n), MATRIX(A), MATRIX(B), &info[1]);
    assert_equals(B, X);
    lauum[t](is, INT(n), MATRIX(A), &info[2]);
    assert_equals(A, as_stored(is, times(op_for('C', L), L)));
    potrf[t](is, INT(n), guarded(0, type, scaled_by(tiny(type), H)).memory, INT(n), &info[3]);
    assert_true(holds_in_band(main_diagonal, A, 2 * sqrt(tiny(type))));
    AT(H, n - 2, 1) = AT(H, 1, n - 2) = NAN;
    potrf[t](is, INT(n), guarded(0, type, H).memory, INT(n), &info[4]);
    assert_memory_equal(info, ((int[]){0, 0, 0, 0, (int)n - 1}), sizeof info);
    forget_matrices();
}

TEST(cholesky_takes_subnormal_numbers_and_finds_a_nan)
{
    static const dim_t orders[] = {9, 40, 57, 66, 127};

    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < 2 * COUNT(orders); k++)
            use_cholesky_factor(type, k % 2 ? "LNN" : "UNN", orders[k / 2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAIN(trsm_undoes_trmm_even_with_a_subnormal_diagonal),
        PLAIN(a_short_trmv_takes_every_case),
        PLAIN(getrs_swaps_and_solves_even_with_subnormal_pivots),
        PLAIN(a_band_may_be_wide_and_subnormal),
        PLAIN(cholesky_takes_subnormal_numbers_and_finds_a_nan),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
