/* Whether the kernels that need a Hopper can run. */
#include "backends/cuda/module.h"

/* Should a question fail, the routine that is used instead fails too, and says so. */
dim_t cuda_hopper_multiprocessors(void)
{
    static const enum cudaDeviceAttr questions[] = {cudaDevAttrComputeCapabilityMajor,
                                                    cudaDevAttrComputeCapabilityMinor,
                                                    cudaDevAttrMultiProcessorCount};
    int answers[3] = {0};
    int device = 0;

    if (!cuda_has_hopper_code)
        return 0;

    Status status = from_cuda(cudaGetDevice(&device));

    for (int k = 0; k < 3 && is_ok(status); k++)
        status = from_cuda(cudaDeviceGetAttribute(&answers[k], questions[k], device));
    return is_ok(status) && answers[0] == 9 && answers[1] == 0 ? (dim_t)answers[2] : 0;
}
