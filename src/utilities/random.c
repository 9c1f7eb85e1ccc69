/* Random matrices. A number depends only on the call's seed and its place, so there is no state. */
#include "base/elements.h"
#include "base/leaves.h"
#include "base/noise.h"
#include "utilities/structure.h"

typedef struct RandomFill {
    uint64_t seed;
    dim_t step[2]; /* from one element's place in the sequence to its neighbour's */
    Band band;
    double scale;
} RandomFill;

static void randomize_leaf(Tile leaf, dim_t top, dim_t left, void *context)
{
    const RandomFill *fill = context;
    const bool flip = tile_runs_by_rows(leaf);
    const dim_t corner = top * fill->step[ROWS] + left * fill->step[COLUMNS];
    const dim_t down = fill->step[flip ? COLUMNS : ROWS];
    const dim_t across = fill->step[flip ? ROWS : COLUMNS];
    const bool has_imag = is_complex(leaf.type);
    Band band = band_from(fill->band, top, left);
    Scalar values[RUN_LENGTH];

    leaf = flip ? tile_transposed(leaf) : leaf;
    band = flip ? band_transposed(band) : band;
    for (dim_t j = 0; j < leaf.n; j++) {
        const RowRange range = rows_in_band(band, j, 0, leaf.m);

        for (dim_t i = range.first; i < range.end; i += RUN_LENGTH) {
            const Tile above_end = tile_part(leaf, 0, 0, range.end, leaf.n);

            for (dim_t k = 0; k < run_length(above_end, i); k++) {
                const dim_t place = corner + (i + k) * down + j * across;

                values[k].real = fill->scale * uniform(fill->seed, place);
                values[k].imag = has_imag ? fill->scale * uniform(fill->seed, place + 1) : 0;
            }
            tile_put_run(above_end, i, j, values);
        }
    }
}

static void randomize_band(Band band, double scale, FLA_Obj A)
{
    /* Unlike rand, random is thread-safe by POSIX. In glibc, srand seeds both. */
    const uint64_t high = (uint64_t)random();
    const uint64_t low = (uint64_t)random();

    await_object(A, TO_WRITE);
    for_each_leaf(A, randomize_leaf,
                  &(RandomFill){high << 31 | low, {2, 2 * scalar_rows(A)}, band, scale});
}

static FLA_Error random_matrix(const char *function, FLA_Obj A)
{
    Check check = check_call(function);

    check_matrix(&check, "A", A);
    if (!failed(&check))
        randomize_band(everything, 1, A);
    return check.error;
}

FLA_Error FLA_Random_matrix(FLA_Obj A)
{
    return random_matrix(__func__, A);
}

FLA_Error FLASH_Random_matrix(FLA_Obj A)
{
    return random_matrix(__func__, A);
}

static Scalar dominant(Scalar x, Scalar order)
{
    return (Scalar){fmin(fabs(x.real) * order.real, 1) + 1, 0};
}

/* A non-unit triangle, and nothing outside it. */
static void randomize_triangle(FLA_Uplo uplo, FLA_Obj A)
{
    const double order = (double)max_dim(max_dim(scalar_rows(A), scalar_columns(A)), 1);

    randomize_band(triangle(uplo, FLA_NONUNIT_DIAG), 1 / order, A);
    change_diagonal(dominant, (Scalar){order, 0}, A);
}

FLA_Error FLA_Random_tri_matrix(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    Check check = check_call(__func__);

    check_uplo(&check, uplo);
    check_any_diag(&check, diag);
    check_matrix(&check, "A", A);
    if (failed(&check))
        return check.error;
    randomize_triangle(uplo, A);
    triangularize(uplo, diag, A);
    return FLA_SUCCESS;
}

static FLA_Error random_mirrored(const char *function, Symmetry symmetry, FLA_Uplo uplo, FLA_Obj A)
{
    Check check = check_call(function);

    check_mirrorable(&check, uplo, A);
    if (failed(&check))
        return check.error;
    randomize_triangle(uplo, A);
    mirror(symmetry, uplo, A);
    return FLA_SUCCESS;
}

FLA_Error FLA_Random_herm_matrix(FLA_Uplo uplo, FLA_Obj A)
{
    return random_mirrored(__func__, HERMITIAN, uplo, A);
}

FLA_Error FLA_Random_symm_matrix(FLA_Uplo uplo, FLA_Obj A)
{
    return random_mirrored(__func__, SYMMETRIC, uplo, A);
}

/* Ttmm forms U U^H or L^H L in place, in a third of the work of Herk and with no second matrix. */
static FLA_Error random_spd(const char *function, FLA_Uplo uplo, FLA_Obj A)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_matrix(&check, "A", A);
    check_square(&check, "A", A);
    if (failed(&check))
        return check.error;
    randomize_triangle(uplo, A);

    const FLA_Error status = is_leaf(A) ? FLA_Ttmm(uplo, A) : FLASH_Ttmm(uplo, A);

    await_object(A, TO_WRITE);
    return status;
}

FLA_Error FLA_Random_spd_matrix(FLA_Uplo uplo, FLA_Obj A)
{
    return random_spd(__func__, uplo, A);
}

FLA_Error FLASH_Random_spd_matrix(FLA_Uplo uplo, FLA_Obj A)
{
    return random_spd(__func__, uplo, A);
}
