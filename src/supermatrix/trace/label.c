#include "supermatrix/trace/label.h"

enum {
    LETTERS = 26,
    LONGEST_DOT_NAME = 256 /* in bytes; Graphviz refuses a string of 16384, escapes included */
};

static void add_blocks(Label *label, const Task *task, bool written)
{
    for (unsigned k = 0; k < task->kernel->operands; k++) {
        const Block *block = task->accesses[task->operands[k].access].block;

        if (task->operands[k].writes == written)
            label->blocks[label->block_count++] = block->name;
    }
}

Label label_of(const Task *task)
{
    Label label = {.name = task->kernel->name};

    add_blocks(&label, task, false);
    label.input_count = label.block_count;
    add_blocks(&label, task, true);
    return label;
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

/* The matrices are A to Z, then A1 to Z1, and so on. */
static void print_block(FILE *file, BlockName name)
{
    fputc('A' + (int)(name.matrix % LETTERS), file);
    if (name.matrix >= LETTERS)
        fprintf(file, "%u", name.matrix / LETTERS);
    fprintf(file, "(%u,%u)", name.row, name.column);
}

void print_title(FILE *file, Syntax syntax, const Label *label)
{
    print_escaped(file, syntax, label->name);
    for (unsigned k = label->input_count; k < label->block_count; k++) {
        fputc(' ', file);
        print_block(file, label->blocks[k]);
    }
}

void print_inputs(FILE *file, const Label *label)
{
    for (unsigned k = 0; k < label->input_count; k++) {
        if (k > 0)
            fputc(' ', file);
        print_block(file, label->blocks[k]);
    }
}
