/* OpenCL's and CLBlast's statuses, by name. */
#include "backends/opencl/module.h"

#define NAMED(code)                                                                                \
    {                                                                                              \
        code, #code                                                                                \
    }

static const struct {
    cl_int code;
    const char *name;
} names[] = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_MEM_COPY_OVERLAP),
    NAMED(CL_IMAGE_FORMAT_MISMATCH),
    NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MAP_FAILURE),
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_COMPILE_PROGRAM_FAILURE),
    NAMED(CL_LINKER_NOT_AVAILABLE),
    NAMED(CL_LINK_PROGRAM_FAILURE),
    NAMED(CL_DEVICE_PARTITION_FAILED),
    NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_DEVICE_TYPE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_QUEUE_PROPERTIES),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_HOST_PTR),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    NAMED(CL_INVALID_IMAGE_SIZE),
    NAMED(CL_INVALID_SAMPLER),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_KERNEL_DEFINITION),
    NAMED(CL_INVALID_KERNEL),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_DIMENSION),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_GLOBAL_OFFSET),
    NAMED(CL_INVALID_EVENT_WAIT_LIST),
    NAMED(CL_INVALID_EVENT),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_GL_OBJECT),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_MIP_LEVEL),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    NAMED(CL_INVALID_PROPERTY),
    NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
    NAMED(CL_INVALID_COMPILER_OPTIONS),
    NAMED(CL_INVALID_LINKER_OPTIONS),
    NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
    NAMED(CL_PLATFORM_NOT_FOUND_KHR),
    NAMED(CLBlastNotImplemented),
    NAMED(CLBlastInvalidMatrixA),
    NAMED(CLBlastInvalidMatrixB),
    NAMED(CLBlastInvalidMatrixC),
    NAMED(CLBlastInvalidVectorX),
    NAMED(CLBlastInvalidVectorY),
    NAMED(CLBlastInvalidDimension),
    NAMED(CLBlastInvalidLeadDimA),
    NAMED(CLBlastInvalidLeadDimB),
    NAMED(CLBlastInvalidLeadDimC),
    NAMED(CLBlastInvalidIncrementX),
    NAMED(CLBlastInvalidIncrementY),
    NAMED(CLBlastInsufficientMemoryA),
    NAMED(CLBlastInsufficientMemoryB),
    NAMED(CLBlastInsufficientMemoryC),
    NAMED(CLBlastInsufficientMemoryX),
    NAMED(CLBlastInsufficientMemoryY),
    NAMED(CLBlastInsufficientMemoryTemp),
    NAMED(CLBlastInvalidBatchCount),
    NAMED(CLBlastInvalidOverrideKernel),
    NAMED(CLBlastMissingOverrideParameter),
    NAMED(CLBlastInvalidLocalMemUsage),
    NAMED(CLBlastNoHalfPrecision),
    NAMED(CLBlastNoDoublePrecision),
    NAMED(CLBlastInvalidVectorScalar),
    NAMED(CLBlastInsufficientMemoryScalar),
    NAMED(CLBlastDatabaseError),
    NAMED(CLBlastUnknownError),
    NAMED(CLBlastUnexpectedError),
};

Status from_opencl(cl_int code)
{
    if (code == CL_SUCCESS)
        return status_ok;

    const bool is_shortage = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                             code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE;

    for (size_t k = 0; k < sizeof names / sizeof names[0]; k++) {
        if (names[k].code == code)
            return (Status){is_shortage ? FLA_OUT_OF_MEMORY : FLA_DEVICE_FAILURE, names[k].name};
    }
    return (Status){FLA_DEVICE_FAILURE, "a status of the OpenCL driver's own"};
}
