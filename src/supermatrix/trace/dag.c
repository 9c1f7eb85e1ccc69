/* A graph's recorded edges as text, or for Graphviz. */
#include <inttypes.h>

#include "supermatrix/trace/recorded_edges.h"

enum {
    COLOURS = 12 /* of Graphviz's scheme set312 */
};

const char dot_opening[] = "digraph triflame {\n"
                           "  graph [fontname=\"Helvetica\"];\n"
                           "  node [shape=box, style=\"filled,rounded\", fontname=\"Helvetica\"];\n"
                           "  edge [color=gray50];\n";
const char dot_closing[] = "}\n";

static const char critical_style[] = "color=red, penwidth=3";

/* A kernel's colour comes from its name, unless another kernel of this graph has taken that one. */
static unsigned colour_of(const char *kernel, const char *holders[COLOURS])
{
    unsigned hash = 0;

    for (const char *letter = kernel; *letter; letter++)
        hash = hash * 37 + (unsigned char)*letter;
    for (unsigned k = 0; k < COLOURS; k++) {
        const unsigned colour = (hash % COLOURS + k) % COLOURS;

        if (!holders[colour])
            holders[colour] = kernel;
        if (strcmp(holders[colour], kernel) == 0)
            return colour;
    }
    return hash % COLOURS;
}

static void print_summary(FILE *file, const RecordedEdges *recorded, const char *line_break)
{
    fprintf(file, "graph %lu: %zu task%s, critical path %lu", recorded->graph,
            recorded->nodes.count, recorded->nodes.count == 1 ? "" : "s", recorded->longest.tasks);
    if (recorded->barrier.function)
        fprintf(file, "%sends at a barrier in %s: %s", line_break, recorded->barrier.function,
                recorded->barrier.reason);
}

static void print_edges(FILE *file, const RecordedEdges *recorded, uint64_t task)
{
    const Node *node = node_of(recorded, task);

    for (size_t k = 0; k < node->edge_count; k++) {
        const uint64_t from = predecessor(recorded, node, k);
        const Node *before = node_of(recorded, from);

        fprintf(file, "    g%lu_%" PRIu64 " -> g%lu_%" PRIu64, recorded->graph, from,
                recorded->graph, task);
        if (node->is_critical && before->is_critical && before->path.tasks + 1 == node->path.tasks)
            fprintf(file, " [%s]", critical_style);
        fputs(";\n", file);
    }
}

void print_dot_cluster(FILE *file, const void *subject)
{
    const RecordedEdges *recorded = subject;
    const char *holders[COLOURS] = {NULL};

    fprintf(file, "  subgraph cluster_%lu {\n    label=\"", recorded->graph);
    print_summary(file, recorded, "\\n");
    fputs("\";\n", file);
    for (uint64_t task = 1; task <= recorded->nodes.count; task++) {
        const Node *node = node_of(recorded, task);

        fprintf(file, "    g%lu_%" PRIu64 " [label=\"", recorded->graph, task);
        print_title(file, DOT_STRING, &node->label, &recorded->operands);
        fprintf(file, "\", fillcolor=\"/set312/%u\"", 1 + colour_of(node->label.name, holders));
        if (node->is_critical)
            fprintf(file, ", %s", critical_style);
        fputs("];\n", file);
        print_edges(file, recorded, task);
    }
    fputs("  }\n", file);
}

void print_task_list(FILE *file, const RecordedEdges *recorded)
{
    print_summary(file, recorded, "\n");
    fputc('\n', file);
    for (uint64_t task = 1; task <= recorded->nodes.count; task++) {
        const Node *node = node_of(recorded, task);

        fprintf(file, "%c %" PRIu64 " ", node->is_critical ? '*' : ' ', task);
        print_title(file, PLAIN_TEXT, &node->label, &recorded->operands);
        print_inputs(file, " reads ", &node->label, &recorded->operands);
        if (node->edge_count > 0)
            fputs(" after", file);
        for (size_t k = 0; k < node->edge_count; k++)
            fprintf(file, " %" PRIu64, predecessor(recorded, node, k));
        fputc('\n', file);
    }
}
