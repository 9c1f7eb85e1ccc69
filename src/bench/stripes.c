#include "bench/stripes.h"

#include <pthread.h>

#include "base/scalar.h"

enum {
    MAX_STRIPES = 32,
    ELEMENTS_WORTH_A_THREAD = 1 << 17
};

typedef struct Stripe {
    StripeWork *work;
    const void *job;
    dim_t first, end;
    double answer;
    pthread_t thread;
    bool has_thread;
} Stripe;

static void *do_stripe(void *argument)
{
    Stripe *stripe = argument;

    stripe->answer = stripe->work(stripe->job, stripe->first, stripe->end);
    return NULL;
}

double sum_over_stripes(StripeWork *work, const void *job, dim_t count, dim_t elements)
{
    const dim_t worthwhile = divide_up(count * elements, ELEMENTS_WORTH_A_THREAD);

    if (worthwhile <= 1)
        return work(job, 0, count);

    const dim_t used = min_dim(min_dim(worthwhile, MAX_STRIPES), FLASH_Queue_get_num_threads());
    Stripe stripes[MAX_STRIPES];
    double sum = 0;

    for (dim_t k = 0; k < used; k++) {
        Stripe *stripe = &stripes[k];

        *stripe = (Stripe){
            .work = work, .job = job, .first = count * k / used, .end = count * (k + 1) / used};
        stripe->has_thread = pthread_create(&stripe->thread, NULL, do_stripe, stripe) == 0;
    }
    for (dim_t k = 0; k < used; k++) {
        if (stripes[k].has_thread)
            pthread_join(stripes[k].thread, NULL);
        else
            do_stripe(&stripes[k]);
        sum += stripes[k].answer;
    }
    return sum;
}
