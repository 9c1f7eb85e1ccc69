#include "kernels/proxies.h"

#include <pthread.h>

/* The most recently borrowed first. The lock is never held across a call that may block. */
static Proxy *proxies;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool serves(const Proxy *proxy, const Proxy *wanted)
{
    return proxy->backend == wanted->backend && proxy->device == wanted->device;
}

static void take_out(const Proxy *proxy)
{
    Proxy **link = &proxies;

    while (*link != proxy)
        link = &(*link)->next;
    *link = proxy->next;
}

static void put_first(Proxy *proxy)
{
    proxy->next = proxies;
    proxies = proxy;
}

static unsigned count_like(const Proxy *wanted)
{
    unsigned count = 0;

    for (const Proxy *proxy = proxies; proxy; proxy = proxy->next)
        count += serves(proxy, wanted);
    return count;
}

static Proxy *find_bound(const Proxy *wanted)
{
    for (Proxy *proxy = proxies; proxy; proxy = proxy->next) {
        if (serves(proxy, wanted) && !proxy->is_borrowed && proxy->is_bound &&
            proxy->queue_id == wanted->queue_id)
            return proxy;
    }
    return NULL;
}

/* The least recent that has finished its work, or else the least recent. */
static Proxy *find_movable(const Proxy *wanted)
{
    Proxy *oldest = NULL;
    Proxy *finished = NULL;

    for (Proxy *proxy = proxies; proxy; proxy = proxy->next) {
        bool reached = false;

        if (!serves(proxy, wanted) || proxy->is_borrowed || proxy->is_fixed)
            continue;
        oldest = proxy;
        if (is_ok(proxy->backend->poll(proxy->last_work, &reached)) && reached)
            finished = proxy;
    }
    return finished ? finished : oldest;
}

/* One that exists, or else a new one with no stream yet. NULL if there is no memory. */
static Proxy *claim(const Proxy *wanted)
{
    pthread_mutex_lock(&lock);

    Proxy *proxy = find_bound(wanted);
    const unsigned count = proxy ? 0 : count_like(wanted);

    if (count >= MOST_PROXIES)
        proxy = find_movable(wanted);
    if (proxy) {
        take_out(proxy);
    } else {
        proxy = malloc(sizeof *proxy);
        if (proxy)
            *proxy = (Proxy){.backend = wanted->backend,
                             .device = wanted->device,
                             .is_fixed = count < FIXED_PROXIES};
    }
    if (proxy) {
        proxy->is_borrowed = true;
        put_first(proxy);
    }
    pthread_mutex_unlock(&lock);
    return proxy;
}

static void unclaim(Proxy *proxy)
{
    pthread_mutex_lock(&lock);
    proxy->is_borrowed = false;
    if (!proxy->stream) {
        take_out(proxy);
        free(proxy);
    }
    pthread_mutex_unlock(&lock);
}

static Status move_to(Proxy *proxy, void *queue, uint64_t id)
{
    const Backend *backend = proxy->backend;
    Status status = backend->guest->bind(proxy->stream, queue);

    if (is_ok(status))
        status = backend->wait(proxy->stream, proxy->last_work);
    proxy->is_bound = is_ok(status);
    proxy->queue_id = id;
    return status;
}

Status borrow_proxy(const Backend *backend, int device, void *queue, Proxy **borrowed)
{
    Proxy wanted = {.backend = backend, .device = device};
    Status status = backend->guest->identify(queue, &wanted.queue_id);

    if (!is_ok(status))
        return status;

    Proxy *proxy = claim(&wanted);

    if (!proxy)
        return (Status){FLA_OUT_OF_MEMORY, "no memory to describe a stream"};
    if (!proxy->stream) {
        status = backend->guest->create_proxy(device, queue, PROXY_PIVOTS, &proxy->stream,
                                              &proxy->pivots, &proxy->last_work);
        proxy->is_bound = true;
        proxy->queue_id = wanted.queue_id;
    } else if (!proxy->is_bound || proxy->queue_id != wanted.queue_id) {
        status = move_to(proxy, queue, wanted.queue_id);
    }
    if (is_ok(status))
        *borrowed = proxy;
    else
        unclaim(proxy);
    return status;
}

Status return_proxy(Proxy *proxy)
{
    const Backend *backend = proxy->backend;
    Status status = proxy->is_fixed ? all_well : backend->record(proxy->stream, proxy->last_work);

    /* With no event to follow, the next queue is safe only if the work is done. */
    if (!is_ok(status))
        status = first_error(status, backend->finish(proxy->stream));
    unclaim(proxy);
    return status;
}

static Proxy *take_unborrowed(void)
{
    pthread_mutex_lock(&lock);

    Proxy *proxy = proxies;

    while (proxy && proxy->is_borrowed)
        proxy = proxy->next;
    if (proxy)
        take_out(proxy);
    pthread_mutex_unlock(&lock);
    return proxy;
}

static Status destroy(const Proxy *proxy)
{
    const Guest *guest = proxy->backend->guest;
    ThreadState saved;
    Status status = guest->enter_device(proxy->device, &saved);

    if (!is_ok(status))
        return status;
    status = guest->destroy_proxy(proxy->stream);
    return first_error(status, guest->leave_device(saved));
}

Status destroy_proxies(void)
{
    Status status = all_well;

    for (Proxy *proxy = take_unborrowed(); proxy; proxy = take_unborrowed()) {
        status = first_error(status, destroy(proxy));
        free(proxy);
    }
    return status;
}

void forget_proxies(void)
{
    proxies = NULL;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
