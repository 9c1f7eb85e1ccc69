/* Row swaps, which need only the size of an element. */
#include "backends/cpu/lu.h"
#include "backends/cpu/vectorized.h"

enum {
    COLUMNS_AT_ONCE = 4 /* of a column-major matrix, whose cache misses then overlap */
};

/* Swaps so many elements of `size` bytes. Each step is the bytes from one element to the next. */
static INLINED void swap_elements(char *restrict x, size_t x_step, char *restrict y, size_t y_step,
                                  dim_t count, size_t size)
{
    for (dim_t k = 0; k < count; k++) {
        Number saved;

        memcpy(&saved, x + k * x_step, size);
        memcpy(x + k * x_step, y + k * y_step, size);
        memcpy(y + k * y_step, &saved, size);
    }
}

/* In the `count` columns that start at column j. */
static INLINED void swap_in_columns(bool is_backward, const Tile *p, const Tile *A, dim_t j,
                                    dim_t count, size_t size, size_t across)
{
    const int *pivots = tile_address(*p);
    const dim_t steps = min_dim(p->m, A->m);
    const dim_t m = A->m;
    const size_t down = A->rs * size;
    char *first = (char *)tile_address(*A) + j * across;

    for (dim_t k = 0; k < steps; k++) {
        const dim_t i = is_backward ? steps - 1 - k : k;
        const dim_t distance = (dim_t)pivots[i];

        if (distance > 0 && distance < m - i)
            swap_elements(first + i * down, across, first + (i + distance) * down, across, count,
                          size);
    }
}

static INLINED void swap_in_tile(bool is_backward, const Tile *p, const Tile *A, size_t size)
{
    dim_t j = 0;

    if (A->cs == 1 && A->n > 1) {
        swap_in_columns(is_backward, p, A, 0, A->n, size, size);
        return;
    }
    for (; j + COLUMNS_AT_ONCE <= A->n; j += COLUMNS_AT_ONCE)
        swap_in_columns(is_backward, p, A, j, COLUMNS_AT_ONCE, size, A->cs * size);
    for (; j < A->n; j++)
        swap_in_columns(is_backward, p, A, j, 1, size, A->cs * size);
}

Status cpu_swap_rows(Stream *stream, bool is_backward, Tile p, Tile A)
{
    (void)stream;
    if (type_size(A.type) == sizeof(float))
        swap_in_tile(is_backward, &p, &A, sizeof(float));
    else if (type_size(A.type) == sizeof(double))
        swap_in_tile(is_backward, &p, &A, sizeof(double));
    else
        swap_in_tile(is_backward, &p, &A, sizeof(dcomplex));
    return status_ok;
}

static INLINED void swap_pair(const Tile *x, const Tile *y, size_t size)
{
    swap_elements(tile_address(*x), x->cs * size, tile_address(*y), y->cs * size, x->n, size);
}

void swap_two_rows(Tile x, Tile y)
{
    if (type_size(x.type) == sizeof(float))
        swap_pair(&x, &y, sizeof(float));
    else if (type_size(x.type) == sizeof(double))
        swap_pair(&x, &y, sizeof(double));
    else
        swap_pair(&x, &y, sizeof(dcomplex));
}
