/* A tile as our own loops index it. strided_typed.h reads its elements. */
#ifndef TRIFLAME_BACKENDS_CPU_STRIDED_H
#define TRIFLAME_BACKENDS_CPU_STRIDED_H

#include "backends/cpu/vectorized.h"
#include "base/tile.h"

enum {
    VECTOR_BYTES = 32
};

/* A tile whose steps, in reals, may go backwards. */
typedef struct Strided {
    void *first;
    long down, across;
    bool conj;
} Strided;

static INLINED Strided strided_view(const Tile *A, bool goes_up, bool goes_left)
{
    const long parts = is_complex(A->type) ? 2 : 1;
    const Tile corner = tile_part(*A, goes_up ? A->m - 1 : 0, goes_left ? A->n - 1 : 0, 1, 1);

    return (Strided){tile_address(corner), (long)A->rs * (goes_up ? -parts : parts),
                     (long)A->cs * (goes_left ? -parts : parts), A->conj};
}

static INLINED Strided strided_transposed(Strided A, bool conjugates)
{
    return (Strided){A.first, A.across, A.down, A.conj != conjugates};
}

#endif
