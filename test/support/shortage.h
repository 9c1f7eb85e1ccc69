/*
 * Failing each of the library's allocations in turn, and each of its threads. This defines malloc
 * and its kin, so a program includes it once. Calls from shared libraries always succeed.
 */
#ifndef TRIFLAME_TEST_SHORTAGE_H
#define TRIFLAME_TEST_SHORTAGE_H

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

#include "support/testing.h"

static struct {
    atomic_bool is_on;
    bool lasts; /* every allocation after the one that fails fails too */
    long nth;
    atomic_long calls;
    atomic_size_t count;
    void *_Atomic live[1 << 14]; /* what was allocated while it was on, or NULL once freed */
} shortage;

/* Around the calls under test, which must not include a cmocka assertion. */
static inline void shortage_begin(void)
{
    shortage.is_on = true;
}

static inline void shortage_end(void)
{
    shortage.is_on = false;
}

/* Whether anything has failed in this attempt. */
static inline bool shortage_has_struck(void)
{
    return shortage.calls >= shortage.nth;
}

/*
 * Repeats `attempt` with the first allocation failing, then the second, until it has too few to
 * reach the failure. Then the same again, with all the later ones failing too. An attempt must
 * free what its shortage allocated, which takes FLA_Finalize if it used devices. Returns how many
 * attempts met a failure.
 */
static inline long for_each_failed_allocation(void (*attempt)(void *context), void *context)
{
    long failures = 0;

    for (int lasts = 0; lasts < 2; lasts++) {
        shortage.lasts = lasts;
        for (shortage.nth = 1;; shortage.nth++, failures++) {
            shortage.calls = 0;
            shortage.count = 0;
            attempt(context);
            assert_true(!shortage.is_on && shortage.count <= COUNT(shortage.live));
            for (size_t k = 0; k < shortage.count; k++) {
                if (shortage.live[k])
                    fail_msg("block %zu leaks when allocation %ld fails", k + 1, shortage.nth);
            }
            if (!shortage_has_struck())
                break;
        }
    }
    return failures;
}

/* What follows also runs before a sanitizer has started. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define UNCHECKED __attribute__((no_sanitize("address"), disable_sanitizer_instrumentation))
#else
#define UNCHECKED __attribute__((no_sanitize("address", "thread")))
#endif
#define REPLACEMENT UNCHECKED __attribute__((visibility("default"), noinline))

/* The sanitizer's function if there is one, or else the C library's. */
#define DECLARE_ORIGINAL(name)                                                                     \
    extern __typeof__(name) __libc_##name, __interceptor_##name __attribute__((weak))
#define ORIGINAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

DECLARE_ORIGINAL(malloc);
DECLARE_ORIGINAL(calloc);
DECLARE_ORIGINAL(realloc);
DECLARE_ORIGINAL(free);
extern __typeof__(pthread_create) __interceptor_pthread_create __attribute__((weak));
extern const char __executable_start[], etext[];

#define IS_WATCHED() is_watched(__builtin_return_address(0))

UNCHECKED static bool is_watched(const char *caller)
{
    return shortage.is_on && caller >= __executable_start && caller < etext && !is_rig_at_work;
}

UNCHECKED static bool is_refused(void)
{
    const long call = ++shortage.calls;
    const bool refused = shortage.lasts ? call >= shortage.nth : call == shortage.nth;

    if (refused)
        errno = ENOMEM;
    return refused;
}

UNCHECKED static void *noted(void *memory)
{
    const size_t k = shortage.count++;

    if (k < COUNT(shortage.live))
        shortage.live[k] = memory;
    return memory;
}

UNCHECKED static void forget_allocation(void *memory)
{
    for (size_t k = shortage.count; memory && k-- > 0;) {
        if (k < COUNT(shortage.live) && shortage.live[k] == memory)
            shortage.live[k] = NULL;
    }
}

REPLACEMENT void *malloc(size_t size)
{
    if (!IS_WATCHED())
        return ORIGINAL(malloc)(size);
    return is_refused() ? NULL : noted(ORIGINAL(malloc)(size));
}

REPLACEMENT void *calloc(size_t nmemb, size_t size)
{
    if (!IS_WATCHED())
        return ORIGINAL(calloc)(nmemb, size);
    return is_refused() ? NULL : noted(ORIGINAL(calloc)(nmemb, size));
}

REPLACEMENT void *realloc(void *ptr, size_t size)
{
    const bool watched = IS_WATCHED();

    if (watched && is_refused())
        return NULL;
    forget_allocation(ptr);

    void *memory = ORIGINAL(realloc)(ptr, size);

    return watched ? noted(memory) : memory;
}

REPLACEMENT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    const bool watched = IS_WATCHED();

    if (watched && is_refused())
        return ENOMEM;
    *memptr = memalign(alignment, size);
    if (watched)
        noted(*memptr);
    return *memptr ? 0 : ENOMEM;
}

REPLACEMENT void free(void *ptr)
{
    forget_allocation(ptr);
    ORIGINAL(free)(ptr);
}

REPLACEMENT int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                               void *(*start_routine)(void *), void *arg)
{
    __typeof__(pthread_create) *create = __interceptor_pthread_create;

    if (IS_WATCHED() && is_refused())
        return EAGAIN;
    if (!create)
        create = dlsym(RTLD_NEXT, "pthread_create");
    return create(newthread, attr, start_routine, arg);
}

#endif
