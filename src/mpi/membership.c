#include "mpi/membership.h"

#include <pthread.h>
#include <sched.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static List members;
static atomic_bool has_left_all;
static pthread_t calling_thread;

static void leave(Member *member)
{
    if (!member->has_left)
        announce_departure(&member->grid, &member->departure);
    member->has_left = true;
}

/* Frees the communicator of each grid that all ranks have left, and the grid if it is unused. */
static void finish_departures(void)
{
    for (Link *link = members.first, *next; link; link = next) {
        Member *member = OWNER(link, Member, link);

        next = link->next;
        if (member->has_left && member->grid.comm != MPI_COMM_NULL &&
            has_everyone_left(&member->grid, &member->departure))
            MPI_Comm_free(&member->grid.comm);
        if (member->grid.comm == MPI_COMM_NULL && member->grid.references == 0) {
            list_remove(&members, link);
            free(member);
        }
    }
}

static bool has_open_communicator(void)
{
    FOR_EACH_LINK (link, members) {
        if (OWNER(link, Member, link)->grid.comm != MPI_COMM_NULL)
            return true;
    }
    return false;
}

static int leave_all(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm;
    (void)key;
    (void)value;
    (void)unused;
    pthread_mutex_lock(&lock);
    FOR_EACH_LINK (link, members)
        leave(OWNER(link, Member, link));
    for (finish_departures(); has_open_communicator(); finish_departures())
        sched_yield();
    has_left_all = true;
    pthread_mutex_unlock(&lock);
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works. */
void watch_for_finalize(Check *check)
{
    static bool is_watching;
    int key = MPI_KEYVAL_INVALID;
    int result = MPI_SUCCESS;

    pthread_mutex_lock(&lock);
    if (!is_watching) {
        result = MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave_all, &key, NULL);
        if (result == MPI_SUCCESS)
            result = MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
        is_watching = result == MPI_SUCCESS;
    }
    pthread_mutex_unlock(&lock);
    check_mpi(check, "MPI_Comm_set_attr", result);
}

bool is_finalized(void)
{
    int answer = 0;

    MPI_Finalized(&answer);
    return answer || has_left_all;
}

void note_calling_thread(void)
{
    pthread_mutex_lock(&lock);
    calling_thread = pthread_self();
    pthread_mutex_unlock(&lock);
}

static void announce_on_all_grids(const char *function, FLA_Error status)
{
    pthread_mutex_lock(&lock);
    FOR_EACH_LINK (link, members) {
        Member *member = OWNER(link, Member, link);

        if (!member->has_left && pthread_equal(calling_thread, pthread_self()) &&
            !core()->inside_task())
            announce_stray_call(&member->grid, function, status);
    }
    pthread_mutex_unlock(&lock);
}

Grid *join_grid(Member *member, Grid grid)
{
    static dim_t joined;

    pthread_mutex_lock(&lock);
    finish_departures();
    calling_thread = pthread_self();
    core()->set_stray_call_handler(announce_on_all_grids);
    *member = (Member){.grid = grid};
    member->grid.distribution.grid_number = joined++;
    list_append(&members, &member->link);
    pthread_mutex_unlock(&lock);
    return &member->grid;
}

Grid *grid_numbered(dim_t number)
{
    Grid *found = NULL;

    pthread_mutex_lock(&lock);
    FOR_EACH_LINK (link, members) {
        Grid *grid = &OWNER(link, Member, link)->grid;

        if (grid->distribution.grid_number == number && grid->references > 0)
            found = grid;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void release_grid(Grid *grid)
{
    pthread_mutex_lock(&lock);
    if (--grid->references == 0) {
        leave(OWNER(grid, Member, grid));
        finish_departures();
    }
    pthread_mutex_unlock(&lock);
}
