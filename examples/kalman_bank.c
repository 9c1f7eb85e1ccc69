/*
 * A bank of Kalman filters, each of which tracks one target in space from noisy positions. Every
 * step factors all the covariances of the innovations in one call, and solves with them in another.
 *
 *   cc kalman_bank.c $(pkg-config --cflags --libs triflame) -lm
 */
#include <math.h>

#include "FLAME.h"

enum {
    FILTERS = 10000,
    STEPS = 30,
    AXES = 3,        /* a measurement is a position */
    STATE = 2 * AXES /* and a state is a position and a velocity */
};

/* Matrices are stored by rows. The batches take S and W straight from an array of these. */
typedef struct Filter {
    double truth[STATE], noise; /* of the simulation: the target, and the sensor's deviation */
    double x[STATE], P[STATE][STATE]; /* the estimate and its covariance */
    double S[AXES][AXES];      /* the covariance of the innovation y, and then its factor L */
    double W[AXES][STATE + 1]; /* [H P, y], and then inv(L) times that */
} Filter;

static const double manoeuvre = 0.1; /* the deviation of a velocity's change in one step */

/* With a mean of 0 and a variance of 1. */
static double random_number(void)
{
    static unsigned long long seed = 1;

    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return sqrt(12) * ((double)(seed >> 11) * 0x1p-53 - 0.5);
}

static void start(Filter *f)
{
    f->noise = 2 + 0.5 * random_number();
    for (int i = 0; i < STATE; i++) {
        f->truth[i] = random_number();
        f->P[i][i] = 1;
    }
}

/* x := F x and P := F P F' + Q, where F adds the velocity to the position. The target moves too. */
static void predict(Filter *f)
{
    for (int i = 0; i < AXES; i++) {
        f->truth[i] += f->truth[AXES + i];
        f->truth[AXES + i] += manoeuvre * random_number();
        f->x[i] += f->x[AXES + i];
        for (int j = 0; j < STATE; j++)
            f->P[i][j] += f->P[AXES + i][j];
    }
    for (int j = 0; j < AXES; j++) {
        for (int i = 0; i < STATE; i++)
            f->P[i][j] += f->P[i][AXES + j];
        f->P[AXES + j][AXES + j] += manoeuvre * manoeuvre;
    }
}

/* S := H P H' + R and W := [H P, y]. A sensor has an error on each axis, and one on all of them. */
static void measure(Filter *f)
{
    const double common = random_number();

    for (int i = 0; i < AXES; i++) {
        for (int j = 0; j <= i; j++)
            f->S[i][j] = f->P[i][j] + f->noise * f->noise * (i == j ? 2 : 1);
        for (int j = 0; j < STATE; j++)
            f->W[i][j] = f->P[i][j];
        f->W[i][STATE] = f->truth[i] + f->noise * (common + random_number()) - f->x[i];
    }
}

/* With W = [G, e]: x += G' e and P -= G' G. Returns e' e, which should be AXES on average. */
static double correct(Filter *f)
{
    double surprise = 0;

    for (int k = 0; k < AXES; k++) {
        for (int i = 0; i < STATE; i++) {
            f->x[i] += f->W[k][i] * f->W[k][STATE];
            for (int j = 0; j < STATE; j++)
                f->P[i][j] -= f->W[k][i] * f->W[k][j];
        }
        surprise += f->W[k][STATE] * f->W[k][STATE];
    }
    return surprise;
}

/* The library has already printed the reason. */
static void need(FLA_Error status)
{
    if (status != FLA_SUCCESS)
        exit(1);
}

/* One m by n field of every filter. */
static FLA_Batch field(double *of_first_filter, dim_t m, dim_t n)
{
    FLA_Batch batch = {.count = FILTERS, .stride = sizeof(Filter) / sizeof(double)};

    need(FLA_Obj_create_without_buffer(FLA_DOUBLE, m, n, &batch.first));
    need(FLA_Obj_attach_buffer(of_first_filter, n, 1, &batch.first));
    return batch;
}

int main(void)
{
    static Filter bank[FILTERS];
    FLA_Batch S = field(bank[0].S[0], AXES, AXES);
    FLA_Batch W = field(bank[0].W[0], AXES, STATE + 1);
    double surprise = 0;
    double error = 0;
    double expected = 0;

    for (Filter *f = bank; f < bank + FILTERS; f++)
        start(f);
    for (int step = 0; step < STEPS; step++) {
        for (Filter *f = bank; f < bank + FILTERS; f++) {
            predict(f);
            measure(f);
        }
        need(FLA_Chol_batch(FLA_LOWER_TRIANGULAR, S, NULL));
        need(FLA_Trsm_batch(FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG,
                            FLA_ONE, S, W));
        for (Filter *f = bank; f < bank + FILTERS; f++)
            surprise += correct(f) / (FILTERS * STEPS);
    }
    need(FLA_Obj_free_without_buffer(&S.first));
    need(FLA_Obj_free_without_buffer(&W.first));

    /* A right filter knows its own errors. */
    for (const Filter *f = bank; f < bank + FILTERS; f++) {
        for (int i = 0; i < AXES; i++) {
            error += pow(f->x[i] - f->truth[i], 2) / FILTERS;
            expected += f->P[i][i] / FILTERS;
        }
    }
    printf("normalised innovation squared %.3f, expected %d\n", surprise, AXES);
    printf("squared error in position %.3f, expected %.3f\n", error, expected);
    return fabs(surprise / AXES - 1) < 0.01 && fabs(error / expected - 1) < 0.05 ? 0 : 1;
}
