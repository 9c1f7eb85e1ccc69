/*
 * Reading a text table takes three steps. table_start.c finds the first row and the separator.
 * table.c stores the rows, and notes what they look like. table_layout.c decides from those notes
 * whether there is a header and a column of labels, and refuses a table that could mean two things.
 * table_totals.c does the same for totals, and table_comments.c looks at the comments on the way.
 */
#ifndef TRIFLAME_IO_TABLE_H
#define TRIFLAME_IO_TABLE_H

#include "io/cells.h"
#include "io/numbers.h"

/* Of those that split a row equally well, the first is taken. */
static const char separators[] = "\t;|, ";

enum {
    SEPARATORS = sizeof separators - 1,
    SPACES = SEPARATORS - 1
};

/* Whether the cells of a row or a column so far could number the columns or the rows. */
typedef struct Numbering {
    dim_t count;
    double first, last;
    bool has_other; /* Some cell is more than digits. */
    bool is_broken; /* They are not whole numbers that increase. */
} Numbering;

void extend_numbering(Numbering *numbering, const Cell *cell);

static inline bool increases(Numbering numbering)
{
    return numbering.count > 0 && !numbering.is_broken;
}

static inline bool is_consecutive(Numbering numbering)
{
    return increases(numbering) && numbering.last - numbering.first + 1 == (double)numbering.count;
}

/* 0, 1, 2 and so on, or 1, 2, 3. */
static inline bool counts(Numbering numbering)
{
    return is_consecutive(numbering) && numbering.first <= 1;
}

/* What a line looks like when it is split at one separator. */
typedef struct Shape {
    dim_t line;          /* its number, or 0 if there is no such line */
    dim_t margin, width; /* the empty cells before the first, and all the cells up to the last */
    dim_t filled,
        numeric;        /* the cells that are not empty, and those that are or resemble numbers */
    dim_t cells;        /* with the empty ones at its end */
    dim_t last_numbers; /* the numbers that it ends with */
    CellKind first;
    bool has_label;        /* The first cell is text, or the only one in quotes. */
    bool is_row;           /* The others are numbers, or empty. */
    bool is_quoted;        /* as its last cell is */
    bool is_phrase;        /* It has one cell, with words in it. */
    bool starts_whole;     /* The first cell is digits alone. */
    bool is_repeated;      /* Of a doubtful line: the one before it is as wide. */
    bool names_index;      /* The first cell is a heading such as "id". */
    bool ends_with_totals; /* The last is one such as "Total". */
    Numbering numbering;   /* of the cells after any label */
    Complaint complaint;   /* about its first cell that is no number, if any */
} Shape;

/* A cell that shows how the table writes its decimals. */
typedef struct Sample {
    dim_t line; /* or 0 if there is none */
    Excerpt text;
} Sample;

/* A comment that has the form of a row with a label. */
typedef struct CommentedRow {
    dim_t line, numbers;
} CommentedRow;

typedef struct Table {
    Text *text;
    TableOptions options;

    /* From the start of the file. */
    char separator;
    Shape first_row;
    Shape above;    /* the last line before it, which may be a header */
    Shape doubtful; /* the last line before it that has something like a number */
    Shape wide;     /* the last line before it that has several cells */
    bool skips_labels;

    /* From the comments. */
    dim_t variables;                    /* that Octave's format has named */
    CommentedRow commented[SEPARATORS]; /* the last under each separator */

    /* The numbers, row by row, with a first column that may yet turn out to be labels. */
    dim_t rows, columns;
    Array real, imag; /* The second is empty until a number is complex. */

    /* What they look like. */
    NumberFormat format;
    Numbering first_column;
    dim_t whole_numbers; /* that are written as digits alone */
    Sample point, comma;
    bool has_bare_comma;    /* A number with a decimal comma is not in quotes. */
    bool has_clear_decimal; /* The mark in some number cannot be a thousands separator. */
    bool has_clear_columns; /* Some row cannot be one number, as 1,5 and 1,234.5 can. */
    bool has_leading_zero;  /* in the second column */
    bool ends_with_totals;  /* The last row has a label such as "Total". */
} Table;

/* The stored numbers that make the matrix. */
typedef struct Entries {
    dim_t first_column, m, n;
} Entries;

/* Whether a line has nothing but separators, as a spreadsheet's empty row does. */
bool is_empty_row(const char *line);

/* Takes the current line's comment, if any. Fails the check if it shows that this is no table. */
void note_comment(Table *table);

/* Fails the check if a comment below the header may be a row. The columns must be known. */
void check_commented_row(const Table *table);

/*
 * Reads from the text's current line to the second row, which it leaves current if *has_more is
 * set. Returns a copy of the first row, to be freed, or NULL once the check has failed.
 */
char *find_first_row(Table *table, bool *has_more);

/* Whether the start of the table is enough to show that the first column holds labels. */
bool starts_with_labels(const Table *table);

/* Whether such labels may look like numbers. */
bool allows_any_label(const Table *table);

/* After the last row. Leaves out a stored column of labels, or fails the check. */
Entries settle_layout(const Table *table);

bool names_totals(const Cell *cell);

/* Leaves out a last row or column of totals, or fails the check. */
void settle_totals(const Table *table, Entries *entries);

#endif
