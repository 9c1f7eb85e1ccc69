#include "bench/parameters.h"

#include <limits.h>

static dim_t current_threads(void)
{
    return FLASH_Queue_get_num_threads();
}

static void set_threads(const Operation *operation, dim_t threads)
{
    (void)operation;
    FLASH_Queue_set_num_threads((unsigned)threads);
}

static void set_block_size(const Operation *operation, dim_t size)
{
    (void)operation;
    FLASH_Queue_set_block_size(size);
}

/* A policy's value holds the queue's switches, and above them 1 + a registered policy's index. */
enum {
    FIFO_BIT = 1,
    CACHING_BIT = 2,
    STEALING_BIT = 4,
    AFFINITY_UNIT = 8,
    AFFINITY_BITS = 7 * AFFINITY_UNIT,
    REGISTERED_UNIT = 8 * AFFINITY_UNIT
};

typedef struct Policy {
    const char *name;
    unsigned field, value;
} Policy;

static const Policy switches[] = {
    {"critical-path", FIFO_BIT, 0},
    {"fifo", FIFO_BIT, FIFO_BIT},
    {"caching", CACHING_BIT, CACHING_BIT},
    {"work-stealing", STEALING_BIT, STEALING_BIT},
    {"affinity-2d", AFFINITY_BITS, FLASH_QUEUE_AFFINITY_2D_BLOCK_CYCLIC *AFFINITY_UNIT},
    {"affinity-rows", AFFINITY_BITS, FLASH_QUEUE_AFFINITY_1D_ROW_BLOCK_CYCLIC *AFFINITY_UNIT},
    {"affinity-columns", AFFINITY_BITS, FLASH_QUEUE_AFFINITY_1D_COLUMN_BLOCK_CYCLIC *AFFINITY_UNIT},
    {"round-robin", AFFINITY_BITS, FLASH_QUEUE_AFFINITY_ROUND_ROBIN *AFFINITY_UNIT},
};

enum {
    SWITCHES = sizeof switches / sizeof switches[0]
};

/* The switches come first, and then the registered policies. After the last, the name is NULL. */
static Policy policy_at(unsigned k)
{
    if (k < SWITCHES)
        return switches[k];
    return (Policy){FLASH_Queue_get_policy_name(k - SWITCHES), ~(REGISTERED_UNIT - 1U),
                    (k - SWITCHES + 1) * REGISTERED_UNIT};
}

const char *ambiguous_policy(void)
{
    for (unsigned k = SWITCHES; policy_at(k).name; k++) {
        for (unsigned other = 0; other < SWITCHES; other++) {
            if (strcmp(policy_at(k).name, switches[other].name) == 0)
                return switches[other].name;
        }
    }
    return NULL;
}

static bool is_named(const char *item, const char *name)
{
    return strcmp(item, name) == 0 || strcmp(item, "all") == 0;
}

/* `names` are joined by +. No two of them may set the same switch. */
static bool add_switches(const char *names, unsigned taken, dim_t value, Values *values)
{
    Text wanted;
    bool found = false;

    if (!take_item(&names, '+', &wanted))
        return add_value(values, value);
    for (unsigned k = 0; policy_at(k).name; k++)
        found |=
            is_named(wanted.chars, policy_at(k).name) && !(taken & policy_at(k).field) &&
            add_switches(names, taken | policy_at(k).field, value | policy_at(k).value, values);
    return found;
}

static bool add_policies(const char *item, const Operation *operation, Values *values)
{
    (void)operation;
    return add_switches(item, 0, 0, values);
}

static void set_policy(const Operation *operation, dim_t value)
{
    const unsigned registered = (unsigned)(value / REGISTERED_UNIT);

    (void)operation;
    FLASH_Queue_set_sorting(!(value & FIFO_BIT));
    FLASH_Queue_set_caching((value & CACHING_BIT) != 0);
    FLASH_Queue_set_work_stealing((value & STEALING_BIT) != 0);
    FLASH_Queue_set_data_affinity((FLASH_Data_aff)((value & AFFINITY_BITS) / AFFINITY_UNIT));
    FLASH_Queue_set_policy(registered ? FLASH_Queue_get_policy_name(registered - 1) : NULL);
}

static Text name_policy(const Operation *operation, dim_t value)
{
    Text name = {""};

    (void)operation;
    for (unsigned k = 0; policy_at(k).name; k++) {
        if (policy_at(k).value ? (value & policy_at(k).field) == policy_at(k).value : value == 0)
            append(&name, "+", "%s", policy_at(k).name);
    }
    return name;
}

/* A value has a byte for each of the operation's steps: 0, or 1 + the variant's index. */
static const char *variant_at(const Operation *operation, unsigned step, dim_t value)
{
    const unsigned choice = (value >> CHAR_BIT * step) & UCHAR_MAX;

    return choice ? FLASH_Queue_get_variant_name(operation->steps[step], choice - 1) : NULL;
}

/* `names` are those for this step and the later ones, and `value` has the earlier ones. */
static bool add_from_step(const char *names, const char *const *steps, unsigned step, dim_t value,
                          Values *values)
{
    const char *name = NULL;
    Text wanted = {"all"};
    bool found = false;

    if (!steps[step])
        return !names && add_value(values, value);
    if (!take_item(&names, '+', &wanted))
        return false;
    for (unsigned k = 0; (name = FLASH_Queue_get_variant_name(steps[step], k)); k++)
        found |= is_named(wanted.chars, name) &&
                 add_from_step(names, steps, step + 1, value | (dim_t)(k + 1) << CHAR_BIT * step,
                               values);
    return found;
}

static bool add_variants(const char *item, const Operation *operation, Values *values)
{
    Text all = {""};

    if (strcmp(item, "all") != 0)
        return add_from_step(item, operation->steps, 0, 0, values);
    for (const char *const *step = operation->steps; *step; step++)
        append(&all, "+", "all");
    return !all.chars[0] || add_from_step(all.chars, operation->steps, 0, 0, values);
}

static Text variant_choices(const Operation *operation)
{
    Text choices = {""};

    for (const char *const *step = operation->steps; *step; step++) {
        const char *name = NULL;

        for (unsigned k = 0; (name = FLASH_Queue_get_variant_name(*step, k)); k++)
            append(&choices, k == 0 ? " + " : "|", "%s", name);
    }
    if (choices.chars[0])
        append(&choices, " ", "for %s", operation->name);
    return choices;
}

static void set_variant(const Operation *operation, dim_t value)
{
    for (unsigned step = 0; operation->steps[step]; step++)
        FLASH_Queue_set_variant(operation->steps[step], variant_at(operation, step, value));
}

static Text name_variant(const Operation *operation, dim_t value)
{
    Text name = {""};

    if (value == 0 && operation->steps[0])
        return (Text){"default"};
    for (unsigned step = 0; operation->steps[step]; step++)
        append(&name, "+", "%s", variant_at(operation, step, value));
    return name;
}

/* What TRIFLAME_DEVICES was when it last named devices. The sweep changes the variable. */
static char named_devices[DEVICE_LIST_BYTES] = "cuda";

/* A value is a DeviceUse. */
static dim_t current_devices(void)
{
    return device_choice(named_devices);
}

static Text name_devices(const Operation *operation, dim_t use)
{
    Text name = {""};

    (void)operation;
    if (use != USE_NAMED)
        return use == USE_AUTO ? (Text){"auto"} : (Text){"cpu"};
    current_devices();
    append(&name, "", "%.*s", (int)strcspn(named_devices, ":"), named_devices);
    return name;
}

static bool add_devices(const char *item, const Operation *operation, Values *values)
{
    bool found = false;

    for (dim_t use = 0; use <= USE_NAMED; use++)
        found |= is_named(item, name_devices(operation, use).chars) && add_value(values, use);
    return found;
}

/* Only the environment can force tasks onto devices, and it is read when the library starts. */
static void set_devices(const Operation *operation, dim_t use)
{
    static const char variable[] = "TRIFLAME_DEVICES";

    if (use == current_devices())
        return;
    FLA_Finalize();
    if (setenv(variable, use == USE_NAMED ? named_devices : name_devices(operation, use).chars,
               1) != 0)
        exit(command_error("no memory to set %s", variable));
    FLA_Init();
}

const Parameter parameters[PARAMETERS] = {
    [THREADS] = {"threads", "threads", "threads", SCALE_LINEAR, current_threads, set_threads,
                 .largest = 1024, .expected = "numbers up to 1024, such as 1,3,8:32"},
    [BLOCK_SIZE] = {"block-sizes", "block_size", "block size", SCALE_LOG2,
                    FLASH_Queue_get_block_size, set_block_size, .largest = INT_MAX,
                    .expected = "up to 256 sizes, such as 96,128:512"},
    [POLICY] = {"policies", "policy", "policy", SCALE_NAMED, NULL, set_policy, .add = add_policies,
                .expected = "or a mix such as fifo+caching", .name = name_policy},
    [VARIANT] = {"variants", "variant", "variant", SCALE_NAMED, NULL, set_variant,
                 .add = add_variants, .choices = variant_choices, .name = name_variant},
    [DEVICES] = {"devices", "devices", "devices", SCALE_NAMED, current_devices, set_devices,
                 .add = add_devices, .expected = "", .name = name_devices},
};

bool parameter_add(ParameterIndex k, const char *item, const Operation *operation, Values *values)
{
    if (strcmp(item, "default") == 0)
        return add_value(values, parameters[k].initial ? parameters[k].initial() : 0);
    if (parameters[k].add)
        return parameters[k].add(item, operation, values);
    return add_range(values, item, parameters[k].largest, false);
}

Text parameter_choices(ParameterIndex k, const Operation *operation)
{
    Text choices = {""};
    Values all = {0};

    if (parameters[k].choices)
        return parameters[k].choices(operation);
    parameter_add(k, "all", operation, &all);
    for (unsigned i = 0; i < all.count; i++)
        append(&choices, "|", "%s", parameter_name(k, operation, all.at[i]).chars);
    append(&choices, ", ", "%s", parameters[k].expected);
    return choices;
}

Text parameter_name(ParameterIndex k, const Operation *operation, dim_t value)
{
    Text name = {""};

    if (parameters[k].name)
        return parameters[k].name(operation, value);
    append(&name, "", value > 0 ? "%lu" : "default", value);
    return name;
}
