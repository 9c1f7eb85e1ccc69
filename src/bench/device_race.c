#include "bench/device_race.h"

#include "bench/residual.h"

/* Long enough to hide the one wait for the stream. */
static const double turn_seconds = 0.001;

/* These take seconds, in which what a first call adds is lost. So they need no warm-up. */
static const double long_call_flops = 1e14;

/* Each of the first `count` results becomes what the operation starts from, or NaN. */
static Status restore(const Stock *stock, dim_t count)
{
    const Card *card = stock->card;
    const Workload *workload = &stock->on_device;
    const Start start = workload->operation->start;
    const Tile input = start == X_STARTS_AS_A ? workload->A : workload->B;
    const size_t stride = workload->result_stride;
    char *x = workload->X.memory;
    Status status = start == X_IS_OUTPUT ? card->fill_with_nan(x, stride)
                                         : card->copy(x, input.memory, tile_bytes(input));

    for (dim_t done = 1; done < count && is_ok(status); done *= 2)
        status = card->copy(x + done * stride, x, min_dim(done, count - done) * stride);
    return first_error(status, card->wait());
}

/* The mean time of so many calls, each on a result of its own, and of the wait for them. */
static Status time_calls(const Contender *contender, const Stock *stock, dim_t count,
                         double *seconds)
{
    const Workload *workload = &stock->on_device;
    Status status = restore(stock, count);
    const double start = FLA_Clock();

    for (dim_t k = 0; k < count && is_ok(status); k++)
        status = contender->solve(workload, tile_address(workload_result(workload, k)));
    status = first_error(status, stock->card->wait());
    *seconds = (FLA_Clock() - start) / (double)count;
    return status;
}

/* A turn that is far too short does not count, and is taken again with more calls. */
static Status time_device_turn(const Contender *contender, const Stock *stock, dim_t *count,
                               double *seconds)
{
    const dim_t room = stock->on_device.batch;
    Status status = time_calls(contender, stock, *count, seconds);

    while (is_ok(status) && *count < room && *seconds * (double)*count < turn_seconds / 3) {
        *count = (dim_t)fmin(turn_seconds / *seconds, (double)room);
        status = time_calls(contender, stock, *count, seconds);
    }
    return status;
}

static Status check_result(const Stock *stock, dim_t k, double *error)
{
    const Tile X = stock->on_host.X;
    Status status = stock->card->copy(X.memory, tile_address(workload_result(&stock->on_device, k)),
                                      tile_bytes(X));

    status = first_error(status, stock->card->wait());
    return is_ok(status) ? backward_error(&stock->on_host, X, error) : status;
}

Outcome race_on_device(const Lineup *lineup, const Stock *stock, unsigned repeats)
{
    double seconds[MAX_CONTENDERS][MAX_REPEATS] = {{0}};
    dim_t counts[MAX_CONTENDERS] = {0};
    Outcome outcome = {.where = ""};

    for (unsigned c = 0; c < lineup->count; c++) {
        Status *status = &outcome.scores[c].status;
        double warm_up = 0;

        counts[c] = 1;
        *status = lineup->contenders[c]->prepare(&stock->on_device);
        if (is_ok(*status) && workload_flops(&stock->on_device) < long_call_flops)
            *status = time_calls(lineup->contenders[c], stock, 1, &warm_up);
    }
    for (unsigned r = 0; r < repeats; r++) {
        for (unsigned c = 0; c < lineup->count; c++) {
            Score *score = &outcome.scores[c];

            if (is_ok(score->status))
                score->status =
                    time_device_turn(lineup->contenders[c], stock, &counts[c], &seconds[c][r]);
            if (is_ok(score->status) && r + 1 == repeats)
                score->status = check_result(stock, counts[c] - 1, &score->error);
        }
    }
    for (unsigned c = 0; c < lineup->count; c++)
        close_score(lineup->contenders[c], &stock->on_host, seconds[c], repeats,
                    &outcome.scores[c]);
    return outcome;
}
