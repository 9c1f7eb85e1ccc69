/*
 * A variant is one way to run an operation by blocks: a function, and a row of its family's table.
 */
#ifndef TRIFLAME_DISPATCH_VARIANTS_H
#define TRIFLAME_DISPATCH_VARIANTS_H

#include "supermatrix/exec/executor.h"

/* The operations that have variants. */
typedef enum FamilyNumber {
    TRINV_FAMILY,
    CHOL_FAMILY,
    TTMM_FAMILY,
    TRSM_FAMILY,
    TRSV_FAMILY,
    FAMILIES
} FamilyNumber;

typedef void Sweep(Call *call, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B);

/* Its functions get a triangle of at least two blocks a side. A row with no name ends a table. */
typedef struct Variant {
    const char *name; /* NULL for the program's, whose registry has it */
    bool is_default;
    bool is_lazy; /* it writes each block in few bursts, so it is the default out of core */
    union {
        void (*run)(Call *call, FLA_Obj A);
        void (*run_with_diag)(Call *call, FLA_Diag diag, FLA_Obj A);
        Sweep *sweep;
    };
    FLASH_Variant_function registered; /* the program's, in place of those */
} Variant;

/* The variants of one operation. */
typedef struct Family {
    const char *name;
    FamilyNumber number;
    const Variant *built_in;
} Family;

/* The choices of one call, as they were when it began. */
typedef struct Variants {
    bool is_out_of_core;             /* its operands outgrow the devices' caches */
    bool is_for_devices;             /* they invert its diagonal blocks */
    const Variant *chosen[FAMILIES]; /* or NULL */
} Variants;

/* The program's choices, until the settings are reset. NULL is none. */
extern const Variant *_Atomic chosen_variants[FAMILIES];

const Variant *default_variant(const Family *family, bool is_out_of_core);

/*
 * Returns the built-in variant that the call is to run on B := alpha f(A) B, or on A alone if B has
 * no base. If the call has chosen a variant of the program's, this runs it, and returns NULL.
 */
const Variant *variant_for(Call *call, const Family *family, Arguments arguments, FLA_Obj A,
                           FLA_Obj B);

/* The call in which this thread is running a program's variant, or NULL. */
Call *call_of_running_variant(void);

#endif
