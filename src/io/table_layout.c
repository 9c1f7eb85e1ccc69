/* Whether a table has a header and labels, and whether it could mean something else. */
#include "io/table.h"

/* How the line above the first row would fit as its header. */
typedef enum Fit {
    NO_FIT,
    FULL,         /* a heading for each column */
    EMPTY_CORNER, /* the same with none for the first, as pandas and R's write.csv have it */
    NO_CORNER     /* one cell fewer, as R's write.table has it */
} Fit;

static Fit fit_of(const Table *table)
{
    const Shape *header = &table->above;
    const Shape *row = &table->first_row;

    if (header->filled == 0 || header->filled != header->width - header->margin)
        return NO_FIT;
    if (header->width == row->width && header->margin == row->margin)
        return FULL;
    if (header->width == row->width && header->margin == row->margin + 1)
        return EMPTY_CORNER;
    return header->width + 1 == row->width && header->margin == row->margin ? NO_CORNER : NO_FIT;
}

/* An empty corner beside numbers may also be an entry that is missing. */
static bool has_clear_corner(const Table *table)
{
    const Shape *header = &table->above;
    const bool is_from_pandas =
        counts(header->numbering) && header->numbering.first == 0 && header->filled > 1;

    if (fit_of(table) == NO_CORNER)
        return (table->first_row.first == WORD && table->separator != ' ') ||
               (table->options.header == YES && header->is_row);
    return fit_of(table) == EMPTY_CORNER &&
           (header->numeric == 0 || header->is_quoted || is_from_pandas ||
            table->first_row.first == WORD || table->options.header == YES ||
            (header->first == BROKEN && table->first_row.first == BROKEN));
}

bool allows_any_label(const Table *table)
{
    return table->options.labels == YES || has_clear_corner(table) ||
           (fit_of(table) == FULL && table->above.names_index && table->above.filled > 1 &&
            (table->first_row.starts_whole || table->first_row.has_label));
}

bool starts_with_labels(const Table *table)
{
    return table->options.labels != NO && (allows_any_label(table) || table->first_row.has_label);
}

/* Whether the header confirms that a first column of 0, 1, 2 or 1, 2, 3 numbers the rows. */
static bool has_row_numbers(const Table *table)
{
    const Shape *header = &table->above;
    const Fit fit = fit_of(table);

    if (table->skips_labels || table->options.labels == NO || !counts(table->first_column))
        return false;
    if (fit == NO_CORNER && header->numeric == 0)
        return table->rows + 1 == table->columns;
    if (fit == FULL)
        return header->has_label && counts(header->numbering) && table->columns > 2;
    return fit != NO_FIT && counts(header->numbering);
}

static bool has_fractions(const Table *table)
{
    return table->whole_numbers < table->rows * table->columns;
}

static bool is_square_without_first_column(const Table *table)
{
    return table->rows + 1 == table->columns;
}

/* pandas prints no heading above an index, and may put the index's name on a line below. */
static bool has_printed_headings(const Table *table)
{
    const Shape *line = &table->wide;

    return line->numeric == 0 && line->filled + 1 == table->columns && line->filled > 1;
}

/* pandas' default index counts from 0. In a single row, it must be the only whole number. */
static bool may_be_pandas_default_index(const Table *table)
{
    return counts(table->first_column) && table->first_column.first == 0 &&
           (table->rows > 1 || table->whole_numbers == 1);
}

/* An index of years or keys, or a shuffled one, stands out only by having no decimals. */
static bool may_be_pandas_integer_index(const Table *table)
{
    const bool stands_out = !table->first_column.has_other && has_fractions(table);

    return stands_out && table->rows > 2 && table->rows != table->columns &&
           (is_square_without_first_column(table) || is_consecutive(table->first_column) ||
            fit_of(table) == NO_CORNER || has_printed_headings(table));
}

/* A square frame as pandas prints it, with an index in any order. */
static bool may_be_pandas_printed_index(const Table *table)
{
    return !table->first_column.has_other && table->rows > 2 && has_printed_headings(table) &&
           is_square_without_first_column(table);
}

/* A square frame from to_csv, which gives an index with a name a heading like any other. */
static bool may_be_pandas_named_index(const Table *table)
{
    return increases(table->first_column) && table->rows > 1 && fit_of(table) == FULL &&
           is_square_without_first_column(table);
}

/* R's write.table gives them no heading, and a subset of the rows keeps its numbers. */
static bool may_be_r_row_names(const Table *table)
{
    return fit_of(table) == NO_CORNER &&
           (table->rows > 1 ? increases(table->first_column) : counts(table->first_column));
}

/* 1, 2, 3 down the side of a sheet. Beside whole numbers, the shape or a header must suggest it. */
static bool may_be_spreadsheet_counter(const Table *table)
{
    const bool is_suggested =
        table->rows > 2 && (is_square_without_first_column(table) || fit_of(table) == FULL);

    return counts(table->first_column) && table->rows > 1 && table->rows != table->columns &&
           (has_fractions(table) || is_suggested);
}

static bool may_have_row_numbers(const Table *table)
{
    if (table->columns < 2 || (table->rows == 2 && table->columns == 2))
        return false;
    return may_be_pandas_default_index(table) || may_be_pandas_integer_index(table) ||
           may_be_pandas_printed_index(table) || may_be_pandas_named_index(table) ||
           may_be_r_row_names(table) || may_be_spreadsheet_counter(table);
}

static bool may_have_column_numbers(const Table *table)
{
    const Numbering row = table->first_row.numbering;
    const dim_t m = table->rows;
    const dim_t n = table->columns;
    const bool is_all_whole = table->whole_numbers == m * n;

    if (!increases(row) || m < 2 || (m == 2 && n == 2 && is_all_whole && !table->skips_labels))
        return false;

    /* pandas writes a column's numbers all with decimals, or all without. */
    if (counts(row) && row.first == 0)
        return n > 1 || is_all_whole || table->whole_numbers == 1;
    if (table->skips_labels)
        return n > 1 && m != n;
    return is_consecutive(row) && n > 1 &&
           (table->whole_numbers == n || (m == n + 1 && (!is_all_whole || row.first > 1000)));
}

/* A line before the first row must not be passed over if it may be a row with a mistake. */
static void check_doubtful_line(const Table *table, bool has_header)
{
    const Shape *line = &table->doubtful;
    const bool has_numbers_only = line->is_row && !line->has_label;
    const bool is_header = has_header && line->line == table->above.line;

    /* An option passes over one such line, and no more. */
    if (!line->line || is_header || (table->options.header == YES && !line->is_repeated))
        return;
    if (table->skips_labels && line->first == WORD && line->width > table->first_row.width &&
        line->last_numbers >= table->columns)
        refuse_line(table->text->check, line->line,
                    "this could be a title, or a row with a label of several words: start a title "
                    "with #, or put the label in double quotes");
    if (line->is_phrase && table->columns > 1)
        return;
    if (line->width != table->first_row.width && 2 * line->numeric <= line->filled &&
        (line->first == WORD || (line->starts_whole && line->numeric < table->columns)))
        return;
    if (has_numbers_only && line->margin <= table->first_row.margin)
        refuse_line(table->text->check, line->line,
                    "the row has %lu cells, but line %lu has %lu: give every row the same number, "
                    "or add :header=yes to the path if this is a header",
                    line->width, table->first_row.line, table->first_row.width);
    else if (line->width != table->first_row.width || line->is_repeated)
        refuse_line(table->text->check, line->line, "%s; if the line is a title, start it with #",
                    line->complaint.text);
    else
        refuse_line(table->text->check, line->line,
                    "%s; if the line is a header, add :header=yes to the path%s",
                    line->complaint.text,
                    line->is_row && line->has_label
                        ? ", or if it is a row with a label, :header=no:labels=yes"
                        : "");
}

/* Empty cells at the side of a table are a margin, unless they have a heading. */
static void check_margins(const Table *table)
{
    const Shape *header = &table->above;
    const Shape *row = &table->first_row;
    const bool is_left = header->margin < row->margin && header->width == row->width;
    const bool is_right = header->width > row->width && header->width <= row->cells;

    if ((is_left || is_right) && header->filled > 1 &&
        header->filled == header->width - header->margin)
        refuse(
            table->text->check, FLA_MALFORMED_FILE,
            "line %lu, column %lu: the cell is empty, though line %lu has a heading for it: fill "
            "the column, or remove it",
            row->line, is_left ? row->margin : header->width, header->line);
}

/* Below a header, a label with nothing beside it may be a row of missing numbers. */
static void check_lone_label(const Table *table)
{
    const Shape *line = &table->above;
    const Shape *row = &table->first_row;

    if (table->skips_labels && table->options.header == UNSTATED && line->filled == 1 &&
        line->margin == row->margin && line->cells >= row->width && table->wide.width == row->width)
        refuse_line(table->text->check, line->line,
                    "the cells beside the label are empty: write 0 or nan in them, or add "
                    ":header=yes to the path if the line is part of the header");
}

static void check_decimals(const Table *table)
{
    Check *check = table->text->check;
    const Sample *comma = &table->comma;
    const Sample *point = &table->point;
    const Sample *unusual = table->separator == ';' ? point : comma;
    const bool may_be_one_column = table->separator == ',' && table->first_row.cells == 2 &&
                                   table->columns == 2 && !table->has_clear_columns &&
                                   fit_of(table) != FULL && fit_of(table) != EMPTY_CORNER;

    if (comma->line && point->line)
        refuse(check, FLA_MALFORMED_FILE,
               "line %lu has %s and line %lu has %s, so one mark may separate thousands: add "
               ":decimal=comma or :decimal=point to the path",
               comma->line, comma->text.text, point->line, point->text.text);
    if (unusual->line && !table->has_clear_decimal)
        refuse_line(check, unusual->line,
                    "%s could have decimals or a thousands separator: add :decimal=comma or "
                    ":decimal=point to the path",
                    unusual->text.text);
    if (table->has_bare_comma && table->columns == 1 && !table->skips_labels)
        refuse_line(check, comma->line,
                    "%s could be one number or two: add :decimal=comma to the path, or give every "
                    "row the same number of cells",
                    comma->text.text);
    if (may_be_one_column && (table->rows > 2 || table->whole_numbers < 2 * table->rows ||
                              table->has_leading_zero || table->above.is_quoted))
        refuse(check, FLA_MALFORMED_FILE,
               "this could be two columns, or one with commas in its numbers: add :decimal=point "
               "to the path for two, or :decimal=comma for one with decimal commas, or save one "
               "with no thousands separators");
}

/* A pandas frame may have several columns of labels, and then has no headings above them. */
static bool may_have_more_labels(const Table *table)
{
    const Shape *header = &table->above;
    const Shape *row = &table->first_row;

    return (counts(table->first_column) && table->rows > 1 && table->rows + 1 == table->columns) ||
           (!table->first_column.has_other && table->columns > 1 && header->width == row->width &&
            header->margin > row->margin + 1);
}

Entries settle_layout(const Table *table)
{
    Check *check = table->text->check;
    const TableOptions options = table->options;
    const Fit fit = fit_of(table);
    const bool drops_column = has_row_numbers(table);
    const bool has_labels = table->skips_labels || drops_column;
    const bool is_only_quoted = table->above.is_quoted && !table->first_row.is_quoted;
    const bool has_header = fit == FULL ? drops_column || is_only_quoted || table->above.names_index
                                        : fit != NO_FIT && has_labels;

    check_doubtful_line(table, has_header);
    check_margins(table);
    check_lone_label(table);
    if (options.decimal_comma == UNSTATED)
        check_decimals(table);
    if (options.header == UNSTATED && fit != FULL && !has_header && may_have_column_numbers(table))
        refuse_line(check, table->first_row.line,
                    "the row could hold entries, or be a header that numbers the columns: add "
                    ":header=no to the path to keep it, or :header=yes to skip it");
    if (options.labels == UNSTATED && !has_labels && may_have_row_numbers(table))
        refuse(check, FLA_MALFORMED_FILE,
               "the first column could hold entries, or labels that number the rows: add "
               ":labels=no to the path to keep it, or :labels=yes to skip it");
    if (options.labels == UNSTATED && table->skips_labels && may_have_more_labels(table))
        refuse(check, FLA_MALFORMED_FILE,
               "the column after the labels could number the rows too: remove it, or add "
               ":labels=yes to the path to keep it as entries");

    Entries entries = {drops_column, table->rows, table->columns - drops_column};

    settle_totals(table, &entries);
    return entries;
}
