#include "supermatrix/trace/label.h"

enum {
    LETTERS = 26,
    LONGEST_DOT_NAME = 256 /* in bytes; Graphviz refuses a string of 16384, escapes included */
};

bool label_task(Label *label, Array *operands, const Task *task)
{
    *label = (Label){task->kernel->name, operands->count, task->kernel->operands};
    for (unsigned k = 0; k < task->kernel->operands; k++) {
        const Operand operand = task->operands[k];
        const BlockRange range = {task->accesses[operand.first].block->name,
                                  task->accesses[operand.last].block->name, operand.writes};

        if (!ARRAY_APPEND(operands, range))
            return false;
    }
    return true;
}

bool label_copy(Label *label, Array *operands, const char *name, const Block *block)
{
    const BlockRange range = {block->name, block->name, true};

    *label = (Label){name, operands->count, 1};
    return ARRAY_APPEND(operands, range);
}

/* The bytes of the printable UTF-8 character that the text starts with, or 0 if there is none. */
static size_t character_length(const unsigned char *text)
{
    static const unsigned smallest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};

    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;

    const size_t length = 2 + (size_t)(text[0] >= 0xe0) + (size_t)(text[0] >= 0xf0);
    unsigned code = text[0] & 0x7fU >> length;

    for (size_t k = 1; k < length; k++) {
        if ((text[k] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[k] & 0x3fU);
    }

    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    const bool is_in_xml = !is_surrogate && code != 0xfffe && code != 0xffff;

    return code >= smallest[length] && code <= 0x10ffff && is_in_xml ? length : 0;
}

void print_escaped(FILE *file, Syntax syntax, const char *text)
{
    for (const char *start = text; *text;) {
        const size_t length = character_length((const unsigned char *)text);

        if (syntax == DOT_STRING && text - start >= LONGEST_DOT_NAME) {
            fputs("...", file);
            return;
        }
        if (length == 0)
            fputc('?', file);
        else if (syntax != PLAIN_TEXT && (*text == '"' || *text == '\\'))
            fprintf(file, "\\%c", *text);
        else if (syntax == DOT_STRING && *text == '&')
            fputs("&amp;", file); /* Graphviz reads entities in any label */
        else
            fwrite(text, 1, length, file);
        text += max_dim(length, 1);
    }
}

static void print_indices(FILE *file, char before, unsigned first, unsigned last)
{
    fprintf(file, "%c%u", before, first);
    if (last != first)
        fprintf(file, ":%u", last);
}

/* The matrices are A to Z, then A1 to Z1, and so on. */
static void print_range(FILE *file, const BlockRange *range)
{
    fputc('A' + (int)(range->first.matrix % LETTERS), file);
    if (range->first.matrix >= LETTERS)
        fprintf(file, "%u", range->first.matrix / LETTERS);
    print_indices(file, '(', range->first.row, range->last.row);
    print_indices(file, ',', range->first.column, range->last.column);
    fputc(')', file);
}

static void print_operands(FILE *file, const char *prefix, const Label *label,
                           const Array *operands, bool written)
{
    const BlockRange *ranges = operands->items;

    for (size_t k = label->first_operand; k < label->first_operand + label->operand_count; k++) {
        if (ranges[k].is_written != written)
            continue;
        fputs(prefix, file);
        print_range(file, &ranges[k]);
        prefix = " ";
    }
}

void print_title(FILE *file, Syntax syntax, const Label *label, const Array *operands)
{
    print_escaped(file, syntax, label->name);
    print_operands(file, " ", label, operands, true);
}

void print_inputs(FILE *file, const char *prefix, const Label *label, const Array *operands)
{
    print_operands(file, prefix, label, operands, false);
}
