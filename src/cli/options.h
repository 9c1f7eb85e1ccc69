/* Reads a subcommand's arguments, as a table of its options describes them. */
#ifndef TRIFLAME_CLI_OPTIONS_H
#define TRIFLAME_CLI_OPTIONS_H

#include "cli/cli.h"

/* Stores the value that the text stands for. Returns false if the text is not valid. */
typedef bool Parser(const char *text, void *target);

/* A list of these ends with an empty one. Letter case is ignored. */
typedef struct Keyword {
    const char *name;
    int value;
} Keyword;

/* An option with no keywords, range or parser is a flag, which sets an FLA_Bool. */
typedef struct Option {
    const char *name;
    void *target;
    const char *expected;    /* describes a valid value, for the error message */
    const Keyword *keywords; /* the target is an int */
    dim_t least, largest;    /* the target is a dim_t in this range */
    Parser *parse;
    char letter;     /* of the short form, or 0 */
    bool is_omitted; /* this subcommand does not take it */
} Option;

typedef struct Syntax {
    const char *help;
    const Option *options; /* ends with an empty one; --help is implied */
    bool says_takes;       /* reports '--x takes A, not "b"' instead of '--x is "b", not A' */
} Syntax;

/*
 * Options and operands may come in any order. The operands are moved to argv + 1, and end with
 * NULL. Returns EXIT_DONE, HELP_SHOWN, or EXIT_REFUSED after a message.
 */
int parse_options(Syntax syntax, int argc, char **argv);

/* These store a const char *. In the last two, "-" stands for the standard stream. */
Parser parse_text, parse_input_path, parse_output_path;

/* Finds the keyword's value. False if there is no such keyword. */
bool parse_keyword(const char *text, const Keyword *keywords, int *value);

extern const Keyword transpose_keywords[]; /* n, t and c */

/* Reads a decimal number with no sign, which must be in the range. */
bool parse_number(const char *text, dim_t least, dim_t largest, dim_t *number);

/* Whether one edit turns `typed` into `name`. A long name allows two. */
bool is_misspelling(const char *typed, const char *name);

#endif
