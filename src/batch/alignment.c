#include "batch/alignment.h"

#include <pthread.h>

#include "backends/cpu/openblas.h"

enum {
    WIDEST_BYTES = 16 /* no kernel minds an alignment beyond this */
};

static bool has_sse_kernels;

static void look_at_kernels(void)
{
#ifdef __x86_64__
    static const char *const later[] = {" Haswell ", " Zen ", " SkylakeX ", " Cooperlake ",
                                        " SapphireRapids "};

    has_sse_kernels = true;
    for (size_t k = 0; k < sizeof later / sizeof later[0]; k++)
        has_sse_kernels &= !strcasestr(openblas_config(), later[k]);
#endif
}

/* OpenBLAS's kernels for x86 processors before AVX2 start a loop at the first aligned element. */
static bool host_minds_alignment(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!is_ok(openblas_load()))
        return false;
    pthread_once(&once, look_at_kernels);
    return has_sse_kernels;
}

/* cuBLAS picks its kernel by the alignment that all the columns share. */
static bool are_aligned_alike(bool is_on_device, Tile first, dim_t stride)
{
    const size_t size = type_size(first.type);
    const size_t within = WIDEST_BYTES | (is_on_device ? max_dim(first.rs, first.cs) * size : 0);

    return stride * size % (within & -within) == 0;
}

bool needs_aligned_copies(const KernelContext *context, const Batch *batch)
{
    const bool is_on_device = context->stream != NULL;

    return !(are_aligned_alike(is_on_device, batch->A.tile, batch->a_stride) &&
             (writes_a(batch->operation) ||
              are_aligned_alike(is_on_device, batch->B, batch->b_stride))) &&
           (is_on_device || host_minds_alignment());
}

Batch aligned_copy(Packing *packing, Batch member)
{
    const Band band = band_of_a(&member);

    if (writes_a(member.operation)) {
        member.A.tile = packed_output(packing, band, member.A.tile);
    } else {
        member.A.tile = packed_input(packing, band, member.A.tile);
        member.B = packed_output(packing, everything, member.B);
    }
    return member;
}
