/*
 * Times small calls of the drop-in, in turns with those of another BLAS and LAPACK, and checks that
 * the results agree. Each figure is the drop-in's time over the other's, in the thread's CPU time.
 *
 *     cc -O2 time_drop_in.c -ldl -Wl,--no-as-needed -lopenblas
 *     OPENBLAS_NUM_THREADS=1 ./a.out libtriflame_netlib.so libopenblas.so.0 sdcz [getrf]
 *
 * The other library may also be the one in SciPy's wheel, whose names begin with scipy_.
 */
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    LARGEST = 128,
    MOST_REALS = 2 * LARGEST * LARGEST,
    MOST_ARGUMENTS = 12,
    TURNS = 25
};

static const int orders[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, LARGEST};

/*
 * One character stands for each argument. Capitals are themselves, and the others are listed in
 * `argument`. The arrays a and b are written, and the array i is only read. In a label, n means
 * n columns, and r means row-major.
 */
static const struct {
    const char *label, *name, *complex_name, *arguments;
} routines[] = {
    {"getrf", "%cgetrf_", NULL, "nnanpe"},
    {"getrs", "%cgetrs_", NULL, "Nn1inpbne"},
    {"getrs, T", "%cgetrs_", NULL, "Tn1inpbne"},
    {"getrs, n", "%cgetrs_", NULL, "Nnninpbne"},
    {"gesv", "%cgesv_", NULL, "n1anpbne"},
    {"getri", "%cgetri_", NULL, "nanpwle"},
    {"posv", "%cposv_", NULL, "Ln1anbne"},
    {"posv, U", "%cposv_", NULL, "Un1anbne"},
    {"geqrf", "%cgeqrf_", NULL, "nnanbwle"},
    {"sygst", "%csygst_", "%chegst_", "1Lnanine"},
    {"sygst, 2 U", "%csygst_", "%chegst_", "2Unanine"},
    {"potrf", "%cpotrf_", NULL, "Lnane"},
    {"potrf, U", "%cpotrf_", NULL, "Unane"},
    {"potrs", "%cpotrs_", NULL, "Ln1inbne"},
    {"potrs, n", "%cpotrs_", NULL, "Lnninbne"},
    {"potri", "%cpotri_", NULL, "Lnane"},
    {"trtri", "%ctrtri_", NULL, "LNnane"},
    {"trtrs", "%ctrtrs_", NULL, "LNNn1inbne"},
    {"lauum", "%clauum_", NULL, "Lnane"},
    {"trsm", "%ctrsm_", NULL, "LLNNnnsinbn"},
    {"trmm", "%ctrmm_", NULL, "LLNNnnsinbn"},
    {"trsv", "%ctrsv_", NULL, "LNNninb1"},
    {"trsv, T", "%ctrsv_", NULL, "LTNninb1"},
    {"trmv", "%ctrmv_", NULL, "LNNninb1"},
    {"tbsv", "%ctbsv_", NULL, "LNNnkinb1"},
    {"cblas_trsm", "cblas_%ctrsm", NULL, "cfvtdmmsimbm"},
    {"cblas_trsm, r", "cblas_%ctrsm", NULL, "rfvtdmmsimbm"},
    {"cblas_trmm", "cblas_%ctrmm", NULL, "cfvtdmmsimbm"},
    {"cblas_trmm, r", "cblas_%ctrmm", NULL, "rfvtdmmsimbm"},
    {"cblas_trsv", "cblas_%ctrsv", NULL, "cvtdmimbo"},
    {"cblas_trsv, r", "cblas_%ctrsv", NULL, "rutdmimbo"},
    {"cblas_trmv", "cblas_%ctrmv", NULL, "cvtdmimbo"},
    {"cblas_trmv, r", "cblas_%ctrmv", NULL, "rutdmimbo"},
    {"cblas_tbsv", "cblas_%ctbsv", NULL, "cvtdmjimbo"},
    {"cblas_tbsv, r", "cblas_%ctbsv", NULL, "rutdmjimbo"},
};

typedef void Routine(const void *, const void *, const void *, const void *, const void *,
                     const void *, const void *, const void *, const void *, const void *,
                     const void *, const void *, size_t, size_t, size_t);

/* CBLAS takes a real alpha by value. */
#define TAKING(Alpha)                                                                              \
    (void (*)(const void *, const void *, const void *, const void *, const void *, const void *,  \
              const void *, Alpha, const void *, const void *, const void *, const void *))

typedef union Array {
    float narrow[MOST_REALS];
    double wide[MOST_REALS];
} Array;

static char type;
static int n, bandwidth, info, pivots[LARGEST];
static Array input, a, b, work, alpha;

static size_t parts(void)
{
    return strchr("cz", type) ? 2 : 1;
}

static size_t real_bytes(void)
{
    return strchr("sc", type) ? sizeof(float) : sizeof(double);
}

static double get(const Array *x, size_t k)
{
    return real_bytes() == sizeof(float) ? x->narrow[k] : x->wide[k];
}

static void put(Array *x, size_t k, double value)
{
    if (real_bytes() == sizeof(float))
        x->narrow[k] = (float)value;
    else
        x->wide[k] = value;
}

/* With a heavy first row too, the input serves as a triangle, a band and a factor. */
static void make_input(int is_band)
{
    for (size_t k = 0; k < (size_t)n * (size_t)n * parts(); k++)
        put(&input, k, (drand48() - 0.5) / n);
    for (size_t j = 0; j < (size_t)n; j++) {
        const size_t diagonal = (j * (size_t)n + (is_band ? 0 : j)) * parts();

        put(&input, diagonal + parts() - 1, 0);
        put(&input, diagonal, 2 + drand48());
        pivots[j] = (int)j + 1 + (int)(drand48() * (double)((size_t)n - j));
    }
    memset(&a, 0, sizeof a);
    memset(&b, 0, sizeof b);
    memset(&alpha, 0, 2 * sizeof(double));
    put(&alpha, 0, 1);
    bandwidth = n / 4;
}

static const void *argument(const char *code)
{
    static const int one = 1;
    static const int two = 2;
    static const int lwork = 64 * LARGEST;
    static const char codes[] = "12nklpeiabws";
    const void *const addresses[] = {&one,  &two,   &n, &bandwidth, &lwork, pivots,
                                     &info, &input, &a, &b,         &work,  &alpha};
    const char *found = strchr(codes, *code);

    /* CBLAS takes values: two layouts, left, upper, lower, not transposed, not unit, and sizes. */
    static const char value_codes[] = "rcfuvtdmjo";
    const int values[] = {101, 102, 141, 121, 122, 111, 131, n, bandwidth, 1};
    const char *value = strchr(value_codes, *code);

    if (value)
        return (void *)(intptr_t)values[value - value_codes]; // NOLINT(performance-no-int-to-ptr)
    return found ? addresses[found - codes] : code;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void call(Routine *routine, int alpha_type, const void *const w[])
{
    void (*any)(void) = (void (*)(void))routine;

    if (alpha_type == 's')
        (TAKING(float) any)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], 1, w[8], w[9], w[10], w[11]);
    else if (alpha_type == 'd')
        (TAKING(double) any)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], 1, w[8], w[9], w[10], w[11]);
    else
        routine(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], 1, 1, 1);
}

/* The time of one call on fresh arrays. With no routine, that of refreshing them. */
static double time_of(Routine *routine, const char *codes)
{
    const size_t column = (size_t)n * parts() * real_bytes();
    const size_t a_bytes = strchr(codes, 'a') ? column * (size_t)n : 0;
    const size_t b_bytes = strchr(codes, 's') || strstr(codes, "nni") ? column * (size_t)n : column;
    const int calls = 1 + 60000 / (100 + n * n * (a_bytes || b_bytes > column ? n : 4));
    const int alpha_type = strstr(codes, "ms") ? type : 0;
    const void *w[MOST_ARGUMENTS];

    for (size_t k = 0; k < MOST_ARGUMENTS; k++)
        w[k] = argument(k < strlen(codes) ? &codes[k] : "o");

    const double start = now();

    for (int k = 0; k < calls; k++) {
        memcpy(&a, &input, a_bytes);
        memcpy(&b, &input, b_bytes);
        if (routine)
            call(routine, alpha_type, w);
    }
    return (now() - start) / calls;
}

static int agrees(const Array *x, const Array *y)
{
    const double tolerance = real_bytes() == sizeof(float) ? 1e-4 : 1e-12;

    for (size_t k = 0; k < (size_t)n * (size_t)n * parts(); k++) {
        if (!(fabs(get(x, k) - get(y, k)) < tolerance))
            return 0;
    }
    return 1;
}

static double ratio_of(Routine *ours, Routine *theirs, const char *codes)
{
    static Array their_a;
    static Array their_b;
    double least[3] = {INFINITY, INFINITY, INFINITY};

    make_input(strpbrk(codes, "kj") != NULL);
    time_of(theirs, codes);
    their_a = a;
    their_b = b;
    time_of(ours, codes);
    if (info != 0 || !agrees(&a, &their_a) || !agrees(&b, &their_b)) {
        printf("\nthe results differ at order %d\n", n);
        exit(1);
    }
    for (int turn = 0; turn < 3 * TURNS; turn++) {
        const double time = time_of((Routine *[]){ours, theirs, NULL}[turn % 3], codes);

        least[turn % 3] = time < least[turn % 3] ? time : least[turn % 3];
    }
    return (least[0] - least[2]) / (least[1] - least[2]);
}

static void print_row(void *drop_in, void *other, size_t row)
{
    const char *other_name = parts() == 2 ? routines[row].complex_name : NULL;
    char name[32];
    const int start = snprintf(name, sizeof name, "%s", dlsym(other, "dtrsm_") ? "" : "scipy_");

    snprintf(name + start, sizeof name - (size_t)start,
             other_name ? other_name : routines[row].name, type);

    Routine *ours = (Routine *)dlsym(drop_in, name);
    Routine *theirs = (Routine *)dlsym(other, name);

    printf("%c %-13s", type, routines[row].label);
    for (size_t k = 0; ours && theirs && k < COUNT(orders); k++) {
        n = orders[k];
        printf(" %5.2f", ratio_of(ours, theirs, routines[row].arguments));
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    void *other = argc > 3 ? dlopen(argv[2], RTLD_NOW) : NULL;
    void *drop_in = other ? dlopen(argv[1], RTLD_NOW) : NULL;

    if (!drop_in) {
        fprintf(stderr, "%s\n", argc > 3 ? dlerror() : "usage: DROP-IN OTHER TYPES [ROUTINE]");
        return 2;
    }
    printf("%-15s", "n");
    for (size_t k = 0; k < COUNT(orders); k++)
        printf(" %5d", orders[k]);
    printf("\n");
    for (const char *types = argv[3]; (type = *types); types++) {
        for (size_t row = 0; row < COUNT(routines); row++) {
            if (argc == 4 || strstr(routines[row].label, argv[4]))
                print_row(drop_in, other, row);
        }
    }
    return 0;
}
