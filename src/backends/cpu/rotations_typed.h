/* The loops of rotations.c. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#include "backends/cpu/strided_typed.h"

static INLINED void TYPED(rotate)(REAL c, Number s, Number *l, Number *z)
{
    Number new_l = *l;
    Number new_z = *z;
    Number minus_s = s;

    FOR_UNROLLED (part, 0, PARTS) {
        new_l.part[part] *= c;
        new_z.part[part] *= c;
        minus_s.part[part] *= -1;
    }
    s.part[PARTS - 1] *= PARTS == 2 ? -1 : 1;
    new_l = TYPED(plus_product)(new_l, s, *z);
    *z = TYPED(plus_product)(new_z, minus_s, *l);
    *l = new_l;
}

/* The compiler vectorizes a loop only if it moves reals, and not whole structures. */
static INLINED void TYPED(move)(const REAL from[], REAL to[])
{
    FOR_UNROLLED (part, 0, PARTS)
        to[part] = from[part];
}

/* One pass down `width` columns of L and `count` of Z, with their rotations in registers. */
static INLINED void TYPED(rotate_group)(Panel panel, long width, long first, long count)
{
    REAL *const l = panel.L.first;
    REAL *const z = (REAL *)panel.Z.first + first * panel.Z.across;
    REAL c[GROUP_WIDTH][GROUP_VECTORS];
    Number s[GROUP_WIDTH][GROUP_VECTORS];

    FOR_UNROLLED (j, 0, width) {
        FOR_UNROLLED (q, 0, count) {
            const Rotation *rotation = &panel.table[j * panel.table_step + first + q];

            c[j][q] = (REAL)rotation->c;
            s[j][q] = TYPED(number)(rotation->s);
        }
    }
    INDEPENDENT
    for (long i = 0; i < panel.rows; i++) {
        Number zs[GROUP_VECTORS];
        Number lj;

        FOR_UNROLLED (q, 0, count)
            TYPED(move)(&z[i * PARTS + q * panel.Z.across], zs[q].part);
        FOR_UNROLLED (j, 0, width) {
            TYPED(move)(&l[i * PARTS + j * panel.L.across], lj.part);
            FOR_UNROLLED (q, 0, count)
                TYPED(rotate)(c[j][q], s[j][q], &lj, &zs[q]);
            TYPED(move)(lj.part, &l[i * PARTS + j * panel.L.across]);
        }
        FOR_UNROLLED (q, 0, count)
            TYPED(move)(zs[q].part, &z[i * PARTS + q * panel.Z.across]);
    }
}

VECTORIZED static void TYPED(rotate_by_columns)(const Panel *given)
{
    const Panel panel = *given;
    const bool is_group = panel.columns == GROUP_WIDTH;
    long q = 0;

    for (; is_group && q + GROUP_VECTORS <= panel.vectors; q += GROUP_VECTORS)
        TYPED(rotate_group)(panel, GROUP_WIDTH, q, GROUP_VECTORS);
    for (; is_group && q < panel.vectors; q++)
        TYPED(rotate_group)(panel, GROUP_WIDTH, q, 1);
    for (; q < panel.vectors; q++)
        TYPED(rotate_group)(panel, 1, q, 1);
}

/* One pass along `count` rows of L, with their elements of one vector in registers. */
static INLINED void TYPED(rotate_along)(Panel panel, long top, long count, long q)
{
    Number zs[GROUP_ROWS];

    FOR_UNROLLED (i, 0, count)
        zs[i] = *TYPED(at)(panel.Z, top + i, q);
    for (long j = 0; j < panel.columns; j++) {
        const Rotation rotation = panel.table[j * panel.table_step + q];

        FOR_UNROLLED (i, 0, count)
            TYPED(rotate)
        ((REAL)rotation.c, TYPED(number)(rotation.s), TYPED(at)(panel.L, top + i, j), &zs[i]);
    }
    FOR_UNROLLED (i, 0, count)
        *TYPED(at)(panel.Z, top + i, q) = zs[i];
}

FUSED static void TYPED(rotate_by_rows)(const Panel *given)
{
    const Panel panel = *given;

    for (long top = 0; top < panel.rows;) {
        const bool is_group = top + GROUP_ROWS <= panel.rows;

        for (long q = 0; q < panel.vectors && is_group; q++)
            TYPED(rotate_along)(panel, top, GROUP_ROWS, q);
        for (long q = 0; q < panel.vectors && !is_group; q++)
            TYPED(rotate_along)(panel, top, 1, q);
        top += is_group ? GROUP_ROWS : 1;
    }
}

#undef LANES
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
