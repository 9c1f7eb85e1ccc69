#include "support/inversion.h"

static const double above_diagonal = 7;

static double original(dim_t i, dim_t j)
{
    return i >= j ? 1 : above_diagonal;
}

static double inverse(dim_t i, dim_t j)
{
    return i <= j ? original(i, j) : -(double)(i == j + 1);
}

Inversion inversion_create(dim_t n, dim_t block_size)
{
    Inversion made = {.n = n, .array = malloc(n * n * sizeof(double))};

    if (!made.array || FLA_Obj_create_without_buffer(FLA_DOUBLE, n, n, &made.flat) != FLA_SUCCESS ||
        FLASH_Obj_create_without_buffer(FLA_DOUBLE, n, n, 1, &block_size, &made.blocks) !=
            FLA_SUCCESS)
        abort();
    FLA_Obj_attach_buffer(made.array, 1, n, &made.flat);
    FLASH_Obj_attach_buffer(made.array, 1, n, &made.blocks);
    inversion_reset(&made);
    return made;
}

void inversion_reset(const Inversion *inversion)
{
    for (dim_t k = 0; k < inversion->n * inversion->n; k++)
        inversion->array[k] = original(k % inversion->n, k / inversion->n);
}

void inversion_free(Inversion *inversion)
{
    FLASH_Obj_free_without_buffer(&inversion->blocks);
    FLA_Obj_free(&inversion->flat);
}

static bool holds(const Inversion *inversion, double (*expected)(dim_t i, dim_t j))
{
    for (dim_t k = 0; k < inversion->n * inversion->n; k++) {
        if (inversion->array[k] != expected(k % inversion->n, k / inversion->n))
            return false;
    }
    return true;
}

bool is_inverted(const Inversion *inversion)
{
    return holds(inversion, inverse);
}

bool is_original(const Inversion *inversion)
{
    return holds(inversion, original);
}
