/* The Cholesky factor of a band: the checks, and the choice of an algorithm. */
#include "lapack/chol_band.h"

#include "dispatch/scratch.h"
#include "kernels/banded.h"
#include "lapack/lapack.h"

/* Bandwidths here count the diagonals beside the main one. */
enum {
    WIDEST_FOR_HOST_LOOPS = 79,
    NARROWEST_FOR_TASKS = 512
};

static double multiplications(const Tile shapes[])
{
    const dim_t diagonals = min_dim(shapes[0].m, shapes[0].n);

    return product_of(diagonals, diagonals, shapes[0].n) / 2 -
           product_of(diagonals, diagonals, diagonals) / 3;
}

static bool is_one_chain(const FLA_Obj operands[])
{
    return bandwidth_of(operands[0]) < NARROWEST_FOR_TASKS || FLASH_Queue_get_num_threads() == 1;
}

static const Operation band_operation = {OPERANDS(READ_WRITE), multiplications,
                                         .is_one_chain = is_one_chain};

static FLA_Error factor_by_blocks(Check *check, Entry entry, FLA_Uplo uplo, FLA_Obj AB)
{
    const Problem problem = {&band_operation,
                             {.uplo = uplo},
                             {AB},
                             .multiplications = multiplications_of(&band_operation, &AB)};
    const Plan plan = plan_for(entry, &problem);

    return is_leaf(AB) && is_column_major(tile_of(AB)) && !makes_tasks(&plan)
               ? band_chol_in_place(check, &plan, &problem)
               : band_chol_in_window(check, &plan, &problem);
}

/* A band is not narrow if it fills a block of the size that the program has chosen. */
static bool is_narrow(FLA_Obj AB)
{
    const dim_t chosen = FLASH_Queue_get_block_size();

    return bandwidth_of(AB) <= (is_on_device(AB) ? WIDEST_NARROW_BAND : WIDEST_FOR_HOST_LOOPS) &&
           (!chosen || bandwidth_of(AB) < chosen);
}

static FLA_Error factor_flat(Check *check, FLA_Uplo uplo, FLA_Obj AB)
{
    const dim_t diagonals = bandwidth_of(AB) + 1;

    AB = part(AB, uplo == lower ? 0 : rows(AB) - diagonals, 0, diagonals, columns(AB));
    if (!is_narrow(AB))
        return factor_by_blocks(check, FLAT, uplo, AB);
    return space_run(space_of(check, AB), &narrow_band_chol_kernel, &(Arguments){.uplo = uplo},
                     (Tile[]){tile_of(AB)});
}

/* Dense blocks much wider than the band would be nearly all zeros. */
static bool suits_dense_blocks(FLA_Obj AB)
{
    return !AB.base->cuts_blocks && leaf_size(AB, COLUMNS) <= 2 * bandwidth_of(AB);
}

static FLA_Error factor_flat_copy(Check *check, FLA_Uplo uplo, FLA_Obj AB)
{
    const Scratch flat = create_scratch(host_space(check), AB.base->datatype, scalar_rows(AB),
                                        scalar_columns(AB), no_blocks);

    space_put(flat.space, AB, flat.tile);

    const FLA_Error status = failed(check) ? check->error : factor_flat(check, uplo, flat.object);

    space_get(flat.space, flat.tile, AB);
    free_scratch(flat);
    return status;
}

static FLA_Error call_chol_band(const char *function, Entry entry, FLA_Uplo uplo, FLA_Obj AB)
{
    Check check = check_call(function);

    check_uplo(&check, uplo);
    check_operand(&check, entry, "AB", AB);
    if (!failed(&check) && scalar_rows(AB) == 0 && scalar_columns(AB) > 0)
        refuse(&check, FLA_NONCONFORMAL_DIMENSIONS,
               "AB has no rows, but needs one for the diagonal");
    if (!failed(&check) && scalar_columns(AB) > INT_MAX)
        refuse(&check, FLA_SIZE_TOO_LARGE, "AB has more than 2^31 - 1 columns");
    if (failed(&check) || is_empty(AB))
        return check.error;

    const FLA_Error status = is_leaf(AB)              ? factor_flat(&check, uplo, AB)
                             : suits_dense_blocks(AB) ? factor_by_blocks(&check, entry, uplo, AB)
                                                      : factor_flat_copy(&check, uplo, AB);

    return failed(&check) ? check.error : status;
}

FLA_Error FLA_Chol_band(FLA_Uplo uplo, FLA_Obj AB)
{
    return call_chol_band(__func__, FLAT, uplo, AB);
}

FLA_Error FLASH_Chol_band(FLA_Uplo uplo, FLA_Obj AB)
{
    return call_chol_band(__func__, HIERARCHICAL, uplo, AB);
}
