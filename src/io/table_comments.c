/* Comments in a table that must not be passed over. */
#include "io/market_parser.h"
#include "io/table.h"

enum {
    MOST_NUMBERS = 32 /* that are sure to be in the part of a comment that is kept */
};

/* Octave's own format is a table only for a full matrix with real or complex entries. */
static bool announces_no_table(const char *comment)
{
    static const char *const types[] = {"sparse", "diagonal", "permutation", "range",
                                        "struct", "cell",     "string"};

    for (size_t k = 0; k < sizeof types / sizeof types[0]; k++) {
        if (strncmp(comment, "# type: ", 8) == 0 && strstr(comment, types[k]))
            return true;
    }
    return strncmp(comment, "# ndims: ", 9) == 0;
}

static void check_for_other_format(Table *table)
{
    const Text *text = table->text;

    if (is_market_banner(text->line))
        refuse_line(text->check, text->number,
                    "a Matrix Market banner must be the first line: remove those before it");
    if (strncmp(text->line, "# name: ", 8) == 0 && ++table->variables > 1)
        refuse_line(text->check, text->number,
                    "a second variable starts here: save the matrix in a file of its own");
    if (table->variables > 0 && announces_no_table(text->line))
        refuse_line(text->check, text->number,
                    "Octave has not saved this as a table (%s): set A = full(double(A)) there, and "
                    "save it again",
                    excerpt(text->line + 2).text);
}

static dim_t numbers_after_label(const Table *table, char separator)
{
    Splitter splitter = {table->text->comment, separator, table->options.decimal_comma};
    dim_t count = 0;
    Cell cell;

    next_cell(&splitter, &cell);
    while (count < MOST_NUMBERS && next_cell(&splitter, &cell) && cell.kind == NUMBER)
        count++;
    return count;
}

void note_comment(Table *table)
{
    const Text *text = table->text;

    if (text->is_comment)
        check_for_other_format(table);
    for (int k = 0; text->comment && k < SPACES; k++) {
        const dim_t numbers = numbers_after_label(table, separators[k]);

        if (numbers > 0)
            table->commented[k] = (CommentedRow){text->number, numbers};
    }
}

void check_commented_row(const Table *table)
{
    const CommentedRow row = table->commented[strchr(separators, table->separator) - separators];

    if (table->skips_labels && row.numbers > 0 && row.line >= table->above.line &&
        row.numbers == min_dim(table->columns, MOST_NUMBERS))
        refuse_line(table->text->check, row.line,
                    "this could be a comment, or a row with # or %% in its label: remove the "
                    "comment, or put the label in double quotes");
}
