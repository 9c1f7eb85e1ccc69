#include "bench/workload.h"

#include "base/elements.h"
#include "base/noise.h"
#include "bench/parallel.h"
#include "cli/matrices.h"

enum {
    RESULT_ALIGNMENT = 256 /* as cudaMalloc gives */
};

/* With no memory yet. */
static Tile shape_of(Structure structure, Case args, bool is_wide)
{
    if (structure == ABSENT)
        return tile_packed(args.type, 0, 0, NULL);
    if (structure == BANDED)
        return tile_packed(args.type, args.bandwidth + 1, args.n, NULL);
    if (structure != PANEL)
        return tile_packed(args.type, args.n, args.n, NULL);
    if (is_wide)
        return tile_packed(args.type, args.rhs, args.n, NULL);
    return tile_packed(args.type, args.n, args.rhs, NULL);
}

Tile a_as_square(const Workload *workload)
{
    const Case args = workload->args;
    Tile A = workload->A;

    if (workload->operation->a == BANDED) {
        A = tile_part(A, args.uplo == FLA_UPPER_TRIANGULAR ? args.bandwidth : 0, 0, args.n, args.n);
        A.cs = args.bandwidth;
    }
    return A;
}

Band band_of(Case args)
{
    const Band lower = {args.diag == FLA_UNIT_DIAG, (long)args.bandwidth};

    return args.uplo == FLA_LOWER_TRIANGULAR ? lower : band_transposed(lower);
}

double workload_flops(const Workload *workload)
{
    const Case args = workload->args;
    const double n = (double)args.n;
    const double k = (double)min_dim(args.bandwidth, args.n - 1);
    const double per_column = n * (2 * k + 1) - k * (k + 1); /* n^2 for a whole triangle */
    const double depth = workload->operation->b == ABSENT ? n : (double)args.rhs;

    return workload->operation->flops * per_column * depth * (is_complex(args.type) ? 4 : 1);
}

typedef struct RandomFill {
    Tile tile;
    double size;
    uint64_t origin; /* its place in the sequence of random numbers */
} RandomFill;

static double randomize_columns(const void *context, dim_t first, dim_t end)
{
    const RandomFill to = *(const RandomFill *)context;
    const dim_t reals = to.tile.m * (is_complex(to.tile.type) ? 2 : 1);

    for (dim_t k = first * reals; k < end * reals; k++) {
        const double value = to.size * uniform(0, to.origin + k);

        if (is_single(to.tile.type))
            ((float *)to.tile.memory)[k] = (float)value;
        else
            ((double *)to.tile.memory)[k] = value;
    }
    return 0;
}

static void randomize(Tile tile, double size, uint64_t origin)
{
    parallel_sum(randomize_columns, &(RandomFill){tile, size, origin}, tile.n, tile.m);
}

/*
 * Entries near 1 / sqrt(n) beside a diagonal in [2, 3) keep A well conditioned and positive
 * definite, and are still large enough for a missed update to show in single precision.
 */
static void generate_a(const Workload *workload)
{
    const Tile A = a_as_square(workload);

    randomize(workload->A, 1 / sqrt((double)workload->A.m * (is_complex(A.type) ? 2 : 1)), 0);
    for (dim_t i = 0; i < A.n; i++)
        tile_put(A, i, i, (Scalar){2.5 + uniform(0, ~i) / 2, 0});
}

void workload_make_a(const Workload *workload, FLA_Obj file)
{
    const Structure structure = workload->operation->a;
    const Tile A = a_as_square(workload);

    if (!is_object(file)) {
        generate_a(workload);
        return;
    }
    if (structure == BANDED)
        tile_fill(everything, zero, workload->A);
    tile_copy(structure == BANDED ? band_of(workload->args) : everything, tile_of(file), A);

    /* The routines take these diagonals to be real. */
    for (dim_t i = 0; i < A.n && (structure == HERMITIAN_HALF || structure == CHOLESKY_FACTOR); i++)
        tile_put(A, i, i, (Scalar){tile_get(A, i, i).real, 0});
}

void workload_make_b(const Workload *workload)
{
    randomize(workload->B, 1, tile_bytes(workload->A));
}

Workload workload_shapes(const Operation *operation, Case args)
{
    const bool is_wide =
        args.side == FLA_RIGHT || (operation->a == ABSENT && args.trans != FLA_NO_TRANSPOSE);
    const Tile X = shape_of(operation->x, args, is_wide);

    return (Workload){.operation = operation,
                      .args = args,
                      .A = shape_of(operation->a, args, is_wide),
                      .B = shape_of(operation->b, args, is_wide),
                      .X = X,
                      .result_count = 1,
                      .result_stride =
                          divide_up(tile_bytes(X), RESULT_ALIGNMENT) * RESULT_ALIGNMENT};
}

static Tile start_of(const Workload *workload)
{
    return workload->operation->start == X_STARTS_AS_A ? workload->A : workload->B;
}

static double reset_columns(const void *context, dim_t first, dim_t end)
{
    const Workload *workload = context;
    const Tile input = tile_part(start_of(workload), 0, first, workload->X.m, end - first);

    for (dim_t k = 0; k < workload->result_count; k++) {
        const Tile X = tile_part(workload_result(workload, k), 0, first, input.m, input.n);

        if (workload->operation->start == X_IS_OUTPUT)
            tile_fill(everything, (Scalar){NAN, NAN}, X);
        else
            memcpy(tile_address(X), tile_address(input), tile_bytes(X));
    }
    return 0;
}

/* Each copy doubles the number of results that are ready. */
static Status reset_on_device(const Workload *workload, dim_t count)
{
    const Gpu *gpu = workload->gpu;
    const Tile input = start_of(workload);
    const size_t stride = workload->result_stride;
    char *x = workload->X.memory;
    Status status = workload->operation->start == X_IS_OUTPUT
                        ? gpu->fill_with_nan(x, stride)
                        : gpu->copy(x, input.memory, tile_bytes(input));

    for (dim_t done = 1; done < count && is_ok(status); done *= 2)
        status = gpu->copy(x + done * stride, x, min_dim(done, count - done) * stride);
    return first_error(status, gpu->wait());
}

Status workload_reset(const Workload *workload, dim_t count)
{
    if (workload->gpu)
        return reset_on_device(workload, count);
    parallel_sum(reset_columns, workload, workload->X.n, workload->X.m);
    return status_ok;
}
