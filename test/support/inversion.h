/*
 * A small inversion with a known, exact answer, for tests of the runtime that need some work done.
 */
#ifndef TRIFLAME_TEST_INVERSION_H
#define TRIFLAME_TEST_INVERSION_H

#include "support/testing.h"

/* A column-major array of doubles, and a flat object and a hierarchy over it. None uses cmocka. */
typedef struct Inversion {
    dim_t n;
    double *array;
    FLA_Obj flat, blocks;
} Inversion;

/* Ones on and below the diagonal. Its inverse has ones on the diagonal and -1 just below. */
Inversion inversion_create(dim_t n, dim_t block_size);
void inversion_reset(const Inversion *inversion);
void inversion_free(Inversion *inversion);

/* These read the array directly, so they wait for nothing. */
bool is_inverted(const Inversion *inversion);
bool is_original(const Inversion *inversion);

static inline FLA_Error invert_blocks(const Inversion *inversion)
{
    return FLASH_Trinv(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, inversion->blocks);
}

static inline FLA_Error invert_flat(const Inversion *inversion)
{
    return FLA_Trinv(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, inversion->flat);
}

/*
 * The tasks of a Trinv on so many blocks a side: a product for each triple, a solve or two for each
 * pair.
 */
static inline dim_t inversion_tasks(dim_t blocks)
{
    return blocks * (blocks - 1) * (blocks - 2) / 6 + blocks * (blocks - 1) + blocks;
}

#endif
