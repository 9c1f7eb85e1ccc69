/* The environment variables as the library has understood them. */
#include "base/check.h"
#include "base/settings.h"

static const char *number_text(size_t number, char text[PATH_MAX])
{
    snprintf(text, PATH_MAX, "%zu", number);
    return number > 0 ? text : "";
}

static const char *devices_text(const Settings *read, char text[PATH_MAX])
{
    if (read->devices != DEVICES_NAMED)
        return read->devices == DEVICES_AUTO ? "auto" : "cpu";

    int used = snprintf(text, PATH_MAX, "%s", kind_name(read->kind));

    for (unsigned k = 0; k < read->device_count; k++)
        used += snprintf(text + used, (size_t)(PATH_MAX - used), "%c%d", k == 0 ? ':' : ',',
                         read->device_indices[k]);
    return text;
}

/* The result may point into `text`. It is NULL for an unknown variable. */
static const char *value_of(const char *variable, char text[PATH_MAX])
{
    const Settings *read = settings();

    if (strcmp(variable, "TRIFLAME_NUM_THREADS") == 0)
        return number_text(read->threads, text);
    if (strcmp(variable, "TRIFLAME_BLOCK_SIZE") == 0)
        return number_text(read->block_size, text);
    if (strcmp(variable, "TRIFLAME_DEVICE_MEMORY") == 0)
        return number_text(read->device_memory, text);
    if (strcmp(variable, "TRIFLAME_DEVICES") == 0)
        return devices_text(read, text);
    if (strcmp(variable, "TRIFLAME_IEEE_PRODUCTS") == 0)
        return read->has_ieee_products ? "1" : "";
    if (strcmp(variable, "TRIFLAME_TRACE") == 0)
        return read->trace_file;
    return strcmp(variable, "TRIFLAME_DAG") == 0 ? read->dag_file : NULL;
}

FLA_Error FLA_Environment_value(const char *variable, char *value, size_t size)
{
    Check check = check_call(__func__);
    char text[PATH_MAX];

    check_pointer(&check, "variable", variable);
    check_pointer(&check, "value", value);
    if (failed(&check))
        return check.error;

    const char *found = value_of(variable, text);

    if (!found)
        refuse(&check, FLA_INVALID_VALUE, "\"%s\" is not one of the library's variables", variable);
    else if (strlen(found) >= size)
        refuse(&check, FLA_SIZE_TOO_LARGE, "the value of %s needs %zu bytes, but size is %zu",
               variable, strlen(found) + 1, size);
    else
        memcpy(value, found, strlen(found) + 1);
    return check.error;
}
