/* Whether a card can run the module's kernels, which are all compiled for the same generations. */
#include "backends/cuda/module.h"

static __global__ void empty_kernel()
{
}

static const char *why_code_is_missing(cudaError_t error)
{
    switch (error) {
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
        return "the CUDA module has no code for this card; rebuild it with the card's generation "
               "in CUDA_ARCHS";
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorInvalidPtx:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
        return "the CUDA module has no code for this card but PTX, which the driver does not "
               "compile; rebuild it with the card's generation in CUDA_ARCHS";
    default:
        return nullptr;
    }
}

Status cuda_check_code(void)
{
    cudaFuncAttributes attributes;
    const cudaError_t error = cudaFuncGetAttributes(&attributes, empty_kernel);
    const Status status = from_cuda(error);
    const char *cause = why_code_is_missing(error);

    return cause ? Status{FLA_DEVICE_UNAVAILABLE, cause} : status;
}
