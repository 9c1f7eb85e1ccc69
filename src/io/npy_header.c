/* The start of a .npy file: a magic string, a version, and a Python dictionary. */
#include <ctype.h>

#include "io/excerpt.h"
#include "io/formats.h"

enum {
    MAGIC_BYTES = sizeof NPY_MAGIC - 1,
    LONGEST_DICTIONARY = 1 << 16,
    ALIGNMENT = 64 /* of the data in the file */
};

static const char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

/* Moves past spaces, and past `expected` if that comes next. */
static bool take(const char **text, const char *expected)
{
    *text += strspn(*text, " \t\r\n");
    if (strncmp(*text, expected, strlen(expected)) != 0)
        return false;
    *text += strlen(expected);
    return true;
}

enum {
    STRING_BYTES = 32
};

static bool take_string(const char **text, char string[STRING_BYTES])
{
    if (!take(text, "'") && !take(text, "\""))
        return false;

    const char *end = strchr(*text, (*text)[-1]);

    if (!end || end - *text >= STRING_BYTES)
        return false;
    snprintf(string, STRING_BYTES, "%.*s", (int)(end - *text), *text);
    *text = end + 1;
    return true;
}

static bool is_numeric(char kind, size_t size)
{
    const bool is_word = size == 1 || size == 2 || size == 4 || size == 8;

    switch (kind) {
    case 'b':
        return size == 1;
    case 'i':
    case 'u':
        return is_word;
    case 'f':
        return (is_word && size > 1) || size == sizeof(long double);
    case 'c':
        return size == sizeof(scomplex) || size == sizeof(dcomplex) ||
               size == 2 * sizeof(long double);
    default:
        return false;
    }
}

static bool take_type(Check *check, const char **text, NpyHeader *header)
{
    char name[STRING_BYTES] = "";
    char *end = NULL;

    if (take(text, "["))
        refuse(check, FLA_MALFORMED_FILE, "the array holds records, not numbers");
    if (!take_string(text, name))
        return false;

    const char *code = name + strspn(name, "<>|=");

    header->swapped = (name[0] == '<' || name[0] == '>') && name[0] != native_order;
    header->kind = code[0];
    header->size = strtoul(code + (code[0] != '\0'), &end, 10);
    if (*end != '\0' || !(is_numeric(header->kind, header->size) || is_text(*header)))
        refuse(check, FLA_MALFORMED_FILE,
               "the array's type is \"%s\", which is not Boolean, integer, real or complex%s",
               excerpt(name).text,
               code[0] == 'O' ? ": save a sparse matrix with scipy.sparse.save_npz" : "");
    return true;
}

static bool take_order(Check *check, const char **text, NpyHeader *header)
{
    (void)check;
    header->fortran_order = take(text, "True");
    return header->fortran_order || take(text, "False");
}

static bool take_shape(Check *check, const char **text, NpyHeader *header)
{
    (void)check;
    if (!take(text, "("))
        return false;
    for (header->rank = 0; !take(text, ")"); header->rank++) {
        char *end = NULL;

        if (!isdigit((unsigned char)**text))
            return false;
        header->shape[header->rank < 2 ? header->rank : 2] = strtoul(*text, &end, 10);
        *text = end;
        take(text, "L"); /* Python 2's long integers */
        if (!take(text, ",") && **text != ')')
            return false;
    }
    return true;
}

/* Each of the three keys must come once, in any order. On failure the text is left at the fault. */
static bool take_dictionary(Check *check, const char **text, NpyHeader *header)
{
    struct {
        const char *key;
        bool (*take_value)(Check *check, const char **text, NpyHeader *header);
    } wanted[] = {{"descr", take_type}, {"fortran_order", take_order}, {"shape", take_shape}};

    if (!take(text, "{"))
        return false;
    for (size_t left = sizeof wanted / sizeof wanted[0]; left > 0; left--) {
        char key[STRING_BYTES];
        size_t k = 0;

        if (!take_string(text, key))
            return false;
        while (k < left && strcmp(key, wanted[k].key) != 0)
            k++;
        if (k == left || !take(text, ":") || !wanted[k].take_value(check, text, header))
            return false;
        wanted[k] = wanted[left - 1];
        take(text, ",");
    }
    return take(text, "}");
}

static void read_exactly(Check *check, FILE *input, void *bytes, size_t count)
{
    if (!failed(check) && fread(bytes, 1, count, input) != count)
        refuse(check, FLA_MALFORMED_FILE, "the file ends inside its .npy header");
}

static size_t read_dictionary_length(Check *check, FILE *input)
{
    unsigned char start[MAGIC_BYTES + 2] = {0};
    unsigned char digits[4] = {0}; /* little-endian */
    size_t length = 0;

    read_exactly(check, input, start, sizeof start);

    const int version = start[MAGIC_BYTES];

    if (memcmp(start, NPY_MAGIC, MAGIC_BYTES) != 0)
        refuse(check, FLA_MALFORMED_FILE, "this is neither UTF-8 text nor a .npy file");
    if (version < 1 || version > 3)
        refuse(check, FLA_MALFORMED_FILE, "the .npy version is %d, not 1, 2 or 3", version);
    read_exactly(check, input, digits, version == 1 ? 2 : 4);
    for (size_t k = sizeof digits; k-- > 0;)
        length = length << CHAR_BIT | digits[k];
    if (length > LONGEST_DICTIONARY)
        refuse(check, FLA_MALFORMED_FILE, "a .npy header of %zu bytes is too long for a matrix",
               length);
    return length;
}

NpyHeader read_npy_header(Check *check, FILE *input)
{
    NpyHeader header = {.shape = {1, 1, 1}};
    const size_t length = read_dictionary_length(check, input);
    char *dictionary = failed(check) ? NULL : calloc(length + 1, 1);
    const char *text = dictionary;

    if (!dictionary) {
        refuse(check, FLA_OUT_OF_MEMORY, "no memory for the header");
        return header;
    }
    read_exactly(check, input, dictionary, length);
    if (!take_dictionary(check, &text, &header))
        refuse(check, FLA_MALFORMED_FILE, "the .npy header makes no sense from \"%s\" on",
               excerpt(text).text);
    free(dictionary);
    return header;
}

void write_npy_header(Output *output, NpyHeader header)
{
    enum {
        TOTAL = 2 * ALIGNMENT, /* enough for any shape */
        LENGTH = TOTAL - MAGIC_BYTES - 4
    };
    const unsigned char version_and_length[] = {1, 0, LENGTH, 0};
    char columns[32] = "";
    char dictionary[TOTAL];
    char padded[LENGTH + 1];

    if (header.rank == 2)
        snprintf(columns, sizeof columns, " %lu", header.shape[1]);
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (%lu,%.21s), }", native_order,
             header.kind, (int)header.size, header.fortran_order ? "True" : "False",
             header.shape[0], columns);
    snprintf(padded, sizeof padded, "%-*.*s\n", LENGTH - 1, LENGTH - 1, dictionary);
    output_write(output, NPY_MAGIC, MAGIC_BYTES);
    output_write(output, version_and_length, sizeof version_and_length);
    output_write(output, padded, LENGTH);
}
