/* Reference matrices as the library's objects, in every way that a user can store them. */
#ifndef TRIFLAME_TEST_OPERANDS_H
#define TRIFLAME_TEST_OPERANDS_H

#include "support/reference.h"

/* Which of an operation's names is called, and so how its operands are blocked. */
typedef enum Form {
    FORM_FLAT,
    FORM_EXTERNAL,
    FORM_BLOCKS,
    FORM_NESTED_BLOCKS,
    FORMS
} Form;

#define CALL_AS(form, flat, hierarchical, external)                                                \
    ((form) == FORM_FLAT ? (flat) : (form) == FORM_EXTERNAL ? (external) : (hierarchical))

/* One random way to run one case. The operands that it makes last until trial_end. */
typedef struct Trial {
    FLA_Datatype type;
    Form form;
    uint64_t seed;
    unsigned count;
    struct Stored {
        FLA_Obj whole;
        void *array; /* with margins; NULL if the blocks are the library's */
        dim_t size, first, rs, cs;
    } stored[8];
} Trial;

Trial trial_begin(FLA_Datatype type, Form form, uint64_t seed);

/* Column-major, row-major, strided both ways or in contiguous blocks, as the seed has it. */
FLA_Obj operand(Trial *trial, Dense A);

/* The same for a column, which may be stored as a row. */
FLA_Obj vector_operand(Trial *trial, Dense x);

FLA_Obj scalar_operand(Trial *trial, double complex value);

/* What an operand holds now. A vector comes back as a column. */
Dense contents(FLA_Obj A);
Dense vector_contents(FLA_Obj x);

/* Checks that nothing around or between the elements was written, and frees the operands. */
void free_operands(Trial *trial);

/* The same, and forgets the reference matrices too. */
void trial_end(Trial *trial);

/* Nothing, one element, and each side of the first and second edges of blocks of TEST_BLOCK. */
extern const dim_t edge_sizes[7];

/* Another dimension to go with n: one of those, or a thin or a middling one if n is large. */
dim_t other_size(Trial *trial, dim_t n);

/*
 * Runs `body` for every type and form: at order n, or at each edge size. With no block size set,
 * the second runs flat calls at sizes that skip the plan.
 */
void for_each_form(void (*body)(Trial *trial, dim_t n, unsigned variant), unsigned variants,
                   dim_t n);
void for_each_trial(void (*body)(Trial *trial, dim_t n, unsigned variant), unsigned variants);

/* Runs each variant once, flat and at order n, with the types taking turns. */
void for_each_large_trial(void (*body)(Trial *trial, dim_t n, unsigned variant), unsigned variants,
                          dim_t n);

#endif
