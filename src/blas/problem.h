/* What every operation does between checking its arguments and running its algorithm. */
#ifndef TRIFLAME_BLAS_PROBLEM_H
#define TRIFLAME_BLAS_PROBLEM_H

#include "base/check.h"
#include "kernels/kernel.h"

/* The three names of an operation. */
typedef enum Entry {
    FLAT,         /* FLA_Op */
    HIERARCHICAL, /* FLASH_Op */
    EXTERNAL      /* FLA_Op_external */
} Entry;

/* A checked call, with its case folded into the views. */
typedef struct Problem {
    void (*algorithm)(const struct Problem *problem);
    Arguments arguments;
    unsigned count;
    FLA_Obj operands[MAX_OPERANDS]; /* the output last */
    double multiplications;
} Problem;

/* A floating-point matrix that this entry accepts. */
void check_operand(Check *check, Entry entry, const char *name, FLA_Obj A);

/* The same for an input, which must also go with the checked output. */
void check_input(Check *check, Entry entry, const char *name, FLA_Obj A, const char *output_name,
                 FLA_Obj output);

/* Chooses where the problem runs, lays blocks over flat operands if that pays, and runs it. */
FLA_Error solve(Check *check, Entry entry, Problem problem);

static inline double product_of(dim_t a, dim_t b, dim_t c)
{
    return (double)a * (double)b * (double)c;
}

#endif
