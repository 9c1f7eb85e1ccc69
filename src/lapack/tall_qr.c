/*
 * The QR of a tall matrix, from products and solves that go by blocks of rows. With A' A = L L',
 * A inv(L') is orthonormal if A's columns were nearly orthogonal, and nearly orthogonal if they
 * were well conditioned. So one or two such passes give Q, and its LU gives the Householder
 * vectors.
 */
#include "kernels/tall_qr.h"

#include "backends/cpu/cpu.h"
#include "lapack/householder.h"
#include "supermatrix/device/devices.h"

enum {
    /* Below these, the small steps and the waits cost more than the passes save. */
    LEAST_ASPECT = 16,
    FEWEST_ROWS = 4096,
    FEWEST_ROWS_ALONE = 32768, /* for one thread or one stream; more threads gain sooner */
    FEWEST_COLUMNS = 8,
    MOST_COLUMNS = 1024, /* the small steps take one core */

    CORE_BLOCK_BYTES = 2 << 20,
    DEVICE_BLOCK_BYTES = 64 << 20,
    BLOCKS_IN_CACHE = 16
};

typedef struct TallQr {
    Call *call;
    ReflectorForm form;
    FLA_Obj A;
    dim_t height;      /* of a block of rows; the first block is the top square */
    dim_t sums;        /* that the blocks' products are dealt to, so that they run at once */
    FLA_Obj workspace; /* squares, side by side */
} TallQr;

bool is_tall(FLA_Obj A)
{
    const dim_t m = rows(A);
    const dim_t n = columns(A);

    return is_leaf(A) && m >= FEWEST_ROWS && m >= LEAST_ASPECT * n && n >= FEWEST_COLUMNS &&
           n <= MOST_COLUMNS &&
           m * (is_on_device(A) ? 1 : FLASH_Queue_get_num_threads()) >= FEWEST_ROWS_ALONE;
}

static FLA_Obj square(const TallQr *qr, dim_t k)
{
    const dim_t n = columns(qr->A);

    return part(qr->workspace, 0, k * n, n, n);
}

static dim_t block_count(const TallQr *qr)
{
    return 1 + divide_up(rows(qr->A) - columns(qr->A), qr->height);
}

static FLA_Obj block_row(const TallQr *qr, dim_t k)
{
    const dim_t n = columns(qr->A);
    const dim_t top = k == 0 ? 0 : n + (k - 1) * qr->height;

    return part(qr->A, top, 0, k == 0 ? n : min_dim(qr->height, rows(qr->A) - top), n);
}

/* Waits for the tasks. A stream needs nothing, since its host steps wait by themselves. */
static void wait_for_host(Call *call)
{
    if (call->executor != &graph_executor)
        return;
    call->status = (Status){end_call(call), NULL};
    begin_call(call, call->operands);
}

/* G := A1' A1 + beta G, at least below the diagonal. A device's herk is slow on tall matrices. */
static void add_products(Call *call, FLA_Obj A1, Scalar beta, FLA_Obj G)
{
    if (call->uses_devices || is_on_device(G))
        gemm(call, one, adjoint(A1), A1, beta, G);
    else
        herk(call, HERMITIAN, one, adjoint(A1), beta, G);
}

/* Square number `pass` := the factor of A' A. The second pass first divides A. */
static Conditioning make_pass(const TallQr *qr, dim_t pass)
{
    Call *call = qr->call;
    const FLA_Obj G = square(qr, pass);
    Conditioning found = ILL_CONDITIONED;
    const GramArguments arguments = {rows(qr->A), &found};

    for (dim_t k = 0; k < qr->sums; k++)
        scale(call, zero, square(qr, pass + k));
    for (dim_t k = 0, sum = 0; k < block_count(qr); k++, sum = sum + 1 < qr->sums ? sum + 1 : 0) {
        if (pass == 1) /* A1 := A1 inv(L') */
            trsm_right(call, upper, nonunit, one, adjoint(square(qr, 0)), block_row(qr, k));
        add_products(call, block_row(qr, k), one, square(qr, pass + sum));
    }
    for (dim_t k = 1; k < qr->sums; k++)
        submit(call, &axpy_kernel, (Arguments){.alpha = one}, (FLA_Obj[]){square(qr, pass + k), G});
    submit_with(call, &factor_gram_kernel, &arguments, sizeof arguments, &G);
    wait_for_host(call);
    return found;
}

/* The last division by L' and the one that turns Q into vectors are one solve. */
static void reconstruct(const TallQr *qr, FLA_Obj L, FLA_Obj T)
{
    submit_with(qr->call, &reconstruct_kernel, &qr->form, sizeof qr->form,
                (FLA_Obj[]){L, T, block_row(qr, 0)});
    for (dim_t k = 1; k < block_count(qr); k++)
        trsm_right(qr->call, upper, nonunit, one, L, block_row(qr, k));
}

/* Where a pass is not safe, Householder's method takes over from A as it then is. */
static void factor(const TallQr *qr, FLA_Obj T)
{
    const Conditioning at_first = make_pass(qr, 0);
    const dim_t pass = at_first == WELL_CONDITIONED;

    if ((pass == 1 ? make_pass(qr, 1) : at_first) == NEARLY_ORTHOGONAL) {
        reconstruct(qr, square(qr, pass), T);
    } else {
        qr_by_panels(qr->call, qr->form, qr->A, T);
        wait_for_host(qr->call); /* its blocks are other ones */
    }
    if (pass == 1)
        submit(qr->call, &combine_factors_kernel, (Arguments){0},
               (FLA_Obj[]){square(qr, 0), block_row(qr, 0)});
    wait_for_host(qr->call);
}

/* Few blocks in a stream, as long as none has to be copied. */
static dim_t block_height(const Call *call, FLA_Obj A, dim_t threads)
{
    const Tile tile = tile_of(A);
    size_t bytes = is_on_device(A) ? DEVICE_BLOCK_BYTES : CORE_BLOCK_BYTES;

    if (is_on_device(A) && is_blas_matrix(tile) && is_blas_matrix(tile_adjoint(tile)))
        return tile.m;
    if (call->uses_devices)
        bytes =
            min_dim(DEVICE_BLOCK_BYTES, copy_selection(tile.type).smallest_cache / BLOCKS_IN_CACHE);
    return min_dim(max_dim(bytes / (tile.n * type_size(tile.type)), 2 * tile.n),
                   divide_up(tile.m - tile.n, threads));
}

void qr_of_tall(Call *call, ReflectorForm form, FLA_Obj A, FLA_Obj T)
{
    const bool is_in_stream = call->executor == &stream_executor;
    const Routines *routines = is_in_stream ? call->stream.backend->routines : &plain_routines;
    Stream *stream = is_in_stream ? call->stream.handle->stream : NULL;
    const dim_t threads = threads_of(call);
    const dim_t n = columns(A);
    TallQr qr = {call, form, A, block_height(call, A, threads),
                 .sums = min_dim(threads, rows(A) / (2 * n))};
    Tile workspace = tile_packed(A.base->datatype, n, (qr.sums + 1) * n, NULL);
    Base base;

    if (call->stream.is_captured ||
        !is_ok(routines->reserve(stream, tile_bytes(workspace), &workspace.memory))) {
        qr_by_panels(call, form, A, T);
        return;
    }
    qr.workspace = object_located(A.base->location, workspace, &base);
    factor(&qr, T);
    call->status = first_error(call->status, routines->release(stream, workspace.memory));
}
