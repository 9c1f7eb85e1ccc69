/*
 * The cost of a factor is known in advance, but the number of iterations with Jacobi is not. So
 * Jacobi is tried for a share of the factor's cost. From then on the run takes the factor as soon
 * as the observed rate of convergence makes that the cheaper way to finish. A wrong guess either
 * way thus costs a bounded share of the run, and a slightly larger problem takes slightly longer.
 *
 * All costs here are in iterations with one sweep of Jacobi.
 */
#include "eigen/choice.h"

enum {
    SHORTEST_JACOBI_RUN = 120, /* few problems that need a preconditioner cost less */
    SHORTEST_TRIAL = 10,
    TRIAL_FAR_FROM_ZERO = 50,
    LAST_STEPS = 5, /* a run with a factor takes these, and one for each factor of e */

    /* A limit on iterations is a limit on time too. A factor may exceed it only so many times. */
    LARGEST_OVERRUN = 100
};

/* Jacobi is tried for this share of what the factor costs beyond the shortest run. */
static const double trial_share = 0.25;

/* Convergence tends to speed up, so a forecast is too long by about this factor. */
static const double pessimism = 1.5;

/* Once Jacobi has had this multiple of the factor's cost, its forecasts no longer count. */
static const double longest_trial = 2;

/* In seconds. A factorization this short is not worth a second thought. */
static const double trifling_cost = 0.02;

Choice choice_for(const Operator *A, const Operator *B, dim_t vectors, dim_t limit)
{
    const Checkpoint start = {0, INFINITY};

    return (Choice){iteration_cost(A, B, vectors),
                    sweep_cost(A, vectors),
                    .limit = limit,
                    .shortest_trial = SHORTEST_TRIAL,
                    .old = start,
                    .recent = start,
                    .now = start};
}

static double price_of(const Choice *choice, FactorCost cost, double iterations)
{
    return cost_of_use(cost, choice->iteration_cost, iterations) / choice->iteration_cost;
}

double factorization_in_steps(const Choice *choice, const Factor *factor)
{
    return factor->cost.factorization / (choice->iteration_cost + factor->cost.solve);
}

double affordable_attempts(const Choice *choice, const Factor *factor)
{
    return fmax(SHORTEST_JACOBI_RUN * choice->iteration_cost, 1) / factor->cost.factorization;
}

static bool is_cheap(const Choice *choice, FactorCost cost)
{
    return cost.factorization <= trifling_cost ||
           price_of(choice, cost, ITERATIONS_WITH_FACTOR) <= SHORTEST_JACOBI_RUN;
}

static bool is_due(const Choice *choice, FactorCost cost)
{
    const Checkpoint now = choice->now;
    const double done = (double)now.iteration;
    const double limit = (double)choice->limit;
    const double rate = (choice->old.log_residual - now.log_residual) /
                        (double)(now.iteration - choice->old.iteration);
    const double remaining = choice->log_excess > 0 ? choice->log_excess / rate : 0;
    const double price =
        price_of(choice, cost, fmin(LAST_STEPS + choice->log_excess, ITERATIONS_WITH_FACTOR));

    if (done >= limit / 4 && done + remaining > limit && price <= LARGEST_OVERRUN * limit)
        return true;
    return choice->spent >= longest_trial * price ||
           (choice->spent >= trial_share * (price - SHORTEST_JACOBI_RUN) &&
            remaining * choice->step > pessimism * price);
}

/* A better ordering is paid for only if the factor that it might give would be taken. */
static bool passes(bool test(const Choice *, FactorCost), const Choice *choice, Factor *factor)
{
    do {
        const FactorCost hoped = hoped_cost(factor);

        if (!test(choice, hoped) || !factor_fits(factor, hoped))
            return false;
    } while (improve_plan(factor));
    return true;
}

bool pays_at_once(Choice *choice, Factor *factor, Bracket bracket)
{
    const Shifted M = factor->matrix;

    /* Eigenvalues far from zero tend to lie far apart, and need no help unless B hides them. */
    if (bracket.above <= -bracket.unit / 100 && !M.B->given.matrix && !is_slender(factor)) {
        choice->shortest_trial = TRIAL_FAR_FROM_ZERO;
        return false;
    }
    return suits_device(factor) ? factor_fits(factor, factor->cost)
                                : passes(is_cheap, choice, factor);
}

/* The rate is measured over the last third to half of the run. */
bool pays_now(Choice *choice, Factor *factor, dim_t sweeps, Standing standing)
{
    Checkpoint *now = &choice->now;

    choice->step = 1 + (double)sweeps * choice->sweep_cost / choice->iteration_cost;
    choice->spent += choice->step;
    *now = (Checkpoint){now->iteration + 1, fmin(now->log_residual, log(standing.residual))};
    choice->log_excess = log(standing.excess);
    if (2 * now->iteration >= 3 * choice->recent.iteration) {
        choice->old = choice->recent;
        choice->recent = *now;
    }
    return now->iteration >= choice->shortest_trial && passes(is_due, choice, factor);
}
