#include "base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <strings.h>

#include "base/choices.h"
#include "base/error.h"

static Settings current;
static atomic_bool is_read;
static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;

/* Reads a whole number up to `largest`, and moves the text past it. */
static bool take_number(const char **text, unsigned long largest, unsigned long *number)
{
    char *end = NULL;

    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoul(*text, &end, 10);
    *text = end;
    return errno == 0 && *number <= largest;
}

static bool parse_threads(const char *text, Settings *into)
{
    unsigned long threads = 0;
    const bool valid = take_number(&text, MAX_THREADS, &threads) && *text == '\0' && threads > 0;

    into->threads = (unsigned)threads;
    return valid;
}

static bool parse_block_size(const char *text, Settings *into)
{
    return take_number(&text, INT_MAX, &into->block_size) && *text == '\0' && into->block_size > 0;
}

static bool parse_memory(const char *text, Settings *into)
{
    static const char units[] = "KMGT";
    unsigned long count = 0;
    unsigned shift = 0;

    if (!take_number(&text, ULONG_MAX, &count) || count == 0)
        return false;

    const char *unit = *text ? strchr(units, toupper((unsigned char)*text)) : NULL;

    if (unit) {
        shift = 10 * (unsigned)(unit - units + 1);
        text++;
    }
    into->device_memory = count << shift;
    return count <= SIZE_MAX >> shift &&
           (*text == '\0' || strcasecmp(text, "B") == 0 || (unit && strcasecmp(text, "iB") == 0));
}

static bool parse_devices(const char *text, Settings *into)
{
    const size_t name_length = strlen(into->backend);

    if (strcasecmp(text, "auto") == 0)
        return true;
    into->devices = DEVICES_NONE;
    if (strcasecmp(text, "cpu") == 0)
        return true;
    if (strncasecmp(text, into->backend, name_length) != 0)
        return false;
    into->devices = DEVICES_NAMED;
    text += name_length;
    for (char separator = ':'; *text == separator; separator = ',') {
        unsigned long index = 0;

        text++;
        if (into->device_count == MAX_DEVICES || !take_number(&text, INT_MAX, &index))
            return false;
        into->device_indices[into->device_count++] = (int)index;
    }
    return *text == '\0';
}

static const struct {
    const char *name, *expected;
    bool (*parse)(const char *text, Settings *into);
} variables[] = {
    {"TRIFLAME_NUM_THREADS", "a number from 1 to 1024", parse_threads},
    {"TRIFLAME_BLOCK_SIZE", "a positive whole number", parse_block_size},
    {"TRIFLAME_DEVICE_MEMORY", "a size such as 512M or 8G", parse_memory},
    {"TRIFLAME_DEVICES", "auto, cpu, cuda, or a list such as cuda:0,1", parse_devices},
};

enum {
    VARIABLES = sizeof variables / sizeof variables[0]
};

const Settings *settings(void)
{
    const char *rejected[VARIABLES] = {NULL};

    if (is_read)
        return &current;

    pthread_mutex_lock(&reading);
    if (!is_read) {
        current = (Settings){.backend = "cuda"};
        for (size_t k = 0; k < VARIABLES; k++) {
            const char *text = getenv(variables[k].name);
            Settings changed = current;

            if (!text || !*text)
                continue;
            if (variables[k].parse(text, &changed))
                current = changed;
            else
                rejected[k] = text;
        }
        is_read = true;
    }
    pthread_mutex_unlock(&reading);

    for (size_t k = 0; k < VARIABLES; k++) {
        if (rejected[k])
            report(FLA_WARNING, variables[k].name, "\"%s\" is not %s; using the default",
                   rejected[k], variables[k].expected);
    }
    return &current;
}

void settings_forget(void)
{
    is_read = false;
    forget_choices();
}
