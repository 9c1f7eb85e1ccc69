/* Choosing and registering variants by name. */
#include "lapack/lapack.h"

static Family *const families[] = {&trinv_family, &chol_family, &ttmm_family, &trsm_family,
                                   &trsv_family};

enum {
    FAMILIES = sizeof families / sizeof families[0]
};

_Static_assert((int)FAMILIES <= (int)MAX_FAMILIES, "a call has room for a choice in each");

typedef struct Names {
    char text[256];
} Names;

static void add_name(Names *names, const char *name)
{
    const size_t used = strlen(names->text);

    snprintf(names->text + used, sizeof names->text - used, "%s%s", used ? ", " : "", name);
}

static Family *check_family(Check *check, const char *operation)
{
    Names known = {""};

    check_pointer(check, "operation", operation);
    for (unsigned k = 0; k < FAMILIES && !failed(check); k++) {
        if (strcmp(operation, families[k]->name) == 0)
            return families[k];
        add_name(&known, families[k]->name);
    }
    refuse(check, FLA_INVALID_VALUE, "operation is \"%.40s\", but those with variants are %s",
           operation, known.text);
    return NULL;
}

/* The built-in ones come first. NULL past the last. */
static const Variant *variant_at(const Family *family, unsigned index)
{
    const Variant *variant = family->built_in;

    for (; variant->name && index > 0; index--)
        variant++;
    for (variant = variant->name ? variant : family->registered; variant && index > 0; index--)
        variant = variant->next;
    return variant;
}

static const Variant *check_variant(Check *check, const Family *family, const char *name)
{
    const Variant *variant = NULL;
    Names known = {""};

    for (unsigned k = 0; (variant = variant_at(family, k)) && strcmp(name, variant->name) != 0; k++)
        add_name(&known, variant->name);
    if (!variant)
        refuse(check, FLA_INVALID_VALUE, "variant is \"%.40s\", but those of %s are %s", name,
               family->name, known.text);
    return variant;
}

FLA_Error FLASH_Queue_set_variant(const char *operation, const char *variant)
{
    Check check = check_call(__func__);
    Family *family = check_family(&check, operation);
    const Variant *choice = family && variant ? check_variant(&check, family, variant) : NULL;

    if (!failed(&check))
        choose_variant(family, choice);
    return check.error;
}

const char *FLASH_Queue_get_variant(const char *operation)
{
    Check check = check_call(__func__);
    const Family *family = check_family(&check, operation);
    const Variant *chosen = family ? family->chosen : NULL;

    return family ? (chosen ? chosen : default_variant(family, false))->name : NULL;
}

const char *FLASH_Queue_get_variant_name(const char *operation, unsigned index)
{
    Check check = check_call(__func__);
    const Family *family = check_family(&check, operation);
    const Variant *variant = family ? variant_at(family, index) : NULL;

    return variant ? variant->name : NULL;
}

/* Other threads may be reading the list, or adding to it. False if the name is taken. */
static bool append(Family *family, const Variant *added)
{
    const Variant *_Atomic *end = &family->registered;

    for (const Variant *variant = family->built_in; variant->name; variant++) {
        if (strcmp(variant->name, added->name) == 0)
            return false;
    }
    for (const Variant *last = NULL; !atomic_compare_exchange_strong(end, &last, added);
         last = NULL) {
        if (strcmp(last->name, added->name) == 0)
            return false;
        end = &((Variant *)last)->next;
    }
    return true;
}

FLA_Error FLASH_Queue_register_variant(const char *operation, const char *name,
                                       FLASH_Variant_function function)
{
    Check check = check_call(__func__);
    Family *family = check_family(&check, operation);

    check_name(&check, name);
    if (!function)
        refuse(&check, FLA_NULL_POINTER, "function is NULL");
    if (failed(&check))
        return check.error;

    const size_t bytes = strlen(name) + 1;
    Variant *added = malloc(sizeof *added + bytes);

    if (!added) {
        refuse(&check, FLA_OUT_OF_MEMORY, "no memory for the variant");
        return check.error;
    }
    *added = (Variant){memcpy(added + 1, name, bytes), .registered = function};
    if (!append(family, added)) {
        refuse(&check, FLA_INVALID_VALUE, "%s already has a variant named \"%s\"", operation, name);
        free(added);
    }
    return check.error;
}
