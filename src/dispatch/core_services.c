#include "dispatch/core_services.h"

#include "supermatrix/sched/scheduler.h"

const CoreServices *triflame_core_services(void)
{
    static const CoreServices services = {
        .refuse = refuse,
        .check_object = check_object,
        .check_pointer = check_pointer,
        .check_layout = check_layout,
        .create_over = create_over,
        .create_distributed = create_distributed,
        .destroy = destroy,
        .acquire_host_workspace = acquire_host_workspace,
        .release_host_workspace = release_host_workspace,
        .await_tile = await_tile,
        .inside_region = inside_region,
        .inside_task = inside_task,
        .region_defer = region_defer,
        .region_finish_deferred = region_finish_deferred,
        .set_stray_call_handler = set_stray_call_handler,
        .note_stray_call = note_stray_call,
        .take_node_share = take_node_share,
        .openblas_end_threads = openblas_end_threads,
        .parallel_for = parallel_for,
        .gemm = &gemm_kernel,
        .herk = &herk_kernel,
        .trsm = &trsm_kernel,
        .trmm = &trmm_kernel,
        .chol = &chol_kernel,
        .trinv = &trinv_kernel,
        .ttmm = &ttmm_kernel,
        .copy = &copy_kernel,
        .scale = &scale_kernel,
        .scale_triangle = &scale_triangle_kernel,
        .singularity = &singularity_kernel,
    };

    return &services;
}
