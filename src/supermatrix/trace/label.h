/* What a task is called, such as "gemm A(2,1)". Printing needs no lock, and ignores the locale. */
#ifndef TRIFLAME_SUPERMATRIX_TRACE_LABEL_H
#define TRIFLAME_SUPERMATRIX_TRACE_LABEL_H

#include "base/array.h"
#include "supermatrix/graph/task.h"

/* Where the text goes: on a line of its own, or between the quotes of a string. */
typedef enum Syntax {
    PLAIN_TEXT,
    DOT_STRING,
    JSON_STRING
} Syntax;

/* The blocks of an operand, from its top left to its bottom right. */
typedef struct BlockRange {
    BlockName first, last;
    bool is_written;
} BlockRange;

/* It outlives its task, but not its graph. Its operands are in an array of BlockRange. */
typedef struct Label {
    const char *name;
    size_t first_operand, operand_count;
} Label;

/* These add the operands to the array, and return false if there is no memory. */
bool label_task(Label *label, Array *operands, const Task *task);
bool label_copy(Label *label, Array *operands, const char *name, const Block *block);

/* A byte of a program's name for a kernel, as it is kept. Messages quote it, and are one line. */
static inline char printable(char byte)
{
    return (char)((unsigned char)byte < ' ' || byte == 0x7f ? '?' : byte);
}

/*
 * Any bytes give valid UTF-8 on one line: a control or a stray byte becomes a question mark. For
 * Graphviz, a long text is cut short.
 */
void print_escaped(FILE *file, Syntax syntax, const char *text);

/*
 * The first prints the name and the outputs. The second prints the inputs, if any, after `prefix`.
 */
void print_title(FILE *file, Syntax syntax, const Label *label, const Array *operands);
void print_inputs(FILE *file, const char *prefix, const Label *label, const Array *operands);

#endif
