/*
 * Threaded OpenBLAS as a peer. It is loaded as a program loads it, and called as Fortran calls it.
 */
#include <dlfcn.h>
#include <signal.h>

#include "base/address_space.h"
#include "base/affinity.h"
#include "bench/implementation.h"

enum {
    CODE_BYTES = 96 << 20, /* for OpenBLAS and the libraries that it needs */
    STACK_BYTES = 8 << 20,
    MAX_ARGUMENTS = 13
};

/* X is M by N, with no gaps. K is the rank of an update. */
typedef enum Argument {
    LENGTH, /* of each string, which Fortran passes after the other arguments */
    SIDE,
    UPLO,
    TRANS,
    NO_TRANS,
    DIAG,
    M,
    N,
    K,
    BAND,
    ALPHA,
    BETA,
    A,
    LDA,
    B,
    LDB,
    X,
    STRIDE,
    INFO,
    ARGUMENTS
} Argument;

typedef struct Routine {
    const char *name;
    Argument arguments[MAX_ARGUMENTS];
    bool takes_one_column; /* so it is called once for each column of X */
    const char *real_name; /* if it has another name for real numbers */
} Routine;

static const Routine routines[] = {
    {"trtri", .arguments = {UPLO, DIAG, N, X, M, INFO}},
    {"trsm", .arguments = {SIDE, UPLO, TRANS, DIAG, M, N, ALPHA, A, LDA, X, M}},
    {"trmm", .arguments = {SIDE, UPLO, TRANS, DIAG, M, N, ALPHA, A, LDA, X, M}},
    {"trsv", .arguments = {UPLO, TRANS, DIAG, M, A, LDA, X, STRIDE}},
    {"trmv", .arguments = {UPLO, TRANS, DIAG, M, A, LDA, X, STRIDE}},
    {"gemm", .arguments = {TRANS, NO_TRANS, M, N, M, ALPHA, A, LDA, B, LDB, BETA, X, M}},
    {"gemv", .arguments = {TRANS, M, M, ALPHA, A, LDA, B, STRIDE, BETA, X, STRIDE}},
    {"tbsv", {UPLO, TRANS, DIAG, M, BAND, A, LDA, X, STRIDE}, .takes_one_column = true},
    {"potrf", .arguments = {UPLO, N, X, M, INFO}},
    {"potri", .arguments = {UPLO, N, X, M, INFO}},
    {"lauum", .arguments = {UPLO, N, X, M, INFO}},
    {"potrs", .arguments = {UPLO, M, N, A, LDA, X, M, INFO}},
    {"syrk", .arguments = {UPLO, TRANS, N, K, ALPHA, B, LDB, BETA, X, M}},
    {"herk", {UPLO, TRANS, N, K, ALPHA, B, LDB, BETA, X, M}, .real_name = "syrk"},
    {"hemm", {SIDE, UPLO, M, N, ALPHA, A, LDA, B, LDB, BETA, X, M}, .real_name = "symm"},
};

/*
 * Every argument is an address or a length, and a routine ignores those beyond its own. So one type
 * serves for all routines.
 */
typedef uintptr_t Word;
typedef void Function(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

static void *library;

/* The current workload's calls. */
static struct {
    const Routine *routines[MAX_ROUTINES];
    Function *functions[MAX_ROUTINES];
    Word words[ARGUMENTS];
    int integers[ARGUMENTS];
    Letters letters;
    Number alpha, beta;
} call;

/*
 * OpenBLAS hangs if there is no room for its buffers, so they are mapped before the matrices are.
 */
static Status open_library(unsigned threads)
{
    static unsigned most_threads;
    const size_t most = max_dim(threads, (dim_t)sysconf(_SC_NPROCESSORS_CONF));
    sigset_t all;
    sigset_t signals;

    if (threads <= most_threads)
        return status_ok;
    if (free_address_space() < CODE_BYTES + (most + 1) * (OPENBLAS_BUFFER_BYTES + STACK_BYTES))
        return (Status){FLA_OUT_OF_MEMORY,
                        "out of memory: there is no room for OpenBLAS and its buffers"};

    /* Its threads inherit both masks. */
    const cpu_set_t affinity = widen_affinity();

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &signals);
    library = dlopen(OPENBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    restore_affinity(&affinity);
    if (!library)
        return (Status){FLA_BLAS_UNAVAILABLE, dlerror()};
    most_threads = threads;

    void (*potrf)(const char *, int *, double *, int *, int *) = dlsym(library, "dpotrf_");

    if (potrf)
        potrf("L", &(int){1}, &(double){1}, &(int){1}, &(int){0});
    return status_ok;
}

static bool find_routine(const char *name, FLA_Datatype type, unsigned place)
{
    for (const Routine *row = routines; row < routines + sizeof routines / sizeof *row; row++) {
        char symbol[16];

        if (strcmp(row->name, name) != 0)
            continue;
        snprintf(symbol, sizeof symbol, "%c%s_", call.letters.type,
                 row->real_name && !is_complex(type) ? row->real_name : name);
        call.routines[place] = row;
        call.functions[place] = dlsym(library, symbol);
    }
    return call.functions[place] != NULL;
}

static Status prepare(const Workload *workload)
{
    const Case args = workload->args;
    const char *const *names = workload->operation->routines;
    const dim_t integers[ARGUMENTS] = {
        [M] = workload->X.m,    [N] = workload->X.n,    [K] = args.rhs, [BAND] = args.bandwidth,
        [LDA] = workload->A.cs, [LDB] = workload->B.cs, [STRIDE] = 1};
    const void *const addresses[ARGUMENTS] = {
        [SIDE] = &call.letters.side,   [UPLO] = &call.letters.uplo,
        [TRANS] = &call.letters.trans, [NO_TRANS] = "N",
        [DIAG] = &call.letters.diag,   [ALPHA] = &call.alpha,
        [BETA] = &call.beta,           [A] = workload->A.memory,
        [B] = workload->B.memory};
    Status status = open_library(1);

    memset(&call, 0, sizeof call);
    call.letters = letters_of(args);
    call.alpha = number_as(args.type, one);
    call.beta = number_as(args.type, zero);
    for (Argument k = 0; k < ARGUMENTS; k++) {
        call.integers[k] = (int)integers[k];
        call.words[k] = (Word)(addresses[k] ? addresses[k] : &call.integers[k]);
    }
    call.words[LENGTH] = 1;
    for (unsigned k = 0; names[k] && is_ok(status); k++) {
        if (!find_routine(names[k], args.type, k))
            status = (Status){FLA_BLAS_UNAVAILABLE, "it lacks the routine"};
    }
    return status;
}

static Status run(const Workload *workload, void *x)
{
    const Word *w = call.words;

    call.integers[INFO] = 0;
    for (unsigned k = 0; k < MAX_ROUTINES && call.routines[k] && call.integers[INFO] == 0; k++) {
        const Argument *a = call.routines[k]->arguments;

        for (dim_t j = 0; j < (call.routines[k]->takes_one_column ? workload->X.n : 1); j++) {
            call.words[X] = (Word)x + j * workload->X.m * type_size(workload->X.type);
            call.functions[k](w[a[0]], w[a[1]], w[a[2]], w[a[3]], w[a[4]], w[a[5]], w[a[6]],
                              w[a[7]], w[a[8]], w[a[9]], w[a[10]], w[a[11]], w[a[12]]);
        }
    }
    return status_of_info(call.integers[INFO]);
}

const Implementation openblas_implementation = {"openblas", "OpenBLAS", prepare, run, NULL};

int match_openblas_threads(void)
{
    const unsigned threads = FLASH_Queue_get_num_threads();
    const bool has_room = is_ok(open_library(threads));

    if (!library)
        return 0;

    void (*set_threads)(int threads) = dlsym(library, "openblas_set_num_threads");
    int (*get_threads)(void) = dlsym(library, "openblas_get_num_threads");

    if (has_room && !getenv("OPENBLAS_NUM_THREADS"))
        set_threads((int)threads);
    return get_threads();
}
