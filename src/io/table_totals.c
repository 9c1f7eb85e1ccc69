/* A last row or column of totals, as a spreadsheet or a pivot table has. */
#include "io/table.h"

enum {
    FEWEST_TERMS = 3 /* A sum of two may be chance. */
};

bool names_totals(const Cell *cell)
{
    static const char *const names[] = {"total", "totals", "total:", "grand total",
                                        "sum",   "all",    NULL};

    return cell_is_one_of(cell, names);
}

/* The rows, or the columns. */
typedef struct Lines {
    dim_t count, stride;
} Lines;

/*
 * Whether the last of the lines is the sum of the others. Without labels that is a sign of totals
 * only below a header, and not in a square matrix or in whole numbers such as a network's.
 */
static bool adds_up(const Table *table, const double *numbers, Lines lines, Lines cells)
{
    bool has_fraction = false;

    if (lines.count <= FEWEST_TERMS || cells.count < 2 || table->imag.count > 0)
        return false;
    for (dim_t j = 0; j < cells.count; j++) {
        const double *cell = numbers + j * cells.stride;
        const double last = cell[(lines.count - 1) * lines.stride];
        double sum = 0;
        double size = 0;

        for (dim_t i = 0; i + 1 < lines.count; i++) {
            sum += cell[i * lines.stride];
            size += fabs(cell[i * lines.stride]);
        }
        if (!isfinite(size) || !(fabs(sum - last) <= 1e-9 * size))
            return false;
        has_fraction |= last != floor(last);
    }
    return table->skips_labels || (table->above.line && has_fraction && lines.count != cells.count);
}

void settle_totals(const Table *table, Entries *entries)
{
    const Answer answer = table->options.totals;

    if (answer == NO || failed(table->text->check))
        return;

    const double *numbers = (const double *)table->real.items + entries->first_column;
    const Lines rows = {entries->m, table->columns};
    const Lines columns = {entries->n, 1};
    const bool is_headed =
        table->above.ends_with_totals && table->above.width + 1 >= table->first_row.width;
    const bool has_row =
        rows.count > 1 && (table->ends_with_totals || adds_up(table, numbers, rows, columns));
    const bool has_column =
        columns.count > 1 && (is_headed || adds_up(table, numbers, columns, rows));

    if (answer == YES && rows.count == 1 && !has_column) {
        refuse(table->text->check, FLA_MALFORMED_FILE, "the table has no row beside its totals");
    } else if (answer == YES) {
        entries->m -= has_row || !has_column;
        entries->n -= has_column;
    } else if (has_row || has_column) {
        refuse(table->text->check, FLA_MALFORMED_FILE,
               "the last %s could hold entries, or totals: add :totals=no to the path for entries, "
               "or :totals=yes to skip totals",
               has_row ? (has_column ? "row and column" : "row") : "column");
    }
}
