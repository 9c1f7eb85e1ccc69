/*
 * Measures the distributed operations in double precision, and checks every result.
 *
 *   time_cluster speed  OPERATION ORDER ROUNDS BLOCK...   beside ScaLAPACK, on every shape of grid
 *   time_cluster memory OPERATION ORDER BLOCK             a rank's memory and traffic
 *
 * OPERATION is chol, trinv, spdinv, trsm (ORDER right-hand sides) or solve (one, from a factor).
 * SCALAPACK_LIBRARY names the peer, if that is not Debian's.
 */
#include <FLAME_mpi.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

typedef enum Operation {
    CHOL,
    TRINV,
    SPDINV,
    TRSM,
    SOLVE,
    OPERATIONS
} Operation;

static const char *const names[OPERATIONS] = {"chol", "trinv", "spdinv", "trsm", "solve"};

typedef struct Problem {
    Operation operation;
    int n, block;
    FLASH_Grid grid;
    FLA_Obj A, B; /* B has no columns, unless it is a solve's */
} Problem;

static int rank, ranks;

_Noreturn static void give_up(const char *message)
{
    fprintf(stderr, "time_cluster: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static void require(bool holds, const char *message)
{
    if (!holds)
        give_up(message);
}

static double largest_on_any_rank(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

/* Symmetric, and between -1 and 1. The square root of n on the diagonal makes it definite. */
static double element(dim_t i, dim_t j, dim_t n)
{
    uint64_t bits = (i + j + 1) * 0x9e3779b97f4a7c15 + i * j;

    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
    return (double)(bits >> 11) * 0x1p-52 - 1 + (i == j ? 2 * sqrt((double)n) + 2 : 0);
}

static dim_t *global_rows(FLA_Obj A, dim_t count)
{
    dim_t *rows = malloc((count + 1) * sizeof *rows);

    if (!rows)
        give_up("out of memory");
    for (dim_t i = 0; i < count; i++)
        rows[i] = FLASH_Obj_global_row(A, i);
    return rows;
}

static void fill(FLA_Obj A)
{
    const FLASH_Local_array local = FLASH_Obj_local_array(A);
    const dim_t n = FLASH_Obj_scalar_length(A);
    dim_t *rows = global_rows(A, local.m);

    for (dim_t j = 0; j < local.n; j++) {
        const dim_t column = FLASH_Obj_global_column(A, j);

        for (dim_t i = 0; i < local.m; i++)
            ((double *)local.buffer)[i + j * local.ld] = element(rows[i], column, n);
    }
    free(rows);
}

/* Which parts of a matrix a product uses, and whether it is the matrix before the call. */
enum {
    LOWER = 1,
    MIRROR = 2, /* the transpose of the lower triangle; with LOWER, the diagonal counts once */
    WHOLE = 4,
    ORIGINAL = 8
};

/* x := A x, by plain loops. Every rank has all of x. */
static void multiply(FLA_Obj A, int parts, double *x)
{
    const FLASH_Local_array local = FLASH_Obj_local_array(A);
    const dim_t n = FLASH_Obj_scalar_length(A);
    dim_t *rows = global_rows(A, local.m);
    double *y = calloc(n, sizeof *y);

    require(y != NULL, "out of memory");
    for (dim_t c = 0; c < local.n; c++) {
        const dim_t j = FLASH_Obj_global_column(A, c);

        for (dim_t r = 0; r < local.m; r++) {
            const dim_t i = rows[r];
            const double a =
                parts & ORIGINAL ? element(i, j, n) : ((double *)local.buffer)[r + c * local.ld];

            if (parts & WHOLE || (parts & LOWER && i >= j))
                y[i] += a * x[j];
            if (parts & MIRROR && (i > j || (i == j && !(parts & LOWER))))
                y[j] += a * x[i];
        }
    }
    MPI_Allreduce(y, x, (int)n, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free(y);
    free(rows);
}

/* Applies both sides of the operation's equation to one vector, and compares them. */
static void check(const Problem *p)
{
    const dim_t n = (dim_t)p->n;
    double *left = malloc(2 * n * sizeof *left);
    double error = 0;
    double size = 0;

    require(left != NULL, "out of memory");

    double *right = left + n;

    for (dim_t i = 0; i < n; i++)
        left[i] = right[i] = element(i, n, n);
    if (p->operation == TRSM || p->operation == SOLVE) {
        multiply(p->B, WHOLE, left);
        multiply(p->B, WHOLE | ORIGINAL, right);
    } else if (p->operation == CHOL) {
        multiply(p->A, WHOLE | ORIGINAL, right);
    } else {
        multiply(p->A, (p->operation == TRINV ? LOWER : WHOLE) | ORIGINAL, left);
    }
    if (p->operation == CHOL || p->operation == SOLVE)
        multiply(p->A, MIRROR, left);
    multiply(p->A, p->operation == SPDINV ? LOWER | MIRROR : LOWER, left);
    for (dim_t i = 0; i < n; i++) {
        error += fabs(left[i] - right[i]);
        size += fabs(right[i]);
    }
    require(error < (double)(n + 30) * DBL_EPSILON * size, "a result is wrong");
    free(left);
}

static Problem create_problem(Operation operation, int n, int block, int grid_rows)
{
    const dim_t columns = operation == TRSM ? (dim_t)n : operation == SOLVE;
    FLASH_Layout layout = {.m = (dim_t)n, .n = (dim_t)n, .mb = (dim_t)block, .nb = (dim_t)block};
    Problem p = {operation, n, block, .grid = NULL};

    require(FLASH_Grid_create(MPI_COMM_WORLD, grid_rows, 0, FLASH_GRID_ROW_MAJOR, &p.grid) ==
                    FLA_SUCCESS &&
                FLASH_Obj_create_distributed(FLA_DOUBLE, p.grid, layout, &p.A) == FLA_SUCCESS,
            "cannot create A");
    layout.n = columns;
    require(FLASH_Obj_create_distributed(FLA_DOUBLE, p.grid, layout, &p.B) == FLA_SUCCESS,
            "cannot create B");
    return p;
}

static void free_problem(Problem *p)
{
    FLASH_Obj_free(&p->A);
    FLASH_Obj_free(&p->B);
    FLASH_Grid_free(&p->grid);
}

static bool run_triflame(const Problem *p)
{
    const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;

    switch (p->operation) {
    case CHOL:
        return FLASH_Chol(lower, p->A) == FLA_SUCCESS;
    case TRINV:
        return FLASH_Trinv(lower, FLA_NONUNIT_DIAG, p->A) == FLA_SUCCESS;
    case SPDINV:
        return FLASH_SPDinv(lower, p->A) == FLA_SUCCESS;
    case TRSM:
        return FLASH_Trsm(FLA_LEFT, lower, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE, p->A,
                          p->B) == FLA_SUCCESS;
    default:
        return FLASH_Chol_solve(lower, p->A, p->B, p->B) == FLA_SUCCESS;
    }
}

/* Every argument of ScaLAPACK's is a pointer, and a routine ignores those beyond its own. */
static void call_peer(const char *name, const void *const a[16])
{
    typedef const void *P;
    static void *library;
    const char *chosen = getenv("SCALAPACK_LIBRARY");

    if (!library)
        library = dlopen(chosen ? chosen : "libscalapack-openmpi.so", RTLD_NOW);
    require(library != NULL, "cannot load ScaLAPACK: install it, or set SCALAPACK_LIBRARY");

    void (*routine)(P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P) = dlsym(library, name);

    require(routine != NULL, "ScaLAPACK lacks a routine");
    routine(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13],
            a[14], a[15]);
}

#define PEER(name, ...) call_peer(name, (const void *[16]){__VA_ARGS__})

static int context; /* of the BLACS */

static bool run_scalapack(const Problem *p)
{
    const FLASH_Local_array A = FLASH_Obj_local_array(p->A);
    const FLASH_Local_array B = FLASH_Obj_local_array(p->B);
    const int columns = (int)FLASH_Obj_scalar_width(p->B);
    const int a[] = {1, context, p->n, p->n, p->block, p->block, 0, 0, (int)A.ld};
    const int b[] = {1, context, p->n, columns, p->block, p->block, 0, 0, (int)B.ld};
    const void *const length = (void *)1; /* of a character */
    const int one = 1;
    int info = 0;

    if (p->operation == CHOL || p->operation == SPDINV)
        PEER("pdpotrf_", "L", &p->n, A.buffer, &one, &one, a, &info, length);
    if (p->operation == SPDINV && info == 0)
        PEER("pdpotri_", "L", &p->n, A.buffer, &one, &one, a, &info, length);
    if (p->operation == TRINV)
        PEER("pdtrtri_", "L", "N", &p->n, A.buffer, &one, &one, a, &info, length, length);
    if (p->operation == TRSM)
        PEER("pdtrsm_", "L", "L", "N", "N", &p->n, &columns, &(double){1}, A.buffer, &one, &one, a,
             B.buffer, &one, &one, b);
    if (p->operation == SOLVE)
        PEER("pdpotrs_", "L", &p->n, &columns, A.buffer, &one, &one, a, B.buffer, &one, &one, b,
             &info, length);
    return info == 0;
}

static double seconds_for(bool (*run)(const Problem *), const Problem *p)
{
    fill(p->A);
    fill(p->B);
    MPI_Barrier(MPI_COMM_WORLD);

    const double start = MPI_Wtime();

    require(run(p), "a call failed");

    const double seconds = largest_on_any_rank(MPI_Wtime() - start);

    check(p);
    return seconds;
}

typedef struct Best {
    double seconds;
    int rows, block;
} Best;

/* The two alternate on the same arrays. Each is judged by its best time, grid and block size. */
static void compare_speed(Operation operation, int n, int rounds, char **blocks)
{
    Best best[2] = {{INFINITY, 1, 0}, {INFINITY, 1, 0}};

    for (int rows = 1; rows <= ranks; rows++) {
        for (char **block = blocks; *block && ranks % rows == 0; block++) {
            Problem p = create_problem(operation, n, (int)strtol(*block, NULL, 10), rows);
            double least[2] = {INFINITY, INFINITY};

            PEER("blacs_get_", &(int){-1}, &(int){0}, &context);
            PEER("blacs_gridinit_", &context, "R", &rows, &(int){ranks / rows});
            for (int k = 0; k < 2 * rounds; k++)
                least[k % 2] =
                    fmin(least[k % 2], seconds_for(k % 2 ? run_scalapack : run_triflame, &p));
            for (int k = 0; k < 2; k++)
                best[k] = least[k] < best[k].seconds ? (Best){least[k], rows, p.block} : best[k];
            if (rank == 0)
                printf("  %d x %d ranks, blocks of %4d: Triflame %.4f s, ScaLAPACK %.4f s\n", rows,
                       ranks / rows, p.block, least[0], least[1]);
            PEER("blacs_gridexit_", &context);
            free_problem(&p);
        }
    }
    if (rank == 0)
        printf("%s, n = %d: Triflame %.4f s (%d x %d, %d), ScaLAPACK %.4f s (%d x %d, %d): %.2fx\n",
               names[operation], n, best[0].seconds, best[0].rows, ranks / best[0].rows,
               best[0].block, best[1].seconds, best[1].rows, ranks / best[1].rows, best[1].block,
               best[1].seconds / best[0].seconds);
}

static double peak_megabytes(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024e-6;
}

/* Each figure is the largest on any rank. A small call first brings the libraries in. */
static void measure_memory(Operation operation, int n, int block)
{
    Problem p = create_problem(operation, 2 * block, block, 0);

    seconds_for(run_triflame, &p);
    free_problem(&p);

    const double before = largest_on_any_rank(peak_megabytes());

    p = create_problem(operation, n, block, 0);
    seconds_for(run_triflame, &p);

    const FLASH_Grid_info info = FLASH_Grid_get_info(p.grid);
    const double share = 8e-6 * n * (n + (double)FLASH_Obj_scalar_width(p.B)) / ranks;
    const double peak = largest_on_any_rank(peak_megabytes());
    const double received = largest_on_any_rank(1e-6 * (double)info.bytes_received);

    if (rank == 0)
        printf("%s, n = %d, %d x %d ranks: share %.0f MB, peak %.0f MB = %.0f MB + %.2f shares, "
               "received %.1f MB\n",
               names[operation], n, info.rows, info.columns, share, peak, before,
               (peak - before) / share, received);
    free_problem(&p);
}

int main(int argc, char **argv)
{
    Operation operation = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    while (argc > 4 && operation < OPERATIONS && strcmp(argv[2], names[operation]) != 0)
        operation++;

    const int n = argc > 4 && operation < OPERATIONS ? (int)strtol(argv[3], NULL, 10) : 0;
    const int fourth = n > 0 ? (int)strtol(argv[4], NULL, 10) : 0;

    if (fourth > 0 && argc > 5 && strcmp(argv[1], "speed") == 0)
        compare_speed(operation, n, fourth, argv + 5);
    else if (fourth > 0 && argc == 5 && strcmp(argv[1], "memory") == 0)
        measure_memory(operation, n, fourth);
    else
        give_up("usage: time_cluster speed OPERATION ORDER ROUNDS BLOCK...\n"
                "   or: time_cluster memory OPERATION ORDER BLOCK");
    MPI_Finalize();
    return 0;
}
