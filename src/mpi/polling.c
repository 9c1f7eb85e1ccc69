#include "mpi/polling.h"

#include <pthread.h>
#include <sched.h>

#include "mpi/serialized.h"

/* A call that takes this long has moved part of a message. */
static const double seconds_of_progress = 3e-6;
static const double seconds_before_pause = 10e-6;

enum {
    SLEEP_NANOSECONDS = 500000
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_stopped_computing = PTHREAD_COND_INITIALIZER;
static atomic_bool computes;
static atomic_uint pauses; /* counts their starts and ends, so it is odd during one */

void set_computing(bool is_computing)
{
    pthread_mutex_lock(&lock);
    computes = is_computing;
    pthread_mutex_unlock(&lock);
    if (!is_computing)
        pthread_cond_signal(&has_stopped_computing);
}

struct timespec time_after(long nanoseconds)
{
    struct timespec time;

    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_nsec += nanoseconds;
    time.tv_sec += time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
    return time;
}

static void sleep_while_computing(void)
{
    const struct timespec until = time_after(SLEEP_NANOSECONDS);

    pthread_mutex_lock(&lock);
    if (computes)
        pthread_cond_timedwait(&has_stopped_computing, &lock, &until);
    pthread_mutex_unlock(&lock);
}

int poll_request(MPI_Request *request, int *is_complete, MPI_Status *status)
{
    static double last_progress;
    const double before = FLA_Clock();
    const int result = serialized_Test(request, is_complete, status);
    const double after = FLA_Clock();

    if (*is_complete || after - before > seconds_of_progress) {
        last_progress = after;
    } else if (after - last_progress > seconds_before_pause) {
        pauses++;
        if (computes)
            sleep_while_computing();
        else
            sched_yield();
        pauses++;
        last_progress = FLA_Clock();
    }
    return result;
}

/* Linux may return from a yield without having run the other thread. */
void let_messages_move(void)
{
    const unsigned before = pauses;

    do
        sched_yield();
    while (before % 2 == 1 && pauses == before);
}
