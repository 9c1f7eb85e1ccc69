#include "io/excerpt.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static Excerpt escape(const char *text, const char *end, bool is_name)
{
    Excerpt shown = {""};
    size_t length = 0;

    for (; text < end && length < (is_name ? NAME_LENGTH : EXCERPT_LENGTH); text++) {
        const unsigned char c = (unsigned char)*text;
        const bool is_plain = (c >= ' ' && c <= '~') || (is_name && c >= 0x80);

        length += (size_t)snprintf(shown.text + length, sizeof shown.text - length,
                                   is_plain ? "%c" : "\\x%02X", c);
    }
    if (text < end)
        memcpy(shown.text + length, "...", sizeof "...");
    return shown;
}

Excerpt excerpt_of(const char *text, size_t length)
{
    return escape(text, text + length, false);
}

Excerpt excerpt(const char *text)
{
    return excerpt_of(text, strlen(text));
}

Excerpt printable_name(const char *name)
{
    return escape(name, name + strlen(name), true);
}
