#include "bench/knobs.h"

#include <limits.h>

#include "base/settings.h"
#include "cli/cli.h"

static Text name_number(OperationIndex operation, dim_t number)
{
    Text name = {""};

    (void)operation;
    append(&name, "", number > 0 ? "%lu" : "default", number);
    return name;
}

static bool add_threads(const char *item, OperationIndex operation, Values *positions)
{
    (void)operation;
    return add_range(positions, item, MAX_THREADS, false);
}

static Text thread_choices(OperationIndex operation)
{
    (void)operation;
    return (Text){"numbers up to 1024, such as 1,3,8:32"};
}

static dim_t usual_threads(void)
{
    return FLASH_Queue_get_num_threads();
}

static void turn_threads(OperationIndex operation, dim_t threads)
{
    (void)operation;
    FLASH_Queue_set_num_threads((unsigned)threads);
}

static bool add_block_sizes(const char *item, OperationIndex operation, Values *positions)
{
    (void)operation;
    return add_range(positions, item, INT_MAX, false);
}

static Text block_size_choices(OperationIndex operation)
{
    (void)operation;
    return (Text){"up to 256 sizes, such as 96,128:512"};
}

static void turn_block_size(OperationIndex operation, dim_t size)
{
    (void)operation;
    FLASH_Queue_set_block_size(size);
}

/* A position holds the queue's switches. With none it is the library's default. */
enum {
    FIFO_BIT = 1,
    CACHING_BIT = 2,
    STEALING_BIT = 4,
    AFFINITY_UNIT = 8,
    AFFINITY_BITS = 7 * AFFINITY_UNIT
};

static const struct {
    const char *name;
    unsigned field, value;
} policies[] = {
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
    POLICIES = sizeof policies / sizeof policies[0]
};

static bool is_named(const char *item, const char *name)
{
    return strcmp(item, name) == 0 || strcmp(item, "all") == 0;
}

/* `names` are joined by +. No two of them may set the same switch. */
static bool add_switches(const char *names, unsigned taken, dim_t position, Values *positions)
{
    Text wanted;
    bool found = false;

    if (!take_item(&names, '+', &wanted))
        return add_value(positions, position);
    for (size_t k = 0; k < POLICIES; k++)
        found |=
            is_named(wanted.letters, policies[k].name) && !(taken & policies[k].field) &&
            add_switches(names, taken | policies[k].field, position | policies[k].value, positions);
    return found;
}

static bool add_policies(const char *item, OperationIndex operation, Values *positions)
{
    (void)operation;
    return add_switches(item, 0, 0, positions);
}

static Text policy_choices(OperationIndex operation)
{
    Text choices = {""};

    (void)operation;
    for (size_t k = 0; k < POLICIES; k++)
        append(&choices, "|", "%s", policies[k].name);
    append(&choices, ", ", "or a mix such as fifo+caching");
    return choices;
}

static dim_t first_position(void)
{
    return 0;
}

static void turn_policy(OperationIndex operation, dim_t position)
{
    (void)operation;
    FLASH_Queue_set_sorting(!(position & FIFO_BIT));
    FLASH_Queue_set_caching((position & CACHING_BIT) != 0);
    FLASH_Queue_set_work_stealing((position & STEALING_BIT) != 0);
    FLASH_Queue_set_data_affinity((FLASH_Data_aff)(position / AFFINITY_UNIT));
}

static Text name_policy(OperationIndex operation, dim_t position)
{
    Text name = {""};

    (void)operation;
    for (size_t k = 0; k < POLICIES; k++) {
        if (policies[k].value ? (position & policies[k].field) == policies[k].value : position == 0)
            append(&name, "+", "%s", policies[k].name);
    }
    return name;
}

/* The steps that have variants. A position has a byte for each: 0, or 1 + the variant's index. */
static const char *const steps_of[OPERATIONS][4] = {
    [TRINV] = {"trinv"},     [TRSM] = {"trsm"},
    [TRSV] = {"trsv"},       [CHOL] = {"chol"},
    [TTMM] = {"ttmm"},       [SPDINV] = {"chol", "trinv", "ttmm"},
    [CHOL_SOLVE] = {"trsm"}, [QR_PANEL_SPLIT] = {"trinv"},
};

static const char *variant_at(OperationIndex operation, unsigned step, dim_t position)
{
    const unsigned choice = (position >> CHAR_BIT * step) & UCHAR_MAX;

    return choice ? FLASH_Queue_get_variant_name(steps_of[operation][step], choice - 1) : NULL;
}

/* `names` are those for this step and the later ones, and `position` has the earlier ones. */
static bool add_from_step(const char *names, const char *const *steps, unsigned step,
                          dim_t position, Values *positions)
{
    const char *name = NULL;
    Text wanted = {"all"};
    bool found = false;

    if (!steps[step])
        return !names && add_value(positions, position);
    if (!take_item(&names, '+', &wanted))
        return false;
    for (unsigned k = 0; (name = FLASH_Queue_get_variant_name(steps[step], k)); k++)
        found |= is_named(wanted.letters, name) &&
                 add_from_step(names, steps, step + 1, position | (dim_t)(k + 1) << CHAR_BIT * step,
                               positions);
    return found;
}

static bool add_variants(const char *item, OperationIndex operation, Values *positions)
{
    Text all = {""};

    if (strcmp(item, "all") != 0)
        return add_from_step(item, steps_of[operation], 0, 0, positions);
    for (const char *const *step = steps_of[operation]; *step; step++)
        append(&all, "+", "all");
    return !all.letters[0] || add_from_step(all.letters, steps_of[operation], 0, 0, positions);
}

static Text variant_choices(OperationIndex operation)
{
    Text choices = {""};

    for (const char *const *step = steps_of[operation]; *step; step++) {
        const char *name = NULL;

        for (unsigned k = 0; (name = FLASH_Queue_get_variant_name(*step, k)); k++)
            append(&choices, k == 0 ? " + " : "|", "%s", name);
    }
    if (choices.letters[0])
        append(&choices, " ", "for %s", operations[operation].name);
    return choices;
}

static void turn_variant(OperationIndex operation, dim_t position)
{
    for (unsigned step = 0; steps_of[operation][step]; step++)
        FLASH_Queue_set_variant(steps_of[operation][step], variant_at(operation, step, position));
}

static Text name_variant(OperationIndex operation, dim_t position)
{
    Text name = {""};

    if (position == 0 && steps_of[operation][0])
        return (Text){"default"};
    for (unsigned step = 0; steps_of[operation][step]; step++)
        append(&name, "+", "%s", variant_at(operation, step, position));
    return name;
}

/* A position is a DeviceChoice. */
static const char *device_word(dim_t choice)
{
    static const char *named; /* as the run began: the sweep changes the settings */

    if (!named)
        named = kind_name(settings()->kind);
    return (const char *[]){
        [DEVICES_AUTO] = "auto", [DEVICES_NONE] = "cpu", [DEVICES_NAMED] = named}[choice];
}

static bool add_devices(const char *item, OperationIndex operation, Values *positions)
{
    bool found = false;

    (void)operation;
    for (dim_t k = 0; k <= DEVICES_NAMED; k++)
        found |= is_named(item, device_word(k)) && add_value(positions, k);
    return found;
}

static Text device_choices(OperationIndex operation)
{
    Text choices = {"auto|cpu"};

    (void)operation;
    append(&choices, "|", "%s", device_word(DEVICES_NAMED));
    return choices;
}

static dim_t usual_devices(void)
{
    return settings()->devices;
}

/* Only the environment can force tasks onto devices, and it is read when the library starts. */
static void turn_devices(OperationIndex operation, dim_t choice)
{
    static const char variable[] = "TRIFLAME_DEVICES";
    static Text named = {"cuda"};
    const char *given = getenv(variable);

    (void)operation;
    if (choice == usual_devices())
        return;
    if (given && usual_devices() == DEVICES_NAMED)
        snprintf(named.letters, sizeof named.letters, "%s", given);
    FLA_Finalize();
    if (setenv(variable, choice == DEVICES_NAMED ? named.letters : device_word(choice), 1) != 0) {
        fprintf(stderr, "triflame: no memory to set %s\n", variable);
        exit(EXIT_REFUSED);
    }
    FLA_Init();
}

static Text name_devices(OperationIndex operation, dim_t choice)
{
    Text name = {""};

    (void)operation;
    append(&name, "", "%s", device_word(choice));
    return name;
}

const Knob knobs[KNOBS] = {
    [THREADS] = {"threads", "threads", "threads", SCALE_LINEAR, add_threads, thread_choices,
                 usual_threads, turn_threads, name_number},
    [BLOCK_SIZE] = {"block-sizes", "block_size", "block size", SCALE_LOG2, add_block_sizes,
                    block_size_choices, FLASH_Queue_get_block_size, turn_block_size, name_number},
    [POLICY] = {"policies", "policy", "policy", SCALE_NAMED, add_policies, policy_choices,
                first_position, turn_policy, name_policy},
    [VARIANT] = {"variants", "variant", "variant", SCALE_NAMED, add_variants, variant_choices,
                 first_position, turn_variant, name_variant},
    [DEVICES] = {"devices", "devices", "devices", SCALE_NAMED, add_devices, device_choices,
                 usual_devices, turn_devices, name_devices},
};
