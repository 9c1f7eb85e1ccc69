#include "netlib/host.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "base/fork.h"
#include "base/hints.h"
#include "base/loaded.h"
#include "netlib/names.h"

enum {
    MOST_CALLERS = 256,
    PAGE = 4096
};

static Caller known[MOST_CALLERS];
static atomic_uint known_count;

/* Every BLAS has this routine, which needs no memory and no threads. */
typedef int Idamax(const int64_t *n, const double *x, const int64_t *incx);

/* A negative length gives 0. This one is negative in 64 bits, but its low half is 1. */
static bool reads_64_bits(Idamax *idamax)
{
    const int64_t unit = 1;
    const int64_t negative = 1 - ((int64_t)1 << 32);
    const double x = 1;

    return idamax(&unit, &x, &unit) == 1 && idamax(&negative, &x, &unit) == 0;
}

/* A library that has a BLAS among its dependencies is kept open, as the scope. */
static Host host_in(LoadedObject object)
{
    Idamax *idamax = object.is_private_copy ? NULL : find_symbol(object.handle, "idamax_");

    if (idamax)
        return (Host){object.handle, .is_ilp64 = reads_64_bits(idamax)};
    close_loaded_object(object);
    return (Host){0};
}

/* Code that was compiled at run time lies in no library, so its page stands for one. */
static LoadedObject open_caller(uintptr_t caller)
{
    LoadedObject object;

    for (unsigned k = 0; open_loaded_object(k, &object); k++) {
        if (caller >= object.start && caller < object.end)
            return object;
        close_loaded_object(object);
    }
    return (LoadedObject){.start = caller / PAGE * PAGE, .end = caller / PAGE * PAGE + PAGE};
}

/* Like the loader, this looks in the global scope before the caller's own. */
SELDOM static Host look_up(uintptr_t caller)
{
    hold_off_forks();

    const LoadedObject object = open_caller(caller);
    Host host = host_in((LoadedObject){.handle = dlopen(NULL, RTLD_LAZY)});

    if (host.scope)
        close_loaded_object(object);
    else
        host = host_in(object);
    allow_forks();

    const unsigned k = known_count < MOST_CALLERS ? known_count++ : MOST_CALLERS;

    if (k < MOST_CALLERS) {
        known[k].start = object.start;
        known[k].host = host;
        known[k].end = object.end;
    }
    return host;
}

static const Caller *known_caller(const void *address)
{
    for (unsigned k = 0; k < known_count && k < MOST_CALLERS; k++) {
        if (lies_in(&known[k], address))
            return &known[k];
    }
    return NULL;
}

/* The BLAS of the object at this address. The scope is NULL if the object has none. */
static Host host_at(const void *address)
{
    const Caller *caller = known_caller(address);

    return caller ? caller->host : look_up((uintptr_t)address);
}

/* Sets of integer widths. */
enum {
    NARROW = 1,
    WIDE = 2,
    BOTH = NARROW | WIDE,
    WIDTH_SETS
};

/* For 32-bit and for 64-bit integers, the first scope that was seen to have such a BLAS. */
static void *_Atomic scopes[2];

/* The widths of the objects that have a BLAS. With a name, only of those that may tail-call it. */
static unsigned widths_of_objects(const char *name)
{
    unsigned widths = 0;
    LoadedObject object;

    for (unsigned k = 0; widths != BOTH && open_loaded_object(k, &object); k++) {
        const Host host = host_in(object);
        const unsigned width = host.is_ilp64 ? WIDE : NARROW;

        if (!host.scope)
            continue;
        if (!(widths & width) && (!name || may_tail_call(host.scope, name)))
            widths |= width;
        if (!atomic_compare_exchange_strong(&scopes[host.is_ilp64], &(void *){NULL}, host.scope))
            close_loaded_object(object);
    }
    return widths;
}

/* The widths that a hidden caller of the symbol may have. They hold until an object is loaded. */
static unsigned possible_widths(Symbol *symbol)
{
    const uint64_t loads = objects_ever_loaded();
    const uint64_t cached = symbol->widths;

    if (cached / WIDTH_SETS == loads)
        return cached % WIDTH_SETS;

    const unsigned present = widths_of_objects(NULL);
    const unsigned calling = present == BOTH ? widths_of_objects(symbol->name) : 0;
    const unsigned widths = calling ? calling : present;

    symbol->widths = loads * WIDTH_SETS + widths;
    return widths;
}

/*
 * After a tail call, the return address lies in the caller's caller, which may have no BLAS. The
 * caller is then an object that jumps to the symbol. If such objects differ in their integers, a
 * first argument that is a constant of one of them tells which. Failing that, integers have 32
 * bits, since the wider guess could write past `info`.
 */
SELDOM static Host hidden_host(Symbol *symbol, const void *first_argument)
{
    const unsigned widths = possible_widths(symbol);
    const Host owner = widths == BOTH && dladdr(first_argument, &(Dl_info){0})
                           ? host_at(first_argument)
                           : (Host){0};

    return owner.scope ? owner : (Host){scopes[widths == WIDE], .is_ilp64 = widths == WIDE};
}

Host search_for_host(Symbol *symbol, const void *return_address, const void *first_argument)
{
    const Host host = host_at(return_address);

    if (host.scope && !symbol->first_caller)
        symbol->first_caller = known_caller(return_address);
    return host.scope ? host : hidden_host(symbol, first_argument);
}

static bool is_our_own(const void *address)
{
    Dl_info theirs;
    Dl_info ours;

    return dladdr(address, &theirs) && dladdr(known, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

static void *routine_in(void *scope, const char *name)
{
    void *routine = find_symbol(scope, name);

    return routine && !is_our_own(routine) ? routine : NULL;
}

/* Any library with such a name takes the same integers. One that is found is kept open. */
static void *renamed_routine(unsigned naming, const char *name)
{
    static void *_Atomic last_scopes[NAMINGS];
    void *routine = routine_in(last_scopes[naming], name);
    LoadedObject object;

    for (unsigned k = 0; !routine && open_loaded_object(k, &object); k++) {
        routine = object.is_private_copy ? NULL : routine_in(object.handle, name);
        if (routine)
            last_scopes[naming] = object.handle;
        else
            close_loaded_object(object);
    }
    return routine;
}

/* RTLD_NEXT does not see the libraries of a module that was opened with RTLD_LOCAL. */
void *next_routine(Host host, const char *symbol)
{
    const Name name = renamed(host, symbol);
    void *routine = routine_in(RTLD_NEXT, name.text);

    if (routine)
        return routine;
    return host.naming ? renamed_routine(host.naming, name.text)
                       : routine_in(host.scope, name.text);
}
