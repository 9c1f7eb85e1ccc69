#include "bench/lists.h"

#include "cli/options.h"

void append(Text *text, const char *separator, const char *format, ...)
{
    Text more;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(more.chars, sizeof more.chars, format, arguments);
    va_end(arguments);

    const size_t used = strlen(text->chars);

    if (more.chars[0])
        snprintf(text->chars + used, sizeof text->chars - used, "%s%.*s", used ? separator : "",
                 (int)(sizeof text->chars - 1 - used), more.chars);
}

bool take_item(const char **list, char separator, Text *item)
{
    if (!*list)
        return false;

    const char *end = strchrnul(*list, separator);

    snprintf(item->chars, sizeof item->chars, "%.*s", (int)(end - *list), *list);
    *list = *end ? end + 1 : NULL;
    return true;
}

bool has_item(const char *list, const char *name)
{
    for (Text item; take_item(&list, ',', &item);) {
        if (strcmp(item.chars, name) == 0)
            return true;
    }
    return false;
}

bool has_value(const Values *values, dim_t value)
{
    for (unsigned k = 0; k < values->count; k++) {
        if (values->at[k] == value)
            return true;
    }
    return false;
}

bool add_value(Values *values, dim_t value)
{
    if (values->count == MAX_VALUES)
        return false;
    values->at[values->count++] = value;
    return true;
}

static bool add_doublings(Values *values, dim_t first, dim_t last, bool with_odd_ones)
{
    for (dim_t n = first; n < last; n *= 2) {
        const dim_t odd = (n + n / 2) | 1;

        if (!add_value(values, n) ||
            (with_odd_ones && n < odd && odd < min_dim(2 * n, last) && !add_value(values, odd)))
            return false;
    }
    return add_value(values, last);
}

bool add_range(Values *values, const char *text, dim_t largest, bool with_odd_ones)
{
    dim_t numbers[3] = {0};
    unsigned count = 0;

    for (Text item; take_item(&text, ':', &item); count++) {
        if (count == 3 || !parse_number(item.chars, 1, largest, &numbers[count]))
            return false;
    }

    const dim_t first = numbers[0];
    const dim_t last = count > 1 ? numbers[1] : first;

    if (first > last)
        return false;
    if (count < 3)
        return add_doublings(values, first, last, with_odd_ones);
    for (dim_t n = first; n <= last; n += numbers[2]) {
        if (!add_value(values, n))
            return false;
    }
    return true;
}
