/*
 * The drop-in must never come back to itself through a global name, as OpenBLAS's Fortran routines
 * would. Here those names belong to a trap, and the drop-in is reached through its handle.
 */
#include <dlfcn.h>
#include <stdatomic.h>

#include "netlib/fortran.h"

static atomic_uint trapped;

static void trap(void)
{
    trapped++;
}

#define TRAP(name)                                                                                 \
    __attribute__((alias("trap"), visibility("default"))) void name(void), scipy_##name(void)
#define TRAPS(name)                                                                                \
    TRAP(s##name##_);                                                                              \
    TRAP(d##name##_);                                                                              \
    TRAP(c##name##_);                                                                              \
    TRAP(z##name##_)

TRAPS(trsm);
TRAPS(trmm);
TRAPS(trsv);
TRAPS(trmv);
TRAPS(tbsv);
TRAPS(trtri);
TRAPS(trtrs);
TRAPS(potrf);
TRAPS(potrs);
TRAPS(potri);
TRAPS(lauum);
TRAPS(posv);
TRAPS(sygst);
TRAPS(hegst);
TRAPS(getrf);
TRAPS(getrs);
TRAPS(gesv);
TRAPS(getri);
TRAPS(geqrf);

/* Every argument is an address, and a routine ignores those after its last. */
typedef void Routine(const void *, const void *, const void *, const void *, const void *,
                     const void *, const void *, const void *, const void *, const void *,
                     const void *);

static void call(const char *library, FLA_Datatype type, const char *routine,
                 const void *const a[11])
{
    void *handle = dlopen(library, RTLD_NOW);
    char name[16];

    assert_non_null(handle);
    snprintf(name, sizeof name, "%s%c%s_", dlsym(handle, "dtrsm_") ? "" : "scipy_",
             "sdcz"[type_index(type)], routine);
    ((Routine *)dlsym(handle, name))(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
                                     a[10]);
}

#define ARGUMENTS(...) ((const void *const[11]){__VA_ARGS__})

static void call_every_routine(FLA_Datatype type, const char *uplo, dim_t n)
{
    const char *ours = "libtriflame_netlib.so";
    const Tile A = create_matrix(type, n, n, 4, 0);
    const Tile B = create_matrix(type, n, n, 1, 0);
    const void *const *trxm =
        ARGUMENTS("L", uplo, "C", "N", INT(n), INT(n), SCALAR(type, 1), MATRIX(A), MATRIX(B));
    const void *const *trxv = ARGUMENTS(uplo, "N", "N", INT(n), MATRIX(A), B.memory, INT(1));
    int info = 9;

    call(ours, type, "potrf", ARGUMENTS(uplo, INT(n), MATRIX(A), &info));
    call(ours, type, "trsm", trxm);
    call(ours, type, "trmm", trxm);
    call(ours, type, "trsv", trxv);
    call(ours, type, "trmv", trxv);
    call(ours, type, "tbsv",
         ARGUMENTS(uplo, "N", "U", INT(n), INT(0), MATRIX(A), B.memory, INT(1)));
    call(ours, type, "trtrs",
         ARGUMENTS(uplo, "N", "N", INT(n), INT(n), MATRIX(A), MATRIX(B), &info));
    call(ours, type, "potrs", ARGUMENTS(uplo, INT(n), INT(n), MATRIX(A), MATRIX(B), &info));
    call(ours, type, "lauum", ARGUMENTS(uplo, INT(n), MATRIX(A), &info));
    call(ours, type, "potri", ARGUMENTS(uplo, INT(n), MATRIX(A), &info));
    call(ours, type, "trtri", ARGUMENTS(uplo, "N", INT(n), MATRIX(A), &info));
    assert_true(holds_in_band(main_diagonal, A, 16));
    assert_true(holds_in_band(main_diagonal, B, 0.125));
    free(A.memory);
    free(B.memory);
}

static void call_general_routines(FLA_Datatype type, dim_t n)
{
    const char *ours = "libtriflame_netlib.so";
    const Tile A = create_matrix(type, n, n, 4, 0);
    const Tile B = create_matrix(type, n, n, 1, 0);
    const Tile vectors = create_matrix(type, n, 3, 0, 0);
    void *ipiv = vectors.memory;
    void *tau = tile_address(tile_part(vectors, 0, 1, n, 1));
    void *work = tile_address(tile_part(vectors, 0, 2, n, 1));
    int info = 9;

    call(ours, type, "geqrf", ARGUMENTS(INT(n), INT(n), MATRIX(A), tau, work, INT(n), &info));
    call(ours, type, "gesv", ARGUMENTS(INT(n), INT(n), MATRIX(A), ipiv, MATRIX(B), &info));
    call(ours, type, "getrf", ARGUMENTS(INT(n), INT(n), MATRIX(A), ipiv, &info));
    call(ours, type, "getrs", ARGUMENTS("C", INT(n), INT(n), MATRIX(A), ipiv, MATRIX(B), &info));
    call(ours, type, "getri", ARGUMENTS(INT(n), MATRIX(A), ipiv, work, INT(n), &info));
    call(ours, type, "posv", ARGUMENTS("U", INT(n), INT(n), MATRIX(A), MATRIX(B), &info));
    call(ours, type, is_complex(type) ? "hegst" : "sygst",
         ARGUMENTS(INT(1), "U", INT(n), MATRIX(B), MATRIX(A), &info));
    assert_true(holds_in_band(main_diagonal, A, 0.5) && holds_in_band(main_diagonal, B, 1));
    free(A.memory);
    free(B.memory);
    free(vectors.memory);
}

TEST(no_routine_goes_through_a_global_name)
{
    FOR_EACH_TYPE (type) {
        for (dim_t n = 3; n < 400; n *= 5) {
            call_every_routine(type, "L", n);
            call_every_routine(type, "U", n);
            call_general_routines(type, n);
        }
    }
    assert_int_equal(trapped, 0);
}

TEST(openblas_itself_does_fall_into_the_trap)
{
    const double a[] = {2};
    double b[] = {4};
    int info = 9;

    call(OPENBLAS_LIBRARY, FLA_DOUBLE, "potrs",
         ARGUMENTS("L", INT(1), INT(1), a, INT(1), b, INT(1), &info));

    /* A build that binds its own names has no way back to the drop-in. */
    if (b[0] == 1)
        skip_because("this OpenBLAS binds its own names");
    assert_int_equal(atomic_exchange(&trapped, 0), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAIN(no_routine_goes_through_a_global_name),
        PLAIN(openblas_itself_does_fall_into_the_trap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
