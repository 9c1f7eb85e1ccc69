/*
 * The test of a direct link between two devices. A driver may offer a link that corrupts data and
 * reports no error, or one that is slower than a copy through the host.
 */
#include "supermatrix/device/device.h"

enum {
    ROUNDS = 3 /* each is checked, and the shortest times count */
};

typedef Status CopyRoutine(Stream *stream, Tile from, Tile to);

/* One device's part in a test. After a failure, its steps do nothing. */
typedef struct Endpoint {
    Device *device;
    Tile on_device;
    Tile sent, received; /* in its idle rings of pinned memory */
    Lap lap;
    Status status;
} Endpoint;

/* The test of one direction. */
typedef struct LinkTest {
    Endpoint sender, receiver;
    double download_seconds, upload_seconds, direct_seconds;
    bool is_corrupt;
} LinkTest;

static Endpoint endpoint_on(Device *device, dim_t words)
{
    return (Endpoint){device, tile_packed(FLA_INT, words, 1, NULL),
                      tile_packed(FLA_INT, words, 1, device->uploads.ring),
                      tile_packed(FLA_INT, words, 1, device->downloads.ring), .status = status_ok};
}

static void open_endpoint(Endpoint *endpoint)
{
    const Backend *backend = endpoint->device->backend;
    Context *context = endpoint->device->context;
    void *memory = NULL;

    endpoint->status = backend->allocate(context, tile_bytes(endpoint->on_device), &memory);
    if (!is_ok(endpoint->status))
        return;
    endpoint->on_device.memory = memory;
    endpoint->status = backend->create_event(context, true, &endpoint->lap.before);
    if (is_ok(endpoint->status))
        endpoint->status = backend->create_event(context, true, &endpoint->lap.after);
}

static void close_endpoint(void *argument)
{
    Endpoint *endpoint = argument;
    const Device *device = endpoint->device;
    void *memory = endpoint->on_device.memory;

    endpoint->status = first_error(endpoint->status, lap_close(&device->stopwatch, &endpoint->lap));
    if (memory)
        endpoint->status =
            first_error(endpoint->status, device->backend->release(device->context, memory));
}

/* Waits for the copy, and returns the seconds that it took on the device's clock. */
static double timed_copy(Endpoint *endpoint, CopyRoutine *copy, Tile from, Tile to)
{
    const Backend *backend = endpoint->device->backend;
    Stream *stream = endpoint->device->uploads.stream.native;
    double seconds = INFINITY;

    if (!is_ok(endpoint->status))
        return seconds;

    Status status = backend->record(stream, endpoint->lap.before);

    if (is_ok(status))
        status = copy(stream, from, to);
    if (is_ok(status))
        status = backend->record(stream, endpoint->lap.after);
    status = first_error(status, backend->finish(stream));
    endpoint->status = is_ok(status)
                           ? backend->elapsed(endpoint->lap.before, endpoint->lap.after, &seconds)
                           : status;
    return seconds;
}

/* No two words are alike, and the pattern differs from one pair of devices to the next. */
static void write_pattern(const LinkTest *test)
{
    const Tile pattern = test->sender.sent;
    const uint32_t seed = test->sender.device->number * MAX_DEVICES + test->receiver.device->number;
    uint32_t *words = pattern.memory;

    for (uint32_t k = 0; k < pattern.m; k++)
        words[k] = (k + (seed << 20)) * 2654435761U;
}

static void send_pattern(void *argument)
{
    LinkTest *test = argument;
    Endpoint *sender = &test->sender;
    const Backend *backend = sender->device->backend;

    write_pattern(test);
    open_endpoint(sender);
    timed_copy(sender, backend->upload, sender->sent, sender->on_device);
    for (unsigned round = 0; round < ROUNDS; round++)
        test->download_seconds =
            fmin(test->download_seconds,
                 timed_copy(sender, backend->download, sender->on_device, sender->received));
}

/* Each round starts by uploading zeros, so that a copy that does nothing is seen. */
static void receive_pattern(void *argument)
{
    LinkTest *test = argument;
    Endpoint *receiver = &test->receiver;
    const Backend *backend = receiver->device->backend;
    const size_t bytes = tile_bytes(receiver->on_device);

    memset(receiver->sent.memory, 0, bytes);
    open_endpoint(receiver);
    for (unsigned round = 0; round < ROUNDS; round++) {
        test->upload_seconds =
            fmin(test->upload_seconds,
                 timed_copy(receiver, backend->upload, receiver->sent, receiver->on_device));
        test->direct_seconds =
            fmin(test->direct_seconds, timed_copy(receiver, backend->copy_from_peer,
                                                  test->sender.on_device, receiver->on_device));
        timed_copy(receiver, backend->download, receiver->on_device, receiver->received);
        if (is_ok(receiver->status))
            test->is_corrupt |=
                memcmp(receiver->received.memory, test->sender.sent.memory, bytes) != 0;
    }
    close_endpoint(receiver);
}

static FLA_Device_link test_link(Device *from, Device *to)
{
    const dim_t words =
        min_dim(from->info.facts.staging_bytes, to->info.facts.staging_bytes) / sizeof(int);
    LinkTest test = {endpoint_on(from, words), endpoint_on(to, words), INFINITY, INFINITY, INFINITY,
                     .is_corrupt = false};

    run_on_device_thread(from, send_pattern, &test);
    if (is_ok(test.sender.status))
        run_on_device_thread(to, receive_pattern, &test);
    run_on_device_thread(from, close_endpoint, &test.sender);
    if (test.is_corrupt)
        return FLA_LINK_CORRUPT;
    if (!is_ok(first_error(test.sender.status, test.receiver.status)))
        return FLA_LINK_UNTESTED;
    return test.direct_seconds < test.download_seconds + test.upload_seconds ? FLA_LINK_IN_USE
                                                                             : FLA_LINK_SLOW;
}

typedef struct Pairing {
    const Device *device, *other;
    bool is_offered;
} Pairing;

static void ask_for_link(void *argument)
{
    Pairing *pairing = argument;

    pairing->is_offered =
        pairing->device->backend->pair(pairing->device->context, pairing->other->context);
}

FLA_Device_link pair_devices(Device *device, Device *other)
{
    Pairing pairing = {device, other, false};

    if (device->backend->pair)
        run_on_device_thread(device, ask_for_link, &pairing);
    if (!pairing.is_offered)
        return FLA_LINK_MISSING;

    const FLA_Device_link outward = test_link(device, other);

    return outward == FLA_LINK_IN_USE ? test_link(other, device) : outward;
}
