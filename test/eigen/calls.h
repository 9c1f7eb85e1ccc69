/* A call of the eigensolver whose arguments a test can change. */
#ifndef TRIFLAME_TEST_EIGEN_CALLS_H
#define TRIFLAME_TEST_EIGEN_CALLS_H

#include <math.h>

#include "support/eigenproblems.h"
#include "support/machines.h"

typedef FLA_Lobpcg_options Options;

/* A call's arguments, which a test may make invalid. */
typedef struct Call {
    Trial trial;
    FLA_Operator A;
    Options options;
    FLA_Obj lambda, X;
    FLA_Lobpcg_result *result;
} Call;

static inline Call call_for(FLA_Sparse A, dim_t k)
{
    Call call = {trial_begin(FLA_DOUBLE, FORM_FLAT, 1), .A.matrix = A};

    call.lambda = vector_operand(&call.trial, all_nan(k, 1));
    call.X = operand(&call.trial, all_nan(FLA_Sparse_length(A), k));
    return call;
}

static inline Call call_on(Dense A, dim_t k)
{
    return call_for(sparse_of(FLA_DOUBLE, A), k);
}

static inline FLA_Error make(Call *call)
{
    return FLA_Lobpcg(call->A, &call->options, call->lambda, call->X, &call->result);
}

static inline void finish(Call *call)
{
    FLA_Lobpcg_result_free(call->result);
    FLA_Sparse_free(&call->A.matrix);
    FLA_Sparse_free(&call->options.B.matrix);
    free_operands(&call->trial);
}

enum {
    ORDER = 40
};

static inline Dense line(void)
{
    return line_laplacian(FLA_DOUBLE, ORDER).A;
}

#endif
