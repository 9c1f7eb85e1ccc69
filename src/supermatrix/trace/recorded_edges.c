#include "supermatrix/trace/recorded_edges.h"

/* A link in a block's list of the readers since its last writer. */
typedef struct Read {
    uint64_t task;
    size_t earlier; /* 1 + its index, or 0 */
} Read;

static Path longer(Path a, Path b)
{
    return (Path){max_dim(a.tasks, b.tasks), fmax(a.flops, b.flops)};
}

static Path extend_paths(Task *task)
{
    Path path = {0, 0};

    FOR_EACH_ACCESS (access, task) {
        const Usage *usage = &access->block->usage;

        path = longer(path, access->writes ? usage->to_any_user : usage->to_writer);
    }
    path = (Path){path.tasks + 1, path.flops + task->flops};
    FOR_EACH_ACCESS (access, task) {
        Usage *usage = &access->block->usage;

        usage->to_any_user = longer(usage->to_any_user, path);
        if (access->writes)
            usage->to_writer = path;
    }
    return path;
}

static bool add_edge(RecordedEdges *recorded, uint64_t from, uint64_t to)
{
    if (from == 0 || node_of(recorded, from)->last_successor == to)
        return true;
    node_of(recorded, from)->last_successor = to;
    node_of(recorded, to)->edge_count++;
    return ARRAY_APPEND(&recorded->edges, from);
}

/* A task that only overwrites a block follows its last writer through the readers, if any. */
static bool add_access(RecordedEdges *recorded, const Access *access)
{
    Usage *usage = &access->block->usage;
    const uint64_t task = access->task->sequence;

    if ((access->reads || usage->last_read == 0) && !add_edge(recorded, usage->writer, task))
        return false;
    if (!access->writes) {
        const Read read = {task, usage->last_read};

        usage->last_read = recorded->reads.count + 1;
        return ARRAY_APPEND(&recorded->reads, read);
    }
    while (usage->last_read > 0) {
        const Read *read = (const Read *)recorded->reads.items + (usage->last_read - 1);

        if (!add_edge(recorded, read->task, task))
            return false;
        usage->last_read = read->earlier;
    }
    usage->writer = task;
    return true;
}

static bool add_node(RecordedEdges *recorded, Task *task, Path path)
{
    Node node = {.path = path, .first_edge = recorded->edges.count};

    if (!label_task(&node.label, &recorded->operands, task) ||
        !ARRAY_APPEND(&recorded->nodes, node))
        return false;
    FOR_EACH_ACCESS (access, task) {
        if (!add_access(recorded, access))
            return false;
    }
    return true;
}

void record_edges(RecordedEdges *recorded, Task *task)
{
    const Path path = extend_paths(task);

    recorded->longest = longer(recorded->longest, path);
    if (recorded->keeps_tasks && !add_node(recorded, task, path))
        free_recorded_edges(recorded);
}

static Node *deeper(Node *best, Node *node)
{
    if (!best || node->path.tasks > best->path.tasks)
        return node;
    return node->path.tasks == best->path.tasks && node->path.flops > best->path.flops ? node
                                                                                       : best;
}

void mark_critical_path(RecordedEdges *recorded)
{
    Node *last = NULL;

    for (uint64_t task = 1; task <= recorded->nodes.count; task++)
        last = deeper(last, node_of(recorded, task));
    while (last) {
        Node *before = NULL;

        last->is_critical = true;
        for (size_t k = 0; k < last->edge_count; k++)
            before = deeper(before, node_of(recorded, predecessor(recorded, last, k)));
        last = before;
    }
}

void free_recorded_edges(RecordedEdges *recorded)
{
    free(recorded->nodes.items);
    free(recorded->edges.items);
    free(recorded->reads.items);
    free(recorded->operands.items);
    *recorded = (RecordedEdges){.longest = recorded->longest};
}
