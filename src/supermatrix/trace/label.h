/* What a task is called, such as "gemm A(2,1)". Printing needs no lock, and ignores the locale. */
#ifndef TRIFLAME_SUPERMATRIX_TRACE_LABEL_H
#define TRIFLAME_SUPERMATRIX_TRACE_LABEL_H

#include "supermatrix/graph/task.h"

/* Where the text goes: on a line of its own, or between the quotes of a string. */
typedef enum Syntax {
    PLAIN_TEXT,
    DOT_STRING,
    JSON_STRING
} Syntax;

/* It outlives its task, but not its graph. */
typedef struct Label {
    const char *name;
    BlockName blocks[MAX_TASK_OPERANDS]; /* the inputs, then the outputs */
    unsigned block_count, input_count;
} Label;

Label label_of(const Task *task);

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

/* The name and the outputs; and the inputs, with spaces between them. */
void print_title(FILE *file, Syntax syntax, const Label *label);
void print_inputs(FILE *file, const Label *label);

#endif
