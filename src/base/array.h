/* Arrays that grow at the end. None of this needs the lock. */
#ifndef TRIFLAME_BASE_ARRAY_H
#define TRIFLAME_BASE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* All zeros is the empty array. Its items are freed with free. */
typedef struct Array {
    void *items;
    size_t count, capacity;
} Array;

/* Makes room for so many more items, unless there is no memory. The others may move. */
static inline bool array_reserve(Array *array, size_t more, size_t item_size)
{
    if (more <= array->capacity - array->count)
        return true;

    const size_t capacity = 2 * (array->count + more);
    void *items = realloc(array->items, capacity * item_size);

    if (items)
        *array = (Array){items, array->count, capacity};
    return items != NULL;
}

/* A new last item, or NULL. */
static inline void *array_add(Array *array, size_t item_size)
{
    if (!array_reserve(array, 1, item_size))
        return NULL;
    return (char *)array->items + array->count++ * item_size;
}

/* Adds copies of so many items, unless there is no memory. */
static inline bool array_append(Array *array, const void *items, size_t count, size_t item_size)
{
    if (!array_reserve(array, count, item_size))
        return false;
    memcpy((char *)array->items + array->count * item_size, items, count * item_size);
    array->count += count;
    return true;
}

#define ARRAY_APPEND(array, item) array_append(array, &(item), 1, sizeof(item))

#endif
