#include "eigen/cholmod/module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <suitesparse/cholmod.h>
#include <sys/mman.h>
#include <unistd.h>

#define QUOTED(text)          #text
#define LIBRARY_NAME(version) "libcholmod.so." QUOTED(version)

static struct {
    __typeof__(cholmod_l_start) *start;
    __typeof__(cholmod_l_finish) *finish;
    __typeof__(cholmod_l_amd) *amd;
    __typeof__(cholmod_l_analyze_p) *analyze_p;
    __typeof__(cholmod_l_change_factor) *change_factor;
    __typeof__(cholmod_l_factorize) *factorize;
    __typeof__(cholmod_l_free_factor) *free_factor;
    __typeof__(cholmod_l_free_work) *free_work;
} cholmod;

typedef struct Owner {
    cholmod_common common;
    cholmod_factor *factor;
} Owner;

static bool bind_functions(void *handle)
{
#define BIND(name) (cholmod.name = dlsym(handle, "cholmod_l_" #name))
    return BIND(start) && BIND(finish) && BIND(amd) && BIND(analyze_p) && BIND(change_factor) &&
           BIND(factorize) && BIND(free_factor) && BIND(free_work);
}

static void start(cholmod_common *common, int ordering, int layout)
{
    cholmod.start(common);
    common->print = 0;
    common->useGPU = 0;
    common->nmethods = 1;
    common->method[0].ordering = ordering;
    common->supernodal = layout;
    common->quick_return_if_not_posdef = true;

    /* METIS prints, and may end the program, if memory runs out. So CHOLMOD tries it first. */
    common->metis_memory = 2;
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
                            .sorted = true,
                            .packed = true};
}

/* A simplicial analysis only counts the entries, so it takes little memory however many they are.
 */
static bool dissect(cholmod_sparse *view, int64_t order[], cholmod_common *common)
{
    cholmod_factor *counts = cholmod.analyze_p(view, NULL, NULL, 0, common);
    const bool is_done = counts != NULL;

    if (is_done)
        memcpy(order, counts->Perm, view->nrow * sizeof *order);
    cholmod.free_factor(&counts, common);
    return is_done;
}

static bool find_order(const UpperTriangle *matrix, OrderingMethod method, int64_t order[],
                       Fill *fill)
{
    cholmod_sparse view = view_of(matrix);
    cholmod_common common;

    start(&common, method == MINIMUM_DEGREE ? CHOLMOD_AMD : CHOLMOD_METIS, CHOLMOD_SIMPLICIAL);

    const bool is_done = method == MINIMUM_DEGREE ? cholmod.amd(&view, NULL, 0, order, &common)
                                                  : dissect(&view, order, &common);

    *fill = (Fill){common.lnz, common.fl / 2};
    cholmod.finish(&common);
    return is_done;
}

static void free_factor(Supernodes *L)
{
    Owner *owner = L->owner;

    if (owner) {
        cholmod.free_factor(&owner->factor, &owner->common);
        cholmod.finish(&owner->common);
    }
    free(owner);
    *L = (Supernodes){0};
}

/* The values are passed over many times, so they go on huge pages where Linux gives them. */
static cholmod_factor *lay_out(cholmod_sparse *view, int64_t order[], cholmod_common *common)
{
    cholmod_factor *factor = cholmod.analyze_p(view, order, NULL, 0, common);

    if (!factor || !cholmod.change_factor(view->xtype, true, true, true, true, factor, common)) {
        cholmod.free_factor(&factor, common);
        return NULL;
    }

    const size_t before = (uintptr_t)factor->x % (size_t)sysconf(_SC_PAGESIZE);
    const size_t reals = factor->xsize * (view->xtype == CHOLMOD_COMPLEX ? 2 : 1);

    madvise((char *)factor->x - before, reals * sizeof(double), MADV_HUGEPAGE);
    return factor;
}

static FactorStatus factorize(const UpperTriangle *matrix, int64_t order[], Supernodes *L)
{
    cholmod_sparse view = view_of(matrix);
    Owner *owner = L->owner ? L->owner : malloc(sizeof *owner);

    if (!owner)
        return FACTOR_NO_MEMORY;
    if (!L->owner) {
        L->owner = owner;
        start(&owner->common, CHOLMOD_GIVEN, CHOLMOD_SUPERNODAL);
        owner->factor = lay_out(&view, order, &owner->common);
    }

    cholmod_factor *factor = owner->factor;

    if (!factor || !cholmod.factorize(&view, factor, &owner->common)) {
        free_factor(L);
        return FACTOR_NO_MEMORY;
    }
    cholmod.free_work(&owner->common);
    *L = (Supernodes){(int64_t)factor->nsuper,
                      factor->super,
                      factor->pi,
                      factor->px,
                      factor->s,
                      factor->x,
                      factor->Perm,
                      owner};
    return factor->minor == factor->n ? FACTOR_DONE : FACTOR_NOT_DEFINITE;
}

__attribute__((visibility("default"))) const CholmodModule triflame_cholmod_module = {
    LIBRARY_NAME(CHOLMOD_MAIN_VERSION), bind_functions, find_order, factorize, free_factor};
