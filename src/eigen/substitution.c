/*
 * Most supernodes are too small to repay a call of the BLAS, and a band has no dense blocks. So the
 * columns of W are solved for in strips, whose rows fill one cache line each. An entry of the
 * factor then multiplies a whole row of the strip in vector registers. Each strip is a task, and no
 * column depends on the others.
 */
#include "eigen/substitution.h"

#include "backends/cpu/vectorized.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/multivector.h"

enum {
    LANES = 8, /* the reals in a row of a strip */
    HALF = LANES / 2,
    LEAST_LEAD = 4096, /* bytes, by which prefetching runs ahead */
    ROWS_AHEAD = 16
};

/* A row of a strip. Complex numbers have their real parts in the first half. */
typedef struct Lanes {
    double __attribute__((vector_size(HALF * sizeof(double)), may_alias)) first, second;
} Lanes;

/* Some adjacent columns of the factor, from their diagonal down. */
typedef struct Panel {
    FLA_Datatype type; /* a constant once the loops are inlined, as the width is */
    const char *values;
    const int64_t *rows;
    int64_t width, height, stride;
    uintptr_t ahead; /* the address of as many values again, which are needed soon */
} Panel;

static INLINED int64_t size_of(FLA_Datatype type)
{
    return (int64_t)(is_single(type) ? sizeof(float) : sizeof(double)) * (is_complex(type) ? 2 : 1);
}

static INLINED double real_at(Panel panel, int64_t k)
{
    const void *values = panel.values;

    return is_single(panel.type) ? ((const float *)values)[k] : ((const double *)values)[k];
}

static INLINED Scalar entry(Panel panel, int64_t i, int64_t j)
{
    const int64_t k = i + j * panel.stride;

    return is_complex(panel.type) ? (Scalar){real_at(panel, 2 * k), real_at(panel, 2 * k + 1)}
                                  : (Scalar){real_at(panel, k), 0};
}

/* The hardware's prefetching does not follow so many short columns. */
static INLINED void prefetch_share(Panel panel, int64_t i)
{
    const uintptr_t address = panel.ahead + (size_t)(i * panel.width * size_of(panel.type));

    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the factor
    __builtin_prefetch((const void *)address);
}

/* y -= l x, where the imaginary part of l is multiplied by the sign. */
static INLINED void subtract(Panel panel, double sign, Scalar l, const Lanes *x, Lanes *y)
{
    y->first -= l.real * x->first;
    y->second -= l.real * x->second;
    if (is_complex(panel.type)) {
        y->first += sign * l.imag * x->second;
        y->second -= sign * l.imag * x->first;
    }
}

/* to := alpha from. */
static INLINED void assign(double alpha, const Lanes *from, Lanes *to)
{
    to->first = alpha * from->first;
    to->second = alpha * from->second;
}

static INLINED void eliminate_forward(Panel panel, Lanes Y[])
{
    Lanes *own = Y + panel.rows[0];
    Lanes x[PANEL_WIDTH];

    FOR_UNROLLED (i, 0, panel.width) {
        prefetch_share(panel, i);
        assign(1, &own[i], &x[i]);
        FOR_UNROLLED (j, 0, i)
            subtract(panel, 1, entry(panel, i, j), &x[j], &x[i]);
        assign(1 / entry(panel, i, i).real, &x[i], &x[i]);
        assign(1, &x[i], &own[i]);
    }
    for (int64_t i = panel.width; i < panel.height; i++) {
        Lanes *row = &Y[panel.rows[i]];
        Lanes y = {row->first, row->second};

        prefetch_share(panel, i);
        FOR_UNROLLED (j, 0, panel.width)
            subtract(panel, 1, entry(panel, i, j), &x[j], &y);
        assign(1, &y, row);
    }
}

static INLINED void eliminate_backward(Panel panel, Lanes Y[])
{
    Lanes *own = Y + panel.rows[0];
    Lanes x[PANEL_WIDTH];

    FOR_UNROLLED (j, 0, panel.width)
        assign(1, &own[j], &x[j]);
    for (int64_t i = panel.height - 1; i >= panel.width; i--) {
        prefetch_share(panel, i);
        FOR_UNROLLED (j, 0, panel.width)
            subtract(panel, -1, entry(panel, i, j), &Y[panel.rows[i]], &x[j]);
    }
    FOR_UNROLLED (k, 0, panel.width) {
        const long i = panel.width - 1 - k;

        prefetch_share(panel, i);
        assign(1 / entry(panel, i, i).real, &x[i], &x[i]);
        assign(1, &x[i], &own[i]);
        FOR_UNROLLED (j, 0, i)
            subtract(panel, -1, entry(panel, i, j), &x[i], &x[j]);
    }
}

/* Applies `width` columns of a supernode, from column j on. */
static INLINED void eliminate(bool is_forward, Panel whole, int64_t j, int64_t width, Lanes Y[])
{
    const char *values = whole.values + j * (whole.stride + 1) * size_of(whole.type);
    const size_t lead = (size_t)(LEAST_LEAD + width * whole.stride * size_of(whole.type));
    const Panel panel = {whole.type,
                         values,
                         whole.rows + j,
                         width,
                         whole.height - j,
                         whole.stride,
                         .ahead = (uintptr_t)values + (is_forward ? lead : -lead)};

    if (is_forward)
        eliminate_forward(panel, Y);
    else
        eliminate_backward(panel, Y);
}

/* With its zeros, a band is a row of supernodes whose stride is one less than their height. */
static INLINED Panel supernode_at(FLA_Datatype type, const Triangular *L, int64_t s)
{
    const Supernodes *S = &L->supernodes;

    if (L->band.memory) {
        const int64_t first = s * PANEL_WIDTH;
        const int64_t left = (int64_t)L->band.n - first;
        const int64_t height = (int64_t)L->band.m;

        return (Panel){type,
                       (const char *)L->band.memory + first * height * size_of(type),
                       S->rows + first,
                       left < PANEL_WIDTH ? left : PANEL_WIDTH,
                       left < height ? left : height,
                       .stride = height - 1};
    }

    const int64_t height = S->row_starts[s + 1] - S->row_starts[s];

    return (Panel){type,
                   (const char *)S->values + S->value_starts[s] * size_of(type),
                   S->rows + S->row_starts[s],
                   S->first_columns[s + 1] - S->first_columns[s],
                   height,
                   .stride = height};
}

static INLINED void apply_supernode(bool is_forward, Panel whole, Lanes Y[])
{
    for (int64_t left = whole.width, width = PANEL_WIDTH; left > 0; left -= width) {
        while (width > left)
            width /= 2;

        const int64_t j = is_forward ? whole.width - left : left - width;

        if (width == PANEL_WIDTH)
            eliminate(is_forward, whole, j, PANEL_WIDTH, Y);
        else if (width == 2)
            eliminate(is_forward, whole, j, 2, Y);
        else
            eliminate(is_forward, whole, j, 1, Y);
    }
}

static INLINED void sweep_both_ways(FLA_Datatype type, const Triangular *L, Lanes Y[])
{
    const int64_t count =
        L->band.memory ? (int64_t)divide_up(L->band.n, PANEL_WIDTH) : L->supernodes.count;

    for (int64_t s = 0; s < count; s++)
        apply_supernode(true, supernode_at(type, L, s), Y);
    for (int64_t s = count; s-- > 0;)
        apply_supernode(false, supernode_at(type, L, s), Y);
}

/* `type` is that of the vectors. A sparse factor has double precision whatever it is. */
VECTORIZED static void solve_lanes(FLA_Datatype type, const Triangular *L, Lanes Y[])
{
    if (L->band.memory && type == FLA_FLOAT)
        sweep_both_ways(FLA_FLOAT, L, Y);
    else if (L->band.memory && type == FLA_COMPLEX)
        sweep_both_ways(FLA_COMPLEX, L, Y);
    else if (is_complex(type))
        sweep_both_ways(FLA_DOUBLE_COMPLEX, L, Y);
    else
        sweep_both_ways(FLA_DOUBLE, L, Y);
}

/* The lane of real j in a row of W. */
static INLINED dim_t lane_of(dim_t parts, dim_t j)
{
    return parts == 2 ? j / 2 + j % 2 * HALF : j;
}

/* Y := the rows of W, in the factor's order. W is seen as reals. */
VECTORIZED static void load_strip(Tile W, dim_t parts, const int64_t order[], Lanes Y[])
{
    const float *narrow = tile_address(W);
    const double *wide = tile_address(W);
    const size_t row_bytes = W.rs * type_size(W.type);

    for (dim_t i = 0; i < W.m; i++) {
        const dim_t first = (dim_t)order[i] * W.rs;
        double *y = (double *)&Y[i];

        if (i + ROWS_AHEAD < W.m)
            __builtin_prefetch((const char *)wide + (dim_t)order[i + ROWS_AHEAD] * row_bytes);
        memset(y, 0, sizeof *Y);
        for (dim_t j = 0; j < W.n; j++)
            y[lane_of(parts, j)] = W.type == FLA_FLOAT ? narrow[first + j] : wide[first + j];
    }
}

/* The powers of two that bring each column near 1, by lanes. An overflow is refused later. */
static INLINED void find_scales(const Lanes Y[], dim_t n, dim_t parts, double scales[])
{
    const double *y = (const double *)Y;
    double largest[LANES] = {0};

    for (dim_t i = 0; i < n; i++, y += LANES) {
        for (dim_t j = 0; j < LANES; j++)
            largest[j] = fabs(y[j]) > largest[j] ? fabs(y[j]) : largest[j];
    }
    for (dim_t j = 0; j < LANES; j++)
        scales[j] = unit_scale(FLA_DOUBLE, fmax(largest[j], largest[parts == 2 ? j ^ HALF : j]));
}

VECTORIZED static void store_strip(const Lanes Y[], dim_t parts, const int64_t order[], Tile W)
{
    float *narrow = tile_address(W);
    double *wide = tile_address(W);
    const size_t row_bytes = W.rs * type_size(W.type);
    double scales[LANES];

    find_scales(Y, W.m, parts, scales);
    for (dim_t i = 0; i < W.m; i++) {
        const dim_t first = (dim_t)order[i] * W.rs;
        const double *y = (const double *)&Y[i];

        if (i + ROWS_AHEAD < W.m)
            __builtin_prefetch((char *)wide + (dim_t)order[i + ROWS_AHEAD] * row_bytes, 1);
        for (dim_t j = 0; j < W.n; j++) {
            const double value = y[lane_of(parts, j)] * scales[lane_of(parts, j)];

            if (W.type == FLA_FLOAT)
                narrow[first + j] = (float)value;
            else
                wide[first + j] = value;
        }
    }
}

static dim_t parts_of(FLA_Datatype type)
{
    return is_complex(type) ? 2 : 1;
}

/* The operands are the factor's description, a row of workspace, and some rows of W's transpose. */
static Status solve_strip(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const Triangular *L = tile_address(tiles[0]);
    Lanes *Y = tile_address(tiles[1]);
    const dim_t parts = parts_of(tiles[2].type);
    Tile W = real_parts(tile_transposed(tiles[2]));

    (void)context;
    (void)arguments;
    W.n *= parts;
    load_strip(W, parts, L->supernodes.order, Y);
    solve_lanes(tiles[2].type, L, Y);
    store_strip(Y, parts, L->supernodes.order, W);
    return status_ok;
}

static double strip_multiplications(const Tile tiles[])
{
    const Triangular *L = tile_address(tiles[0]);
    const double entries = L->band.memory ? (double)(L->band.m * L->band.n)
                                          : (double)L->supernodes.value_starts[L->supernodes.count];

    return 2 * entries * (double)tiles[2].m;
}

static const Kernel strip_kernel = {"substitution", OPERANDS(READ, READ_WRITE, READ_WRITE),
                                    .needs_host = true, .multiplications = strip_multiplications,
                                    .run = solve_strip};

void substitute(Check *check, Triangular L, Tile *work, Tile W)
{
    const dim_t strips = divide_up(W.n * parts_of(W.type), LANES);
    const Tile description = tile_packed(FLA_INT, sizeof L / sizeof(int), 1, &L);

    if (work->n < strips) {
        free(work->memory);
        *work =
            allocate_streamed_tile(check, FLA_DOUBLE, LANES * W.m, strips, "a block of vectors");
    }
    if (failed(check))
        return;
    run_as_tasks(check, &strip_kernel, (Arguments){0},
                 (Partitioned[]){{description, 0},
                                 {tile_transposed(tile_columns(*work, 0, strips)), 1},
                                 {tile_transposed(W), divide_up(W.n, strips)}});
}
