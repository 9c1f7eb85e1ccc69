/* The cells of one line of a table. These calls need the C locale. */
#ifndef TRIFLAME_IO_CELLS_H
#define TRIFLAME_IO_CELLS_H

#include "io/excerpt.h"
#include "io/request.h"

typedef enum CellKind {
    EMPTY,
    NUMBER,
    BROKEN, /* It seems to be meant as a number, as 5% and #N/A are, but is none. */
    WORD
} CellKind;

typedef struct Cell {
    CellKind kind;
    const char *text; /* without quotes, and without the spaces around it */
    size_t length;
    bool is_quoted;

    /* Of a number. */
    Scalar value;
    bool is_complex;
    bool is_digits;      /* and nothing else, but for a minus sign */
    char mark;           /* its decimal point or comma, or 0 */
    bool may_be_grouped; /* The mark could separate thousands, as in 1,234. */
    bool is_too_large;
} Cell;

typedef struct Splitter {
    const char *cursor; /* NULL after the last cell */
    char separator;     /* A space stands for any run of spaces and tabs. */
    Answer decimal_comma;
} Splitter;

bool next_cell(Splitter *splitter, Cell *cell);

/* Ignores case. The words end with NULL. */
bool cell_is_one_of(const Cell *cell, const char *const *words);

/* Why a cell is no number, with any cure, as in: "5%" is not a number. */
typedef struct Complaint {
    char text[256];
} Complaint;

Complaint complaint_about(const Cell *cell);

#endif
