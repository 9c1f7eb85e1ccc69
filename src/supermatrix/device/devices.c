#include "supermatrix/device/devices.h"

#include "supermatrix/cache/workspace.h"

/* The rest of a card's free memory is for workspace, and for the program itself. */
static const double default_cache_share = 0.8;

enum {
    FEWEST_BLOCKS_IN_CACHE = 12
};

static struct {
    Device *devices[MAX_DEVICES];
    unsigned ranks_per_card;
    unsigned count; /* written under the scheduler's lock, as are the next three */
    Selection selections[PRECISIONS];
    PassedOver passed_over[MAX_DEVICES];
    unsigned passed_over_count;
    char failures[DEVICE_KINDS][FAILURE_BYTES];
} device_set;

static void record_skipped(const char *label, const char *cause)
{
    lock_scheduler();
    if (device_set.passed_over_count < MAX_DEVICES) {
        PassedOver *card = &device_set.passed_over[device_set.passed_over_count++];

        snprintf(card->label, sizeof card->label, "%s", label);
        card->cause = cause;
    }
    unlock_scheduler();
}

/* A failure keeps the back end's code. */
static Status start_one(DeviceKind kind, int index, unsigned number)
{
    const Loaded loaded = load_backend(kind);
    Device *device = calloc(1, sizeof *device);
    DeviceInfo info = {.kind = kind, .index = index};
    Status status = {FLA_OUT_OF_MEMORY, "there is no memory for it"};

    snprintf(info.label, sizeof info.label, "%s:%d", kind_name(kind), index);
    if (index >= loaded.cards) {
        status.cause = "there is no card with that number";
    } else if (device) {
        device->backend = loaded.backend;
        device->number = number;
        device->info = info;
        status = device_start(device);
    }
    if (!is_ok(status)) {
        free(device);
        record_skipped(info.label, status.cause);
        status.cause = unavailable(info.label, status.cause, device_set.failures[kind]).cause;
        return status;
    }
    for (unsigned k = number; k-- > 0;)
        device->info.links[k] = pair_devices(device, device_set.devices[k]);
    device_set.devices[number] = device;
    return status_ok;
}

/* Devices that are the same card share its memory, and so do ranks. */
static size_t cache_size(const Device *device, unsigned count)
{
    unsigned sharers = 0;

    for (unsigned k = 0; k < count; k++)
        sharers += device_set.devices[k]->info.index == device->info.index;

    const double share = (double)device->info.facts.memory /
                         (double)max_dim((dim_t)sharers * device_set.ranks_per_card, 1);
    const size_t cap = settings()->device_memory;

    return cap ? min_dim(cap, (size_t)share) : (size_t)(default_cache_share * share);
}

static size_t largest_block(const Device *device)
{
    return min_dim(device->info.cache_bytes / FEWEST_BLOCKS_IN_CACHE,
                   device->info.facts.memory / (USUAL_OPERANDS + workspace_blocks(device)));
}

static void share_work(Precision precision, bool takes_all)
{
    const DeviceInfo *infos[MAX_DEVICES];
    Selection *selection = &device_set.selections[precision];

    for (unsigned k = 0; k < device_set.count; k++)
        infos[k] = &device_set.devices[k]->info;
    *selection = select_devices(infos, device_set.count, precision, takes_all);
    for (unsigned k = 0; k < selection->count; k++) {
        DeviceInfo *info = &device_set.devices[selection->numbers[k]]->info;

        info->shares[precision] = info->facts.rates[precision] / selection->total_rate;
    }
}

/* Devices that the user has listed by number all get work. */
static void publish(unsigned count, bool are_listed)
{
    lock_scheduler();
    device_set.count = count;
    for (unsigned k = 0; k < count; k++) {
        device_set.devices[k]->info.cache_bytes = cache_size(device_set.devices[k], count);
        device_set.devices[k]->info.block_bytes = largest_block(device_set.devices[k]);
    }
    for (Precision precision = 0; precision < PRECISIONS; precision++)
        share_work(precision, are_listed);
    restore_device_capacities();
    unlock_scheduler();
}

/* Every result has been written back, so an error here belongs to no call. */
static void stop_devices(unsigned count)
{
    for (unsigned k = 0; k < count; k++) {
        (void)device_stop(device_set.devices[k]);
        free(device_set.devices[k]);
    }
}

/* A device that cannot be described says why when it is opened. */
static DeviceFacts facts_of(Loaded loaded, int index)
{
    DeviceFacts facts = {.type = FLA_DEVICE_CARD};

    if (loaded.backend->describe && index < loaded.cards)
        (void)loaded.backend->describe(index, &facts);
    return facts;
}

/*
 * Counts the devices to use when the settings list none. They must have the first device's build
 * and driver, because another driver may offer the same cards again. Unless the settings name
 * their kind, they must be discrete cards: any other device shares the cores or their memory.
 */
static unsigned count_unlisted(Loaded loaded, bool is_named)
{
    const DeviceFacts first = facts_of(loaded, 0);
    int count = 0;

    if (first.type != FLA_DEVICE_CARD && !is_named)
        return 0;
    for (; count < loaded.cards && count < MAX_DEVICES; count++) {
        const DeviceFacts facts = facts_of(loaded, count);

        if (facts.type != first.type || facts.driver != first.driver)
            break;
    }
    return (unsigned)count;
}

/* Deals a node's cards out to its ranks, and lists this one's. Returns how many it has. */
static unsigned take_share_of_cards(unsigned cards, int indices[MAX_DEVICES])
{
    const NodeShare share = node_share();
    unsigned count = 0;

    if (cards == 0)
        return 0;

    const unsigned first = share.place % cards;

    for (unsigned card = first; card < cards; card += share.card_sharers)
        indices[count++] = (int)card;
    device_set.ranks_per_card = (unsigned)divide_up(share.card_sharers - first, cards);
    return count;
}

/*
 * Every device that the settings list must start. If they name only a kind, every device that the
 * back end supports must start. If they name nothing, the devices that start are used.
 */
static Status start_kind(DeviceKind kind)
{
    const Loaded loaded = load_backend(kind);

    if (!is_ok(loaded.status))
        return loaded.status;

    const Settings *wanted = settings();
    const bool is_named = wanted->devices == DEVICES_NAMED;
    int own[MAX_DEVICES];
    const int *indices = wanted->device_count ? wanted->device_indices : own;

    device_set.ranks_per_card = 1;

    const unsigned listed = wanted->device_count
                                ? wanted->device_count
                                : take_share_of_cards(count_unlisted(loaded, is_named), own);
    Status status = unavailable(kind_name(kind), "there is no card", device_set.failures[kind]);
    unsigned count = 0;

    for (unsigned k = 0; k < listed; k++) {
        status = start_one(kind, indices[k], count);
        if (is_ok(status)) {
            count++;
        } else if (wanted->device_count || (is_named && status.code != FLA_DEVICE_UNAVAILABLE)) {
            stop_devices(count);
            count = 0;
            break;
        }
    }
    publish(count, wanted->device_count > 0);
    return count > 0 ? status_ok : (Status){FLA_DEVICE_UNAVAILABLE, status.cause};
}

/*
 * OpenCL only where CUDA drives nothing, so that no card is driven twice. Loading cuBLAS in vain
 * would take a core from the call that is running.
 */
Status open_devices(bool is_in_background)
{
    const bool is_named = settings()->devices == DEVICES_NAMED;
    const DeviceKind kind = is_named ? settings()->kind : KIND_CUDA;
    const Status status = is_in_background && backend_lacks_driver(kind)
                              ? unavailable(kind_name(kind), "no NVIDIA driver is installed",
                                            device_set.failures[kind])
                              : start_kind(kind);

    return !is_named && !is_ok(status) && is_ok(start_kind(KIND_OPENCL)) ? status_ok : status;
}

void close_devices(void)
{
    const unsigned count = device_set.count;

    publish(0, false);
    lock_scheduler();
    device_set.passed_over_count = 0;
    unlock_scheduler();
    stop_devices(count);
    forget_backends();
}

void abandon_devices(void)
{
    device_set.count = device_set.passed_over_count = 0;
    memset(device_set.selections, 0, sizeof device_set.selections);
}

void reorder_device_queues(void)
{
    for (unsigned k = 0; k < device_set.count; k++) {
        heap_reorder(&device_set.devices[k]->unadmitted);
        heap_reorder(&device_set.devices[k]->launchable);
    }
}

void restore_device_capacities(void)
{
    for (unsigned k = 0; k < device_set.count; k++) {
        device_set.devices[k]->cache.capacity = device_set.devices[k]->info.cache_bytes;
        device_set.devices[k]->cache.largest_block = 0;
        device_set.devices[k]->cache.largest_extra = 0;
    }
}

Device *started_device(unsigned number)
{
    return number < device_set.count ? device_set.devices[number] : NULL;
}

void describe_devices(RuntimeInfo *info)
{
    info->device_count = device_set.count;
    for (unsigned k = 0; k < device_set.count; k++)
        info->devices[k] = device_set.devices[k]->info;
    info->passed_over_count = device_set.passed_over_count;
    memcpy(info->passed_over, device_set.passed_over, sizeof info->passed_over);
}

const Selection *selection_for(FLA_Datatype type)
{
    return &device_set.selections[precision_of(type)];
}

Device *selected_device(const Selection *selection, unsigned place)
{
    return device_set.devices[selection->numbers[place]];
}

Selection copy_selection(FLA_Datatype type)
{
    lock_scheduler();
    const Selection selection = *selection_for(type);
    unlock_scheduler();
    return selection;
}

bool devices_can_run(const Kernel *kernel, FLA_Datatype type)
{
    lock_scheduler();
    const bool can_run =
        selection_for(type)->count > 0 && device_can_run(started_device(0), kernel);
    unlock_scheduler();
    return can_run;
}
