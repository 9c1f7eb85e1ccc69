/* The calling thread's floating-point mode. */
#ifndef TRIFLAME_BASE_FLOAT_MODE_H
#define TRIFLAME_BASE_FLOAT_MODE_H

#include <stdbool.h>

/* Other modes, and other processors, are left to openblas_enter. */
static inline bool has_default_float_mode(void)
{
#ifdef __x86_64__
    enum {
        STICKY_FLAGS = 0x3f,
        NEAREST_WITHOUT_TRAPS = 0x1f80
    };
    return (__builtin_ia32_stmxcsr() | STICKY_FLAGS) == (NEAREST_WITHOUT_TRAPS | STICKY_FLAGS);
#else
    return false;
#endif
}

#endif
