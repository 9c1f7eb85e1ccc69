#include "batch/alignment.h"

#include <pthread.h>

#include "backends/cpu/openblas.h"

enum {
    SSE_BYTES = 16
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

bool needs_aligned_copies(const Batch *batch)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if ((batch->a_stride | batch->b_stride) * type_size(batch->A.tile.type) % SSE_BYTES == 0 ||
        !is_ok(openblas_load()))
        return false;
    pthread_once(&once, look_at_kernels);
    return has_sse_kernels;
}

Batch aligned_copy(Packing *packing, Batch member)
{
    const Band band = triangle(member.A.uplo, member.A.diag);

    if (writes_a(member.operation)) {
        member.A.tile = packed_output(packing, band, member.A.tile);
    } else {
        member.A.tile = packed_input(packing, band, member.A.tile);
        member.B = packed_output(packing, everything, member.B);
    }
    return member;
}
