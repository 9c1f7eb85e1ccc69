/*
 * Loading a shared library so that it has variables of its own, apart from those of any copy that
 * the program loads, before or after. Unlike dlmopen, this shares the C library with the program,
 * so that threads, fork and thread-specific data work as usual.
 */
#ifndef TRIFLAME_BASE_PRIVATE_COPY_H
#define TRIFLAME_BASE_PRIVATE_COPY_H

/*
 * A function that the copy calls in place of the one that it imports under that name. With no
 * function, the name is that of a library which the copy no longer needs.
 */
typedef struct Replacement {
    const char *name;
    void (*function)(void);
} Replacement;

/*
 * Returns a handle for dlsym, which is never closed. The replacements end with an empty one. NULL
 * if the library is missing, or if the system allows no copy: that takes memfd_create, /proc, and a
 * limit on the size of files that the library fits in.
 */
void *load_private_copy(const char *name, const Replacement replacements[]);

/* The same for a library that builds on another: it gets what that one defines from this copy. */
void *load_private_copy_on(void *earlier_copy, const char *name, const Replacement replacements[]);

#endif
