/* Kernels run on routines that do nothing, to find the workspace that they take for packing. */
#include "supermatrix/exec/executor.h"
#include "supermatrix/graph/views.h"

/* The stream is the tally. A kernel holds all its workspace until it ends. */
static Status reserve(Stream *stream, size_t bytes, void **workspace)
{
    *(size_t *)stream += bytes;
    *workspace = stream;
    return status_ok;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */
static Status release(Stream *stream, void *workspace)
{
    return status_ok;
}

static Status copy(Stream *stream, Band band, Tile from, Tile to)
{
    return status_ok;
}

static Status update_band(Stream *stream, Band band, Scalar value, Tile A)
{
    return status_ok;
}

static Status product(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    return status_ok;
}

static Status update_matrix(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return status_ok;
}

static Status update_vector(Stream *stream, Triangle A, Tile x)
{
    return status_ok;
}

static Status factor(Stream *stream, Triangle A, int *pivot)
{
    return status_ok;
}

static Status axpy(Stream *stream, Scalar alpha, Tile A, Tile B)
{
    return status_ok;
}

static Status herk(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta, Triangle C)
{
    return status_ok;
}

static Status her2k(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Tile B, Scalar beta,
                    Triangle C)
{
    return status_ok;
}

static Status hemm(Stream *stream, Symmetry symmetry, FLA_Side side, Scalar alpha, Triangle A,
                   Tile B, Scalar beta, Tile C)
{
    return status_ok;
}

static Status tbsv(Stream *stream, char trans, Triangle AB, Tile X)
{
    return status_ok;
}

static Status lu(Stream *stream, Tile A, Tile p, int *pivot)
{
    return status_ok;
}

static Status swap_rows(Stream *stream, bool is_backward, Tile p, Tile A)
{
    return status_ok;
}

static Status qr(Stream *stream, Tile A, Tile T)
{
    return status_ok;
}
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

/* Without names, so that the compiler warns of a routine that is missing. */
static const Routines idle_routines = {
    reserve,       release, copy,          update_band,   update_band,
    product,       product, update_matrix, update_matrix, update_vector,
    update_vector, factor,  factor,        factor,        axpy,
    herk,          her2k,   hemm,          tbsv,          lu,
    swap_rows,     qr,      NULL,          NULL,          NULL};

static Status begin(Call *call, Operands operands)
{
    (void)call, (void)operands;
    return status_ok;
}

static Status submit(Call *call, const KernelCall *kernel_call)
{
    size_t bytes = 0;
    int pivot = FLA_SUCCESS;
    const KernelContext context = {&idle_routines, (Stream *)&bytes, &pivot,
                                   .kernel = kernel_call->kernel};
    Tile tiles[MAX_OPERANDS];
    FlatViews views;

    if (kernel_call->kernel->needs_host) /* it would touch the numbers itself */
        return status_ok;
    tiles_of(kernel_call, tiles);
    flatten_views(&views, &context, views_in(kernel_call), tiles);
    restore_views(&views, context.kernel->run(&context, kernel_call->arguments, tiles));
    call->most_packed = max_dim(call->most_packed, bytes);
    return status_ok;
}

const Executor dry_run_executor = {begin, submit, .sync = NULL};
