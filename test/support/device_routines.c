/* The test device's routines: OpenBLAS's, put off until the stream gets to them. */
#include "backends/cpu/cpu.h"
#include "kernels/recursive_qr.h"
#include "support/device_steps.h"

/* The CPU's routine of some signature that the step names. */
#define ROUTINE(Signature, step)                                                                   \
    (*(Signature *const *)((const char *)&plain_routines + (step)->routine))

static Step step_on(void (*perform)(const Step *), size_t routine, Triangle A, Tile B)
{
    return (Step){perform, {A.tile, B}, {.uplo = A.uplo, .diag = A.diag}, .routine = routine};
}

static Triangle triangle_in(const Step *step)
{
    return (Triangle){step->tiles[0], step->arguments.uplo, step->arguments.diag};
}

static void perform_copy(const Step *step)
{
    plain_routines.copy(NULL, step->band, step->tiles[0], step->tiles[1]);
}

static Status copy(Stream *stream, Band band, Tile from, Tile to)
{
    return queue_kernel(stream, (Step){perform_copy, {from, to}, .band = band});
}

static void perform_band_update(const Step *step)
{
    ROUTINE(BandUpdate, step)(NULL, step->band, step->arguments.alpha, step->tiles[0]);
}

static Status fill(Stream *stream, Band band, Scalar value, Tile A)
{
    return queue_kernel(stream, (Step){perform_band_update,
                                       {A},
                                       {.alpha = value},
                                       .band = band,
                                       .routine = offsetof(Routines, fill)});
}

static Status scale(Stream *stream, Band band, Scalar alpha, Tile A)
{
    return queue_kernel(stream, (Step){perform_band_update,
                                       {A},
                                       {.alpha = alpha},
                                       .band = band,
                                       .routine = offsetof(Routines, scale)});
}

static void perform_product(const Step *step)
{
    ROUTINE(GeneralUpdate, step)
    (NULL, step->arguments.alpha, step->tiles[0], step->tiles[1], step->arguments.beta,
     step->tiles[2]);
}

static Status product(size_t routine, Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta,
                      Tile C)
{
    return queue_kernel(
        stream,
        (Step){perform_product, {A, B, C}, {.alpha = alpha, .beta = beta}, .routine = routine});
}

static Status gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    return product(offsetof(Routines, gemm), stream, alpha, A, B, beta, C);
}

static Status gemv(Stream *stream, Scalar alpha, Tile A, Tile x, Scalar beta, Tile y)
{
    return product(offsetof(Routines, gemv), stream, alpha, A, x, beta, y);
}

static void perform_matrix_update(const Step *step)
{
    ROUTINE(TriangularUpdate, step)
    (NULL, step->side, step->arguments.alpha, triangle_in(step), step->tiles[1]);
}

static Status update_matrix(size_t routine, Stream *stream, FLA_Side side, Scalar alpha, Triangle A,
                            Tile B)
{
    Step step = step_on(perform_matrix_update, routine, A, B);

    step.side = side;
    step.arguments.alpha = alpha;
    return queue_kernel(stream, step);
}

static Status trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return update_matrix(offsetof(Routines, trsm), stream, side, alpha, A, B);
}

static Status trmm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return update_matrix(offsetof(Routines, trmm), stream, side, alpha, A, B);
}

static void perform_vector_update(const Step *step)
{
    ROUTINE(TriangularVectorUpdate, step)(NULL, triangle_in(step), step->tiles[1]);
}

static Status trsv(Stream *stream, Triangle A, Tile x)
{
    return queue_kernel(stream, step_on(perform_vector_update, offsetof(Routines, trsv), A, x));
}

static Status trmv(Stream *stream, Triangle A, Tile x)
{
    return queue_kernel(stream, step_on(perform_vector_update, offsetof(Routines, trmv), A, x));
}

static void perform_factorization(const Step *step)
{
    ROUTINE(Factorization, step)(NULL, triangle_in(step), step->pivot);
}

static Status factorization(size_t routine, Stream *stream, Triangle A, int *pivot)
{
    Step step = step_on(perform_factorization, routine, A, (Tile){0});

    step.pivot = reachable(pivot);
    return queue_kernel(stream, step);
}

static Status trinv(Stream *stream, Triangle A, int *pivot)
{
    return factorization(offsetof(Routines, trinv), stream, A, pivot);
}

static Status chol(Stream *stream, Triangle A, int *pivot)
{
    return factorization(offsetof(Routines, chol), stream, A, pivot);
}

static void perform_axpy(const Step *step)
{
    plain_routines.axpy(NULL, step->arguments.alpha, step->tiles[0], step->tiles[1]);
}

static Status axpy(Stream *stream, Scalar alpha, Tile A, Tile B)
{
    return queue_kernel(stream, (Step){perform_axpy, {A, B}, .arguments.alpha = alpha});
}

static Status ttmm(Stream *stream, Triangle A, int *pivot)
{
    return factorization(offsetof(Routines, ttmm), stream, A, pivot);
}

static void perform_herk(const Step *step)
{
    plain_routines.herk(NULL, step->arguments.symmetry, step->arguments.alpha, step->tiles[1],
                        step->arguments.beta, triangle_in(step));
}

static Status herk(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta, Triangle C)
{
    return queue_kernel(stream,
                        (Step){perform_herk,
                               {C.tile, A},
                               .arguments = {alpha, beta, C.uplo, C.diag, .symmetry = symmetry}});
}

static void perform_her2k(const Step *step)
{
    plain_routines.her2k(NULL, step->arguments.symmetry, step->arguments.alpha, step->tiles[1],
                         step->tiles[2], step->arguments.beta, triangle_in(step));
}

static Status her2k(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Tile B, Scalar beta,
                    Triangle C)
{
    return queue_kernel(stream,
                        (Step){perform_her2k,
                               {C.tile, A, B},
                               .arguments = {alpha, beta, C.uplo, C.diag, .symmetry = symmetry}});
}

static void perform_hemm(const Step *step)
{
    plain_routines.hemm(NULL, step->arguments.symmetry, step->side, step->arguments.alpha,
                        triangle_in(step), step->tiles[1], step->arguments.beta, step->tiles[2]);
}

static Status hemm(Stream *stream, Symmetry symmetry, FLA_Side side, Scalar alpha, Triangle A,
                   Tile B, Scalar beta, Tile C)
{
    return queue_kernel(stream, (Step){perform_hemm,
                                       {A.tile, B, C},
                                       {alpha, beta, A.uplo, A.diag, .symmetry = symmetry},
                                       .side = side});
}

static void perform_tbsv(const Step *step)
{
    plain_routines.tbsv(NULL, step->trans, triangle_in(step), step->tiles[1]);
}

static Status tbsv(Stream *stream, char trans, Triangle AB, Tile x)
{
    Step step = step_on(perform_tbsv, 0, AB, x);

    step.trans = trans;
    return queue_kernel(stream, step);
}

static void perform_lu(const Step *step)
{
    plain_routines.lu(NULL, step->tiles[0], step->tiles[1], step->pivot);
}

static Status lu(Stream *stream, Tile A, Tile p, int *pivot)
{
    return queue_kernel(stream, (Step){perform_lu, {A, p}, .pivot = reachable(pivot)});
}

static void perform_swap_rows(const Step *step)
{
    plain_routines.swap_rows(NULL, step->trans == 'T', step->tiles[0], step->tiles[1]);
}

static Status swap_rows(Stream *stream, bool is_backward, Tile p, Tile A)
{
    return queue_kernel(stream,
                        (Step){perform_swap_rows, {p, A}, .trans = is_backward ? 'T' : 'N'});
}

static void perform_shift_pivots(const Step *step)
{
    const Tile p = step->tiles[0];

    for (dim_t k = 0; k < p.m * p.n; k++) {
        int *pivot = tile_address(tile_part(p, k % p.m, k / p.m, 1, 1));

        *pivot += (int)step->arguments.alpha.real * (int)(k % p.m + 1);
    }
}

static Status shift_pivots(Stream *stream, int sign, Tile p)
{
    return queue_kernel(stream,
                        (Step){perform_shift_pivots, {p}, .arguments = {.alpha = {sign, 0}}});
}

static void perform_qr(const Step *step)
{
    plain_routines.qr(NULL, step->tiles[0], step->tiles[1]);
}

static Status qr_leaf(Stream *stream, Tile A, Tile T)
{
    return queue_kernel(stream, (Step){perform_qr, .tiles = {A, T}});
}

static Status qr(Stream *stream, Tile A, Tile T)
{
    return qr_recursive(&test_routines, (QrLeaf){6, qr_leaf}, stream, A, T);
}

const Routines test_routines = {
    .reserve = reserve_workspace,
    .release = release_workspace,
    .copy = copy,
    .fill = fill,
    .scale = scale,
    .gemm = gemm,
    .gemv = gemv,
    .trsm = trsm,
    .trmm = trmm,
    .trsv = trsv,
    .trmv = trmv,
    .trinv = trinv,
    .chol = chol,
    .ttmm = ttmm,
    .axpy = axpy,
    .herk = herk,
    .her2k = her2k,
    .hemm = hemm,
    .tbsv = tbsv,
    .lu = lu,
    .swap_rows = swap_rows,
    .qr = qr,
    .shift_pivots = shift_pivots,
    .multivector = &test_multivector_routines,
    .batch = &test_batch_routines,
};

static void perform_body(const Step *step)
{
    step->body(&step->arguments, step->tiles, step->pivot);
}

Status test_device_run(const KernelContext *context, KernelBody *body, const Arguments *arguments,
                       const Tile tiles[], unsigned count)
{
    Step step = {perform_body, .arguments = *arguments, .pivot = context->pivot, .body = body};

    memcpy(step.tiles, tiles, count * sizeof tiles[0]);
    return queue_kernel(context->stream, step);
}
