/* The rows of a table, and the matrix that they make. */
#include "io/table.h"

#include "io/formats.h"

enum {
    STRIP = 64
};

typedef struct Row {
    const char *line;
    dim_t number;
    bool is_current; /* It is the text's current line, or was its last. */
} Row;

static void refuse_cell(const Table *table, dim_t line, dim_t column, const Cell *cell,
                        const char *cure)
{
    refuse(table->text->check, FLA_MALFORMED_FILE, "line %lu, column %lu: %s%s", line, column + 1,
           complaint_about(cell).text, cure);
}

static Cell first_cell(const char *line, char separator)
{
    Cell cell = {0};

    next_cell(&(Splitter){line, separator, UNSTATED}, &cell);
    return cell;
}

static void refuse_as_ragged(const Table *table, Row row, dim_t width)
{
    const Shape *first = &table->first_row;
    const char *other_cure = "";

    if (width == 1 && first_cell(row.line, table->separator).kind == WORD)
        other_cure = ", or start the line with # if it is a note";
    else if (table->separator == ',' && width + first->width == 3)
        other_cure = ", or add :decimal=comma to the path if those are decimal commas";
    else if (table->rows == 1 && width > first->width)
        other_cure = ", or add :header=yes to the path if the first is a header";
    else if (row.is_current && !table->text->is_whole && width < first->width)
        other_cure = ", or copy the file again if it is cut off";
    refuse_line(table->text->check, row.number,
                "the row has %lu cell%s, but line %lu has %lu: give every row the same number%s",
                width, width == 1 ? "" : "s", first->line, first->width, other_cure);
}

static void note_decimals(Table *table, Row row, const Cell *cell)
{
    Sample *sample = cell->mark == ',' ? &table->comma : &table->point;

    table->whole_numbers += cell->is_digits;
    if (!cell->mark)
        return;
    if (!sample->line)
        *sample = (Sample){row.number, excerpt_of(cell->text, cell->length)};
    table->has_clear_decimal |= !cell->may_be_grouped;
    table->has_bare_comma |= cell->mark == ',' && !cell->is_quoted;
}

static void note_second_cell(Table *table, Row row, const Cell *cell)
{
    if (!table->has_clear_columns)
        table->has_clear_columns = first_cell(row.line, '\t').kind != NUMBER;
    table->has_leading_zero |= cell->text[0] == '0' && cell->length > 1;
}

static void store(Table *table, const Cell *cell)
{
    Check *check = table->text->check;

    append_checked(check, &table->real, &cell->value.real, sizeof(double));
    while ((cell->is_complex || table->imag.count > 0) && table->imag.count < table->real.count &&
           !failed(check)) {
        const bool is_last = table->imag.count + 1 == table->real.count;

        append_checked(check, &table->imag, is_last ? &cell->value.imag : &zero.imag,
                       sizeof(double));
    }
}

static void take_number(Table *table, Row row, dim_t column, const Cell *cell)
{
    const dim_t stored = column - table->first_row.margin - table->skips_labels;

    if (cell->kind != NUMBER) {
        const char *cure = "";

        if (stored == 0 && cell->kind == WORD && table->columns > 1)
            cure = ": remove the line, or add :labels=yes to the path if the column holds labels";
        else if (table->rows == 1 && table->first_row.width == 1 && cell->kind == BROKEN)
            cure = "; if the number above it is a title, add :header=yes to the path";
        refuse_cell(table, row.number, column, cell, cure);
        return;
    }
    if (stored == 0)
        extend_numbering(&table->first_column, cell);
    if (stored == 1)
        note_second_cell(table, row, cell);
    note_decimals(table, row, cell);

    /* A column of indices is not in the format of the others. */
    if (stored > 0 || !cell->is_digits || table->columns == 1)
        check_not_cut(&table->format, table->text, cell->text, cell->length,
                      row.is_current && cell->text[cell->length] == '\0');
    store(table, cell);
}

/* Unless the labels are beyond doubt, each must be as unlike a number as the first is. */
static void take_label(Table *table, Row row, dim_t column, const Cell *cell)
{
    const Shape *first = &table->first_row;

    table->ends_with_totals = names_totals(cell);
    if (allows_any_label(table) || cell->kind == WORD || (cell->is_quoted && cell->kind != BROKEN))
        return;
    if (cell->kind == NUMBER)
        refuse_line(table->text->check, first->line,
                    "%s, but line %lu starts with one: add :labels=yes to the path if the column "
                    "holds labels",
                    first->first == NUMBER ? "the first number is in quotes, as a label would be"
                                           : first->complaint.text,
                    row.number);
    else
        refuse_cell(table, row.number, column, cell,
                    "; add :labels=yes to the path if the column holds labels");
}

static void take_row(Table *table, Row row)
{
    const Shape *first = &table->first_row;
    Splitter splitter = {row.line, table->separator, table->options.decimal_comma};
    dim_t column = 0;
    dim_t width = 0;
    Cell cell;

    for (; next_cell(&splitter, &cell) && !failed(table->text->check); column++) {
        const bool is_outside = column < first->margin || column >= first->width;

        if (cell.kind != EMPTY)
            width = column + 1;
        if (is_outside && cell.kind != EMPTY && column < first->cells)
            refuse_cell(table, first->line, column, &(Cell){.text = ""}, "");
        else if (column == first->margin && table->skips_labels)
            take_label(table, row, column, &cell);
        else if (!is_outside)
            take_number(table, row, column, &cell);
    }
    if (column < first->width || width > first->width)
        refuse_as_ragged(table, row, width);
    table->rows++;
}

static FLA_Obj to_matrix(Table *table, Entries entries)
{
    Check *check = table->text->check;
    const dim_t parts = table->imag.count > 0 ? 2 : 1;
    const dim_t m = entries.m;
    const dim_t n = entries.n;
    const FLA_Obj A = create_zeros(check, parts == 2 ? FLA_DOUBLE_COMPLEX : FLA_DOUBLE, m, n);

    for (dim_t part = 0; part < parts && !failed(check); part++) {
        const double *from = (part == 0 ? table->real : table->imag).items;
        double *to = tile_address(tile_of(A));

        /* A strip of rows at a time stays in the cache. */
        for (dim_t top = 0; top < m; top += STRIP) {
            for (dim_t j = 0; j < n; j++) {
                for (dim_t i = top; i < min_dim(top + STRIP, m); i++)
                    to[(i + j * m) * parts + part] =
                        from[i * table->columns + j + entries.first_column];
            }
        }
    }
    return A;
}

FLA_Obj read_table(Text *text, TableOptions options)
{
    Table table = {text, .options = options};
    bool has_more = false;
    char *first = find_first_row(&table, &has_more);
    FLA_Obj A = {0};

    if (!first)
        return A;
    table.skips_labels = starts_with_labels(&table);
    table.columns = table.first_row.width - table.first_row.margin - table.skips_labels;
    if (table.columns == 0)
        refuse(text->check, FLA_MALFORMED_FILE, "the table has no column beside its labels");
    check_commented_row(&table);
    take_row(&table,
             (Row){first, table.first_row.line, !has_more && text->number == table.first_row.line});
    free(first);
    for (; has_more; has_more = next_line(text)) {
        note_comment(&table);
        check_commented_row(&table);
        if (!text->is_comment && !is_empty_row(text->line))
            take_row(&table, (Row){text->line, text->number, true});
    }
    if (!failed(text->check))
        A = to_matrix(&table, settle_layout(&table));
    free(table.real.items);
    free(table.imag.items);
    return A;
}
