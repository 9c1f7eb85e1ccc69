/*
 * A variant is one way to run an operation by blocks: a function, and a row of its family's table.
 */
#ifndef TRIFLAME_DISPATCH_VARIANTS_H
#define TRIFLAME_DISPATCH_VARIANTS_H

#include "base/registry.h"
#include "supermatrix/exec/executor.h"

enum {
    MAX_FAMILIES = 16
};

typedef void Sweep(Call *call, FLA_Diag diag, Scalar alpha, FLA_Obj A, FLA_Obj B);

/* Its functions get a triangle of at least two blocks a side. A row with no name ends a table. */
typedef struct Variant {
    const char *name; /* NULL for the program's, whose registry has it */
    bool is_default;
    bool is_lazy; /* it writes each block in few bursts, so it is the default out of core */
    union {
        void (*run)(Call *call, FLA_Obj A);
        void (*run_with_diag)(Call *call, FLA_Diag diag, FLA_Obj A);
        struct {
            Sweep *forward, *backward;
        };
    };
    FLASH_Variant_function registered; /* the program's, in place of those */
} Variant;

/* The variants of one operation. */
typedef struct Family {
    const char *name;
    const Variant *built_in;
    Registry registered;
    const Variant *_Atomic chosen; /* by the program, or NULL */
} Family;

/* The choices of one call, as they were when it began. */
typedef struct Variants {
    bool is_out_of_core; /* its operands outgrow the devices' caches */
    bool is_for_devices; /* they invert its diagonal blocks */
    unsigned count;
    struct {
        const Family *family;
        const Variant *variant;
    } chosen[MAX_FAMILIES];
} Variants;

/* For the whole process, until the settings are reset. NULL undoes the choice. */
void choose_variant(Family *family, const Variant *variant);
void copy_choices(Variants *variants);

/* The choice for one call, or NULL if it has none. */
const Variant *choice_in(const Variants *variants, const Family *family);
void set_choice_in(Variants *variants, const Family *family, const Variant *variant);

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
