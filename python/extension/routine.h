/*
 * A routine is what Python calls on arrays: routine(arrays..., options..., stream). The arrays'
 * leading dimensions broadcast, and it runs on every member. It does nothing if an array is empty.
 * The options are integers or truth values. The CUDA stream is an address, and may be left out.
 */
#ifndef TRIFLAME_PYTHON_ROUTINE_H
#define TRIFLAME_PYTHON_ROUTINE_H

#include "array.h"

enum {
    MAX_ARRAYS = 4,
    MAX_OPTIONS = 3
};

/* `count` members of each array. `first` is set unless the routine reads the elements itself. */
typedef struct Members {
    dim_t count;
    FLA_Batch at[MAX_ARRAYS];
    Matrix matrices[MAX_ARRAYS];
    int arrays;       /* how many were given */
    bool has_scalars; /* as the last of those, which has no `first` */
    long options[MAX_OPTIONS];
    dim_t failed; /* the member, where `on_batch` or `check` returns a row */
    double value; /* which Python gets back. It starts as 0, and lasts from member to member. */
} Members;

typedef struct Routine {
    const char *name;

    /*
     * A letter for each array: m for matrices, v for vectors, and s for a scalar for each member.
     * A capital is written. An array after a '|' may be None, and then so are the later ones.
     */
    const char *arrays;
    int options;
    bool reads_elements; /* by itself, so its arrays must be on the host */

    /*
     * Each returns a status as the library does. The second may be NULL. If not, it takes every
     * call that has scalars. FLA_BATCH_FAILED gives Python a value of 1.
     */
    FLA_Error (*on_member)(Members *members);
    FLA_Error (*on_batch)(Members *members);

    /* If this is not NULL, all the members must pass it before any is written. */
    FLA_Error (*check)(Members *members);

    PyMethodDef method; /* which add_routines fills in */
} Routine;

/* Adds a function to the module for each routine, up to one with no name. 0 or -1. */
int add_routines(PyObject *module, Routine routines[]);

extern Routine operations[], scans[];

#endif
