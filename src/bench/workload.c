#include "bench/workload.h"

#include "base/elements.h"
#include "base/noise.h"
#include "base/object.h"
#include "bench/parallel.h"
#include "cli/matrices.h"

/* With no memory yet. */
static Tile shape_of(Structure structure, Case args, bool is_wide)
{
    if (structure == ABSENT)
        return tile_packed(args.type, 0, 0, NULL);
    if (structure == BANDED)
        return tile_packed(args.type, args.bandwidth + 1, args.n, NULL);
    if (structure != PANEL)
        return tile_packed(args.type, args.m, args.n, NULL);
    if (is_wide)
        return tile_packed(args.type, args.rhs, args.n, NULL);
    return tile_packed(args.type, args.n, args.rhs, NULL);
}

Tile a_as_square(const Workload *workload, dim_t member)
{
    const Case args = workload->args;
    Tile A = member_of(workload->A, member);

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

dim_t distinct_members(Case args)
{
    if (args.n <= 32)
        return min_dim(members_of(args), 1009);
    return min_dim(members_of(args), args.n <= 128 ? 61 : 7);
}

/* The flops of LU or QR on A, over those on a square of its width. */
static double shape_factor(Case args)
{
    const double shorter = (double)min_dim(args.m, args.n) / (double)args.n;
    const double longer = (double)max_dim(args.m, args.n) / (double)args.n;

    return shorter * shorter * (3 * longer - shorter) / 2;
}

double workload_flops(const Workload *workload)
{
    const Case args = workload->args;
    const double n = (double)args.n;
    const double k = (double)min_dim(args.bandwidth, args.n - 1);
    const double per_column = n * (2 * k + 1) - k * (k + 1); /* n^2 for a whole triangle */
    const double depth = workload->operation->b == ABSENT ? n : (double)args.rhs;

    return workload->operation->flops * per_column * depth * shape_factor(args) *
           (double)members_of(args) * (is_complex(args.type) ? 4 : 1);
}

bool fits_on_host(const Workload *workload, unsigned results)
{
    const Tile A = workload->A;
    const Tile B = workload->B;
    const Tile X = workload->X;
    const double elements =
        (double)A.m * (double)A.n + (double)B.m * (double)B.n + results * (double)X.m * (double)X.n;

    return elements * (double)type_size(X.type) * (double)members_of(workload->args) < host_bytes();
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

static void randomize(Tile first, dim_t members, double size, uint64_t origin)
{
    parallel_sum(randomize_columns, &(RandomFill){first, size, origin}, members * first.n, first.m);
}

static bool are_coprime(dim_t a, dim_t b)
{
    return b == 0 ? a == 1 : are_coprime(b, a % b);
}

/* Steps of this length visit each of m rows once, and scatter evenly over them. */
static dim_t scrambling_step(dim_t m)
{
    dim_t step = (dim_t)(0.618 * (double)m);

    while (!are_coprime(step, m))
        step++;
    return step;
}

/*
 * Entries near 1 / sqrt(n) beside a diagonal in [2, 3) keep A well conditioned and positive
 * definite, and are still large enough for a missed update to show in single precision.
 * Scrambling moves the diagonal's entries to other rows, so that nearly every step of LU swaps.
 */
static void generate_a(const Workload *workload)
{
    const Case args = workload->args;
    const double size = 1 / sqrt((double)workload->A.m * (is_complex(args.type) ? 2 : 1));
    const bool is_scrambled = workload->operation->a == SCRAMBLED;
    const dim_t step = scrambling_step(args.m);

    randomize(workload->A, distinct_members(args), size, 0);
    for (dim_t k = 0; k < distinct_members(args); k++) {
        const Tile A = a_as_square(workload, k);

        for (dim_t j = 0; j < min_dim(A.m, A.n); j++)
            tile_put(A, is_scrambled ? ((j + 1) * step + k) % A.m : j, j,
                     (Scalar){2.5 + uniform(0, ~(k * A.n + j)) / 2, 0});
    }
}

static void copy_into_a(const Workload *workload, FLA_Obj file, dim_t member)
{
    const Structure structure = workload->operation->a;
    const Tile A = a_as_square(workload, member);

    if (structure == BANDED)
        tile_fill(everything, zero, workload->A);
    tile_copy(structure == BANDED ? band_of(workload->args) : everything, tile_of(file), A);

    /* The routines take these diagonals to be real. */
    for (dim_t i = 0; i < A.n && (structure == HERMITIAN_HALF || structure == CHOLESKY_FACTOR); i++)
        tile_put(A, i, i, (Scalar){tile_get(A, i, i).real, 0});
}

void workload_make_a(const Workload *workload, FLA_Obj file)
{
    const Case args = workload->args;

    if (!is_object(file))
        generate_a(workload);
    for (dim_t k = 0; k < distinct_members(args); k++) {
        const Tile A = member_of(workload->A, k);

        if (is_object(file))
            copy_into_a(workload, file, k);
        if (has_full_a(workload))
            tile_fill(triangle(other_uplo(args.uplo), FLA_UNIT_DIAG), zero, A);
        if (has_full_a(workload) && args.diag == FLA_UNIT_DIAG)
            tile_fill(main_diagonal, one, A);
    }
}

void workload_make_b(const Workload *workload)
{
    const dim_t members = distinct_members(workload->args);

    randomize(workload->B, members, 1, members * tile_bytes(workload->A));
}

static size_t result_stride(const Workload *workload)
{
    const size_t bytes = operand_bytes(workload, workload->auxiliary);

    return auxiliary_offset(workload) + divide_up(bytes, RESULT_ALIGNMENT) * RESULT_ALIGNMENT;
}

Workload workload_shapes(const Operation *operation, Case args)
{
    const bool is_wide =
        args.side == FLA_RIGHT || (operation->a == ABSENT && args.trans != FLA_NO_TRANSPOSE);
    Workload workload = {.operation = operation,
                         .args = args,
                         .method = method_of(operation, 0),
                         .A = shape_of(operation->a, args, is_wide),
                         .B = shape_of(operation->b, args, is_wide),
                         .X = shape_of(operation->x, args, is_wide),
                         .auxiliary = shape_of(ABSENT, args, is_wide),
                         .result_count = 1};

    workload.result_stride = result_stride(&workload);
    return workload;
}

/* The library chooses T's height, by A's shape and by where A is. */
static FLA_Error find_shape_of_t(const Workload *workload, Tile *shape)
{
    const bool is_on_card = workload->stream != NULL;
    FLA_Obj A = object_over(workload->A, &(Base){0});
    FLA_Obj T;
    FLA_Error code =
        is_on_card ? FLA_Obj_attach_cuda_buffer(workload->A.memory, 0, 0, workload->stream, &A)
                   : FLA_SUCCESS;

    if (code == FLA_SUCCESS)
        code = FLA_QR_UT_create_T(A, &T);
    if (code != FLA_SUCCESS)
        return code;
    *shape = tile_packed(workload->args.type, T.m, T.n, NULL);
    return is_on_card ? FLA_Obj_free_without_buffer(&T) : FLA_Obj_free(&T);
}

Status workload_add_auxiliary(Workload *workload)
{
    const Auxiliary kind = workload->operation->auxiliary;

    if (kind == PIVOTS)
        workload->auxiliary = tile_packed(FLA_INT, min_dim(workload->X.m, workload->X.n), 1, NULL);
    if (kind == REFLECTORS && find_shape_of_t(workload, &workload->auxiliary) != FLA_SUCCESS)
        return (Status){FLA_FAILURE, "its T could not be created"};
    workload->result_stride = result_stride(workload);
    return status_ok;
}

Workload workload_part(const Workload *workload, dim_t members)
{
    Workload part = *workload;

    part.args.batch = min_dim(part.args.batch, members);
    part.result_stride = result_stride(&part);
    return part;
}

Status workload_reset(const Workload *workload, dim_t count)
{
    const Gpu *gpu = workload->gpu;
    const Start start = workload->operation->start;
    const Tile input = start == X_STARTS_AS_A ? workload->A : workload->B;
    const void *from = start == X_IS_OUTPUT ? NULL : input.memory;
    const size_t period = distinct_members(workload->args) * tile_bytes(workload->X);
    const size_t bytes = operand_bytes(workload, workload->X);
    const size_t stride = workload->result_stride;
    const size_t offset = auxiliary_offset(workload);
    char *x = workload->X.memory;

    if (!gpu) {
        for (dim_t k = 0; k < count; k++) {
            parallel_repeat(x + k * stride, from, period, bytes);
            parallel_repeat(x + k * stride + offset, NULL, stride - offset, stride - offset);
        }
        return status_ok;
    }

    Status status = from ? gpu->copy(x, from, bytes) : gpu->fill_with_nan(x, bytes);

    if (is_ok(status) && stride > offset)
        status = gpu->fill_with_nan(x + offset, stride - offset);
    if (is_ok(status))
        status = gpu_repeat(gpu, x, x, stride, count * stride);
    return first_error(status, gpu->wait());
}
