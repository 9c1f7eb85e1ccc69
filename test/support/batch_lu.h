/* The batched LU and its solve, and what their results must satisfy. */
#ifndef TRIFLAME_TEST_BATCH_LU_H
#define TRIFLAME_TEST_BATCH_LU_H

#include "support/batches.h"

/* Pivots that start as -1. */
TestBatch pivots_create(Layout layout, dim_t count, dim_t steps);

/* Makes the call with statuses, checks what it returns, and fetches everything. */
void run_lu_batch(TestBatch A, TestBatch p, FLA_Error statuses[]);

/* That P A = L U, with pivots in range and multipliers as small as partial pivoting makes them. */
void assert_lu_right(FLA_Datatype type, Dense A, Dense factors, Dense pivots);
void assert_is_solution(FLA_Datatype type, Dense A, Dense X, Dense B);

/*
 * Factors a batch in random layouts, in which the kinds take turns. If they are square, it solves
 * for so many sides too. Each result must be right, and equal ones equal.
 */
void try_lu_batch(FLA_Datatype type, dim_t count, const Dense A[], dim_t kinds, dim_t sides,
                  uint64_t *seed);
void try_random_lu_batch(FLA_Datatype type, dim_t count, dim_t m, dim_t n, dim_t sides,
                         uint64_t *seed);

#endif
