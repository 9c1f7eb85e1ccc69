#include "supermatrix/exec/dry_run.h"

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

static Status hemm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B, Scalar beta,
                   Tile C)
{
    return status_ok;
}

static Status tbsv(Stream *stream, char trans, Triangle AB, Tile X)
{
    return status_ok;
}
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

/* Without names, so that the compiler warns of a routine that is missing. */
static const Routines idle_routines = {
    reserve,       release,       copy,          update_band,   update_band, product, product,
    update_matrix, update_matrix, update_vector, update_vector, factor,      factor,  factor,
    axpy,          herk,          hemm,          tbsv,          NULL};

size_t packed_bytes(const Kernel *kernel, const Arguments *arguments, const Tile tiles[])
{
    size_t bytes = 0;
    int pivot = FLA_SUCCESS;

    kernel->run(&(KernelContext){&idle_routines, (Stream *)&bytes, &pivot}, arguments, tiles);
    return bytes;
}
