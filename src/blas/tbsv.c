/*
 * The banded triangular solve. A block of band storage is a slanted strip of the matrix, which no
 * partition fits, so this algorithm walks the leaves by their positions in numbers.
 */
#include "dispatch/dispatch.h"

enum {
    /* With fewer right-hand sides, making strips dense costs more than the cores win back. */
    FEWEST_SIDES_TO_SHARE = 8
};

typedef struct Banded {
    Call *call;
    FLA_Obj AB, X;
    Arguments arguments;
    dim_t n, k;   /* the order, and the diagonals beside the main one that are inside the matrix */
    dim_t main;   /* the row of AB that is the main diagonal */
    dim_t step;   /* the columns of a leaf of AB, and the rows of a leaf of X */
    dim_t height; /* the rows of a leaf of AB */
} Banded;

/* The first of the rows of AB that hold the main diagonal and `count` others. */
static dim_t first_diagonal(const Banded *a, dim_t count)
{
    return a->main == 0 ? 0 : a->main - count;
}

/* The block of X at (j, column) := inv(op(the diagonal block at j)) times itself. */
static void solve_diagonal(const Banded *a, dim_t j, dim_t column)
{
    Arguments arguments = a->arguments;

    arguments.bandwidth = min_dim(a->k, min_dim(a->step, a->n - j) - 1);

    const dim_t first = first_diagonal(a, arguments.bandwidth);

    arguments.shift = (long)(first % a->height);
    submit(a->call, &band_solve_kernel, arguments,
           (FLA_Obj[]){leaf_at(a->AB, first, j), leaf_at(a->AB, first + arguments.bandwidth, j),
                       leaf_at(a->X, j, column)});
}

/* Subtracts the products with the rest of the block column at j, one strip after another. */
static void update_beside(const Banded *a, dim_t j, dim_t column)
{
    const bool flip = transposes(a->arguments.trans);
    const dim_t first = first_diagonal(a, a->k);
    const FLA_Obj Xj = leaf_at(a->X, j, column);
    Arguments arguments = a->arguments;

    for (dim_t r = first - first % a->height; r <= first + a->k; r += a->height) {
        const FLA_Obj strip = leaf_at(a->AB, r, j);
        const long top = (long)(j + r) - (long)a->main;
        const long bottom = top + (long)(rows(strip) + columns(strip)) - 1;

        for (dim_t i = top > 0 ? (dim_t)top / a->step * a->step : 0; i < a->n && (long)i < bottom;
             i += a->step) {
            const FLA_Obj Xi = leaf_at(a->X, i, column);

            arguments.shift = (long)i - top;
            if (i != j && top < (long)a->n)
                submit(a->call, &band_update_kernel, arguments,
                       (FLA_Obj[]){strip, flip ? Xi : Xj, flip ? Xj : Xi});
        }
    }
}

/* AB holds columns, so op(A) is swept eagerly if it is A, and lazily if it is the transpose. */
static void tbsv(Call *call, const Problem *problem)
{
    const FLA_Obj AB = problem->operands[0];
    const FLA_Obj X = problem->operands[1];
    const bool lower = problem->arguments.uplo == FLA_LOWER_TRIANGULAR;
    const bool lazy = transposes(problem->arguments.trans);
    const dim_t n = scalar_columns(AB);
    const Banded a = {call,
                      AB,
                      X,
                      problem->arguments,
                      n,
                      min_dim(scalar_rows(AB), n) - 1,
                      lower ? 0 : scalar_rows(AB) - 1,
                      leaf_size(AB, COLUMNS),
                      leaf_size(AB, ROWS)};
    const dim_t steps = divide_up(n, a.step);

    for (dim_t k = 0; k < steps; k++) {
        const dim_t j = (lower != lazy ? k : steps - 1 - k) * a.step;

        for (dim_t column = 0; column < scalar_columns(X); column += leaf_size(X, COLUMNS)) {
            if (lazy)
                update_beside(&a, j, column);
            solve_diagonal(&a, j, column);
            if (!lazy)
                update_beside(&a, j, column);
        }
    }
}

static Status solve_small(const Arguments *given, const Tile tiles[])
{
    const dim_t diagonals = min_dim(tiles[0].m, tiles[0].n);
    const Tile AB =
        tile_part(tiles[0], given->uplo == FLA_LOWER_TRIANGULAR ? 0 : tiles[0].m - diagonals, 0,
                  diagonals, tiles[0].n);
    const Arguments arguments = {.uplo = given->uplo,
                                 .diag = given->diag,
                                 .trans = given->trans,
                                 .bandwidth = diagonals - 1};

    return run_small(&band_solve_kernel, &arguments, (Tile[]){AB, AB, tiles[1]});
}

static double multiplications(const Tile shapes[])
{
    return product_of(min_dim(shapes[0].m, shapes[1].m), shapes[1].m, shapes[1].n);
}

/* A band that is too long for BLAS needs blocks all the same. */
static bool is_one_chain(const FLA_Obj operands[])
{
    return scalar_columns(operands[1]) < FEWEST_SIDES_TO_SHARE &&
           max_dim(scalar_rows(operands[0]), scalar_rows(operands[1])) <= INT_MAX;
}

static const Operation tbsv_operation = {OPERANDS(READ, READ_WRITE), multiplications, tbsv,
                                         .is_one_chain = is_one_chain, .small_steps = solve_small};

static void check_band(Check *check, FLA_Obj AB)
{
    const dim_t needed =
        min_dim(scalar_rows(AB), min_dim(leaf_size(AB, COLUMNS), scalar_columns(AB)));

    if (scalar_rows(AB) == 0 && scalar_columns(AB) > 0)
        refuse(check, FLA_NONCONFORMAL_DIMENSIONS,
               "AB has no rows, but needs one for the diagonal");
    else if (leaf_size(AB, ROWS) < needed)
        refuse(check, FLA_NONCONFORMAL_BLOCKS,
               "blocks of AB have %lu rows and %lu columns, but need at least %lu rows",
               leaf_size(AB, ROWS), leaf_size(AB, COLUMNS), needed);
}

static FLA_Error call_tbsv(const char *function, Entry entry, FLA_Uplo uplo, FLA_Trans trans,
                           FLA_Diag diag, FLA_Obj AB, FLA_Obj X)
{
    Check check = check_entry(function, entry);

    check_uplo(&check, uplo);
    check_trans(&check, "trans", trans);
    check_diag(&check, diag);
    check_operand(&check, entry, "X", X);
    check_input(&check, entry, "AB", AB, "X", X);
    if (failed(&check))
        return check.error;
    if (scalar_rows(X) == 1 && scalar_columns(AB) != 1)
        X = transposed(X);
    check_conformal(&check, "AB", AB, COLUMNS, "X", X, ROWS);
    check_band(&check, AB);
    return dispatch(&check, entry, &tbsv_operation,
                    &(Arguments){.uplo = uplo, .diag = diag, .trans = trans}, (FLA_Obj[]){AB, X});
}

FLATTENED FLA_Error FLA_Tbsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj AB, FLA_Obj X)
{
    return CALL_FLAT(call_tbsv, uplo, trans, diag, AB, X);
}

FLA_Error FLASH_Tbsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj AB, FLA_Obj X)
{
    return call_tbsv(__func__, HIERARCHICAL, uplo, trans, diag, AB, X);
}

FLA_Error FLA_Tbsv_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                void *A_gpu, FLA_Obj x, void *x_gpu)
{
    return call_tbsv(__func__, EXTERNAL_GPU, uplo, trans, diag, ON_GPU(A, A_gpu), ON_GPU(x, x_gpu));
}
