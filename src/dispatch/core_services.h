/*
 * What libtriflame_mpi uses of this library, besides the public interface. The two are always of
 * one version, so programs must not rely on it.
 */
#ifndef TRIFLAME_DISPATCH_CORE_SERVICES_H
#define TRIFLAME_DISPATCH_CORE_SERVICES_H

#include "backends/cpu/openblas.h"
#include "base/leaves.h"
#include "base/storage.h"
#include "base/workspace.h"
#include "dispatch/collective.h"
#include "dispatch/parallel.h"
#include "kernels/kernel.h"
#include "supermatrix/exec/lifetime.h"
#include "supermatrix/graph/region.h"

typedef struct CoreServices {
    __typeof__(refuse) *refuse;
    __typeof__(check_object) *check_object;
    __typeof__(check_pointer) *check_pointer;
    __typeof__(check_layout) *check_layout;
    __typeof__(create_over) *create_over;
    __typeof__(create_distributed) *create_distributed;
    __typeof__(destroy) *destroy;
    __typeof__(acquire_host_workspace) *acquire_host_workspace;
    __typeof__(release_host_workspace) *release_host_workspace;
    __typeof__(await_tile) *await_tile;
    __typeof__(inside_region) *inside_region;
    bool (*inside_task)(void);
    __typeof__(region_defer) *region_defer;
    __typeof__(region_finish_deferred) *region_finish_deferred;
    __typeof__(set_stray_call_handler) *set_stray_call_handler;
    __typeof__(note_stray_call) *note_stray_call;
    __typeof__(take_node_share) *take_node_share;
    __typeof__(openblas_end_threads) *openblas_end_threads;
    __typeof__(parallel_for) *parallel_for;

    /* Those that the algorithms of the distributed operations submit. */
    const Kernel *gemm, *herk, *trsm, *trmm, *chol, *trinv, *ttmm;
    const Kernel *copy, *scale, *scale_triangle, *singularity;
} CoreServices;

__attribute__((visibility("default"))) const CoreServices *triflame_core_services(void);

#endif
