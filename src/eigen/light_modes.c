/*
 * The method of conjugate gradients, on several columns at once. The term w A makes the matrix well
 * conditioned on light modes that are stiff. Those show in a residual anyway, and they are common.
 */
#include "eigen/light_modes.h"

#include "base/elements.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/multivector.h"

/* The blocks of the workspace: the solutions, residuals and directions, and two products. */
typedef enum Block {
    BLOCK_X,
    BLOCK_R,
    BLOCK_P,
    BLOCK_BP,
    BLOCK_AP,
    BLOCKS
} Block;

typedef struct Solver {
    const Operator *A, *B;
    MemorySpace space;
    SolveGoal goal;
    dim_t count;       /* of the columns in each block */
    Tile work;         /* the blocks */
    Tile products;     /* inner products, on the host */
    Tile coefficients; /* of an update, on the host */
    double *squares;   /* the squared norms of the residuals */
    double *goals;     /* the squared norms at which the solves end */

    /* Each step is between the reciprocals of the extreme eigenvalues of B + w A. */
    double shortest_step, longest_step;
} Solver;

static Tile blocks(const Solver *s, Block first, dim_t count)
{
    return tile_columns(s->work, first * s->count, count * s->count);
}

/* Zero coefficients, for an update that reads `from` blocks and writes `to` blocks. */
static Tile new_coefficients(const Solver *s, dim_t from, dim_t to)
{
    const Tile C = tile_transposed(
        tile_packed(s->work.type, to * s->count, from * s->count, s->coefficients.memory));

    tile_fill(everything, zero, C);
    return C;
}

static void set_coefficient(const Solver *s, Tile C, dim_t from, dim_t to, dim_t j, double value)
{
    tile_put(C, from * s->count + j, to * s->count + j, real_scalar(value));
}

/*
 * P := R + beta P, where beta is 0 in the first iteration. Returns whether all solves have ended.
 */
static bool update_directions(const Solver *s, bool is_first)
{
    const Tile R = blocks(s, BLOCK_R, 1);
    const Tile C = new_coefficients(s, 2, 1);
    bool have_ended = true;

    inner_products(s->space, R, R, tile_columns(s->products, 0, s->count));
    for (dim_t j = 0; j < s->count; j++) {
        const double square = tile_get(s->products, j, j).real;

        if (is_first)
            s->goals[j] = square * pow(s->goal.reduction, 2);
        set_coefficient(s, C, 0, 0, j, 1);
        if (!is_first && square > s->goals[j])
            set_coefficient(s, C, 1, 0, j, square / s->squares[j]);
        s->squares[j] = square;
        have_ended &= square <= s->goals[j];
    }
    combine(s->space, s->work, BLOCK_R * s->count, C, BLOCK_P * s->count);
    return have_ended;
}

/* Forms B P and A P, and their inner products with P. */
static void multiply_directions(const Solver *s)
{
    const Tile P = blocks(s, BLOCK_P, 1);

    apply_operator(s->B, P, blocks(s, BLOCK_BP, 1));
    apply_operator(s->A, P, blocks(s, BLOCK_AP, 1));
    inner_products(s->space, P, blocks(s, BLOCK_BP, 2), s->products);
}

/* X += alpha P and R -= alpha (B + w A) P. Returns false if B + w A is not positive definite. */
static bool update_solutions(Solver *s, double w)
{
    const Tile C = new_coefficients(s, BLOCKS, 2);

    for (dim_t j = 0; j < s->count; j++) {
        const double curvature =
            tile_get(s->products, j, j).real + w * tile_get(s->products, j, s->count + j).real;
        const bool has_ended = s->squares[j] <= s->goals[j];
        const double alpha = has_ended ? 0 : s->squares[j] / curvature;

        if (!has_ended && !(alpha > 0 && alpha < sqrt(largest_number(C.type))))
            return false;
        if (!has_ended) {
            s->shortest_step = fmin(s->shortest_step, alpha);
            s->longest_step = fmax(s->longest_step, alpha);
        }
        set_coefficient(s, C, BLOCK_X, BLOCK_X, j, 1);
        set_coefficient(s, C, BLOCK_P, BLOCK_X, j, alpha);
        set_coefficient(s, C, BLOCK_R, BLOCK_R, j, 1);
        set_coefficient(s, C, BLOCK_BP, BLOCK_R, j, -alpha);
        set_coefficient(s, C, BLOCK_AP, BLOCK_R, j, -alpha * w);
    }
    combine(s->space, s->work, 0, C, 0);
    return true;
}

/* X := inv(B + w A) X, where |w| is `weight`. The sign of w makes a semidefinite w A positive. */
static bool solve(Solver *s, Tile X, double weight)
{
    const MemorySpace space = s->space;

    s->shortest_step = INFINITY;
    s->longest_step = 0;
    space_scale(space, 0, s->work);
    space_copy(space, X, blocks(s, BLOCK_R, 1));
    for (dim_t k = 0; !update_directions(s, k == 0); k++) {
        multiply_directions(s);
        if (k == 0)
            weight = copysign(weight, tile_get(s->products, 0, s->count).real);
        if (k == s->goal.limit || failed(space.check) || !update_solutions(s, weight))
            return false;
    }
    space_copy(space, blocks(s, BLOCK_X, 1), X);
    return equilibrate_columns(space, X);
}

double amplify_light_modes(const Operator *A, const Operator *B, Tile X, Tile work, SolveGoal goal)
{
    static const char purpose[] = "the start vectors";
    Check *check = A->staging.space.check;
    const dim_t width = min_dim(work.n / BLOCKS, X.n);
    Solver s = {A,
                B,
                A->staging.space,
                goal,
                .products = allocate_tile(check, X.type, width, 2 * width, purpose),
                .coefficients = allocate_tile(check, X.type, BLOCKS * width, 2 * width, purpose),
                .squares = allocate_zeros(check, 2 * (double)width, sizeof(double), purpose)};
    double factor = width > 0 && !failed(check) ? 1 : 0;

    for (dim_t j = 0; j < X.n && factor > 0; j += width) {
        const Tile block = tile_columns(X, j, min_dim(width, X.n - j));

        s.count = block.n;
        s.work = tile_columns(work, 0, BLOCKS * block.n);
        s.products = tile_packed(X.type, block.n, 2 * block.n, s.products.memory);
        s.goals = s.squares + block.n;

        /* An indefinite A can make B + w A indefinite too. Then B alone is used. */
        const bool has_solved = solve(&s, block, 1) || solve(&s, block, 0);

        factor = has_solved ? fmax(factor, s.longest_step / s.shortest_step) : 0;
    }
    free(s.products.memory);
    free(s.coefficients.memory);
    free(s.squares);
    return factor;
}
