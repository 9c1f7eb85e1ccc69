#include "dispatch/performance_model.h"

#include "dispatch/device_demand.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/sched/scheduler.h"

enum {
    KINDS = 64 /* beyond these, the oldest is forgotten */
};

/* No core does more, so the cores are not tried where even this would lose. */
static const double most_flops_of_core = 1.5e11;

/* Sharing needs many blocks, and gains too little where one side is much the faster. */
static const double fewest_flops_to_share = 1e10;
static const double most_lead_to_share = 3;

typedef struct Record {
    unsigned calls;
    double pace;  /* the least seconds a flop, since whatever disturbs a call slows it */
    double spent; /* seconds */
} Record;

typedef struct Kind {
    Work work;
    Record at[PLACES];
} Kind;

static struct {
    Kind kinds[KINDS];
    size_t met;
} known;

static bool are_alike(Work a, Work b)
{
    return a.operation == b.operation && a.type == b.type && a.threads == b.threads &&
           ilogb(a.flops) == ilogb(b.flops) && ilogb(a.bytes) == ilogb(b.bytes);
}

static Kind *find_kind(Work work)
{
    for (size_t k = 0; k < min_dim(known.met, KINDS); k++) {
        if (are_alike(known.kinds[k].work, work))
            return &known.kinds[k];
    }
    return NULL;
}

static Place fastest(const Record at[PLACES])
{
    Place best = ON_CORES;

    for (Place place = 0; place < PLACES; place++) {
        if (at[place].calls > 0 && (at[best].calls == 0 || at[place].pace < at[best].pace))
            best = place;
    }
    return best;
}

static bool might_win(Work work, const Record at[PLACES], Place place)
{
    if (place == ON_CORES)
        return at[fastest(at)].pace * work.threads * most_flops_of_core > 1;
    if (place == ON_DEVICES && !started_device(0))
        return true; /* for ask_for_devices to decide */

    /* Devices that could not even share the work at their peak are not tried. */
    if (place == ON_DEVICES)
        return at[fastest(at)].pace * selection_for(work.type)->total_rate * most_lead_to_share > 1;
    return !work.is_indivisible && work.flops >= fewest_flops_to_share && at[ON_CORES].calls > 0 &&
           at[ON_DEVICES].calls > 0 &&
           fabs(log(at[ON_CORES].pace / at[ON_DEVICES].pace)) < log(most_lead_to_share);
}

/* A loser is tried again ever more rarely, so that one bad run is not held against it for good. */
static bool is_due(Work work, const Record *loser, const Record *winner)
{
    const double pace = loser->calls > 0 ? loser->pace : winner->pace;

    return winner->spent >= 3 * exp2(loser->calls) * pace * work.flops;
}

static Place next_place(Work work, const Record at[PLACES])
{
    const Place best = fastest(at);

    /* A device's first call also loads kernels and fills its pool. */
    if (at[ON_DEVICES].calls == 1)
        return ON_DEVICES;
    for (Place place = 0; place < PLACES; place++) {
        if (place != best && might_win(work, at, place) && is_due(work, &at[place], &at[best]))
            return place;
    }
    return best;
}

Prediction predict(Work work, Place guess)
{
    Prediction prediction = {guess, 0};

    lock_scheduler();
    const Kind *kind = find_kind(work);

    if (kind && (guess == ON_CORES || kind->at[guess].calls > 0))
        prediction.place = next_place(work, kind->at);
    if (kind && prediction.place == ON_BOTH)
        prediction.cpu_share =
            kind->at[ON_DEVICES].pace / (kind->at[ON_DEVICES].pace + kind->at[ON_CORES].pace);
    unlock_scheduler();
    return prediction;
}

void record_time(Work work, Place place, double seconds)
{
    lock_scheduler();
    Kind *kind = find_kind(work);

    if (!kind) {
        kind = &known.kinds[known.met++ % KINDS];
        *kind = (Kind){.work = work};
    }

    Record *record = &kind->at[place];

    if (record->calls++ == 0 || seconds / work.flops < record->pace)
        record->pace = seconds / work.flops;
    record->spent += seconds;
    unlock_scheduler();
    if (place == ON_CORES)
        add_time_without_devices(seconds);
}

void forget_times(void)
{
    lock_scheduler();
    known.met = 0;
    unlock_scheduler();
    forget_time_without_devices();
}
