/*
 * Some builds of OpenBLAS rename every symbol, as those in the wheels of NumPy and SciPy do. The
 * drop-in exports each routine under all of these names, which share its code.
 */
#ifndef TRIFLAME_NETLIB_NAMES_H
#define TRIFLAME_NETLIB_NAMES_H

#include <stdio.h>

#include "base/hints.h"
#include "netlib/host.h"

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

#define DEFINE_RENAMED(name, new_name, its_naming, parameters, arguments)                          \
    __attribute__((visibility("default"))) __typeof__(name) new_name;                              \
    void new_name parameters                                                                       \
    {                                                                                              \
        run_##name(UNPACKED arguments,                                                             \
                   (Host){.is_ilp64 = ((its_naming)&SUFFIXED) != 0, .naming = (its_naming)});      \
    }

/*
 * Defines a function under each of its names. The two lists are in parentheses, first_argument is
 * for host_of, and the statements of the body may use `host`.
 */
#define DEFINE_SYMBOLS(name, parameters, arguments, first_argument, ...)                           \
    FLATTENED __attribute__((noinline)) static void run_##name(UNPACKED parameters, Host host)     \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    void name parameters                                                                           \
    {                                                                                              \
        static Symbol symbol = {#name, 0, NULL};                                                   \
                                                                                                   \
        run_##name(UNPACKED arguments,                                                             \
                   host_of(&symbol, __builtin_return_address(0), first_argument));                 \
    }                                                                                              \
    DEFINE_RENAMED(name, name##64_, SUFFIXED, parameters, arguments)                               \
    DEFINE_RENAMED(name, scipy_##name, PREFIXED, parameters, arguments)                            \
    DEFINE_RENAMED(name, scipy_##name##64_, PREFIXED | SUFFIXED, parameters, arguments)

#endif
