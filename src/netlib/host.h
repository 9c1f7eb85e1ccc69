/*
 * The host of a call is the BLAS that the calling code would use without the drop-in. Python keeps
 * each module's libraries apart, so two callers in one process may have different hosts.
 */
#ifndef TRIFLAME_NETLIB_HOST_H
#define TRIFLAME_NETLIB_HOST_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Host {
    void *scope;   /* for dlsym; NULL if the process has no BLAS */
    bool is_ilp64; /* its integers have 64 bits */
} Host;

/* One of the functions that the drop-in exports. */
typedef struct Symbol {
    const char *name;
    _Atomic uint64_t widths; /* a cache for host_of, which starts as 0 */
} Symbol;

/* Finds the BLAS of the code that called the symbol. The letter is the call's first argument. */
Host host_of(Symbol *symbol, const void *return_address, const char *letter);

/* Returns the routine of this name that the drop-in overrides, or NULL. */
void *next_routine(Host host, const char *symbol);

/* Passes the position of a bad argument to xerbla_. */
void tell_xerbla(Host host, const char *symbol, int position);

static inline int64_t read_integer(Host host, const void *address)
{
    return host.is_ilp64 ? *(const int64_t *)address : *(const int32_t *)address;
}

static inline void write_integer(Host host, void *address, int value)
{
    if (host.is_ilp64)
        *(int64_t *)address = value;
    else
        *(int32_t *)address = value;
}

/*
 * Returns false if the library with this handle never jumps to the named function. Where its code
 * cannot be read or decoded, the answer is true.
 */
bool may_tail_call(void *handle, const char *name);

#endif
