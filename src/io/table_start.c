/* The start of a table: a title and a header, and then the first row. */
#include <ctype.h>

#include "io/table.h"

enum {
    NO_ROW = -1
};

/* A line under each separator, since the table's own is not yet known. */
typedef struct Line {
    Shape shapes[SEPARATORS];
    int best; /* the separator that makes it a row, or NO_ROW */
} Line;

void extend_numbering(Numbering *numbering, const Cell *cell)
{
    const double value = cell->value.real;

    numbering->has_other |= cell->kind != NUMBER || !cell->is_digits || signbit(value);
    numbering->is_broken |=
        numbering->has_other || (numbering->count > 0 && value <= numbering->last);
    if (numbering->count++ == 0)
        numbering->first = value;
    numbering->last = value;
}

bool is_empty_row(const char *line)
{
    return line[strspn(line, "\t;|, \"")] == '\0' && strpbrk(line, "\t;|,");
}

static bool names_index(const Cell *cell)
{
    static const char *const names[] = {"id", "index", "idx", "Unnamed: 0", "no.", "nr", NULL};

    return cell_is_one_of(cell, names);
}

/* No number has so many letters in a row, but for "infinity". */
static bool has_long_word(const Cell *cell)
{
    size_t letters = 0;

    for (size_t k = 0; k < cell->length && letters < 4; k++)
        letters = isalpha((unsigned char)cell->text[k]) ? letters + 1 : 0;
    return letters == 4 && cell->kind != NUMBER;
}

static Shape shape_of(const Table *table, char separator)
{
    const char *line = table->text->line;
    Splitter splitter = {line, separator, table->options.decimal_comma};
    Shape shape = {.line = table->text->number};
    Numbering others = {0};
    Cell first = {0};
    Cell odd = {.text = ""};
    Cell cell;
    bool has_text = false;

    for (; next_cell(&splitter, &cell); shape.cells++) {
        if (cell.kind == EMPTY)
            continue;
        if (shape.filled++ == 0) {
            first = cell;
            shape.margin = shape.cells;
        } else {
            extend_numbering(&others, &cell);
            if (cell.kind != NUMBER && !has_text && odd.kind != BROKEN)
                odd = cell;
            has_text |= cell.kind != NUMBER;
        }
        if (cell.kind != NUMBER && shape.filled == 1)
            odd = cell;
        extend_numbering(&shape.numbering, &cell);
        shape.numeric += cell.kind != WORD;
        shape.last_numbers = cell.kind == NUMBER ? shape.last_numbers + 1 : 0;
        shape.width = shape.cells + 1;
        shape.is_quoted = cell.is_quoted;
        shape.ends_with_totals = shape.filled > 1 && cell.kind == WORD && names_totals(&cell);
    }
    shape.first = first.kind;
    shape.has_label = first.kind != NUMBER || (first.is_quoted && !shape.is_quoted && !first.mark);
    shape.is_row = !has_text && shape.filled > shape.has_label;
    shape.is_phrase = shape.filled == 1 && has_long_word(&first);
    shape.starts_whole = first.is_digits;
    shape.names_index = names_index(&first);
    shape.numbering = shape.has_label ? others : shape.numbering;
    shape.complaint = complaint_about(&odd);
    if (shape.filled == 0) /* It is "", which pandas writes for a missing number. */
        shape.numeric = 1;
    return shape;
}

/* Spaces in a line that has tabs are more likely inside its cells than between them. */
static bool may_separate(const Table *table, char separator)
{
    const char *line = table->text->line;
    const char *tab = strchr(line + strspn(line, " \t"), '\t');

    if (separator == ' ')
        return !tab || tab[strspn(tab, " \t")] == '\0';
    return strchr(line, separator) && (separator != ',' || table->options.decimal_comma != YES);
}

static bool is_better(const Shape *a, const Shape *b)
{
    return (a->first == NUMBER) != (b->first == NUMBER) ? a->first == NUMBER
                                                        : a->filled > b->filled;
}

static void examine(const Table *table, Line *line)
{
    line->best = NO_ROW;
    for (int k = 0; k < SEPARATORS; k++) {
        const Shape *shape = &line->shapes[k];

        line->shapes[k] = shape_of(table, separators[k]);
        if (shape->is_row && may_separate(table, separators[k]) &&
            (line->best == NO_ROW || is_better(shape, &line->shapes[line->best])))
            line->best = k;
    }
}

/* Whether a line that could be the first row is rather a title or a header, given the next. */
static bool is_heading(const Table *table, const Line *above, const Line *line, const Line *next)
{
    const Shape *before = &above->shapes[line->best];
    const Shape *row = &line->shapes[line->best];
    const Shape *after = &next->shapes[line->best];
    const bool are_alike = next->best == line->best;
    const bool is_continued = are_alike && row->width == after->width;
    const bool lacks_corner = are_alike && row->width + 1 == after->width && !row->has_label;
    const bool may_follow_header =
        before->width == row->width ||
        (before->width + 1 == row->width &&
         (before->is_row || row->has_label || !increases(row->numbering)));

    if (table->options.header == NO)
        return row->has_label && !is_continued;
    if (table->options.header == YES && !may_follow_header)
        return true;
    if (row->has_label && !(are_alike && after->has_label))
        return !(is_continued && may_follow_header && before->filled > 0);
    if (lacks_corner && row->width > 1 && counts(row->numbering) && row->numbering.first == 0)
        return true;
    return row->margin > after->margin || (lacks_corner && after->has_label) ||
           (are_alike && row->is_quoted && !after->is_quoted && increases(row->numbering));
}

/* The lines before the first row. */
typedef struct Preamble {
    Line above, doubtful, wide;
} Preamble;

static void pass_over(Preamble *preamble, const Line *line)
{
    preamble->above = *line;
    for (int k = 0; k < SEPARATORS; k++) {
        Shape *doubtful = &preamble->doubtful.shapes[k];
        const bool is_repeated = doubtful->line && doubtful->width == line->shapes[k].width;

        if (line->shapes[k].filled > 1)
            preamble->wide.shapes[k] = line->shapes[k];
        if (line->shapes[k].numeric > 0) {
            *doubtful = line->shapes[k];
            doubtful->is_repeated = is_repeated;
        }
    }
}

/* Its second line counts lines, and its third gives a type such as RSA and three or four sizes. */
static bool is_rutherford_boeing(const Text *text, const Line *second, const Line *third)
{
    const char *type = text->line;
    const Shape *lines = &second->shapes[SPACES];
    const Shape *sizes = &third->shapes[SPACES];

    return lines->line == 2 && lines->is_row && !lines->has_label && lines->width >= 4 &&
           sizes->line == 3 && sizes->is_row && sizes->width >= 4 && strlen(type) > 3 &&
           strchr("rcipqRCIPQ", type[0]) && strchr("suhzrSUHZR", type[1]) &&
           strchr("aeAE", type[2]) && type[3] == ' ';
}

static void refuse_without_rows(Check *check, const Preamble *preamble)
{
    const Shape *best = &preamble->doubtful.shapes[0];

    for (int k = 1; k < SEPARATORS && best->numeric < 2; k++) {
        const Shape *shape = &preamble->doubtful.shapes[k];

        if (shape->numeric > best->numeric && !(shape->is_row && !shape->has_label))
            best = shape;
    }
    if (best->line)
        refuse_line(check, best->line, "%s%s", best->complaint.text,
                    best->numeric + (best->first == WORD) < best->filled
                        ? "; only the first column may hold text"
                        : "");
    refuse(check, FLA_MALFORMED_FILE,
           "no line is a row of numbers: this is not a table, a Matrix Market file or a .npy file");
}

char *find_first_row(Table *table, bool *has_more)
{
    Text *text = table->text;
    Preamble preamble = {0};
    Line candidate = {0};
    Line next;
    char *copy = NULL;

    for (*has_more = true; *has_more; *has_more = next_line(text)) {
        note_comment(table);
        if (text->is_comment || is_empty_row(text->line))
            continue;
        examine(table, &next);
        if (copy && is_rutherford_boeing(text, &candidate, &next))
            refuse(text->check, FLA_MALFORMED_FILE,
                   "this is a Rutherford-Boeing or Harwell-Boeing file: download the matrix in "
                   "Matrix Market format, or convert it with scipy.io.hb_read and mmwrite");
        if (copy && !is_heading(table, &preamble.above, &candidate, &next))
            break;
        if (copy)
            pass_over(&preamble, &candidate);
        free(copy);
        candidate = next;
        copy = next.best == NO_ROW ? NULL : strdup(text->line);
        if (next.best == NO_ROW)
            pass_over(&preamble, &next);
        else if (!copy)
            refuse(text->check, FLA_OUT_OF_MEMORY, "line %lu: no memory to read it", text->number);
    }
    if (!copy || failed(text->check)) {
        refuse_without_rows(text->check, &preamble);
        free(copy);
        return NULL;
    }
    table->separator = separators[candidate.best];
    table->first_row = candidate.shapes[candidate.best];
    table->doubtful = preamble.doubtful.shapes[candidate.best];
    table->wide = preamble.wide.shapes[candidate.best];
    if (table->options.header != NO)
        table->above = preamble.above.shapes[candidate.best];
    return copy;
}
