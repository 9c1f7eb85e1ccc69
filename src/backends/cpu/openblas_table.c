#include "backends/cpu/openblas_table.h"

#include <stddef.h>

#include "base/loaded.h"

#define FIELD(name) offsetof(TypedBlas, name)
#define NAMES(real, complex)                                                                       \
    {                                                                                              \
        "s" #real "_", "d" #real "_", "c" #complex "_", "z" #complex "_"                           \
    }

static const struct {
    RoutineGroup group;
    size_t field;
    const char *names[FLOATING_TYPES];
} routines[] = {
    {BLOCK_ROUTINES, FIELD(gemm), NAMES(gemm, gemm)},
    {BLOCK_ROUTINES, FIELD(gemv), NAMES(gemv, gemv)},
    {BLOCK_ROUTINES, FIELD(trsm), NAMES(trsm, trsm)},
    {BLOCK_ROUTINES, FIELD(trmm), NAMES(trmm, trmm)},
    {BLOCK_ROUTINES, FIELD(trsv), NAMES(trsv, trsv)},
    {BLOCK_ROUTINES, FIELD(trmv), NAMES(trmv, trmv)},
    {BLOCK_ROUTINES, FIELD(trtri), NAMES(trtri, trtri)},
    {BLOCK_ROUTINES, FIELD(potrf), NAMES(potrf, potrf)},
    {BLOCK_ROUTINES, FIELD(lauum), NAMES(lauum, lauum)},
    {BLOCK_ROUTINES, FIELD(axpy), NAMES(axpy, axpy)},
    {BLOCK_ROUTINES, FIELD(herk), NAMES(syrk, herk)},
    {BLOCK_ROUTINES, FIELD(syrk), NAMES(syrk, syrk)},
    {BLOCK_ROUTINES, FIELD(hemm), NAMES(symm, hemm)},
    {BLOCK_ROUTINES, FIELD(tbsv), NAMES(tbsv, tbsv)},
    {VECTOR_ROUTINES, FIELD(geru), NAMES(ger, geru)},
    {VECTOR_ROUTINES, FIELD(hemv), NAMES(symv, hemv)},
    {VECTOR_ROUTINES, FIELD(symv), NAMES(symv, symv)},
    {VECTOR_ROUTINES, FIELD(her), NAMES(syr, her)},
    {VECTOR_ROUTINES, FIELD(syr), NAMES(syr, syr)},
    {VECTOR_ROUTINES, FIELD(nrm2), {"cblas_snrm2", "cblas_dnrm2", "cblas_scnrm2", "cblas_dznrm2"}},
    {VECTOR_ROUTINES,
     FIELD(dotc),
     {"cblas_sdot", "cblas_ddot", "cblas_cdotc_sub", "cblas_zdotc_sub"}},
    {VECTOR_ROUTINES,
     FIELD(dotu),
     {"cblas_sdot", "cblas_ddot", "cblas_cdotu_sub", "cblas_zdotu_sub"}},
    {EIGENSOLVER_ROUTINES, FIELD(heevd), NAMES(syevd, heevd)},
    {EIGENSOLVER_ROUTINES, FIELD(geqrf), NAMES(geqrf, geqrf)},
    {EIGENSOLVER_ROUTINES, FIELD(ungqr), NAMES(orgqr, ungqr)},
    {EIGENSOLVER_ROUTINES, FIELD(pbtrf), NAMES(pbtrf, pbtrf)},
};

static TypedBlas table[FLOATING_TYPES];
static const char *first_missing[ROUTINE_GROUPS];

const char *openblas_bind(void *handle)
{
    for (size_t k = 0; k < sizeof routines / sizeof *routines; k++) {
        for (int t = 0; t < FLOATING_TYPES; t++) {
            void *address = find_symbol(handle, routines[k].names[t]);

            memcpy((char *)&table[t] + routines[k].field, &address, sizeof address);
            if (!address && !first_missing[routines[k].group])
                first_missing[routines[k].group] = routines[k].names[t];
        }
    }
    return first_missing[BLOCK_ROUTINES];
}

Status openblas_require(RoutineGroup group)
{
    static const char *const causes[ROUTINE_GROUPS] = {
        [VECTOR_ROUTINES] = "OpenBLAS was built without CBLAS or LAPACK",
        [EIGENSOLVER_ROUTINES] = "this OpenBLAS was built without LAPACK",
    };

    return first_missing[group] ? (Status){FLA_BLAS_UNAVAILABLE, causes[group]} : status_ok;
}

const TypedBlas *openblas(FLA_Datatype type)
{
    return &table[type_index(type)];
}
