/*
 * Memory that is allocated in a stream during its capture has no pages until the graph runs, so
 * CUDA describes it as ordinary host memory. The graph's nodes tell the two apart.
 */
#include "backends/cuda/module.h"

/* NULL if the queue is not being captured. */
static Status find_graph(cudaStream_t queue, cudaGraph_t *graph)
{
    enum cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
#if CUDART_VERSION >= 13000
    const cudaError_t error =
        cudaStreamGetCaptureInfo(queue, &state, NULL, graph, NULL, NULL, NULL);
#else
    const cudaError_t error = cudaStreamGetCaptureInfo_v2(queue, &state, NULL, graph, NULL, NULL);
#endif

    if (state != cudaStreamCaptureStatusActive)
        *graph = NULL;
    return from_cuda(error);
}

static Status examine_node(cudaGraphNode_t node, const void *byte,
                           struct cudaPointerAttributes *facts)
{
    enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    struct cudaMemAllocNodeParams allocation;
    Status status = from_cuda(cudaGraphNodeGetType(node, &type));

    if (!is_ok(status) || type != cudaGraphNodeTypeMemAlloc)
        return status;
    status = from_cuda(cudaGraphMemAllocNodeGetParams(node, &allocation));
    if (is_ok(status) && (uintptr_t)byte - (uintptr_t)allocation.dptr < allocation.bytesize) {
        facts->type = cudaMemoryTypeDevice;
        facts->device = allocation.poolProps.location.id;
    }
    return status;
}

/* The latest nodes come first, since they are the likeliest. */
Status cuda_describe_graph_memory(cudaStream_t queue, const void *byte,
                                  struct cudaPointerAttributes *facts)
{
    cudaGraph_t graph = NULL;
    size_t count = 0;
    Status status = queue && queue != cudaStreamLegacy ? find_graph(queue, &graph) : status_ok;

    if (is_ok(status) && graph)
        status = from_cuda(cudaGraphGetNodes(graph, NULL, &count));
    if (!is_ok(status) || count == 0)
        return status;

    cudaGraphNode_t *nodes = calloc(count, sizeof(cudaGraphNode_t));

    status = nodes ? from_cuda(cudaGraphGetNodes(graph, nodes, &count)) : no_host_memory;
    while (nodes && is_ok(status) && count > 0 && facts->type == cudaMemoryTypeUnregistered)
        status = examine_node(nodes[--count], byte, facts);
    free(nodes);
    return status;
}
