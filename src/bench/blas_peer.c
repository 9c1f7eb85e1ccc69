/* A BLAS library as a peer, called as Fortran calls it. A batch is a loop over its members. */
#include "bench/implementation.h"
#include "bench/parallel.h"

enum {
    WORK_COLUMNS = 128, /* above any block size of LAPACK's */
    MAX_ARGUMENTS = 15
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
typedef void Function(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                      Word, Word);

/* A routine with its arguments. Those that are A and the results change from call to call. */
typedef struct BoundRoutine {
    Function *function;
    Word words[MAX_ARGUMENTS + 1]; /* the last stands for one that the routine lacks */
    Word *a, *x, *auxiliary;
} BoundRoutine;

/* One library's calls on its current workload. */
typedef struct Calls {
    BoundRoutine routines[MAX_ROUTINES + 1]; /* they end with an empty one */
    dim_t count;           /* of the members or columns that they are called for */
    size_t a_step, x_step; /* in bytes, from one of those to the next */
    BlasInteger integers[ARGUMENTS];
    Letters letters;
    Number alpha, beta;
    Buffer work;
    Buffer second_array; /* A for each call of a burst, if the method solves with the identity */
    Buffer wide_pivots;  /* a library with 64-bit integers writes them here first */
    Text failure;
} Calls;

BlasLibrary blas_libraries[MAX_LIBRARIES];
static Calls library_calls[MAX_LIBRARIES];

static const Routine *routine_named(const char *name)
{
    for (const Routine *row = routines; row < routines + sizeof routines / sizeof *row; row++) {
        if (strcmp(row->name, name) == 0)
            return row;
    }
    return NULL;
}

static Text typed_name(const char *name, Case args)
{
    const Routine *routine = routine_named(name);
    const bool is_renamed = routine && routine->real_name && !is_complex(args.type);
    Text text = {""};

    append(&text, "", "%c%s", letters_of(args).type, is_renamed ? routine->real_name : name);
    return text;
}

/* NULL if the library or the table above lacks it. */
static Function *find_function(const Workload *workload, const char *name)
{
    const BlasLibrary *library = &blas_libraries[workload->library];

    return routine_named(name)
               ? blas_library_routine(library, typed_name(name, workload->args).chars)
               : NULL;
}

/* NULL if there is none. */
static const char *missing_routine(const Workload *workload)
{
    const char *const *name = workload->method.routines;

    while (*name && find_function(workload, *name))
        name++;
    return *name;
}

static bool offers_method(const Workload *workload)
{
    return !missing_routine(workload);
}

static void bind_routine(const Routine *routine, const Word words[ARGUMENTS], BoundRoutine *bound)
{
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
}

static Status reserve_buffers(const Workload *workload, dim_t work_length, Calls *calls)
{
    const bool has_wide_pivots = workload->operation->auxiliary == PIVOTS &&
                                 blas_libraries[workload->library].has_wide_integers;
    Status status = buffer_reserve(&calls->work, &pageable_memory,
                                   work_length * type_size(workload->args.type));

    if (is_ok(status) && has_wide_pivots)
        status = buffer_reserve(&calls->wide_pivots, &pageable_memory,
                                workload->auxiliary.m * sizeof(int64_t));
    if (!is_ok(status) || !workload->method.solves_identity)
        return status;

    /* Each of the libraries may have a second array. */
    if (!fits_on_host(workload, 2 + workload->library))
        return out_of_memory;
    return buffer_reserve(&calls->second_array, &pageable_memory,
                          workload->result_count * workload->result_stride);
}

static void bind_routines(const Workload *workload, dim_t work_length, Calls *calls)
{
    const Case args = case_of_routines(workload);
    const char *const *names = workload->method.routines;
    const dim_t integers[ARGUMENTS] = {[M] = workload->X.m,    [N] = workload->X.n,
                                       [K] = args.rhs,         [BAND] = args.bandwidth,
                                       [LDA] = workload->A.cs, [LDB] = workload->B.cs,
                                       [STRIDE] = 1,           [WORK_LENGTH] = work_length};
    const void *const addresses[ARGUMENTS] = {
        [SIDE] = &calls->letters.side,   [UPLO] = &calls->letters.uplo,
        [TRANS] = &calls->letters.trans, [NO_TRANS] = "N",
        [DIAG] = &calls->letters.diag,   [ALPHA] = &calls->alpha,
        [BETA] = &calls->beta,           [B] = workload->B.memory};
    Word words[ARGUMENTS];

    calls->letters = letters_of(args);
    calls->alpha = number_as(args.type, one);
    calls->beta = number_as(args.type, zero);
    for (Argument k = 0; k < ARGUMENTS; k++) {
        calls->integers[k] = blas_integer(&blas_libraries[workload->library], integers[k]);
        words[k] = (Word)(addresses[k] ? addresses[k] : &calls->integers[k]);
    }
    words[LENGTH] = 1;
    words[WORK] = (Word)calls->work.address;
    calls->count = members_of(args);
    calls->a_step = tile_bytes(workload->A);
    calls->x_step = tile_bytes(workload->X);
    memset(calls->routines, 0, sizeof calls->routines);
    for (unsigned k = 0; names[k]; k++) {
        const Routine *routine = routine_named(names[k]);

        calls->routines[k].function = find_function(workload, names[k]);
        bind_routine(routine, words, &calls->routines[k]);
        if (routine->takes_one_column) {
            calls->count = workload->X.n;
            calls->a_step = 0;
            calls->x_step /= workload->X.n;
        }
    }
}

static Status prepare(const Workload *workload)
{
    Calls *calls = &library_calls[workload->library];
    const dim_t work_length = workload->operation->auxiliary ? WORK_COLUMNS * workload->args.n : 0;
    const char *missing = missing_routine(workload);

    if (missing) {
        calls->failure = (Text){""};
        append(&calls->failure, "", "it has no %s; name a LAPACK with it, as BLAS.so:LAPACK.so",
               typed_name(missing, workload->args).chars);
        return (Status){FLA_BLAS_UNAVAILABLE, calls->failure.chars};
    }

    const Status status = reserve_buffers(workload, work_length, calls);

    if (is_ok(status))
        bind_routines(workload, work_length, calls);
    return status;
}

static Status start_burst(const Workload *workload, dim_t count)
{
    const size_t bytes = count * workload->result_stride;

    if (workload->method.solves_identity)
        parallel_repeat(library_calls[workload->library].second_array.address, workload->X.memory,
                        bytes, bytes);
    return status_ok;
}

static void write_identity(Tile shape, const Number *unit, char *x)
{
    const size_t size = type_size(shape.type);

    memset(x, 0, tile_bytes(shape));
    for (dim_t i = 0; i < shape.n; i++)
        memcpy(x + i * (shape.n + 1) * size, unit, size);
}

/* Where the routines find A in the call whose result is x. */
static char *a_for(const Workload *workload, const Calls *calls, char *x)
{
    if (workload->method.solves_identity)
        return (char *)calls->second_array.address + (x - (char *)workload->X.memory);
    return workload->operation->start == X_STARTS_AS_A ? x : workload->A.memory;
}

static Status run(const Workload *workload, void *x)
{
    const BlasLibrary *library = &blas_libraries[workload->library];
    Calls *calls = &library_calls[workload->library];
    const Tile auxiliaries = auxiliary_of(workload, x);
    const int64_t *wide_pivots = calls->wide_pivots.address;
    const char *a = a_for(workload, calls, x);
    int info = 0;

    calls->integers[INFO] = blas_integer(library, 0);
    for (dim_t k = 0; k < calls->count && info == 0; k++) {
        void *auxiliary = (char *)auxiliaries.memory + k * tile_bytes(auxiliaries);

        if (workload->method.solves_identity)
            write_identity(workload->X, &calls->alpha, (char *)x + k * calls->x_step);
        for (BoundRoutine *routine = calls->routines; routine->function && info == 0; routine++) {
            const Word *w = routine->words;

            *routine->a = (Word)a + k * calls->a_step;
            *routine->x = (Word)x + k * calls->x_step;
            *routine->auxiliary = wide_pivots ? (Word)wide_pivots : (Word)auxiliary;
            routine->function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                              w[11], w[12], w[13], w[14]);
            info = blas_integer_value(library, calls->integers[INFO]);
        }
        for (dim_t i = 0; wide_pivots && i < auxiliaries.m; i++)
            ((int *)auxiliary)[i] = (int)wide_pivots[i];
    }
    return status_of_info(info);
}

static Status finish(const Workload *workload)
{
    Calls *calls = &library_calls[workload->library];
    Status status = buffer_free(&calls->work);

    status = first_error(status, buffer_free(&calls->wide_pivots));
    return first_error(status, buffer_free(&calls->second_array));
}

const Implementation openblas_implementation = {
    .name = "openblas",
    .title = "OpenBLAS",
    .prepare = prepare,
    .run = run,
    .finish = finish,
    .start_burst = start_burst,
    .offers_method = offers_method,
};
