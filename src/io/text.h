/* A text file, line by line. Lines may end in LF, CRLF or CR. */
#ifndef TRIFLAME_IO_TEXT_H
#define TRIFLAME_IO_TEXT_H

#include "base/array.h"
#include "base/check.h"

enum {
    LONGEST_LINE = 1 << 26 /* in bytes, without its comment */
};

typedef struct Text {
    Check *check;

    /* The current line, which is not blank. A parser may write to it. */
    char *line;
    bool is_comment;     /* If so, only its start is kept. A comment after numbers is cut off. */
    const char *comment; /* the start of either kind, after its sign, or NULL */
    bool is_whole;       /* Its end is not the file's. */
    dim_t number;

    FILE *input;
    Array bytes;
    char *buffer;
    size_t next, end;
    bool follows_cr;
} Text;

/* Moves to the next line that is not blank. False at the end, or once the check has failed. */
bool next_line(Text *text);

/* A Text starts as {check, .input = input}, and ends here. */
void text_free(Text *text);

/* Fails the check with FLA_MALFORMED_FILE, and starts the message with the line's number. */
void refuse_line(Check *check, dim_t line, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

/* Whether a cell starts as a spreadsheet's error value does, such as #N/A or #DIV/0!. */
bool is_spreadsheet_error(const char *text);

#endif
