#include "bench/parallel.h"

#include <pthread.h>

#include "base/scalar.h"

enum {
    MAX_CHUNKS = 32,
    PAGE_BYTES = 4096,
    ELEMENTS_WORTH_A_THREAD = 1 << 17
};

typedef struct Chunk {
    RangeFunction *work;
    const void *context;
    dim_t first, end;
    double result;
    pthread_t thread;
    bool has_thread;
} Chunk;

static void *run_chunk(void *argument)
{
    Chunk *chunk = argument;

    chunk->result = chunk->work(chunk->context, chunk->first, chunk->end);
    return NULL;
}

static double reduce(double (*combine)(double, double), RangeFunction *work, const void *context,
                     dim_t count, dim_t elements)
{
    const dim_t worthwhile = min_dim(divide_up(count * elements, ELEMENTS_WORTH_A_THREAD), count);

    if (worthwhile <= 1)
        return work(context, 0, count);

    const dim_t used = min_dim(min_dim(worthwhile, MAX_CHUNKS), FLASH_Queue_get_num_threads());
    Chunk chunks[MAX_CHUNKS];
    double result = 0;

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
        result = combine(result, chunks[k].result);
    }
    return result;
}

static double add(double a, double b)
{
    return a + b;
}

double parallel_sum(RangeFunction *work, const void *context, dim_t count, dim_t elements)
{
    return reduce(add, work, context, count, elements);
}

double parallel_max(RangeFunction *work, const void *context, dim_t count, dim_t elements)
{
    return reduce(larger_or_nan, work, context, count, elements);
}

typedef struct Repetition {
    char *to;
    const char *from;
    size_t period, bytes;
} Repetition;

static double repeat_in_pages(const void *context, dim_t first, dim_t end)
{
    const Repetition job = *(const Repetition *)context;
    const size_t stop = min_dim(end * PAGE_BYTES, job.bytes);

    for (size_t at = first * PAGE_BYTES, length = 0; at < stop; at += length) {
        length = min_dim(job.period - at % job.period, stop - at);
        if (job.from)
            memcpy(job.to + at, job.from + at % job.period, length);
        else
            memset(job.to + at, 0xff, length);
    }
    return 0;
}

void parallel_repeat(void *to, const void *from, size_t period, size_t bytes)
{
    parallel_sum(repeat_in_pages, &(Repetition){to, from, period, bytes},
                 divide_up(bytes, PAGE_BYTES), PAGE_BYTES / sizeof(double));
}
