#include "io/text.h"

#include <ctype.h>

#include "base/memory.h"
#include "io/libarchive.h"

enum {
    BUFFER_BYTES = 1 << 16,
    COMMENT_KEPT = 1 << 10,
    LOOKAHEAD = 16 /* bytes that tell whether a comment starts */
};

static const char byte_order_mark[] = "\xEF\xBB\xBF";

void refuse_line(Check *check, dim_t line, const char *format, ...)
{
    char cause[400];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    refuse(check, FLA_MALFORMED_FILE, "line %lu: %s", line, cause);
}

bool is_spreadsheet_error(const char *text)
{
    size_t length = 1;

    if (text[0] != '#')
        return false;
    if (strncmp(text, "#N/A", 4) == 0 || strncmp(text, "#NV", 3) == 0)
        return !isalnum((unsigned char)text[text[2] == '/' ? 4 : 3]);
    while (length < LOOKAHEAD - 1 && text[length] &&
           (isupper((unsigned char)text[length]) || strchr("/0", text[length])))
        length++;
    return length > 3 && (text[length] == '!' || text[length] == '?');
}

/* The buffer holds the file's first bytes. */
static void refuse_as_binary(const Text *text)
{
    const char *start = text->buffer;
    const bool has_mark = strncmp(start, "\xFF\xFE", 2) == 0 || strncmp(start, "\xFE\xFF", 2) == 0;
    const bool alternates = text->end >= 6 && !start[0] != !start[1] && !start[0] == !start[2] &&
                            !start[1] == !start[3] && !start[0] == !start[4] &&
                            !start[1] == !start[5];

    if (strncmp(start, "MATLAB", 6) == 0 || strncmp(start, "Octave-", 7) == 0)
        refuse(text->check, FLA_MALFORMED_FILE,
               "this is a binary file of MATLAB's or Octave's: save the matrix there as text, with "
               "save -ascii -double A.txt A, or convert it with scipy.io.loadmat and numpy.save");
    else if (strncmp(start, "\x1F\x8B", 2) == 0)
        refuse(text->check, FLA_MALFORMED_FILE,
               "this is a gzip file inside an archive: unpack the archive, and give that file");
    else if (has_mark || alternates)
        refuse(text->check, FLA_MALFORMED_FILE,
               "the text is in UTF-16: save it as UTF-8, or convert it with iconv -f UTF-16");
    else
        refuse(text->check, FLA_MALFORMED_FILE,
               "this is neither text nor a .npy file: %ssave the matrix as .csv, .mtx or .npy",
               libarchive() ? ""
                            : "if it is an .npz, an archive or compressed, install libarchive "
                              "(libarchive13 on Debian and Ubuntu), and otherwise ");
}

/* Makes sure that the buffer has a byte to take, unless the file has ended. */
static bool fill(Text *text)
{
    const bool is_first = !text->buffer;

    if (text->next < text->end)
        return true;
    if (is_first)
        text->buffer = allocate_zeros(text->check, BUFFER_BYTES + 1, 1, "a buffer");
    if (failed(text->check))
        return false;
    text->end = fread(text->buffer, 1, BUFFER_BYTES, text->input);
    text->buffer[text->end] = '\0';
    text->next = is_first && strncmp(text->buffer, byte_order_mark, 3) == 0 ? 3 : 0;
    if (is_first && strlen(text->buffer) < min_dim(text->end, 160))
        refuse_as_binary(text);
    return text->next < text->end && !failed(text->check);
}

/* The search for a line's comment, which goes on as the line grows. */
typedef struct Scan {
    size_t position;
    bool found, is_alone, in_quotes;
} Scan;

/* After a number a comment needs a space before it. "50 %" is a percentage, and no comment. */
static bool starts_comment(const char *line, size_t at, bool *is_alone)
{
    size_t before = at;

    while (before > 0 && isblank((unsigned char)line[before - 1]))
        before--;
    *is_alone = before == 0;
    if (is_spreadsheet_error(line + at))
        return false;
    if (before == 0)
        return true;
    return before < at && isdigit((unsigned char)line[before - 1]) &&
           (line[at] == '#' || isalpha((unsigned char)line[at + 1 + (line[at + 1] == ' ')]));
}

static void scan_for_comment(const char *line, size_t limit, Scan *scan)
{
    while (!scan->found) {
        scan->position += strcspn(line + scan->position, "#%\"");
        if (scan->position >= limit)
            return;
        if (line[scan->position] == '"')
            scan->in_quotes = !scan->in_quotes;
        else if (!scan->in_quotes)
            scan->found = starts_comment(line, scan->position, &scan->is_alone);
        scan->position += !scan->found;
    }
}

static void extend_line(Text *text, const char *more, size_t count, Scan *scan)
{
    Array *bytes = &text->bytes;

    if (scan->found && bytes->count >= scan->position + COMMENT_KEPT)
        return;
    if (!array_reserve(bytes, count + 1, 1)) {
        refuse(text->check, FLA_OUT_OF_MEMORY, "line %lu: no memory to read it", text->number);
        return;
    }
    text->line = bytes->items;
    memcpy(text->line + bytes->count, more, count);
    bytes->count += count;
    text->line[bytes->count] = '\0';
    if (!text->is_whole && bytes->count > LOOKAHEAD)
        scan_for_comment(text->line, bytes->count - LOOKAHEAD, scan);
    if ((scan->found ? scan->position : bytes->count) > LONGEST_LINE)
        refuse_line(text->check, text->number,
                    "it is longer than the limit of %d MiB: save so wide a matrix as .npy",
                    LONGEST_LINE >> 20);
}

static bool read_line(Text *text)
{
    Scan scan = {0};

    if (text->follows_cr && fill(text) && text->buffer[text->next] == '\n')
        text->next++;
    text->follows_cr = false;
    if (!fill(text))
        return false;
    text->number++;
    text->bytes.count = 0;
    do {
        const char *start = text->buffer + text->next;
        const size_t count = strcspn(start, "\r\n");

        text->is_whole = text->next + count < text->end;
        text->follows_cr = start[count] == '\r';
        text->next += count + text->is_whole;
        if (text->is_whole && start[count] == '\0')
            refuse_line(text->check, text->number,
                        "there is a zero byte, so this is not plain text");
        extend_line(text, start, count, &scan);
    } while (!text->is_whole && fill(text));
    if (failed(text->check))
        return false;
    scan_for_comment(text->line, text->bytes.count, &scan);
    text->is_comment = scan.found && scan.is_alone;
    text->comment = scan.found ? text->line + scan.position + 1 : NULL;
    if (scan.found)
        text->line[min_dim(scan.position + COMMENT_KEPT, text->bytes.count)] = '\0';
    if (scan.found && !scan.is_alone)
        text->line[scan.position] = '\0';
    return true;
}

bool next_line(Text *text)
{
    while (!failed(text->check) && read_line(text)) {
        const char *c = text->line;

        /* DOS ended a file with Ctrl-Z. */
        while (isspace((unsigned char)*c) || *c == '\x1A')
            c++;
        if (*c)
            return true;
    }
    return false;
}

void text_free(Text *text)
{
    free(text->bytes.items);
    free(text->buffer);
}
