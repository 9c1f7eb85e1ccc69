#include "bench/workload.h"

#include "base/elements.h"
#include "base/noise.h"
#include "base/services.h"
#include "bench/stripes.h"

enum {
    FLOPS_PER_BATCH = 100000,
    LARGEST_BATCH = 64,
    RESULT_ALIGNMENT = 256 /* as cudaMalloc gives */
};

static Status allocate_pageable(size_t bytes, void **memory)
{
    *memory = allocate_aligned(bytes);
    return *memory ? status_ok : out_of_memory;
}

static Status release_pageable(void *memory)
{
    free(memory);
    return status_ok;
}

const Memory pageable_memory = {"pageable", allocate_pageable, release_pageable};

Case case_taken(const Operation *operation, Case asked)
{
    const unsigned takes = operation->takes;
    Case is = asked;

    is.side = takes & TAKES_SIDE ? asked.side : FLA_LEFT;
    is.uplo = takes & TAKES_UPLO ? asked.uplo : FLA_LOWER_TRIANGULAR;
    is.trans = takes & TAKES_TRANS ? asked.trans : FLA_NO_TRANSPOSE;
    is.diag = takes & TAKES_DIAG ? asked.diag : FLA_NONUNIT_DIAG;
    is.bandwidth = takes & TAKES_BANDWIDTH ? asked.bandwidth : asked.n - 1;
    if (!(takes & TAKES_RHS))
        is.rhs = operation->b == ABSENT ? 0 : 1;
    else if (asked.rhs == 0)
        is.rhs = operation->a == BANDED ? 1 : asked.n;

    /* A rank-k update has only one way to transpose. */
    if (operation->a == ABSENT && is.trans != FLA_NO_TRANSPOSE)
        is.trans = operation->x == HERMITIAN_HALF && is_complex(is.type) ? FLA_CONJ_TRANSPOSE
                                                                         : FLA_TRANSPOSE;
    return is;
}

/* With no memory yet. */
static Tile shape_of(Structure structure, Case is, bool lies_flat)
{
    if (structure == ABSENT)
        return tile_packed(is.type, 0, 0, NULL);
    if (structure == BANDED)
        return tile_packed(is.type, is.bandwidth + 1, is.n, NULL);
    if (structure != PANEL)
        return tile_packed(is.type, is.n, is.n, NULL);
    if (lies_flat)
        return tile_packed(is.type, is.rhs, is.n, NULL);
    return tile_packed(is.type, is.n, is.rhs, NULL);
}

Tile square_a(const Workload *workload)
{
    const Case is = workload->is;
    Tile A = workload->A;

    if (workload->operation->a == BANDED) {
        A = tile_part(A, is.uplo == FLA_UPPER_TRIANGULAR ? is.bandwidth : 0, 0, is.n, is.n);
        A.cs = is.bandwidth;
    }
    return A;
}

Band band_of(Case is)
{
    const Band lower = {is.diag == FLA_UNIT_DIAG, (long)is.bandwidth};

    return is.uplo == FLA_LOWER_TRIANGULAR ? lower : band_transposed(lower);
}

double workload_flops(const Workload *workload)
{
    const Case is = workload->is;
    const double n = (double)is.n;
    const double k = (double)min_dim(is.bandwidth, is.n - 1);
    const double per_column = n * (2 * k + 1) - k * (k + 1); /* n^2 for a whole triangle */
    const double depth = workload->operation->b == ABSENT ? n : (double)is.rhs;

    return workload->operation->flops * per_column * depth * (is_complex(is.type) ? 4 : 1);
}

/* An allocation that is too large may succeed, and get the process killed later. */
bool workload_fits_in_memory(const Workload *workload)
{
    const Tile tiles[] = {workload->A, workload->B, workload->X};
    double bytes = 0;

    for (size_t k = 0; k < sizeof tiles / sizeof tiles[0]; k++)
        bytes += (double)tiles[k].m * (double)tiles[k].n * (double)type_size(tiles[k].type);
    return bytes < (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

/* Pinning is slow, and contenders never see the input that X is a copy of. */
static const Memory *memory_of_input(const Workload *workload, Start if_copied)
{
    return workload->operation->start == if_copied ? &pageable_memory : workload->memory;
}

static Status allocate_operands(Workload *workload)
{
    Status status =
        workload->memory->allocate(workload->batch * workload->result_stride, &workload->X.memory);

    if (is_ok(status) && !tile_is_empty(workload->A))
        status = memory_of_input(workload, X_STARTS_AS_A)
                     ->allocate(tile_bytes(workload->A), &workload->A.memory);
    if (is_ok(status) && !tile_is_empty(workload->B))
        status = memory_of_input(workload, X_STARTS_AS_B)
                     ->allocate(tile_bytes(workload->B), &workload->B.memory);
    return status;
}

typedef struct Randomizing {
    Tile tile;
    double size;
    uint64_t origin; /* in the noise */
} Randomizing;

static double randomize_columns(const void *job, dim_t first, dim_t end)
{
    const Randomizing to = *(const Randomizing *)job;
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
    sum_over_stripes(randomize_columns, &(Randomizing){tile, size, origin}, tile.n, tile.m);
}

/*
 * Entries near 1 / sqrt(n) beside a diagonal in [2, 3) keep A well conditioned and positive
 * definite, and are still large enough for a missed update to show in single precision.
 */
static void generate_a(const Workload *workload)
{
    const Tile A = square_a(workload);

    randomize(workload->A, 1 / sqrt((double)workload->A.m * (is_complex(A.type) ? 2 : 1)), 0);
    for (dim_t i = 0; i < A.n; i++)
        tile_put(A, i, i, (Scalar){2.5 + uniform(0, ~i) / 2, 0});
}

static void copy_a(const Workload *workload, Tile given)
{
    const Structure structure = workload->operation->a;
    const Tile A = square_a(workload);

    if (structure == BANDED)
        tile_fill(everything, zero, workload->A);
    tile_copy(structure == BANDED ? band_of(workload->is) : everything, given, A);

    /* The routines take these diagonals to be real. */
    for (dim_t i = 0; i < A.n && (structure == HERMITIAN_HALF || structure == CHOLESKY_FACTOR); i++)
        tile_put(A, i, i, (Scalar){tile_get(A, i, i).real, 0});
}

void workload_make_a(const Workload *workload, const Tile *given)
{
    if (given && workload->operation->a != ABSENT)
        copy_a(workload, *given);
    else
        generate_a(workload);
}

void workload_make_b(const Workload *workload)
{
    randomize(workload->B, 1, tile_bytes(workload->A));
}

Workload workload_outline(OperationIndex index, Case asked, const Memory *memory)
{
    const Operation *operation = &operations[index];
    const Case is = case_taken(operation, asked);
    const bool lies_flat =
        is.side == FLA_RIGHT || (operation->a == ABSENT && is.trans != FLA_NO_TRANSPOSE);
    const Tile X = shape_of(operation->x, is, lies_flat);

    return (Workload){.index = index,
                      .operation = operation,
                      .is = is,
                      .memory = memory,
                      .A = shape_of(operation->a, is, lies_flat),
                      .B = shape_of(operation->b, is, lies_flat),
                      .X = X,
                      .batch = 1,
                      .result_stride =
                          divide_up(tile_bytes(X), RESULT_ALIGNMENT) * RESULT_ALIGNMENT};
}

Status workload_create(OperationIndex index, Case asked, const Tile *given, const Memory *memory,
                       Workload *workload)
{
    *workload = workload_outline(index, asked, memory);
    if (!workload_fits_in_memory(workload))
        return out_of_memory;
    workload->batch = (dim_t)fmin(ceil(FLOPS_PER_BATCH / workload_flops(workload)), LARGEST_BATCH);

    const Status status = allocate_operands(workload);

    if (!is_ok(status))
        return status;
    workload_make_a(workload, given);
    workload_make_b(workload);
    return status_ok;
}

static Status release(const Memory *memory, Tile *tile)
{
    const Status status = tile->memory ? memory->release(tile->memory) : status_ok;

    tile->memory = NULL;
    return status;
}

Status workload_free(Workload *workload)
{
    Status status = release(workload->memory, &workload->X);

    status = first_error(status, release(memory_of_input(workload, X_STARTS_AS_A), &workload->A));
    return first_error(status, release(memory_of_input(workload, X_STARTS_AS_B), &workload->B));
}

static double reset_columns(const void *job, dim_t first, dim_t end)
{
    const Workload *workload = job;
    const Start start = workload->operation->start;
    const Tile input = start == X_STARTS_AS_A ? workload->A : workload->B;

    for (dim_t k = 0; k < workload->batch; k++) {
        const Tile X =
            tile_part(workload_result(workload, k), 0, first, workload->X.m, end - first);

        if (start == X_IS_OUTPUT)
            tile_fill(everything, (Scalar){NAN, NAN}, X);
        else
            memcpy(tile_address(X), tile_address(tile_part(input, 0, first, X.m, X.n)),
                   tile_bytes(X));
    }
    return 0;
}

void workload_reset(const Workload *workload)
{
    sum_over_stripes(reset_columns, workload, workload->X.n, workload->X.m);
}
