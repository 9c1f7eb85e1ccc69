/* Choosing variants by name. */
#include "blas/variants.h"

static const struct {
    const char *operation;
    const Variant *variants;
} families[FAMILIES] = {
    [TRINV_FAMILY] = {"trinv", trinv_variants}, [CHOL_FAMILY] = {"chol", chol_variants},
    [TTMM_FAMILY] = {"ttmm", ttmm_variants},    [TRSM_FAMILY] = {"trsm", trsm_variants},
    [TRSV_FAMILY] = {"trsv", trsm_variants},
};

typedef struct Names {
    char text[256];
} Names;

static void add_name(Names *names, const char *name)
{
    const size_t used = strlen(names->text);

    snprintf(names->text + used, sizeof names->text - used, "%s%s", used ? ", " : "", name);
}

static Family check_family(Check *check, const char *operation)
{
    Names known = {""};

    check_pointer(check, "operation", operation);
    if (failed(check))
        return FAMILIES;
    for (Family family = 0; family < FAMILIES; family++) {
        if (strcmp(operation, families[family].operation) == 0)
            return family;
        add_name(&known, families[family].operation);
    }
    refuse(check, FLA_INVALID_VALUE, "operation is \"%.40s\", but those with variants are %s",
           operation, known.text);
    return FAMILIES;
}

static unsigned check_choice(Check *check, Family family, const char *name)
{
    const Variant *variants = families[family].variants;
    Names known = {""};

    for (unsigned k = 0; variants[k].name; k++) {
        if (strcmp(name, variants[k].name) == 0)
            return k + 1;
        add_name(&known, variants[k].name);
    }
    refuse(check, FLA_INVALID_VALUE, "variant is \"%.40s\", but those of %s are %s", name,
           families[family].operation, known.text);
    return 0;
}

FLA_Error FLASH_Queue_set_variant(const char *operation, const char *variant)
{
    Check check = check_call(__func__);
    const Family family = check_family(&check, operation);
    const unsigned choice =
        family < FAMILIES && variant ? check_choice(&check, family, variant) : 0;

    if (!failed(&check))
        set_choice(family, choice);
    return check.error;
}

const char *FLASH_Queue_get_variant(const char *operation)
{
    Check check = check_call(__func__);
    const Family family = check_family(&check, operation);

    if (family == FAMILIES)
        return NULL;
    return chosen_variant(current_choices(), family, families[family].variants)->name;
}

const char *FLASH_Queue_get_variant_name(const char *operation, unsigned index)
{
    Check check = check_call(__func__);
    const Family family = check_family(&check, operation);

    if (family == FAMILIES)
        return NULL;

    const Variant *variant = families[family].variants;

    for (; variant->name && index > 0; index--)
        variant++;
    return variant->name;
}
