#include "netlib/host.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/hints.h"
#include "base/loaded.h"

enum {
    MOST_CALLERS = 256,
    PAGE = 4096
};

/* The libraries that have called. An entry never changes once it has an end. */
static struct {
    uintptr_t start;
    atomic_uintptr_t end;
    Host host;
} known[MOST_CALLERS];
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
    Idamax *idamax = find_symbol(object.handle, "idamax_");

    if (idamax)
        return (Host){object.handle, reads_64_bits(idamax)};
    close_loaded_object(object);
    return (Host){NULL, false};
}

/*
 * For a call that seems to come from code with no BLAS, as after a tail call. It has 64-bit
 * integers only if every BLAS in the process has.
 */
static Host any_host(void)
{
    Host chosen = {NULL, false};
    LoadedObject object;

    for (unsigned k = 0; (!chosen.scope || chosen.is_ilp64) && open_loaded_object(k, &object);
         k++) {
        const Host host = host_in(object);

        if (host.scope) {
            close_loaded_object((LoadedObject){.handle = chosen.scope});
            chosen = host;
        }
    }
    return chosen;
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
    return (LoadedObject){NULL, caller / PAGE * PAGE, caller / PAGE * PAGE + PAGE};
}

/* Like the loader, this looks in the global scope before the caller's own. */
SELDOM static Host look_up(uintptr_t caller)
{
    const LoadedObject object = open_caller(caller);
    Host host = host_in((LoadedObject){.handle = dlopen(NULL, RTLD_LAZY)});

    if (host.scope)
        close_loaded_object(object);
    else
        host = host_in(object);
    if (!host.scope)
        host = any_host();

    const unsigned k = known_count < MOST_CALLERS ? known_count++ : MOST_CALLERS;

    if (k < MOST_CALLERS) {
        known[k].start = object.start;
        known[k].host = host;
        known[k].end = object.end;
    }
    return host;
}

Host host_of(const void *caller)
{
    const uintptr_t address = (uintptr_t)caller;

    for (unsigned k = 0; k < known_count && k < MOST_CALLERS; k++) {
        if (address < known[k].end && address >= known[k].start)
            return known[k].host;
    }
    return look_up(address);
}

static bool is_our_own(const void *address)
{
    Dl_info theirs;
    Dl_info ours;

    return dladdr(address, &theirs) && dladdr(known, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

/* RTLD_NEXT does not see the libraries of a module that was opened with RTLD_LOCAL. */
void *next_routine(Host host, const char *symbol)
{
    void *routine = find_symbol(RTLD_NEXT, symbol);

    routine = routine ? routine : find_symbol(host.scope, symbol);
    return routine && !is_our_own(routine) ? routine : NULL;
}

typedef void Xerbla(const char *name, const void *position, size_t name_length);

/* The reference also makes the linker export the xerbla_ of a program that links the drop-in. */
extern Xerbla xerbla_ __attribute__((weak, visibility("default")));

/* Where none is globally visible, this lets the program go on, as OpenBLAS's does. */
void tell_xerbla(Host host, const char *name, int position)
{
    Xerbla *xerbla = xerbla_ ? xerbla_ : (Xerbla *)dlsym(RTLD_DEFAULT, "xerbla_");
    union {
        int32_t narrow;
        int64_t wide;
    } integer;

    write_integer(host, &integer, position);
    if (xerbla)
        xerbla(name, &integer, strlen(name));
    else
        fprintf(stderr, "triflame: %.*s: argument %d is not valid\n", (int)strcspn(name, " "), name,
                position);
}
