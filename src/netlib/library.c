#include "netlib/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>

#include "base/object.h"

/* An object that lasts until the end of the block, with no allocation. */
#define OBJECT(tile) object_over(tile, &(Base){0})

typedef struct Library {
    __typeof__(triflame_swap_drop_in_call) *swap_call;
    __typeof__(triflame_allows_loops) *allows_loops;
    __typeof__(triflame_loop_obstacles) *loop_obstacles;
    __typeof__(triflame_enter_routines) *enter_routines;
    __typeof__(triflame_leave_routines) *leave_routines;
    __typeof__(FLA_malloc) *allocate;
    __typeof__(FLA_Trsm) *trsm, *trmm;
    __typeof__(FLA_Trsv) *trsv, *trmv;
    __typeof__(FLA_Tbsv) *tbsv;
    __typeof__(FLA_Trinv) *trinv;
    __typeof__(FLA_Chol) *chol, *ttmm;
    __typeof__(FLA_Chol_solve) *chol_solve;
    __typeof__(FLA_Eig_gest) *eig_gest;
    __typeof__(FLA_LU_piv) *lu, *lu_inverse;
    __typeof__(FLA_LU_piv_solve) *lu_solve;
    __typeof__(FLA_Apply_pivots) *apply_pivots;
    __typeof__(FLA_QR_lapack) *geqrf;
} Library;

static Library library;
static bool is_unusable;

static const atomic_uint not_open = 1;
const atomic_uint *_Atomic library_obstacles = &not_open;

static void fail_loading(const char *cause)
{
    if (!is_unusable)
        fprintf(stderr,
                "triflame: warning: cannot use " LIBRARY_SONAME
                ": %s; the drop-in computes its calls in another way\n",
                cause);
    is_unusable = true;
}

/* The process's own copy, or else the one beside the drop-in, or else the system's. */
static void *open_library(void)
{
    void *handle = dlopen(LIBRARY_SONAME, RTLD_NOW | RTLD_NOLOAD);
    char path[PATH_MAX + sizeof "/" LIBRARY_SONAME];
    void *self = NULL;
    Dl_info info;

    if (!handle && dladdr1(&library, &info, &self, RTLD_DL_LINKMAP) &&
        dlinfo(self, RTLD_DI_ORIGIN, path) == 0) {
        memcpy(path + strlen(path), "/" LIBRARY_SONAME, sizeof "/" LIBRARY_SONAME);
        handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    return handle ? handle : dlopen(LIBRARY_SONAME, RTLD_NOW | RTLD_LOCAL);
}

static void *required(void *handle, const char *name)
{
    void *address = dlsym(handle, name);

    if (!address)
        fail_loading(dlerror());
    return address;
}

static void forward_forks(void *handle)
{
    __typeof__(triflame_fork_handlers) *get_handlers = required(handle, "triflame_fork_handlers");

    if (is_unusable)
        return;

    const ForkHandlers *handlers = get_handlers();

    /* A test links both into one program, where they share their handlers already. */
    if (handlers != &all_fork_handlers &&
        !at_fork(handlers->prepare, handlers->parent, handlers->child))
        fail_loading("no memory to prepare for fork");
}

static void load(void)
{
    void *handle = open_library();

    if (!handle) {
        fail_loading(dlerror());
        return;
    }

    const char *(*version)(void) = required(handle, "FLA_Version");

    /* The drop-in builds objects on its stack, and their layout may change between versions. */
    if (version && strcmp(version(), TRIFLAME_VERSION) != 0)
        fail_loading("it is not version " TRIFLAME_VERSION);
    library = (Library){
        .swap_call = required(handle, "triflame_swap_drop_in_call"),
        .allows_loops = required(handle, "triflame_allows_loops"),
        .loop_obstacles = required(handle, "triflame_loop_obstacles"),
        .enter_routines = required(handle, "triflame_enter_routines"),
        .leave_routines = required(handle, "triflame_leave_routines"),
        .allocate = required(handle, "FLA_malloc"),
        .trsm = required(handle, "FLA_Trsm"),
        .trmm = required(handle, "FLA_Trmm"),
        .trsv = required(handle, "FLA_Trsv"),
        .trmv = required(handle, "FLA_Trmv"),
        .tbsv = required(handle, "FLA_Tbsv"),
        .trinv = required(handle, "FLA_Trinv"),
        .chol = required(handle, "FLA_Chol"),
        .ttmm = required(handle, "FLA_Ttmm"),
        .chol_solve = required(handle, "FLA_Chol_solve"),
        .eig_gest = required(handle, "FLA_Eig_gest"),
        .lu = required(handle, "FLA_LU_piv"),
        .lu_inverse = required(handle, "FLA_LU_piv_inv"),
        .lu_solve = required(handle, "FLA_LU_piv_solve"),
        .apply_pivots = required(handle, "FLA_Apply_pivots"),
        .geqrf = required(handle, "FLA_QR_lapack"),
    };
    forward_forks(handle);
    if (!is_unusable)
        library_obstacles = library.loop_obstacles();
}

static void load_between_forks(void)
{
    hold_off_forks();
    load();
    allow_forks();
}

bool library_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_between_forks);
    return !is_unusable;
}

bool ask_library_about_loops(void)
{
    return library_open() && library.allows_loops();
}

const struct Routines *library_enter_routines(bool tuned)
{
    return library.enter_routines(tuned);
}

void library_leave_routines(void)
{
    library.leave_routines();
}

void *library_allocate(size_t bytes)
{
    const DropInCall *outer = library.swap_call(&(DropInCall){0});
    void *memory = library.allocate(bytes);

    library.swap_call(outer);
    return memory;
}

/* The library's pivots are relative, and are ints. They are made in ipiv, and widened from its end.
 */
static FLA_Error factor(const Step *step, FLA_Obj A)
{
    const dim_t count = min_dim(A.m, A.n);
    const FLA_Error status = library.lu(A, OBJECT(tile_packed(FLA_INT, count, 1, step->ipiv)));

    for (dim_t i = count; status >= FLA_SUCCESS && i-- > 0;) {
        int distance = 0;

        memcpy(&distance, (char *)step->ipiv + i * sizeof distance, sizeof distance);
        set_pivot_row(step, i, i + (dim_t)distance);
    }
    return status;
}

/* B := P^T inv(op(L)) inv(op(U)) B. Unlike one call of the library, it may fail with B changed. */
static FLA_Error solve_transposed(FLA_Trans trans, FLA_Obj A, FLA_Obj p, FLA_Obj B)
{
    Number unit = number_as(B.base->datatype, one);
    const FLA_Obj alpha = OBJECT(tile_packed(B.base->datatype, 1, 1, &unit));
    FLA_Error status =
        library.trsm(FLA_LEFT, FLA_UPPER_TRIANGULAR, trans, FLA_NONUNIT_DIAG, alpha, A, B);

    if (status == FLA_SUCCESS)
        status = library.trsm(FLA_LEFT, FLA_LOWER_TRIANGULAR, trans, FLA_UNIT_DIAG, alpha, A, B);
    return status == FLA_SUCCESS ? library.apply_pivots(FLA_LEFT, FLA_TRANSPOSE, p, B) : status;
}

/* The caller's pivots may be constant, or shared with other threads, so they are copied. */
static FLA_Error use_factors(const Step *step, FLA_Obj B)
{
    int *distances = library.allocate(B.m * sizeof *distances);
    const FLA_Obj p = OBJECT(tile_packed(FLA_INT, B.m, 1, distances));
    FLA_Error status = FLA_OUT_OF_MEMORY;

    if (!distances)
        return status;
    for (dim_t i = 0; i < B.m; i++)
        distances[i] = (int)(pivot_row(step, i) - i);
    if (step->kind == LU_INVERSE)
        status = library.lu_inverse(B, p);
    else if (transposes(step->is.trans))
        status = solve_transposed(step->is.trans, OBJECT(*step->A), p, B);
    else
        status = library.lu_solve(OBJECT(*step->A), p, B, B);
    free(distances);
    return status;
}

static FLA_Error call_operation(const Step *step, FLA_Obj B)
{
    const Case is = step->is;

    switch (step->kind) {
    case TRSM:
    case TRMM:
        return (step->kind == TRSM ? library.trsm : library.trmm)(
            step->side, is.uplo, is.trans, is.diag, OBJECT(step_alpha(step, B.base->datatype)),
            OBJECT(*step->A), B);
    case TRSV:
    case TRMV:
        return (step->kind == TRSV ? library.trsv : library.trmv)(is.uplo, is.trans, is.diag,
                                                                  OBJECT(*step->A), B);
    case TBSV:
        return library.tbsv(is.uplo, is.trans, is.diag, OBJECT(*step->A), B);
    case CHOL_SOLVE:
        return library.chol_solve(is.uplo, OBJECT(*step->A), B, B);
    case EIG_GEST:
        return library.eig_gest(step->inverts_factor ? FLA_INVERSE : FLA_NO_INVERSE, is.uplo, B,
                                OBJECT(*step->A));
    case LU:
        return factor(step, B);
    case LU_SOLVE:
    case LU_INVERSE:
        return use_factors(step, B);
    case QR:
        return library.geqrf(
            B, OBJECT(tile_packed(B.base->datatype, min_dim(B.m, B.n), 1, step->tau)), NULL, NULL);
    case TRINV:
        return library.trinv(is.uplo, is.diag, B);
    default:
        return (step->kind == CHOL ? library.chol : library.ttmm)(is.uplo, B);
    }
}

FLA_Error library_run(const Step *step, const DropInCall *call)
{
    const Tile B = step->transposes_output ? tile_transposed(call->output) : call->output;
    const DropInCall *outer = library.swap_call(call);
    const FLA_Error status = call_operation(step, OBJECT(B));

    library.swap_call(outer);
    return status;
}
