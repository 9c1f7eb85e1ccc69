#include "eigen/sparse_factor.h"

#include "backends/cpu/openblas.h"
#include "eigen/cholmod_loading.h"

/* With fewer multiplications for each entry, the supernodes are too small for threads to pay. */
static const double least_intensity_for_threads = 300;

static void triangle_free(const UpperTriangle *U)
{
    free(U->starts);
    free(U->rows);
    free(U->values);
}

/* A column of the upper triangle is the conjugate of a row of the lower. */
static void fill_in(const UpperTriangle *U, Shifted M, RowEntry row[])
{
    double *value = U->values;

    U->starts[0] = 0;
    for (int64_t i = 0; i < U->n; i++) {
        const int64_t count = (int64_t)shifted_row(M, (dim_t)i, row);

        for (int64_t k = 0; k < count; k++) {
            U->rows[U->starts[i] + k] = (int64_t)row[k].j;
            *value++ = row[k].value.real;
            if (U->is_complex)
                *value++ = -row[k].value.imag;
        }
        U->starts[i + 1] = U->starts[i] + count;
    }
}

/* Returns whether there was memory for it. Free it either way. */
static bool assemble(Shifted M, UpperTriangle *U)
{
    const Sparse *A = M.A->given.matrix;
    const Sparse *B = M.B->given.matrix;
    const dim_t most = A->starts[A->m] + (B ? B->starts[B->m] : 0) + A->m;
    RowEntry *row = malloc(A->m * sizeof *row);

    *U = (UpperTriangle){(int64_t)A->m, .is_complex = is_complex(A->datatype)};
    U->starts = malloc((A->m + 1) * sizeof *U->starts);
    U->rows = malloc(most * sizeof *U->rows);
    U->values = malloc(most * (U->is_complex ? 2 : 1) * sizeof *U->values);

    const bool has_memory = row && U->starts && U->rows && U->values;

    if (has_memory)
        fill_in(U, M, row);
    free(row);
    return has_memory;
}

void sparse_order(SparseFactor *factor, Shifted M, OrderingMethod method)
{
    const CholmodModule *cholmod = cholmod_module();
    UpperTriangle U;
    Fill fill;

    if (!cholmod)
        return;

    int64_t *order = malloc(M.A->given.matrix->m * sizeof *order);

    if (assemble(M, &U) && order && cholmod->order(&U, method, order, &fill) &&
        (!factor->order || fill.multiplications < factor->fill.multiplications)) {
        sparse_free(factor);
        *factor = (SparseFactor){.order = order, .fill = fill};
    } else {
        free(order);
    }
    triangle_free(&U);
}

FactorStatus sparse_factorize(SparseFactor *factor, Shifted M)
{
    const CholmodModule *cholmod = cholmod_module();
    const Fill fill = factor->fill;
    const bool shares = fill.multiplications > least_intensity_for_threads * fill.entries;
    FactorStatus status = FACTOR_NO_MEMORY;
    UpperTriangle U;

    if (assemble(M, &U)) {
        openblas_enter_for(shares ? fill.multiplications : 0);
        status = cholmod->factorize(&U, factor->order, &factor->L);
        openblas_leave();
    }
    triangle_free(&U);
    return status;
}

void sparse_free(SparseFactor *factor)
{
    if (factor->L.owner)
        cholmod_module()->free(&factor->L);
    free(factor->order);
    *factor = (SparseFactor){0};
}
