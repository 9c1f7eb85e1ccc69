/* Reading the environment variables. */
#include "base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <strings.h>

#include "base/drop_in.h"
#include "base/error.h"
#include "base/hints.h"

static Settings current;
static atomic_bool is_read;
static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;

/* Each of these moves the text past what it takes, and past any spaces before that. */
static void take_spaces(const char **text)
{
    while (isspace((unsigned char)**text))
        ++*text;
}

static bool take_word(const char **text, const char *word)
{
    take_spaces(text);
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static bool take_number(const char **text, unsigned long largest, unsigned long *number)
{
    char *end = NULL;

    take_spaces(text);
    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoul(*text, &end, 10);
    *text = end;
    return errno == 0 && *number <= largest;
}

/* 0 if there is none. strtod would follow the program's locale. */
static double take_decimal(const char **text)
{
    double digits = 0;
    double divisor = 1;

    take_spaces(text);
    for (bool past_point = false; isdigit((unsigned char)**text) || (**text == '.' && !past_point);
         ++*text) {
        if (**text == '.') {
            past_point = true;
        } else {
            digits = 10 * digits + (**text - '0');
            divisor *= past_point ? 10 : 1;
        }
    }
    return digits / divisor;
}

static bool is_blank(const char *text)
{
    take_spaces(&text);
    return *text == '\0';
}

static bool parse_threads(const char *text, Settings *into)
{
    unsigned long threads = 0;
    const bool valid = take_number(&text, MAX_THREADS, &threads) && is_blank(text) && threads > 0;

    into->threads = (unsigned)threads;
    return valid;
}

static bool parse_block_size(const char *text, Settings *into)
{
    return take_number(&text, INT_MAX, &into->block_size) && is_blank(text) && into->block_size > 0;
}

static bool parse_memory(const char *text, Settings *into)
{
    static const char *const units[] = {"k", "m", "g", "t"};
    double bytes = take_decimal(&text);
    bool has_unit = false;

    for (int k = 0; k < 4 && !has_unit; k++) {
        has_unit = take_word(&text, units[k]);
        bytes = has_unit ? ldexp(bytes, 10 * (k + 1)) : bytes;
    }
    if (has_unit)
        take_word(&text, "i");
    take_word(&text, "b");
    if (!(is_blank(text) && bytes >= 1 && bytes < (double)SIZE_MAX))
        return false;
    into->device_memory = (size_t)bytes;
    return has_unit || bytes == floor(bytes);
}

static bool parse_devices(const char *text, Settings *into)
{
    if (take_word(&text, "auto"))
        return is_blank(text);
    into->devices = DEVICES_NONE;
    if (take_word(&text, "cpu"))
        return is_blank(text);
    while (into->kind < DEVICE_KINDS && !take_word(&text, kind_name(into->kind)))
        into->kind++;
    if (into->kind == DEVICE_KINDS)
        return false;
    into->devices = DEVICES_NAMED;
    for (const char *separator = ":"; take_word(&text, separator); separator = ",") {
        unsigned long index = 0;

        if (into->device_count == MAX_DEVICES || !take_number(&text, INT_MAX, &index))
            return false;
        into->device_indices[into->device_count++] = (int)index;
    }
    return is_blank(text);
}

static bool parse_ieee_products(const char *text, Settings *into)
{
    into->has_ieee_products = strcmp(text, "1") == 0;
    return into->has_ieee_products || strcmp(text, "0") == 0;
}

static bool parse_trace_file(const char *text, Settings *into)
{
    return snprintf(into->trace_file, PATH_MAX, "%s", text) < PATH_MAX;
}

static bool parse_dag_file(const char *text, Settings *into)
{
    return snprintf(into->dag_file, PATH_MAX, "%s", text) < PATH_MAX;
}

static const struct {
    const char *name, *expected;
    bool (*parse)(const char *text, Settings *into);
} variables[] = {
    {"TRIFLAME_NUM_THREADS", "a number from 1 to 1024", parse_threads},
    {"TRIFLAME_BLOCK_SIZE", "a positive whole number", parse_block_size},
    {"TRIFLAME_DEVICE_MEMORY", "a size such as 512M or 1.5G", parse_memory},
    {"TRIFLAME_DEVICES", "auto, cpu, cuda, opencl, or a list such as cuda:0,1", parse_devices},
    {"TRIFLAME_IEEE_PRODUCTS", "0 or 1", parse_ieee_products},
    {"TRIFLAME_TRACE", "the path of a file", parse_trace_file},
    {"TRIFLAME_DAG", "the path of a file", parse_dag_file},
};

enum {
    VARIABLES = sizeof variables / sizeof variables[0]
};

/*
 * These belong to other libraries, which do the warning. OpenMP's may be a list, outermost first.
 */
static unsigned thread_limit(const char *name)
{
    const char *text = getenv(name);
    unsigned long limit = 0;

    if (!text)
        return 0;
    take_word(&text, "+");
    return take_number(&text, UINT_MAX, &limit) ? (unsigned)limit : 0;
}

static void parse_variables(Settings *into, const char *rejected[VARIABLES])
{
    static const Settings defaults = {.devices = DEVICES_AUTO};

    *into = defaults;
    into->openmp_limit = thread_limit("OMP_NUM_THREADS");
    into->openblas_limit = thread_limit("OPENBLAS_NUM_THREADS");
    for (size_t k = 0; k < VARIABLES; k++) {
        const char *text = getenv(variables[k].name);
        Settings changed = *into;

        if (!text || is_blank(text))
            continue;
        if (variables[k].parse(text, &changed))
            *into = changed;
        else
            rejected[k] = text;
    }
}

SELDOM static void read_environment(void)
{
    static Settings fresh;
    const char *rejected[VARIABLES] = {NULL};

    pthread_mutex_lock(&reading);
    if (!is_read) {
        parse_variables(&fresh, rejected);

        /* A call that began before another thread's FLA_Finalize may still be using the old. */
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference is harmless
        if (memcmp(&fresh, &current, sizeof fresh) != 0)
            current = fresh;
        mark_obstacle(ENVIRONMENT_OBSTACLE, fresh.block_size || fresh.devices == DEVICES_NAMED);
        is_read = true;
    }
    pthread_mutex_unlock(&reading);

    for (size_t k = 0; k < VARIABLES; k++) {
        if (rejected[k])
            report(FLA_WARNING, variables[k].name, "\"%s\" is not %s; using the default",
                   rejected[k], variables[k].expected);
    }
}

static void forget_reader(void)
{
    reading = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    call_in_children(forget_reader);
}

const Settings *settings(void)
{
    if (!is_read)
        read_environment();
    return &current;
}

void forget_environment(void)
{
    is_read = false;
    mark_obstacle(ENVIRONMENT_OBSTACLE, true);
}
