/* Cutting a matrix into block columns, and the steps that reflectors take on those. */
#include "dispatch/plan.h"
#include "lapack/householder.h"
#include "supermatrix/sched/scheduler.h"

enum {
    WIDTH_STEP = 16,
    CACHED_WIDTH = 512,
    COLUMNS_FOR_CACHED_WIDTH = 16 * CACHED_WIDTH
};

/* Panels run one after another, so all of them must be no more than one thread's share. */
dim_t panel_width_on_cores(dim_t k, dim_t threads)
{
    const dim_t width = divide_up(k / (16 + 2 * threads), WIDTH_STEP) * WIDTH_STEP;

    return min_dim(max_dim(width, NARROWEST_BLOCK_COLUMN), WIDEST_BLOCK_COLUMN);
}

dim_t threads_of(const Call *call)
{
    return call->executor == &graph_executor ? FLASH_Queue_get_num_threads() : 1;
}

static size_t column_bytes(FLA_Obj A)
{
    return max_dim(scalar_rows(A), 1) * type_size(A.base->datatype);
}

/* On the devices, or in one's memory. 0 on the cores. */
static dim_t width_on_devices(const Call *call, FLA_Obj A)
{
    if (!call->uses_devices)
        return is_on_device(A) ? WIDEST_BLOCK_COLUMN : 0;

    const dim_t fitting =
        widest_cached_column(A.base->datatype, scalar_rows(A)) / WIDTH_STEP * WIDTH_STEP;
    const dim_t best = columns(A) < COLUMNS_FOR_CACHED_WIDTH ? WIDEST_BLOCK_COLUMN : CACHED_WIDTH;

    return min_dim(best, max_dim(fitting, WIDTH_STEP));
}

/* A hierarchy and a program's block size each overrule `width`. */
static BlockColumns cut(const Call *call, FLA_Obj A, dim_t width)
{
    const dim_t chosen = FLASH_Queue_get_block_size();
    const dim_t cached = columns_in_caches(call, A);
    BlockColumns cuts = {A, .width = chosen ? chosen : width};

    if (!is_leaf(A))
        cuts.width = block_size_at(A, A.base->depth, COLUMNS);
    cuts.count = divide_up(scalar_columns(A), cuts.width);
    cuts.group = max_dim(cuts.count, 1);
    cuts.together = is_leaf(A) && call->executor != &graph_executor ? cuts.group : 1;
    if (cached > 0 && cached < scalar_columns(A))
        cuts.group = max_dim(cached / 2 / cuts.width, 1);
    return cuts;
}

BlockColumns cut_into_panels(const Call *call, FLA_Obj A, FLA_Obj T)
{
    const dim_t b = max_dim(rows(T), 1);
    dim_t width = width_on_devices(call, A);

    width = width ? width : panel_width_on_cores(reflector_count(A), threads_of(call));
    width = b <= width ? width / b * b : divide_up(b, (b + width / 2) / width);

    /* A panel that is not stored by columns is copied, and the copy must not be all of A. */
    if (is_leaf(A) && !is_column_major(tile_of(A)) && width * column_bytes(A) > MOST_PACKED_BYTES)
        width = min_dim(width, max_dim(columns(A) / 2, 1));
    return cut(call, A, width);
}

BlockColumns cut_into_shares(const Call *call, FLA_Obj C)
{
    const dim_t share = max_dim(divide_up(columns(C), threads_of(call)), NARROWEST_BLOCK_COLUMN);
    const dim_t width = width_on_devices(call, C);

    return cut(call, C, width ? width : divide_up(share, divide_up(share, WIDEST_BLOCK_COLUMN)));
}

static FLA_Obj flat_columns(FLA_Obj A, dim_t first, dim_t most)
{
    return part(A, 0, first, rows(A), min_dim(most, columns(A) - first));
}

static FLA_Obj block_columns(BlockColumns A, dim_t k, dim_t j, dim_t count)
{
    return is_leaf(A.A) ? flat_columns(A.A, j * A.width, count * A.width)
                        : part(A.A, k, j, rows(A.A) - k, count);
}

FLA_Obj block_column(BlockColumns A, dim_t k, dim_t j)
{
    return block_columns(A, k, j, 1);
}

FLA_Obj triangles_of(BlockColumns V, FLA_Obj T, dim_t k)
{
    return is_leaf(T) ? flat_columns(T, k * V.width, V.width) : part(T, k, k, 1, 1);
}

void submit_on_columns(Call *call, const Kernel *kernel, Arguments arguments,
                       const FLA_Obj operands[])
{
    KernelCall kernel_call = call_on_views(call, kernel, &arguments, sizeof arguments, operands);
    Tile worked_on[MAX_OPERANDS];

    for (unsigned k = 0; k < kernel->operands; k++) {
        const dim_t m = scalar_rows(operands[k]);

        worked_on[k] =
            (Tile){.m = m - min_dim((dim_t)arguments.shift, m), .n = scalar_columns(operands[k])};
    }
    kernel_call.flops = flops_of(operands[0].base->datatype, kernel->multiplications(worked_on));
    submit_kernel(call, &kernel_call);
}

void apply_panel(Call *call, FLA_Trans trans, BlockColumns V, FLA_Obj T, dim_t k, BlockColumns C,
                 dim_t first, dim_t end)
{
    const Arguments arguments = {.trans = trans, .shift = (long)shift_at(V, k)};

    for (dim_t j = first; j < end; j += C.together) {
        call->is_urgent = j == k + 1 && is_same_view(V.A, C.A); /* the next panel */
        submit_on_columns(call, &reflect_kernel, arguments,
                          (FLA_Obj[]){block_column(V, k, k), triangles_of(V, T, k),
                                      block_columns(C, k, j, min_dim(C.together, end - j))});
    }
    call->is_urgent = false;
}

void join_triangles(Call *call, BlockColumns V, FLA_Obj T, dim_t k)
{
    const dim_t shift = shift_at(V, k);

    for (dim_t distance = 1; (distance - 1) * V.width < shift % rows(T); distance++)
        submit_on_columns(call, &join_kernel,
                          (Arguments){.shift = (long)shift, .bandwidth = distance * V.width},
                          (FLA_Obj[]){block_column(V, k, k - distance), block_column(V, k, k),
                                      triangles_of(V, T, k)});
}

void conjugate_vectors(Call *call, BlockColumns V)
{
    for (dim_t k = 0; k < panel_count(V); k++)
        submit_on_columns(call, &conjugate_kernel, (Arguments){.shift = (long)shift_at(V, k)},
                          (FLA_Obj[]){block_column(V, k, k)});
}
