#include "scalapack/submatrix.h"

#include "base/scalar.h"

/* The kinds of descriptor. In the second, which the PBLAS take, the first block has its own size.
 */
enum {
    EVEN_BLOCKS = 1,
    OWN_FIRST_BLOCK = 2
};

/* What a descriptor says of the rows, or of the columns. */
typedef struct Dimension {
    long length, first_block, block, source;
    long parts, part; /* of the grid, and this rank's */
} Dimension;

/* How many entries the later fields lie further on. */
static int shift_in(Submatrix A)
{
    return A.descriptor[0] == OWN_FIRST_BLOCK ? 2 : 0;
}

static bool is_known_kind(Submatrix A)
{
    return A.descriptor[0] == EVEN_BLOCKS || A.descriptor[0] == OWN_FIRST_BLOCK;
}

int block_height(Submatrix A)
{
    return is_known_kind(A) ? A.descriptor[4 + shift_in(A)] : 0;
}

static Dimension dimension_of(Submatrix A, int axis, const Context *context)
{
    const int *entries = A.descriptor + axis;

    return (Dimension){entries[2],
                       entries[4],
                       entries[4 + shift_in(A)],
                       entries[6 + shift_in(A)],
                       context->sides[axis],
                       context->place[axis]};
}

/* How many of the first so many indices this rank has. */
static long count_before(Dimension d, long index)
{
    const long in_first = index < d.first_block ? index : d.first_block;
    const long later = index - in_first;
    const long turn = (d.part - d.source - 1 + d.parts) % d.parts; /* after the first block */
    const long rest = later % (d.block * d.parts) - turn * d.block;

    return (d.part == d.source ? in_first : 0) + later / (d.block * d.parts) * d.block +
           (rest < 0         ? 0
            : rest < d.block ? rest
                             : d.block);
}

static const char *obstacle_in(Dimension d, long first, long count)
{
    if (d.first_block < 1 || d.block < 1 || d.source < -1 || d.source >= d.parts || count < 0 ||
        first < 0 || first + count > d.length)
        return "an argument is not valid";
    if (d.source == -1)
        return "a matrix is replicated";
    if (count == 0)
        return "a matrix is empty";
    if (first + d.block < d.first_block || (first + d.block - d.first_block) % d.block != 0)
        return "a submatrix starts inside a block";
    return NULL;
}

const char *read_operand(Submatrix A, FLA_Datatype type, const Context *context, Operand *operand)
{
    Dimension d[2];
    dim_t offset[2];
    int source[2];

    if (!is_known_kind(A))
        return "an argument is not valid";
    for (int axis = 0; axis < 2; axis++) {
        const long first = A.start[axis] - 1L;

        d[axis] = dimension_of(A, axis, context);

        const char *obstacle = obstacle_in(d[axis], first, A.size[axis]);

        if (obstacle)
            return obstacle;

        const long blocks_before = (first + d[axis].block - d[axis].first_block) / d[axis].block;

        offset[axis] = (dim_t)count_before(d[axis], first);
        source[axis] = (int)((d[axis].source + blocks_before) % d[axis].parts);
    }

    const int ld = A.descriptor[8 + shift_in(A)];

    if (ld < 1 || ld < count_before(d[0], d[0].length))
        return "an argument is not valid";
    *operand = (Operand){
        {(dim_t)A.size[0], (dim_t)A.size[1], (dim_t)d[0].block, (dim_t)d[1].block, source[0],
         source[1]},
        A.array ? (char *)A.array + (offset[0] + offset[1] * (dim_t)ld) * type_size(type) : NULL,
        (dim_t)ld};
    return NULL;
}
