/* The command on the real matrices in TRIFLAME_TEST_DATA, checked here with plain loops. */
#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <sys/wait.h>

#include "io/scratch.h"

static char printed[4096];

/* Returns the exit status, and leaves both of the command's streams in `printed`. */
static int run(char *const arguments[])
{
    char path[PATH_MAX];
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;

    snprintf(path, sizeof path, "%s/bin/triflame", getenv("TRIFLAME_BUILD"));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, "log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, 1, 2);
    assert_int_equal(posix_spawn(&child, path, &actions, NULL, arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(waitpid(child, &status, 0), child);
    load_file("log", printed, sizeof printed);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

#define TRIFLAME(...) run((char *[]){"triflame", __VA_ARGS__, NULL})

/* The result of a run, which must have used the devices that were asked for. */
static FLA_Obj result_of(int status)
{
    char device[32];
    FLA_Obj X;

    snprintf(device, sizeof device, "device     %s", getenv("TRIFLAME_DEVICES"));
    if (status != 0 || !strstr(printed, device))
        fail_msg("exit status %d: %s", status, printed);
    assert_success(FLA_Obj_read_file("X.npy", &X));
    return X;
}

static double size_of(Scalar x)
{
    return fabs(x.real) + fabs(x.imag);
}

/* Of a packed matrix in double precision. */
static inline Scalar at(const Base *A, dim_t i, dim_t j)
{
    if (A->datatype == FLA_DOUBLE)
        return (Scalar){((const double *)A->buffer)[i + j * A->m], 0};
    return ((const Scalar *)A->buffer)[i + j * A->m];
}

/* The nonzeros by columns, which make a whole residual affordable. */
typedef struct Sparse {
    dim_t *starts, *rows;
    Scalar *values;
    double norm;
} Sparse;

static Sparse compress(const Base *A)
{
    Sparse S = {calloc(A->n + 1, sizeof(dim_t)), malloc(A->m * A->n * sizeof(dim_t)),
                malloc(A->m * A->n * sizeof(Scalar)), 0};
    dim_t count = 0;

    if (!S.starts || !S.rows || !S.values)
        abort();
    for (dim_t j = 0; j < A->n; j++) {
        double sum = 0;

        for (dim_t i = 0; i < A->m; i++) {
            if (is_zero(at(A, i, j)))
                continue;
            S.rows[count] = i;
            S.values[count++] = at(A, i, j);
            sum += size_of(at(A, i, j));
        }
        S.starts[j + 1] = count;
        S.norm = fmax(S.norm, sum);
    }
    return S;
}

/* r := r - S x for column j of X. Returns the 1-norm of that column. */
UNSANITIZED static double subtract_product(const Sparse *S, const Base *X, dim_t j, Scalar *r)
{
    double norm = 0;

    for (dim_t k = 0; k < X->m; k++) {
        const Scalar x = at(X, k, j);
        const double size = size_of(x);

        norm += size;
        for (dim_t p = S->starts[k]; p < S->starts[k + 1] && size != 0; p++) {
            r[S->rows[p]].real -= S->values[p].real * x.real - S->values[p].imag * x.imag;
            r[S->rows[p]].imag -= S->values[p].real * x.imag + S->values[p].imag * x.real;
        }
    }
    return norm;
}

/* LAPACK's test of a solve, on each column of A X = B. With no B, it is the identity. Frees X. */
static void assert_solves(FLA_Obj A, FLA_Obj X, const Base *B)
{
    const Sparse S = compress(A.base);
    Scalar *r = calloc(A.m, sizeof *r);

    if (!r)
        abort();
    assert_true(X.m == A.m && X.n == (B ? B->n : A.n));
    for (dim_t j = 0; j < X.n; j++) {
        double gap = 0;

        for (dim_t i = 0; i < A.m; i++)
            r[i] = B ? at(B, i, j) : (Scalar){i == j, 0};

        const double norm = subtract_product(&S, X.base, j, r);

        for (dim_t i = 0; i < A.m; i++)
            gap += size_of(r[i]);
        if (!(gap < 30 * DBL_EPSILON * S.norm * norm))
            fail_msg("column %lu has a residual of %g, for norms of %g and %g: %s", j + 1, gap,
                     S.norm, norm, printed);
    }
    free(r);
    free(S.starts);
    free(S.rows);
    free(S.values);
    assert_success(FLA_Obj_free(&X));
}

static bool is_hermitian(const Base *A)
{
    for (dim_t j = 0; j < A->n; j++) {
        for (dim_t i = j; i < A->m; i++) {
            const Scalar a = at(A, i, j);
            const Scalar b = at(A, j, i);

            if (size_of((Scalar){a.real - b.real, a.imag + b.imag}) > 1e-8 * size_of(a))
                return false;
        }
    }
    return true;
}

static void check_as_spd(char *path, FLA_Obj A, FLA_Obj B)
{
    if (!is_hermitian(A.base)) {
        assert_int_equal(TRIFLAME("chol", path), 2);
        return;
    }
    assert_solves(A, result_of(TRIFLAME("inv", "--spd", path, "-o", "X.npy")), NULL);
    assert_solves(A, result_of(TRIFLAME("solve", path, "B.npy", "-o", "X.npy")), B.base);

    FLA_Obj L = result_of(TRIFLAME("chol", path, "-o", "X.npy"));
    FLA_Obj LH;

    assert_success(FLA_Obj_create_copy_of(FLA_CONJ_TRANSPOSE, L, &LH));
    tile_fill(triangle(FLA_UPPER_TRIANGULAR, FLA_UNIT_DIAG), zero, tile_of(L));
    assert_solves(L, LH, A.base);
    assert_success(FLA_Obj_free(&L));
}

/* The inverse by LU keeps X A - I small, so it is checked through the transposes. */
static void check_as_general(char *path, FLA_Obj A, FLA_Obj B)
{
    assert_solves(A, result_of(TRIFLAME("solve", "--general", path, "B.npy", "-o", "X.npy")),
                  B.base);
    assert_non_null(strstr(printed, "general"));
    if (A.m > 1200)
        return;

    FLA_Obj given[] = {A, result_of(TRIFLAME("inv", "--general", path, "-o", "X.npy"))};
    FLA_Obj turned[2];

    for (size_t k = 0; k < COUNT(given); k++)
        assert_success(FLA_Obj_create_copy_of(FLA_TRANSPOSE, given[k], &turned[k]));
    assert_solves(turned[0], turned[1], NULL);
    assert_success(FLA_Obj_free(&turned[0]));
    assert_success(FLA_Obj_free(&given[1]));
}

static void check_as_lower(char *path, FLA_Obj A, FLA_Obj B)
{
    Base b = *B.base;

    b.n = 1;
    tile_fill(triangle(FLA_UPPER_TRIANGULAR, FLA_UNIT_DIAG), zero, tile_of(A));
    assert_solves(A, result_of(TRIFLAME("inv", "--lower", path, "-o", "X.npy")), NULL);
    assert_solves(A, result_of(TRIFLAME("solve", "--lower", path, "B.npy", "-o", "X.npy")), B.base);
    assert_solves(A, result_of(TRIFLAME("solve", "--lower", path, "b.mtx", "-o", "X.npy")), &b);
}

/* Its row, counted from 1, or 0 if there is none. */
static dim_t first_zero_on_diagonal(const Base *A)
{
    for (dim_t j = 0; j < A->n; j++) {
        if (is_zero(at(A, j, j)))
            return j + 1;
    }
    return 0;
}

/* A mass matrix may have massless unknowns. It is then singular, and so is its triangle. */
static void check_as_singular(char *path, dim_t row)
{
    char place[32];

    snprintf(place, sizeof place, "row %lu ", row);
    assert_int_equal(TRIFLAME("chol", path, "-o", "X.npy"), 1);
    assert_non_null(strstr(printed, "not positive definite"));
    assert_int_equal(TRIFLAME("inv", "--lower", path, "-o", "X.npy"), 1);
    assert_non_null(strstr(printed, place));
}

static void check_matrix_file(char *path)
{
    FLA_Obj A;
    FLA_Obj B;

    assert_success(FLA_Obj_read_file(path, &A));
    assert_success(FLA_Obj_create(FLA_Obj_datatype(A), A.m, 3, 0, 0, &B));
    assert_success(FLA_Random_matrix(B));
    assert_success(FLA_Obj_write_file("B.npy", B));
    assert_success(FLA_Obj_write_file("b.mtx", part(B, 0, 0, B.m, 1)));
    if (first_zero_on_diagonal(A.base)) {
        check_as_singular(path, first_zero_on_diagonal(A.base));
    } else {
        check_as_spd(path, A, B);
        check_as_general(path, A, B);
        check_as_lower(path, A, B);
    }
    assert_success(FLA_Obj_free(&A));
    assert_success(FLA_Obj_free(&B));
}

static void check_every_matrix(const char *devices)
{
    const char *data = getenv("TRIFLAME_TEST_DATA");
    char pattern[PATH_MAX];
    glob_t found;

    assert_int_equal(setenv("TRIFLAME_DEVICES", devices, 1), 0);
    assert_int_equal(TRIFLAME("info"), 0);
    if (!data || !*data || (strcmp(devices, "cpu") != 0 && strstr(printed, "device     none")))
        skip_because("it needs TRIFLAME_TEST_DATA, and a GPU for CUDA");
    snprintf(pattern, sizeof pattern, "%s/matrices/*.mtx", data);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t k = 0; k < found.gl_pathc; k++)
        check_matrix_file(found.gl_pathv[k]);
    globfree(&found);
}

TEST(real_matrices_on_the_cpu)
{
    check_every_matrix("cpu");
}

TEST(real_matrices_on_a_gpu)
{
    check_every_matrix("cuda");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_matrices_on_the_cpu),
        cmocka_unit_test(real_matrices_on_a_gpu),
    };

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
