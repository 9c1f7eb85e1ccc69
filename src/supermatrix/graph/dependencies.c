/*
 * Each block queues the accesses to it in the order of submission. A write goes when it reaches the
 * front, and a read when only reads are ahead. That gives the result of sequential order, with no
 * edges to allocate.
 */
#include "supermatrix/sched/schedule.h"

static Access *access_at(Link *link)
{
    return link ? OWNER(link, Access, link) : NULL;
}

void enqueue_accesses(Task *task)
{
    FOR_EACH_ACCESS (access, task) {
        const Access *last = access_at(access->block->accesses.last);

        access->is_granted = !last || (last->is_granted && !last->writes && !access->writes);
        task->ungranted += !access->is_granted;
        access->block->pending_writers += access->writes;
        access->block->is_written |= access->writes;
        list_append(&access->block->accesses, &access->link);
    }
    if (task->ungranted == 0)
        schedule(task);
}

static void grant_front(const Block *block)
{
    const Access *front = access_at(block->accesses.first);

    if (!front || front->is_granted)
        return;
    FOR_EACH_LINK (link, block->accesses) {
        Access *access = access_at(link);

        if (access != front && (front->writes || access->writes))
            break;
        access->is_granted = true;
        if (--access->task->ungranted == 0)
            schedule(access->task);
    }
}

void release_accesses(Task *task)
{
    FOR_EACH_ACCESS (access, task) {
        list_remove(&access->block->accesses, &access->link);
        access->block->pending_writers -= access->writes;
        grant_front(access->block);
    }
}

static float larger(float a, float b)
{
    return a > b ? a : b;
}

/*
 * Backwards through the tasks. Each access notes the rank of the first writer from it onwards,
 * which is what a reader holds up, and the highest rank of all, which is what a writer holds up.
 *
 * Results leave a device one after another, so the last writer of a block also holds up the
 * downloads from its own onwards. Without that, every result would be finished at the very end,
 * and none could be downloaded while kernels run.
 */
void rank_tasks(const List *pending)
{
    static const Access none = {.writer_rank = 0, .group_rank = 0};
    float downloads = 0;

    for (Link *link = pending->last; link; link = link->previous) {
        Task *task = OWNER(link, Task, link);
        float held_up = 0;

        FOR_EACH_ACCESS (access, task) {
            const Access *next = access->link.next ? access_at(access->link.next) : &none;

            access->writer_rank = next->writer_rank;
            access->group_rank = next->group_rank;
            held_up = larger(held_up, access->writes ? next->group_rank : next->writer_rank);
            if (access->writes && next->writer_rank == 0 && task->may_use_devices) {
                downloads += (float)tile_bytes(access->block->host) * DEVICE_FLOPS_PER_BYTE;
                held_up = larger(held_up, downloads);
            }
        }
        task->rank = (float)task->flops + held_up;
        FOR_EACH_ACCESS (access, task) {
            access->group_rank = larger(access->group_rank, task->rank);
            if (access->writes)
                access->writer_rank = task->rank;
        }
    }
}
