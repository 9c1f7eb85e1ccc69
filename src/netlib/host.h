/*
 * The host of a call is the BLAS that the calling code would use without the drop-in. Python keeps
 * each module's libraries apart, so two callers in one process may have different hosts.
 */
#ifndef TRIFLAME_NETLIB_HOST_H
#define TRIFLAME_NETLIB_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/hints.h"

/* What a BLAS adds to netlib's names, as in scipy_dpotrf_64_. It may add both, or neither. */
enum {
    PREFIXED = 1,
    SUFFIXED = 2, /* which stands for 64-bit integers */
    NAMINGS = 4
};

typedef struct Host {
    void *scope; /* for dlsym; NULL if the process has no BLAS, or if the names tell which it is */
    bool is_ilp64; /* its integers have 64 bits */
    uint8_t naming;
} Host;

/* A library that has called, by its addresses. It never changes once it has an end. */
typedef struct Caller {
    uintptr_t start;
    _Atomic uintptr_t end;
    Host host;
} Caller;

static inline bool lies_in(const Caller *caller, const void *address)
{
    return (uintptr_t)address < caller->end && (uintptr_t)address >= caller->start;
}

/* One of the functions that the drop-in exports. */
typedef struct Symbol {
    const char *name;
    _Atomic uint64_t widths;            /* These two are caches for host_of, and start as 0. */
    const Caller *_Atomic first_caller; /* that has a BLAS */
} Symbol;

Host search_for_host(Symbol *symbol, const void *return_address, const void *first_argument);

/*
 * Finds the BLAS of the code that called the symbol. The call's first argument, which may be a
 * constant of that code, is NULL for CBLAS.
 */
static inline Host host_of(Symbol *symbol, const void *return_address, const void *first_argument)
{
    const Caller *first = symbol->first_caller;

    return USUALLY(first && lies_in(first, return_address))
               ? first->host
               : search_for_host(symbol, return_address, first_argument);
}

/* Returns the routine that the drop-in overrides, or NULL. The symbol is netlib's name for it. */
void *next_routine(Host host, const char *symbol);

/* An integer that a host is given by address. */
typedef union Integer {
    int32_t narrow;
    int64_t wide;
} Integer;

static inline int64_t read_integer(bool is_ilp64, const void *array, size_t index)
{
    return is_ilp64 ? ((const int64_t *)array)[index] : ((const int32_t *)array)[index];
}

static inline void write_integer(bool is_ilp64, void *array, size_t index, int64_t value)
{
    if (is_ilp64)
        ((int64_t *)array)[index] = value;
    else
        ((int32_t *)array)[index] = (int32_t)value;
}

static inline Integer *integer_for(Host host, int64_t value, Integer *integer)
{
    write_integer(host.is_ilp64, integer, 0, value);
    return integer;
}

/* The address of a value in the host's width, which lasts until the end of the block. */
#define INTEGER(host, value) integer_for(host, (int64_t)(value), &(Integer){0})

/*
 * Returns false if the library with this handle never jumps to the named function. Where its code
 * cannot be read or decoded, the answer is true.
 */
bool may_tail_call(void *handle, const char *name);

#endif
