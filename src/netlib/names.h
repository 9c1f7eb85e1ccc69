/*
 * Some builds of OpenBLAS rename every symbol, as those in the wheels of NumPy and SciPy do. The
 * drop-in exports each routine under all of these names.
 */
#ifndef TRIFLAME_NETLIB_NAMES_H
#define TRIFLAME_NETLIB_NAMES_H

#include <stdio.h>

#include "base/hints.h"
#include "netlib/step.h"

typedef struct Name {
    char text[sizeof "scipy_cblas_xerbla64_"];
} Name;

/* The name that the host has for one of netlib's symbols. */
static inline Name renamed(Host host, const char *symbol)
{
    Name name;

    snprintf(name.text, sizeof name.text, "%s%s%s", host.naming & PREFIXED ? "scipy_" : "", symbol,
             host.naming & SUFFIXED ? "64_" : "");
    return name;
}

#define UNPACKED(...) __VA_ARGS__
#define QUOTED(name)  #name

/* OpenBLAS's complex trmv is so quick that one more call would show. The others share a copy. */
#define BODY_OF(name, kind) ((kind) == TRMV ? inlined_##name : shared_##name)

#define DEFINE_RENAMED(name, kind, new_name, its_naming, parameters, arguments)                    \
    __attribute__((visibility("default"))) __typeof__(name) new_name;                              \
    FLATTENED void new_name parameters                                                             \
    {                                                                                              \
        const Host host = {.is_ilp64 = (its_naming) >= SUFFIXED, .naming = (its_naming)};          \
                                                                                                   \
        BODY_OF(name, kind)(UNPACKED arguments, host);                                             \
    }

/*
 * Defines a function under each of its names. The two lists are in parentheses, first_argument is
 * for host_of, and the statements of the body may use `host`.
 */
#define DEFINE_SYMBOLS(name, kind, parameters, arguments, first_argument, ...)                     \
    static inline void inlined_##name(UNPACKED parameters, Host host)                              \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    FLATTENED __attribute__((noinline)) static void shared_##name(UNPACKED parameters, Host host)  \
    {                                                                                              \
        inlined_##name(UNPACKED arguments, host);                                                  \
    }                                                                                              \
    FLATTENED void name parameters                                                                 \
    {                                                                                              \
        static Symbol symbol = {#name, 0, NULL};                                                   \
        const Host host = host_of(&symbol, __builtin_return_address(0), first_argument);           \
                                                                                                   \
        BODY_OF(name, kind)(UNPACKED arguments, host);                                             \
    }                                                                                              \
    DEFINE_RENAMED(name, kind, name##64_, SUFFIXED, parameters, arguments)                         \
    DEFINE_RENAMED(name, kind, scipy_##name, PREFIXED, parameters, arguments)                      \
    DEFINE_RENAMED(name, kind, scipy_##name##64_, PREFIXED | SUFFIXED, parameters, arguments)

#endif
