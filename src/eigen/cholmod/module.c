#include "eigen/cholmod/module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <suitesparse/cholmod.h>

#define QUOTED(text)          #text
#define LIBRARY_NAME(version) "libcholmod.so." QUOTED(version)

static struct {
    __typeof__(cholmod_l_start) *start;
    __typeof__(cholmod_l_finish) *finish;
    __typeof__(cholmod_l_analyze) *analyze;
    __typeof__(cholmod_l_factorize) *factorize;
    __typeof__(cholmod_l_free_factor) *free_factor;
} cholmod;

struct Supernodal {
    cholmod_common common;
    cholmod_factor *L;
};

static bool bind_functions(void *handle)
{
#define BIND(name) (cholmod.name = dlsym(handle, "cholmod_l_" #name))
    return BIND(start) && BIND(finish) && BIND(analyze) && BIND(factorize) && BIND(free_factor);
}

static cholmod_sparse view_of(const UpperTriangle *matrix)
{
    return (cholmod_sparse){.nrow = (size_t)matrix->n,
                            .ncol = (size_t)matrix->n,
                            .nzmax = (size_t)matrix->starts[matrix->n],
                            .p = matrix->starts,
                            .i = matrix->rows,
                            .x = matrix->values,
                            .stype = 1,
                            .itype = CHOLMOD_LONG,
                            .xtype = matrix->is_complex ? CHOLMOD_COMPLEX : CHOLMOD_REAL,
                            .dtype = CHOLMOD_DOUBLE,
                            .packed = true};
}

static void free_factor(Supernodal *factor)
{
    if (!factor)
        return;
    cholmod.free_factor(&factor->L, &factor->common);
    cholmod.finish(&factor->common);
    free(factor);
}

static Supernodal *analyze(const UpperTriangle *matrix, double *entries, double *flops)
{
    Supernodal *factor = calloc(1, sizeof *factor);
    cholmod_sparse view = view_of(matrix);

    if (!factor)
        return NULL;
    cholmod.start(&factor->common);
    factor->common.print = 0;
    factor->common.supernodal = CHOLMOD_SUPERNODAL;
    factor->L = cholmod.analyze(&view, &factor->common);
    if (!factor->L) {
        free_factor(factor);
        return NULL;
    }
    *entries = (double)factor->L->xsize;
    *flops = factor->common.fl;
    return factor;
}

static bool factorize(Supernodal *factor, const UpperTriangle *matrix)
{
    cholmod_sparse view = view_of(matrix);

    return cholmod.factorize(&view, factor->L, &factor->common) &&
           factor->common.status == CHOLMOD_OK;
}

__attribute__((visibility("default"))) const CholmodModule triflame_cholmod_module = {
    LIBRARY_NAME(CHOLMOD_MAIN_VERSION), bind_functions, analyze, factorize, free_factor};
