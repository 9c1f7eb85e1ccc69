/* A build of OpenBLAS that lacks routines. The C library stands in for one that lacks them all. */
#include <dlfcn.h>

#include "backends/cpu/openblas_table.h"
#include "support/testing.h"

TEST(each_missing_group_has_its_own_error)
{
    assert_string_equal(openblas_bind(dlopen("libc.so.6", RTLD_LAZY)), "sgemm_");
    assert_int_equal(openblas_require(VECTOR_ROUTINES).code, FLA_BLAS_UNAVAILABLE);
    assert_string_equal(openblas_require(VECTOR_ROUTINES).cause,
                        "OpenBLAS was built without CBLAS or LAPACK");
    assert_int_equal(openblas_require(EIGENSOLVER_ROUTINES).code, FLA_BLAS_UNAVAILABLE);
    assert_string_equal(openblas_require(EIGENSOLVER_ROUTINES).cause,
                        "this OpenBLAS was built without LAPACK");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_missing_group_has_its_own_error)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
