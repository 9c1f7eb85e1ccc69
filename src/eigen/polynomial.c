#include "eigen/polynomial.h"

#include "backends/cpu/vectorized.h"
#include "base/memory.h"
#include "eigen/multivector.h"
#include "kernels/multivector_routines.h"

enum {
    MOST_SWEEPS = 7, /* more would gain little, and magnify rounding errors */
    BASIS_RATIO = 5, /* the workspace and the basis together, over the workspace */
    CHUNK_ROWS = 128 /* so that a product is still in the cache when it is used */
};

/* A polynomial of degree d is close to the inverse above this over d^2, times the bound. */
static const double reach = 2;

/* next := Z + step (first_root W - scales A Z). `products` is workspace, and may be `next`. */
typedef struct Sweep {
    const Operator *A;
    const double *scales;
    double first_root, step;
    Tile W, Z, products, next;
} Sweep;

Polynomial polynomial_for(const Operator *A, const Operator *B)
{
    const Tile block = A->staging.in;
    const size_t bytes = 2 * tile_bytes(block);
    void *memory = fits_in_memory(BASIS_RATIO * (double)bytes) ? malloc(bytes) : NULL;
    double traces[2] = {0, 0};

    if (!memory)
        return (Polynomial){0};
    for (dim_t i = 0; i < block.m; i++) {
        traces[0] += diagonal_at(A, i);
        traces[1] += diagonal_at(B, i);
    }
    prefer_huge_pages(memory, bytes);
    return (Polynomial){A, fmin(scaled_norm(A), 2 - diagonal_dominance(A->given.matrix)),
                        traces[0] / traces[1],
                        .work = tile_packed(block.type, block.m, 2 * block.n, memory)};
}

void tune_polynomial(Polynomial *p, double value)
{
    if (!p->A)
        return;

    const double degree = sqrt(p->bound * p->quotient / value) / 2;

    /* A single sweep would overwrite W while it reads it, and gains too little anyway. */
    p->sweeps = degree >= 3 ? (dim_t)fmin(degree - 1, MOST_SWEEPS) : 0;
    p->most_sweeps = max_dim(p->most_sweeps, p->sweeps);
}

static INLINED void *row_of(Tile A, dim_t i, size_t size)
{
    return (char *)A.memory + A.offset + i * A.rs * size;
}

VECTORIZED static void finish_rows(const Sweep *s, dim_t first, dim_t count)
{
    const size_t size = type_size(s->W.type);
    const double by_w = s->step * s->first_root;
    const dim_t width = s->W.n * (is_complex(s->W.type) ? 2 : 1);

    for (dim_t i = first; i < first + count; i++) {
        const double by_y = s->step * s->scales[i];
        const void *w = row_of(s->W, i, size);
        const void *z = row_of(s->Z, i, size);
        const void *y = row_of(s->products, i, size);
        void *next = row_of(s->next, i, size);

        if (is_single(s->W.type)) {
            INDEPENDENT
            for (dim_t j = 0; j < width; j++)
                ((float *)next)[j] = (float)(((const float *)z)[j] + by_w * ((const float *)w)[j] -
                                             by_y * ((const float *)y)[j]);
        } else {
            INDEPENDENT
            for (dim_t j = 0; j < width; j++)
                ((double *)next)[j] = ((const double *)z)[j] + by_w * ((const double *)w)[j] -
                                      by_y * ((const double *)y)[j];
        }
    }
}

/* The operands are the sweep's description, and some rows of its products. */
static Status run_sweep(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Sweep *s = tile_address(tiles[0]);
    const dim_t first = ((const Arguments *)given)->first_row;
    Status status = status_ok;

    for (dim_t i = 0; i < tiles[1].m && is_ok(status); i += CHUNK_ROWS) {
        const Tile Y = tile_part(tiles[1], i, 0, min_dim(CHUNK_ROWS, tiles[1].m - i), tiles[1].n);

        status = context->routines->multivector->sparse_product(context->stream, s->A->scale,
                                                                s->A->mirror, first + i, s->Z, Y);
        finish_rows(s, first + i, Y.m);
    }
    return status;
}

static double multiplications_of_sweep(const Tile tiles[])
{
    const Sparse *A = ((const Sweep *)tile_address(tiles[0]))->A->given.matrix;

    return (double)A->starts[A->m] / (double)A->m * area_of_first(&tiles[1]);
}

static const Kernel sweep_kernel = {"Jacobi sweep", OPERANDS(READ, READ_WRITE), .needs_host = true,
                                    .multiplications = multiplications_of_sweep, .run = run_sweep};

/* Root k of the residual's polynomial. Large and small ones take turns, to keep the sums small. */
static double chebyshev_root(const Polynomial *p, dim_t k)
{
    const double degree = (double)p->sweeps + 1;
    const double lowest = reach * p->bound / (degree * degree);
    const dim_t place = k % 2 ? p->sweeps - k / 2 : k / 2;
    const double node = cos(M_PI * ((double)place + 0.5) / degree);

    return (p->bound + lowest + node * (p->bound - lowest)) / 2;
}

/* Z is the solution so far times the first root, so W itself is the first Z. */
void apply_polynomial(const Polynomial *p, Tile row_scales, Tile W)
{
    if (p->sweeps == 0)
        return;

    Sweep s = {p->A, tile_address(row_scales), chebyshev_root(p, 0), .W = W, .Z = W};

    for (dim_t k = 1; k <= p->sweeps; k++) {
        char *block = (char *)p->work.memory + k % 2 * tile_bytes(W);

        s.step = 1 / chebyshev_root(p, k);
        s.products = tile_transposed(tile_packed(W.type, W.n, W.m, block));
        s.next = k == p->sweeps ? W : s.products;
        run_as_tasks(p->A->staging.space.check, &sweep_kernel, (Arguments){0},
                     (Partitioned[]){{tile_packed(FLA_INT, sizeof s / sizeof(int), 1, &s), 0},
                                     {s.products, block_height(W)}});
        s.Z = s.next;
    }
}

void polynomial_free(Polynomial *p)
{
    free(p->work.memory);
    p->work = (Tile){0};
    p->A = NULL;
    p->sweeps = 0;
}
