/* The drop-in's LU, QR and drivers, on inputs that netlib's testers do not try. */
#include <dlfcn.h>

#include "netlib/arrays.h"
#include "netlib/netlib.h"
#include "support/kernel_matrices.h"

static FortranGetrf *const getrf[] = {sgetrf_, dgetrf_, cgetrf_, zgetrf_};
static FortranGetrs *const getrs[] = {sgetrs_, dgetrs_, cgetrs_, zgetrs_};
static FortranGesv *const gesv[] = {sgesv_, dgesv_, cgesv_, zgesv_};
static FortranGetri *const getri[] = {sgetri_, dgetri_, cgetri_, zgetri_};
static FortranGeqrf *const geqrf[] = {sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_};
static FortranPosv *const posv[] = {sposv_, dposv_, cposv_, zposv_};

#define assert_ints(found, ...)                                                                    \
    assert_memory_equal(found, ((int[]){__VA_ARGS__}), sizeof((int[]){__VA_ARGS__}))

enum {
    LONGEST = 160
};

static dcomplex work[LONGEST];

TEST(a_singular_lu_is_completed_and_nothing_is_solved)
{
    FOR_EACH_TYPE (type) {
        const Tile A = SMALL(type, 3, 3, VALUES(1, 1, 1, 1, 1, 1, 1, 1, 1));
        const Tile b = SMALL(type, 3, 1, VALUES(1, 2, 3));
        int ipiv[3] = {0};
        int info[3] = {9, 9, 9};

        gesv[type_index(type)](INT(3), INT(1), MATRIX(A), ipiv, MATRIX(b), &info[0]);
        getri[type_index(type)](INT(3), MATRIX(A), ipiv, work, INT(3), &info[1]);
        assert_holds(A, VALUES(1, 1, 1, 1, 0, 0, 1, 0, 0));
        assert_holds(b, VALUES(1, 2, 3));
        assert_ints(ipiv, 1, 2, 3);

        /* LAPACK's getrs divides by zero without a word. */
        getrs[type_index(type)]("N", INT(3), INT(1), MATRIX(A), ipiv, MATRIX(b), &info[2]);
        assert_true(!isfinite(tile_get(b, 2, 0).real));
        assert_ints(info, 2, 2, 0);
    }
}

TEST(nans_leave_the_pivots_in_range)
{
    FOR_EACH_TYPE (type) {
        for (int n = 8; n < 100; n *= 5) {
            const Tile A = create_matrix(type, (dim_t)n, (dim_t)n, NAN, NAN);
            int ipiv[LONGEST] = {0};
            int info = -9;

            getrf[type_index(type)](INT(n), INT(n), MATRIX(A), ipiv, &info);
            for (int i = 0; i < n; i++)
                assert_in_range(ipiv[i], i + 1, n);
            assert_in_range(info, 0, n);
            free(A.memory);
        }
    }
}

TEST(a_pivot_may_be_subnormal)
{
    FOR_EACH_TYPE (type) {
        for (dim_t n = 2; n < LONGEST; n *= 6) {
            const double d = is_single(type) ? 0x1p-134 : 0x1p-1030;
            const Tile A = create_matrix(type, n, n, 2 * d, 0);
            const Tile b = create_matrix(type, n, 1, 0, 0);
            int ipiv[LONGEST];
            int info = 9;

            set(tile_part(A, 0, 0, 2, 2), VALUES(2 * d, d, d, 2 * d));
            set(tile_part(b, 0, 0, 2, 1), VALUES(3 * d, 3 * d));
            gesv[type_index(type)](INT(n), INT(1), MATRIX(A), ipiv, MATRIX(b), &info);
            assert_int_equal(info, 0);
            assert_holds(tile_part(A, 0, 0, 2, 2), VALUES(2 * d, d, 0.5, 1.5 * d));
            assert_holds(tile_part(b, 0, 0, 2, 1), VALUES(1, 1));
            free(A.memory);
            free(b.memory);
        }
    }
}

TEST(a_pivot_out_of_range_is_a_bad_argument)
{
    static const int bad[] = {0, -1, 3, INT_MAX, INT_MIN};

    for (size_t k = 0; k < COUNT(bad); k++) {
        const int ipiv[] = {2, bad[k]};
        const Tile A = SMALL(FLA_DOUBLE, 2, 2, VALUES(2, 1, 1, 2));
        const Tile b = SMALL(FLA_DOUBLE, 2, 1, VALUES(1, 2));
        int info[2] = {9, 9};

        dgetrs_("T", INT(2), INT(1), MATRIX(A), ipiv, MATRIX(b), &info[0]);
        assert_complaint("DGETRS|", 6);
        dgetri_(INT(2), MATRIX(A), ipiv, work, INT(2), &info[1]);
        assert_complaint("DGETRI|", 4);
        assert_ints(info, -6, -4);
        assert_holds(A, VALUES(2, 1, 1, 2));
        assert_holds(b, VALUES(1, 2));
    }
}

/* No getrf makes such pivots, but LAPACK applies them. They are constants, which cannot be written.
 */
TEST(a_pivot_may_point_backwards)
{
    static const int ipiv[] = {1, 1, 2};

    FOR_EACH_TYPE (type) {
        const Tile A = SMALL(type, 3, 3, VALUES(1, 0, 0, 0, 1, 0, 0, 0, 1));
        const Tile b = SMALL(type, 3, 1, VALUES(1, 2, 3));
        int info[3] = {9, 9, 9};

        getrs[type_index(type)]("N", INT(3), INT(1), MATRIX(A), ipiv, MATRIX(b), &info[0]);
        assert_holds(b, VALUES(2, 3, 1));
        getrs[type_index(type)]("C", INT(3), INT(1), MATRIX(A), ipiv, MATRIX(b), &info[1]);
        assert_holds(b, VALUES(1, 2, 3));
        getri[type_index(type)](INT(3), MATRIX(A), ipiv, work, INT(3), &info[2]);
        assert_holds(A, VALUES(0, 1, 0, 0, 0, 1, 1, 0, 0));
        assert_ints(info, 0, 0, 0);
    }
}

TEST(a_query_needs_no_arrays_and_its_advice_is_enough)
{
    static const int widths[] = {0, 1, 1000, (1 << 24) + 1, (1 << 30) + 1};

    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(widths); k++) {
            const int n = widths[k];
            const Tile advice = SMALL(type, 1, 2, VALUES(0, 0));
            void *second = tile_address(tile_part(advice, 0, 1, 1, 1));
            int info[2] = {9, 9};

            geqrf[type_index(type)](INT(1), &n, NULL, INT(1), NULL, advice.memory, INT(-1),
                                    &info[0]);
            getri[type_index(type)](&n, NULL, INT(n + 1), NULL, second, INT(-1), &info[1]);
            assert_ints(info, 0, 0);
            for (dim_t j = 0; j < 2; j++)
                assert_in_range((long)tile_get(advice, 0, j).real, n > 0 ? n : 1, INT_MAX);
        }
    }
}

TEST(a_driver_factors_even_with_nothing_to_solve)
{
    FOR_EACH_TYPE (type) {
        const Tile A = SMALL(type, 2, 2, VALUES(1, 2, 4, 4));
        const Tile H = SMALL(type, 2, 2, VALUES(4, 2, NAN, 10));
        int ipiv[2] = {0};
        int info[2] = {9, 9};

        gesv[type_index(type)](INT(2), INT(0), MATRIX(A), ipiv, NULL, INT(2), &info[0]);
        posv[type_index(type)]("U", INT(2), INT(0), MATRIX(H), NULL, INT(2), &info[1]);
        assert_holds(A, VALUES(4, 4, 0.25, 1));
        assert_holds(H, VALUES(2, 1, NAN, 3));
        assert_ints(ipiv, 2, 2);
        assert_ints(info, 0, 0);
    }
}

TEST(a_driver_checks_b_before_it_writes_a)
{
    const Tile A = SMALL(FLA_DOUBLE, 2, 2, VALUES(4, 2, 2, 10));
    int ipiv[2] = {0};
    int info[2] = {9, 9};

    dgesv_(INT(2), INT(1), MATRIX(A), ipiv, work, INT(1), &info[0]);
    assert_complaint("DGESV |", 7);
    dposv_("L", INT(2), INT(1), MATRIX(A), NULL, INT(2), &info[1]);
    assert_complaint("DPOSV |", 6);
    assert_holds(A, VALUES(4, 2, 2, 10));
    assert_ints(info, -7, -6);
}

TEST(a_householder_norm_neither_overflows_nor_underflows)
{
    FOR_EACH_TYPE (type) {
        for (int k = 0; k < 6; k++) {
            const int exponents[2][3] = {{600, -600, -1040}, {100, -100, -135}};
            const double scale = ldexp(1, exponents[is_single(type)][k % 3]);
            const Tile A = create_matrix(type, k < 3 ? 2 : LONGEST, 1, 3 * scale, 0);
            const Tile tau = SMALL(type, 1, 1, VALUES(NAN));
            int info = 9;

            tile_put(A, 1, 0, (Scalar){4 * scale, 0});
            geqrf[type_index(type)](INT(A.m), INT(1), MATRIX(A), tau.memory, work, INT(1), &info);
            assert_int_equal(info, 0);
            assert_true(fabs(tile_get(A, 0, 0).real / scale + 5) < 20 * epsilon_of(type));
            assert_true(fabs(tile_get(A, 1, 0).real - 0.5) < 4 * epsilon_of(type));
            assert_true(fabs(tile_get(tau, 0, 0).real - 1.6) < 4 * epsilon_of(type));
            free(A.memory);
        }
    }
}

/* The factors of A, with the taus as one more row. */
static Dense factors_by(FortranGeqrf *routine, FLA_Datatype type, Dense A)
{
    const Tile array = array_of(type, A);
    const Tile tau = create_matrix(type, min_dim(A.m, A.n), 1, NAN, NAN);
    int info = 9;

    routine(INT(A.m), INT(A.n), MATRIX(array), tau.memory, work, INT(A.n), &info);
    assert_int_equal(info, 0);
    assert_true(holds_in_band(everything, tile_part(tau, tau.m, 0, 2, 1), NAN));
    tile_copy(everything, tile_transposed(tau), tile_part(array, A.m, 0, 1, tau.m));
    free(tau.memory);
    return read_and_free(tile_part(array, 0, 0, A.m + 1, A.n));
}

/* OpenBLAS's geqrf is netlib's. */
static void assert_qr_is_lapacks(FLA_Datatype type, Dense A)
{
    char name[16];

    snprintf(name, sizeof name, "%cgeqrf_", "sdcz"[type_index(type)]);
    describe_case("%s, %lu by %lu", name, A.m, A.n);

    const Dense ours = factors_by(geqrf[type_index(type)], type, A);
    const Dense theirs = factors_by(dlsym(dlopen(OPENBLAS_LIBRARY, RTLD_NOW), name), type, A);

    for (dim_t j = 0; j < A.m && j < A.n; j++) {
        assert_true(cimag(AT(ours, j, j)) == 0);
        assert_int_equal(AT(ours, A.m, j) == 0, AT(theirs, A.m, j) == 0);
    }
    assert_small(type, combined(1, ours, -1, theirs), (double)A.n * norm(theirs));
}

TEST(qr_has_lapacks_reflectors)
{
    static const dim_t shapes[][2] = {{1, 1},   {1, 3},   {5, 5},        {9, 4},    {4, 9},
                                      {45, 45}, {35, 50}, {LONGEST, 21}, {4100, 12}};
    const size_t count = getenv("TRIFLAME_BLOCK_SIZE") ? 5 : COUNT(shapes);
    uint64_t seed = 1;

    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < count; k++) {
            const Dense A = random_matrix(type, shapes[k][0], shapes[k][1], &seed);

            assert_qr_is_lapacks(type, A);

            /* Now the first columns have nothing to annihilate, and some have a real diagonal. */
            for (dim_t j = 0; j < 4 && j < A.m && j < A.n; j++) {
                for (dim_t i = j + 1; i < A.m; i++)
                    AT(A, i, j) = 0;
                AT(A, j, j) = (double complex[]){-2, AT(A, j, j), 0, 3}[j];
            }
            assert_qr_is_lapacks(type, A);
            forget_matrices();
        }
    }
}

TEST(the_inverse_of_a_kernel_matrix_has_a_small_residual)
{
    FOR_EACH_TYPE (type) {
        for (dim_t n = 15; n < (getenv("TRIFLAME_BLOCK_SIZE") ? 30 : 70); n += n * 2 / 3) {
            const Dense A = kernel_matrix(type, 0, n);
            const Tile X = array_of(type, A);
            int ipiv[LONGEST];
            int info[2] = {9, 9};

            getrf[type_index(type)](INT(n), INT(n), MATRIX(X), ipiv, &info[0]);
            getri[type_index(type)](INT(n), MATRIX(X), ipiv, work, INT(n), &info[1]);
            assert_ints(info, 0, 0);
            assert_under("getri's ratio", inverse_ratio(type, read_and_free(X), A), 1);
            forget_matrices();
        }
    }
}

/* The loops leave such a call to the library, which computes in the default mode. */
TEST(subnormal_numbers_survive_a_mode_that_flushes_them)
{
#ifdef __x86_64__
    const unsigned mode = __builtin_ia32_stmxcsr();
    const unsigned flushing = 0x8040;
    double a[] = {0x2p-1030, 0x1p-1030, 0x1p-1030, 0x2p-1030};
    int ipiv[2];
    int info = 9;

    __builtin_ia32_ldmxcsr(mode | flushing);
    dgetrf_(INT(2), INT(2), a, INT(2), ipiv, &info);
    __builtin_ia32_ldmxcsr(mode);
    assert_true(info == 0 && a[1] == 0.5 && a[3] == 0x3p-1031);
#else
    skip_because("the test sets the mode of x86-64");
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(a_singular_lu_is_completed_and_nothing_is_solved),
        BOTH(nans_leave_the_pivots_in_range),
        BOTH(a_pivot_may_be_subnormal),
        PLAIN(a_pivot_out_of_range_is_a_bad_argument),
        BOTH(a_pivot_may_point_backwards),
        PLAIN(a_query_needs_no_arrays_and_its_advice_is_enough),
        BOTH(a_driver_factors_even_with_nothing_to_solve),
        PLAIN(a_driver_checks_b_before_it_writes_a),
        BOTH(a_householder_norm_neither_overflows_nor_underflows),
        BOTH(qr_has_lapacks_reflectors),
        BOTH(the_inverse_of_a_kernel_matrix_has_a_small_residual),
        PLAIN(subnormal_numbers_survive_a_mode_that_flushes_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
