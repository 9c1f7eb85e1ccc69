/* The settings of the library that a sweep can vary. Each is an option and a column. */
#ifndef TRIFLAME_BENCH_PARAMETERS_H
#define TRIFLAME_BENCH_PARAMETERS_H

#include "bench/lists.h"
#include "bench/operations.h"
#include "cli/axis.h"
#include "cli/cli.h"

/* In a table, the first changes slowest. */
typedef enum ParameterIndex {
    THREADS,
    BLOCK_SIZE,
    POLICY,
    VARIANT,
    DEVICES, /* setting it restarts the library, which resets the others */
    PARAMETERS
} ParameterIndex;

#define FIELDS (FIELD_PARAMETER + PARAMETERS)

/* A parameter's values are numbers, whose meaning may depend on the operation. */
typedef struct Parameter {
    const char *option, *column, *noun;
    Scale scale;
    dim_t (*initial)(void); /* its value before any sweep; NULL if that is 0 */
    void (*set)(const Operation *operation, dim_t value);

    dim_t largest; /* for a parameter that is given as numbers */

    /* In a message, this follows the names that "all" stands for. `choices` replaces both. */
    const char *expected;

    /* For a parameter that is given by names. These do the work of the three functions below. */
    bool (*add)(const char *item, const Operation *operation, Values *values);
    Text (*choices)(const Operation *operation);
    Text (*name)(const Operation *operation, dim_t value);
} Parameter;

extern const Parameter parameters[PARAMETERS];

/* Adds the values that one item of the option's list stands for. False if it stands for none. */
bool parameter_add(ParameterIndex k, const char *item, const Operation *operation, Values *values);

/* The name of a registered policy that is also the name of one of the switches, or NULL. */
const char *ambiguous_policy(void);

/* The valid items, for a message, and the name of a value. Empty if they do not apply. */
Text parameter_choices(ParameterIndex k, const Operation *operation);
Text parameter_name(ParameterIndex k, const Operation *operation, dim_t value);

#endif
