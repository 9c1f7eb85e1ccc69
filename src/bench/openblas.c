/*
 * OpenBLAS as a peer. It is loaded as a program loads it, and called as Fortran calls it. A batch
 * is a loop over its members.
 */
#include <dlfcn.h>

#include "base/address_space.h"
#include "base/affinity.h"
#include "base/services.h"
#include "bench/implementation.h"
#include "bench/parallel.h"

enum {
    CODE_BYTES = 96 << 20, /* for OpenBLAS and the libraries that it needs */
    STACK_BYTES = 8 << 20,
    WORK_COLUMNS = 128, /* above any block size of LAPACK's */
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
    AUXILIARY,
    WORK,
    WORK_LENGTH,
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
    {"potrf", .arguments = {UPLO, N, A, LDA, INFO}},
    {"potri", .arguments = {UPLO, N, X, M, INFO}},
    {"lauum", .arguments = {UPLO, N, X, M, INFO}},
    {"potrs", .arguments = {UPLO, M, N, A, LDA, X, M, INFO}},
    {"getrf", .arguments = {M, N, A, LDA, AUXILIARY, INFO}},
    {"getrs", .arguments = {NO_TRANS, M, N, A, LDA, AUXILIARY, X, M, INFO}},
    {"getri", .arguments = {N, X, M, AUXILIARY, WORK, WORK_LENGTH, INFO}},
    {"geqrf", .arguments = {M, N, X, M, AUXILIARY, WORK, WORK_LENGTH, INFO}},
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
static Buffer work;
static Buffer second_array; /* A for each call of a burst, if the method solves with the identity */

/* A routine with its arguments. Those that are A and the results change from call to call. */
typedef struct BoundRoutine {
    Function *function;
    Word words[MAX_ARGUMENTS + 1]; /* the last stands for one that the routine lacks */
    Word *a, *x, *auxiliary;
} BoundRoutine;

/* The current workload's calls. */
static struct {
    BoundRoutine routines[MAX_ROUTINES + 1]; /* they end with an empty one */
    dim_t count;           /* of the members or columns that they are called for */
    size_t a_step, x_step; /* in bytes, from one of those to the next */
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

    if (threads <= most_threads)
        return status_ok;
    if (free_address_space() < CODE_BYTES + (most + 1) * (OPENBLAS_BUFFER_BYTES + STACK_BYTES))
        return (Status){FLA_OUT_OF_MEMORY,
                        "out of memory: there is no room for OpenBLAS and its buffers"};

    /* Its threads inherit both masks. */
    const cpu_set_t affinity = widen_affinity();
    const sigset_t signals = block_signals();

    library = dlopen(OPENBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    restore_signals(&signals);
    restore_affinity(&affinity);
    if (!library)
        return (Status){FLA_BLAS_UNAVAILABLE, dlerror()};
    most_threads = threads;

    void (*potrf)(const char *, int *, double *, int *, int *) =
        dlsym(library, OPENBLAS_PREFIX "dpotrf_");

    if (potrf)
        potrf("L", &(int){1}, &(double){1}, &(int){1}, &(int){0});
    return status_ok;
}

static const Routine *routine_named(const char *name)
{
    for (const Routine *row = routines; row < routines + sizeof routines / sizeof *row; row++) {
        if (strcmp(row->name, name) == 0)
            return row;
    }
    return NULL;
}

static bool bind_routine(const Routine *routine, FLA_Datatype type, const Word words[ARGUMENTS],
                         BoundRoutine *bound)
{
    char symbol[32];

    snprintf(symbol, sizeof symbol, OPENBLAS_PREFIX "%c%s_", call.letters.type,
             routine->real_name && !is_complex(type) ? routine->real_name : routine->name);
    bound->function = dlsym(library, symbol);
    bound->a = bound->x = bound->auxiliary = &bound->words[MAX_ARGUMENTS];
    for (unsigned k = 0; k < MAX_ARGUMENTS; k++) {
        bound->words[k] = words[routine->arguments[k]];
        if (routine->arguments[k] == A)
            bound->a = &bound->words[k];
        if (routine->arguments[k] == X)
            bound->x = &bound->words[k];
        if (routine->arguments[k] == AUXILIARY)
            bound->auxiliary = &bound->words[k];
    }
    return bound->function != NULL;
}

static Status prepare(const Workload *workload)
{
    const Case args = case_of_routines(workload);
    const char *const *names = workload->method.routines;
    const dim_t work_length = workload->operation->auxiliary ? WORK_COLUMNS * args.n : 0;
    const dim_t integers[ARGUMENTS] = {[M] = workload->X.m,    [N] = workload->X.n,
                                       [K] = args.rhs,         [BAND] = args.bandwidth,
                                       [LDA] = workload->A.cs, [LDB] = workload->B.cs,
                                       [STRIDE] = 1,           [WORK_LENGTH] = work_length};
    const void *const addresses[ARGUMENTS] = {
        [SIDE] = &call.letters.side,   [UPLO] = &call.letters.uplo,
        [TRANS] = &call.letters.trans, [NO_TRANS] = "N",
        [DIAG] = &call.letters.diag,   [ALPHA] = &call.alpha,
        [BETA] = &call.beta,           [B] = workload->B.memory};
    Word words[ARGUMENTS];
    Status status = open_library(1);

    if (is_ok(status))
        status = buffer_reserve(&work, &pageable_memory, work_length * type_size(args.type));
    if (is_ok(status) && workload->method.solves_identity)
        status = fits_on_host(workload, 2)
                     ? buffer_reserve(&second_array, &pageable_memory,
                                      workload->result_count * workload->result_stride)
                     : out_of_memory;
    memset(&call, 0, sizeof call);
    call.letters = letters_of(args);
    call.alpha = number_as(args.type, one);
    call.beta = number_as(args.type, zero);
    for (Argument k = 0; k < ARGUMENTS; k++) {
        call.integers[k] = (int)integers[k];
        words[k] = (Word)(addresses[k] ? addresses[k] : &call.integers[k]);
    }
    words[LENGTH] = 1;
    words[WORK] = (Word)work.address;
    call.count = members_of(args);
    call.a_step = tile_bytes(workload->A);
    call.x_step = tile_bytes(workload->X);
    for (unsigned k = 0; names[k] && is_ok(status); k++) {
        const Routine *routine = routine_named(names[k]);

        if (!routine || !bind_routine(routine, args.type, words, &call.routines[k]))
            return (Status){FLA_BLAS_UNAVAILABLE, "it lacks the routine"};
        if (routine->takes_one_column) {
            call.count = workload->X.n;
            call.a_step = 0;
            call.x_step /= workload->X.n;
        }
    }
    return status;
}

static bool offers_method(const Workload *workload)
{
    (void)workload;
    return true;
}

static Status start_burst(const Workload *workload, dim_t calls)
{
    const size_t bytes = calls * workload->result_stride;

    if (workload->method.solves_identity)
        parallel_repeat(second_array.address, workload->X.memory, bytes, bytes);
    return status_ok;
}

static void write_identity(Tile shape, char *x)
{
    const size_t size = type_size(shape.type);

    memset(x, 0, tile_bytes(shape));
    for (dim_t i = 0; i < shape.n; i++)
        memcpy(x + i * (shape.n + 1) * size, &call.alpha, size);
}

/* Where the routines find A in the call whose result is x. */
static char *a_for(const Workload *workload, char *x)
{
    if (workload->method.solves_identity)
        return (char *)second_array.address + (x - (char *)workload->X.memory);
    return workload->operation->start == X_STARTS_AS_A ? x : workload->A.memory;
}

static Status run(const Workload *workload, void *x)
{
    const Tile auxiliary = auxiliary_of(workload, x);
    const char *a = a_for(workload, x);
    int *info = &call.integers[INFO];

    *info = 0;
    for (dim_t k = 0; k < call.count && *info == 0; k++) {
        if (workload->method.solves_identity)
            write_identity(workload->X, (char *)x + k * call.x_step);
        for (BoundRoutine *routine = call.routines; routine->function && *info == 0; routine++) {
            const Word *w = routine->words;

            *routine->a = (Word)a + k * call.a_step;
            *routine->x = (Word)x + k * call.x_step;
            *routine->auxiliary = (Word)auxiliary.memory + k * tile_bytes(auxiliary);
            routine->function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                              w[11], w[12]);
        }
    }
    return status_of_info(*info);
}

static Status finish(void)
{
    const Status status = buffer_free(&work);

    return first_error(status, buffer_free(&second_array));
}

const Implementation openblas_implementation = {"openblas",
                                                "OpenBLAS",
                                                prepare,
                                                run,
                                                .finish = finish,
                                                .start_burst = start_burst,
                                                .offers_method = offers_method};

int set_openblas_threads(unsigned threads)
{
    const bool has_room = is_ok(open_library(threads));

    if (!library)
        return 0;

    void (*set_threads)(int threads) = dlsym(library, OPENBLAS_PREFIX "openblas_set_num_threads");
    int (*get_threads)(void) = dlsym(library, OPENBLAS_PREFIX "openblas_get_num_threads");

    if (has_room && !getenv("OPENBLAS_NUM_THREADS"))
        set_threads((int)threads);
    return get_threads();
}
