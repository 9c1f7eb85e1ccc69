#include "base/registry.h"

enum {
    LONGEST_NAME = 32
};

struct Registered {
    Registry next;
    char name[LONGEST_NAME + 1];
    max_align_t value[];
};

static void check_name(Check *check, const char *name)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";

    check_pointer(check, "name", name);
    if (failed(check))
        return;
    if (!name[0] || strlen(name) > LONGEST_NAME || name[strspn(name, allowed)])
        refuse(check, FLA_INVALID_VALUE,
               "name must be 1 to %d letters, digits, hyphens or underscores", LONGEST_NAME);
    else if (strcmp(name, "all") == 0 || strcmp(name, "default") == 0)
        refuse(check, FLA_INVALID_VALUE, "name is \"%s\", which is reserved", name);
}

void registry_add(Check *check, Registry *registry, const char *name, const void *value,
                  size_t bytes)
{
    check_name(check, name);

    struct Registered *added = failed(check) ? NULL : calloc(1, sizeof *added + bytes);

    if (!added) {
        refuse(check, FLA_OUT_OF_MEMORY, "no memory to register it");
        return;
    }
    snprintf(added->name, sizeof added->name, "%s", name);
    memcpy(added->value, value, bytes);
    for (struct Registered *last = NULL; !atomic_compare_exchange_strong(registry, &last, added);
         last = NULL) {
        if (strcmp(last->name, name) == 0) {
            refuse(check, FLA_INVALID_VALUE, "the name \"%s\" is taken", name);
            free(added);
            return;
        }
        registry = &last->next;
    }
}

void *registry_at(const Registry *registry, unsigned index, const char **name)
{
    struct Registered *entry = *registry;

    for (; entry && index > 0; index--)
        entry = entry->next;
    *name = entry ? entry->name : NULL;
    return entry ? entry->value : NULL;
}
