#include "bench/parallel.h"

#include <pthread.h>

#include "base/scalar.h"

enum {
    MAX_CHUNKS = 32,
    ELEMENTS_WORTH_A_THREAD = 1 << 17
};

typedef struct Chunk {
    RangeFunction *work;
    const void *context;
    dim_t first, end;
    double sum;
    pthread_t thread;
    bool has_thread;
} Chunk;

static void *run_chunk(void *argument)
{
    Chunk *chunk = argument;

    chunk->sum = chunk->work(chunk->context, chunk->first, chunk->end);
    return NULL;
}

double parallel_sum(RangeFunction *work, const void *context, dim_t count, dim_t elements)
{
    const dim_t worthwhile = divide_up(count * elements, ELEMENTS_WORTH_A_THREAD);

    if (worthwhile <= 1)
        return work(context, 0, count);

    const dim_t used = min_dim(min_dim(worthwhile, MAX_CHUNKS), FLASH_Queue_get_num_threads());
    Chunk chunks[MAX_CHUNKS];
    double sum = 0;

    for (dim_t k = 0; k < used; k++) {
        Chunk *chunk = &chunks[k];

        *chunk = (Chunk){.work = work,
                         .context = context,
                         .first = count * k / used,
                         .end = count * (k + 1) / used};
        chunk->has_thread = pthread_create(&chunk->thread, NULL, run_chunk, chunk) == 0;
    }
    for (dim_t k = 0; k < used; k++) {
        if (chunks[k].has_thread)
            pthread_join(chunks[k].thread, NULL);
        else
            run_chunk(&chunks[k]);
        sum += chunks[k].sum;
    }
    return sum;
}
