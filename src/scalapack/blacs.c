#include "scalapack/blacs.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/loaded.h"
#include "mpi/core.h"

enum {
    /* The number under which blacs_get_ gives the communicator of a context. */
    COMMUNICATOR_OF_CONTEXT = 10
};

static bool is_ours(const void *symbol)
{
    static const char marker;
    Dl_info own;
    Dl_info other;

    return dladdr(&marker, &own) && dladdr(symbol, &other) && own.dli_fbase == other.dli_fbase;
}

/* In whatever scope ScaLAPACK was loaded. */
static void *next_symbol(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    LoadedObject object;

    for (unsigned k = 0; !symbol && open_loaded_object(k, &object); k++) {
        symbol = find_symbol(object.handle, name);
        symbol = symbol && is_ours(symbol) ? NULL : symbol;
        close_loaded_object(object);
    }
    return symbol;
}

void *required_symbol(const char *name)
{
    void *symbol = next_symbol(name);

    if (!symbol)
        core()->refuse(&(Check){name, .error = FLA_SUCCESS}, FLA_FAILURE,
                       "the call must go on to ScaLAPACK, which is not linked as a shared library");
    return symbol;
}

bool find_context(int handle, Context *context)
{
    void (*gridinfo)(const int *, int *, int *, int *, int *) = next_symbol("blacs_gridinfo_");
    void (*get)(const int *, const int *, int *) = next_symbol("blacs_get_");
    int comm = 0;

    if (!gridinfo || !get)
        return false;
    gridinfo(&handle, &context->sides[0], &context->sides[1], &context->place[0],
             &context->place[1]);
    if (context->sides[0] < 1 || context->place[0] < 0)
        return false;
    get(&handle, &(int){COMMUNICATOR_OF_CONTEXT}, &comm);
    context->comm = MPI_Comm_f2c(comm);
    return true;
}

bool is_true_on_all(const Context *context, bool answer)
{
    int all = answer;

    return MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, context->comm) == MPI_SUCCESS &&
           all;
}

static int grid_key = MPI_KEYVAL_INVALID;

static int free_grid(MPI_Comm comm, int key, void *value, void *unused)
{
    FLASH_Grid grid = value;

    (void)comm;
    (void)key;
    (void)unused;
    FLASH_Grid_free(&grid);
    return MPI_SUCCESS;
}

static void create_key(void)
{
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_grid, &grid_key, NULL);
}

FLASH_Grid grid_of(const Context *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    FLASH_Grid grid = NULL;
    int is_known = 0;

    pthread_once(&once, create_key);
    MPI_Comm_get_attr(context->comm, grid_key, (void *)&grid, &is_known);
    if (!is_known) {
        FLASH_Grid_create(context->comm, context->sides[0], context->sides[1], FLASH_GRID_ROW_MAJOR,
                          &grid);
        MPI_Comm_set_attr(context->comm, grid_key, grid);
    }
    return grid;
}
