/* Choosing and registering variants by name. */
#include "base/registry.h"
#include "lapack/lapack.h"

static const Family *const families[FAMILIES] = {&trinv_family, &chol_family, &ttmm_family,
                                                 &trsm_family, &trsv_family};
static Registry registered[FAMILIES];

typedef struct Names {
    char text[256];
} Names;

static void add_name(Names *names, const char *name)
{
    const size_t used = strlen(names->text);

    snprintf(names->text + used, sizeof names->text - used, "%s%s", used ? ", " : "", name);
}

static const Family *check_family(Check *check, const char *operation)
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

/* The built-in ones come first. Past the last, it and its name are NULL. */
static const Variant *variant_at(const Family *family, unsigned index, const char **name)
{
    const Variant *variant = family->built_in;

    for (; variant->name && index > 0; index--)
        variant++;
    *name = variant->name;
    return variant->name ? variant : registry_at(&registered[family->number], index, name);
}

/* NULL if there is none. `others` gets the names that come before it. */
static const Variant *variant_named(const Family *family, const char *name, Names *others)
{
    const Variant *variant = NULL;
    const char *known = NULL;

    for (unsigned k = 0; (variant = variant_at(family, k, &known)) && strcmp(name, known) != 0; k++)
        add_name(others, known);
    return variant;
}

FLA_Error FLASH_Queue_set_variant(const char *operation, const char *variant)
{
    Check check = check_call(__func__);
    const Family *family = check_family(&check, operation);
    Names known = {""};
    const Variant *choice = family && variant ? variant_named(family, variant, &known) : NULL;

    if (family && variant && !choice)
        refuse(&check, FLA_INVALID_VALUE, "variant is \"%.40s\", but those of %s are %s", variant,
               operation, known.text);
    if (family && !failed(&check))
        chosen_variants[family->number] = choice;
    return check.error;
}

const char *FLASH_Queue_get_variant(const char *operation)
{
    Check check = check_call(__func__);
    const Family *family = check_family(&check, operation);
    const Variant *chosen = family ? chosen_variants[family->number] : NULL;
    const char *name = family ? default_variant(family, false)->name : NULL;

    for (unsigned k = 0; chosen && variant_at(family, k, &name) != chosen;)
        k++;
    return name;
}

const char *FLASH_Queue_get_variant_name(const char *operation, unsigned index)
{
    Check check = check_call(__func__);
    const Family *family = check_family(&check, operation);
    const char *name = NULL;

    if (family)
        variant_at(family, index, &name);
    return name;
}

FLA_Error FLASH_Queue_register_variant(const char *operation, const char *name,
                                       FLASH_Variant_function function)
{
    Check check = check_call(__func__);
    const Family *family = check_family(&check, operation);

    if (!function)
        refuse(&check, FLA_NULL_POINTER, "function is NULL");
    if (family && name && variant_named(family, name, &(Names){""}))
        refuse(&check, FLA_INVALID_VALUE, "the name \"%s\" is taken", name);
    if (family)
        registry_add(&check, &registered[family->number], name, &(Variant){.registered = function},
                     sizeof(Variant));
    return check.error;
}
