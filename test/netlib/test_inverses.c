/* The drop-in's inverses of smooth kernel matrices, in the ratios of LAPACK's own tests. */
#include "netlib/arrays.h"
#include "netlib/netlib.h"
#include "support/kernel_matrices.h"

#define NONUNIT FLA_NONUNIT_DIAG

static FortranTrtri *const trtri[] = {strtri_, dtrtri_, ctrtri_, ztrtri_};
static FortranFactor *const potrf[] = {spotrf_, dpotrf_, cpotrf_, zpotrf_};
static FortranFactor *const potri[] = {spotri_, dpotri_, cpotri_, zpotri_};

static void try_inverses(FLA_Datatype type, FLA_Uplo uplo, dim_t n)
{
    const char *letter = uplo == FLA_LOWER_TRIANGULAR ? "L" : "U";
    const Dense A = kernel_matrix(type, 0, n);
    const Dense T = kernel_factor(type, 0, uplo, n);
    const Tile X = array_of(type, A);
    const Tile Y = array_of(type, T);
    int info[3] = {9, 9, 9};

    describe_case("type %d, triangle %s, order %lu", type, letter, n);
    potrf[type_index(type)](letter, INT(n), MATRIX(X), &info[0]);
    potri[type_index(type)](letter, INT(n), MATRIX(X), &info[1]);
    trtri[type_index(type)](letter, "N", INT(n), MATRIX(Y), &info[2]);
    assert_true(info[0] == 0 && info[1] == 0 && info[2] == 0);
    assert_under("potri's ratio", inverse_ratio(type, A, as_hermitian(uplo, read_and_free(X))), 1);
    assert_under("trtri's ratio", inverse_ratio(type, read_and_free(Y), T), 1);
    forget_matrices();
}

TEST(small_inverses_have_small_residuals)
{
    for (unsigned k = 0; k < 2 * COUNT(all_types); k++)
        try_inverses(all_types[k / 2], all_uplos[k % 2], 25);
}

TEST(inverses_by_blocks_have_small_residuals)
{
    for (unsigned k = 0; k < 2; k++)
        try_inverses(FLA_DOUBLE, all_uplos[k], 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAIN(small_inverses_have_small_residuals),
        QUEUED(small_inverses_have_small_residuals),
        PLAIN(inverses_by_blocks_have_small_residuals),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
