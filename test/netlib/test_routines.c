/* The drop-in on inputs that netlib's testers do not try. Most results here are exact. */
#include <sys/mman.h>

#include "netlib/arrays.h"
#include "netlib/cblas.h"
#include "netlib/netlib.h"

static FortranTrxm *const trsm[] = {strsm_, dtrsm_, ctrsm_, ztrsm_};
static FortranTrxm *const trmm[] = {strmm_, dtrmm_, ctrmm_, ztrmm_};
static FortranTrxv *const trsv[] = {strsv_, dtrsv_, ctrsv_, ztrsv_};
static FortranTrxv *const trmv[] = {strmv_, dtrmv_, ctrmv_, ztrmv_};
static FortranTbsv *const tbsv[] = {stbsv_, dtbsv_, ctbsv_, ztbsv_};
static FortranTrtri *const trtri[] = {strtri_, dtrtri_, ctrtri_, ztrtri_};
static FortranTrtrs *const trtrs[] = {strtrs_, dtrtrs_, ctrtrs_, ztrtrs_};
static FortranPotrs *const potrs[] = {spotrs_, dpotrs_, cpotrs_, zpotrs_};
static FortranFactor *const potrf[] = {spotrf_, dpotrf_, cpotrf_, zpotrf_};
static FortranFactor *const potri[] = {spotri_, dpotri_, cpotri_, zpotri_};
static FortranFactor *const lauum[] = {slauum_, dlauum_, clauum_, zlauum_};

#define X NAN

static const double L[] = {2, X, X, 1, 4, X, 3, 5, 8};
static const double U[] = {X, X, X, 1, X, X, 3, 5, X};
static const double singular[] = {2, X, X, 1, 0, X, 3, 5, 8};

TEST(a_unit_diagonal_is_not_read)
{
    FOR_EACH_TYPE (type) {
        const Tile A = SMALL(type, 3, 3, U);
        const Tile x = SMALL(type, 3, 1, VALUES(1, 3, 16));
        int info = 9;

        trsv[type_index(type)]("l", "n", "u", INT(3), MATRIX(A), x.memory, INT(1));
        assert_holds(x, VALUES(1, 2, 3));
        trtri[type_index(type)]("l", "u", INT(3), MATRIX(A), &info);
        assert_int_equal(info, 0);
        assert_holds(A, VALUES(X, X, X, -1, X, X, 2, -5, X));
    }
}

TEST(a_singular_matrix_is_reported_and_nothing_is_written)
{
    FOR_EACH_TYPE (type) {
        const int t = type_index(type);
        const Tile A = SMALL(type, 3, 3, singular);
        const Tile b = SMALL(type, 3, 1, VALUES(1, 3, 16));
        int info[6] = {9, 9, 9, 9, 9, 9};

        trtri[t]("L", "N", INT(3), MATRIX(A), &info[0]);
        potri[t]("L", INT(3), MATRIX(A), &info[1]);
        trtrs[t]("L", "N", "N", INT(3), INT(1), MATRIX(A), MATRIX(b), &info[2]);
        trtrs[t]("L", "N", "N", INT(3), INT(0), MATRIX(A), NULL, INT(3), &info[3]);
        assert_holds(A, singular);
        assert_holds(b, VALUES(1, 3, 16));

        trtrs[t]("L", "N", "U", INT(3), INT(1), MATRIX(A), MATRIX(b), &info[4]);
        trtri[t]("L", "U", INT(3), MATRIX(A), &info[5]);
        assert_holds(b, VALUES(1, 2, 3));
        assert_holds(A, VALUES(2, X, X, -1, 0, X, 2, -5, 8));
        assert_memory_equal(info, ((int[]){2, 2, 2, 2, 0, 0}), sizeof info);
    }
}

static void factor_and_invert(FLA_Datatype type, FLA_Uplo uplo, dim_t n, double other)
{
    const char *letter = uplo == FLA_LOWER_TRIANGULAR ? "l" : "u";
    const Band inside = triangle(uplo, FLA_UNIT_DIAG);
    const Tile A = create_matrix(type, n, n, 4, other);
    int info[2] = {9, 9};

    tile_fill(inside, zero, A);
    potrf[type_index(type)](letter, INT(n), MATRIX(A), &info[0]);
    assert_true(holds_in_band(main_diagonal, A, 2));
    potri[type_index(type)](letter, INT(n), MATRIX(A), &info[1]);
    assert_true(holds_in_band(main_diagonal, A, 0.25));
    assert_true(holds_in_band(inside, A, 0));
    assert_true(holds_in_band(band_transposed(inside), A, other));
    assert_true(holds_in_band(everything, tile_part(A, n, 0, 2, n), other));
    assert_true(info[0] == 0 && info[1] == 0);
    free(A.memory);
}

TEST(the_other_triangle_and_the_spare_rows_are_left_alone)
{
    const dim_t n = getenv("TRIFLAME_BLOCK_SIZE") ? 3 : 257;

    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(all_uplos); k++) {
            factor_and_invert(type, all_uplos[k], n, -7);
            factor_and_invert(type, all_uplos[k], n, NAN);
        }
    }
}

TEST(lauum_multiplies_a_triangle_by_its_adjoint)
{
    FOR_EACH_TYPE (type) {
        const Tile lower = SMALL(type, 3, 3, L);
        const Tile upper = SMALL(type, 3, 3, VALUES(2, 1, 3, X, 4, 5, X, X, 8));
        int info[2] = {9, 9};

        lauum[type_index(type)]("L", INT(3), MATRIX(lower), &info[0]);
        lauum[type_index(type)]("U", INT(3), MATRIX(upper), &info[1]);
        assert_holds(lower, VALUES(14, X, X, 19, 41, X, 24, 40, 64));
        assert_holds(upper, VALUES(14, 19, 24, X, 41, 40, X, X, 64));
        assert_true(info[0] == 0 && info[1] == 0);
    }
}

TEST(alpha_zero_reads_nothing)
{
    FOR_EACH_TYPE (type) {
        for (int k = 0; k < 4; k++) {
            const Tile A = SMALL(type, 3, 3, VALUES(X, X, X, X, X, X, X, X, X));
            const Tile B = SMALL(type, 3, 2, VALUES(X, X, X, X, X, X));

            (k % 2 ? trsm : trmm)[type_index(type)]("l", "u", "c", "n", INT(3), INT(2),
                                                    SCALAR(type, 0), k / 2 ? NULL : A.memory,
                                                    INT(A.cs), MATRIX(B));
            assert_true(holds_in_band(everything, B, 0));
        }
    }
}

TEST(an_empty_problem_needs_no_arrays)
{
    int info[3] = {9, 9, 9};

    dtrsm_("R", "L", "N", "N", INT(0), INT(3), NULL, NULL, INT(3), NULL, INT(1));
    dtbsv_("U", "N", "N", INT(0), INT(2), NULL, INT(3), NULL, INT(-1));
    dtrtrs_("U", "N", "N", INT(0), INT(2), NULL, INT(1), NULL, INT(1), &info[0]);
    dpotrs_("U", INT(3), INT(0), NULL, INT(3), NULL, INT(3), &info[1]);
    dpotri_("U", INT(0), NULL, INT(1), &info[2]);
    assert_memory_equal(info, ((int[]){0, 0, 0}), sizeof info);
}

TEST(a_negative_increment_runs_backwards)
{
    FOR_EACH_TYPE (type) {
        const Tile A = SMALL(type, 3, 3, L);
        const Tile x = SMALL(type, 3, 1, VALUES(37, 9, 2));
        const Tile spaced = SMALL(type, 5, 1, VALUES(3, X, 2, -7, 1));

        trsv[type_index(type)]("L", "N", "N", INT(3), MATRIX(A), x.memory, INT(-1));
        assert_holds(x, VALUES(3, 2, 1));
        trmv[type_index(type)]("L", "N", "N", INT(3), MATRIX(A), spaced.memory, INT(-2));
        assert_holds(spaced, VALUES(37, X, 9, -7, 2));
    }
}

TEST(a_band_may_be_wider_than_the_matrix)
{
    FOR_EACH_TYPE (type) {
        const Tile lower = SMALL(type, 5, 3, VALUES(2, 4, 8, 1, 5, X, 3, X, X, X, X, X, X, X, X));
        const Tile upper = SMALL(type, 5, 3, VALUES(X, X, X, X, X, X, X, X, 3, X, 1, 5, 2, 4, 8));
        const Tile x = SMALL(type, 3, 1, VALUES(2, 9, 37));
        const Tile y = SMALL(type, 3, 1, VALUES(37, 9, 2));

        tbsv[type_index(type)]("L", "N", "N", INT(3), INT(4), MATRIX(lower), x.memory, INT(1));
        tbsv[type_index(type)]("U", "t", "N", INT(3), INT(4), MATRIX(upper), y.memory, INT(-1));
        assert_holds(x, VALUES(1, 2, 3));
        assert_holds(y, VALUES(3, 2, 1));
    }
}

TEST(offsets_may_pass_32_bits)
{
    FOR_EACH_TYPE (type) {
        const int t = type_index(type);
        const Tile x = SMALL(type, 3, 2, VALUES(2, 2, 9, 9, 37, 37));
        Tile A = {NULL, 0, 3, 3, 1, 1UL << 30, type, false};
        int info = 9;

        A.memory = mmap(NULL, tile_span(A), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (A.memory == MAP_FAILED)
            skip_because("so much address space cannot be mapped");
        set(A, L);
        trsv[t]("L", "N", "N", INT(3), MATRIX(A), x.memory, INT(1));
        assert_holds(x, VALUES(1, 2, 2, 9, 3, 37));
        trmv[t]("L", "N", "N", INT(3), MATRIX(A), x.memory, INT(1));
        trsm[t]("L", "L", "N", "N", INT(3), INT(2), SCALAR(type, 1), MATRIX(A), MATRIX(x));
        assert_holds(x, VALUES(1, 1, 2, 2, 3, 3));
        trtri[t]("L", "N", INT(3), MATRIX(A), &info);
        assert_holds(A, VALUES(0.5, X, X, -0.125, 0.25, X, -7.0 / 64, -10.0 / 64, 0.125));
        assert_int_equal(info, 0);
        munmap(A.memory, tile_span(A));
    }
}

/* Callers of potrf build on the factor of the rows before the one that failed. */
TEST(a_nan_pivot_fails_after_the_rows_before_it)
{
    FOR_EACH_TYPE (type) {
        const Tile A = SMALL(type, 3, 3, VALUES(4, X, X, 0, 9, X, 0, 0, X));
        const Tile hidden = SMALL(type, 2, 2, VALUES(INFINITY, X, X, 9));
        int info = 9;

        potrf[type_index(type)]("L", INT(3), MATRIX(A), &info);
        assert_int_equal(info, 3);
        assert_holds(tile_part(A, 0, 0, 2, 2), VALUES(2, X, 0, 3));
        potrf[type_index(type)]("L", INT(2), MATRIX(hidden), &info);
        assert_int_equal(info, 2);
    }
}

TEST(a_diagonal_may_have_no_reciprocal)
{
    FOR_EACH_TYPE (type) {
        const int t = type_index(type);
        const double d = is_single(type) ? 1e-40 : 1e-310;
        const Tile A = SMALL(type, 3, 3, VALUES(d, 0, 0, 0, d, 0, 0, 0, d));
        const Tile B = SMALL(type, 3, 3, VALUES(d, 0, 0, 0, d, 0, 0, 0, d));
        const Tile C = SMALL(type, 3, 4, VALUES(d, d, d, d, d, d, d, d, d, d, d, d));
        const Tile factor = SMALL(type, 1, 1, VALUES(d));
        const Tile zeros = SMALL(type, 1, 2, VALUES(0, 0));
        int info[2] = {9, 9};

        trsm[t]("R", "U", "C", "N", INT(3), INT(3), SCALAR(type, 1), MATRIX(A), MATRIX(B));
        assert_holds(B, VALUES(1, 0, 0, 0, 1, 0, 0, 0, 1));
        trtrs[t]("L", "N", "N", INT(3), INT(2), MATRIX(A), MATRIX(C), &info[0]);
        trsv[t]("L", "T", "N", INT(3), MATRIX(A), tile_address(tile_part(C, 0, 2, 3, 1)), INT(-1));
        tbsv[t]("U", "N", "N", INT(3), INT(0), A.memory, INT(A.cs + 1),
                tile_address(tile_part(C, 0, 3, 3, 1)), INT(1));
        assert_true(holds_in_band(everything, C, 1));
        potrs[t]("L", INT(1), INT(2), MATRIX(factor), MATRIX(zeros), &info[1]);
        assert_holds(zeros, VALUES(0, 0));
        assert_true(info[0] == 0 && info[1] == 0);
    }
}

TEST(a_problem_of_nans_leaves_no_trace)
{
    FOR_EACH_TYPE (type) {
        const Tile junk = SMALL(type, 3, 3, VALUES(X, X, X, X, X, X, X, X, X));
        const Tile x = SMALL(type, 3, 1, VALUES(X, X, X));
        const Tile A = SMALL(type, 3, 3, L);
        int info = 9;

        trsv[type_index(type)]("L", "N", "N", INT(3), MATRIX(junk), x.memory, INT(-1));
        trtri[type_index(type)]("L", "N", INT(3), MATRIX(A), &info);
        assert_holds(A, VALUES(0.5, X, X, -0.125, 0.25, X, -7.0 / 64, -10.0 / 64, 0.125));
    }
}

TEST(trmv_counts_every_element_once)
{
    FOR_EACH_TYPE (type) {
        const Tile A = create_matrix(type, 130, 130, 1, 1);

        for (dim_t n = 1; n <= A.m; n++) {
            const Tile x = create_matrix(type, n, 1, 1, 1);

            trmv[type_index(type)]("U", "N", "N", INT(n), MATRIX(A), x.memory, INT(1));
            for (dim_t i = 0; i < n; i++)
                assert_true(holds(x, i, 0, (double)(n - i)));
            free(x.memory);
        }
        free(A.memory);
    }
}

/* Errors would grow by a half at each row of the triangle, and double at each of the band. */
TEST(solves_substitute)
{
    FOR_EACH_TYPE (type) {
        const Tile A = create_matrix(type, 128, 128, X, -0.5);
        const Tile B = create_matrix(type, A.m, 2, 0, 0);
        const Tile AB = create_matrix(type, 2, 4000, -2, -2);
        const Tile x = create_matrix(type, AB.n, 1, 1, -1);

        for (dim_t i = 0; i < A.m; i++)
            tile_fill(everything, (Scalar){1 - 0.5 * (double)i, 0}, tile_part(B, i, 0, 1, 2));
        trsm[type_index(type)]("L", "L", "N", "U", INT(B.m), INT(B.n), SCALAR(type, 1), MATRIX(A),
                               MATRIX(B));
        assert_true(holds_in_band(everything, B, 1));
        tile_fill(everything, one, tile_part(AB, 0, 0, 1, AB.n));
        tbsv[type_index(type)]("L", "N", "N", INT(x.m), INT(1), MATRIX(AB), x.memory, INT(1));
        assert_true(holds_in_band(everything, x, 1));
        free(A.memory);
        free(B.memory);
        free(AB.memory);
        free(x.memory);
    }
}

/* The largest |b - A x| / (|A| |x|), for a unit lower A with `below` under its diagonal. */
static double backward_error(double below, Tile x, Tile b)
{
    long double sum = 0;
    long double size = 0;
    double worst = 0;

    for (dim_t i = 0; i < x.m; i++) {
        const long double own = tile_get(x, i, 0).real;
        const long double residual = tile_get(b, i, 0).real - own - below * sum;

        assert_true(isfinite(own) && tile_get(x, i, 0).imag == 0);
        worst = fmax(worst, (double)(fabsl(residual) / (fabsl(own) + fabs(below) * size)));
        sum += own;
        size += fabsl(own);
    }
    return worst;
}

/* Unlike -0.5, this constant makes rounding errors, which the inverse would magnify by 1.3^n. */
TEST(a_growing_inverse_costs_a_solve_only_ulps)
{
    FOR_EACH_TYPE (type) {
        const dim_t n = is_single(type) ? 256 : 1024;
        const Tile A = create_matrix(type, n, n, X, -0.3);
        const Tile B = create_matrix(type, A.m, 4, 0, 0);
        const double below = tile_get(A, 1, 0).real;

        for (dim_t i = 0; i < A.m; i++)
            tile_fill(everything, (Scalar){1 + below * (double)i, 0}, tile_part(B, i, 0, 1, B.n));
        trsv[type_index(type)]("L", "N", "U", INT(B.m), MATRIX(A),
                               tile_address(tile_part(B, 0, 1, B.m, 1)), INT(1));
        trsm[type_index(type)]("L", "L", "N", "U", INT(B.m), INT(2), SCALAR(type, 1), MATRIX(A),
                               MATRIX(tile_part(B, 0, 2, B.m, 2)));
        for (dim_t j = 1; j < B.n; j++)
            assert_true(backward_error(below, tile_part(B, 0, j, B.m, 1), B) <
                        30 * (is_single(type) ? FLT_EPSILON : DBL_EPSILON));
        free(A.memory);
        free(B.memory);
    }
}

TEST(a_solve_may_have_very_many_columns)
{
    FOR_EACH_TYPE (type) {
        const Tile A = SMALL(type, 2, 2, VALUES(2, X, 1, 4));
        const Tile B = create_matrix(type, 2, 600000, 9, 9);

        tile_fill(everything, (Scalar){2, 0}, tile_part(B, 0, 0, 1, B.n));
        trsm[type_index(type)]("L", "L", "N", "N", INT(2), INT(B.n), SCALAR(type, 1), MATRIX(A),
                               MATRIX(B));
        assert_true(holds_in_band(everything, tile_part(B, 0, 0, 1, B.n), 1));
        assert_true(holds_in_band(everything, tile_part(B, 1, 0, 1, B.n), 2));
        free(B.memory);
    }
}

TEST(the_output_may_lie_in_the_unreferenced_triangle)
{
    FOR_EACH_TYPE (type) {
        const int t = type_index(type);
        const Tile A = SMALL(type, 3, 4, VALUES(X, X, 1, 2, 1, X, 3, 6, 3, 5, 16, 32));
        const Tile B = tile_part(A, 0, 2, 3, 2);
        const Tile row = tile_part(A, 0, 0, 1, 3);

        /* A unit lower triangle has nothing in its last column, or in its first row. */
        trsm[t]("L", "L", "N", "U", INT(3), INT(2), SCALAR(type, 1), MATRIX(A), MATRIX(B));
        assert_holds(A, VALUES(X, X, 1, 2, 1, X, 2, 4, 3, 5, 3, 6));
        set(row, VALUES(1, 2, 3));
        trmv[t]("L", "N", "U", INT(3), MATRIX(A), MATRIX(row));
        assert_holds(A, VALUES(1, 3, 16, 2, 1, X, 2, 4, 3, 5, 3, 6));
    }
}

/* OpenBLAS's CBLAS has this fourth value, which netlib's testers do not try. */
TEST(cblas_may_conjugate_without_transposing)
{
    enum {
        ROW_MAJOR = 101,
        COLUMN_MAJOR,
        CONJ_NO_TRANS = 114,
        UPPER = 121,
        LOWER,
        UNIT = 132,
        LEFT = 141
    };
    const dcomplex a[] = {{X, X}, {0, 1}, {X, X}, {X, X}};
    dcomplex x[] = {{1, 0}, {2, 0}};

    cblas_ztrmv(COLUMN_MAJOR, LOWER, CONJ_NO_TRANS, UNIT, 2, a, 2, x, 1);
    assert_true(x[0].real == 1 && x[0].imag == 0 && x[1].real == 2 && x[1].imag == -1);
    cblas_ztrsv(ROW_MAJOR, UPPER, CONJ_NO_TRANS, UNIT, 2, a, 2, x, 1);
    assert_true(x[0].real == 2 && x[0].imag == 2 && x[1].real == 2 && x[1].imag == -1);
    cblas_ztrmm(ROW_MAJOR, LEFT, UPPER, CONJ_NO_TRANS, UNIT, 2, 1, &one, a, 2, x, 1);
    assert_true(x[0].real == 1 && x[0].imag == 0 && x[1].real == 2 && x[1].imag == -1);
}

TEST(xerbla_gets_the_name_and_the_first_bad_position)
{
    double a[] = {4};
    int info = 9;

    ztrsm_("L", "L", "X", "N", INT(-1), INT(1), a, a, INT(0), a, INT(0));
    assert_complaint("ZTRSM |", 3);
    stbsv_("L", "N", "N", INT(1), INT(INT_MAX), a, INT(INT_MAX), a, INT(1));
    assert_complaint("STBSV |", 7);
    dpotrs_("L", INT(2), INT(-1), a, INT(1), a, INT(1), &info);
    assert_complaint("DPOTRS|", 3);
    assert_int_equal(info, -3);
    clauum_("\0", INT(1), a, INT(1), &info);
    assert_complaint("CLAUUM|", 1);
    slauum_("U", INT(-1), a, INT(1), &info);
    assert_complaint("SLAUUM|", 2);
    dlauum_("U", INT(0), a, INT(0), &info);
    assert_complaint("DLAUUM|", 4);
    assert_int_equal(info, -4);
    assert_true(a[0] == 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(a_unit_diagonal_is_not_read),
        BOTH(a_singular_matrix_is_reported_and_nothing_is_written),
        BOTH(the_other_triangle_and_the_spare_rows_are_left_alone),
        BOTH(lauum_multiplies_a_triangle_by_its_adjoint),
        BOTH(alpha_zero_reads_nothing),
        PLAIN(an_empty_problem_needs_no_arrays),
        BOTH(a_negative_increment_runs_backwards),
        BOTH(a_band_may_be_wider_than_the_matrix),
        BOTH(offsets_may_pass_32_bits),
        BOTH(a_nan_pivot_fails_after_the_rows_before_it),
        BOTH(a_diagonal_may_have_no_reciprocal),
        BOTH(a_problem_of_nans_leaves_no_trace),
        BOTH(trmv_counts_every_element_once),
        BOTH(solves_substitute),
        PLAIN(a_growing_inverse_costs_a_solve_only_ulps),
        PLAIN(a_solve_may_have_very_many_columns),
        BOTH(the_output_may_lie_in_the_unreferenced_triangle),
        BOTH(cblas_may_conjugate_without_transposing),
        PLAIN(xerbla_gets_the_name_and_the_first_bad_position),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
