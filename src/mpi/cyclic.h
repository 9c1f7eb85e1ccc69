/* The arithmetic of a block-cyclic layout, along one axis of a matrix. */
#ifndef TRIFLAME_MPI_CYCLIC_H
#define TRIFLAME_MPI_CYCLIC_H

#include "base/scalar.h"

/* A rank's row and column in its grid. */
typedef struct Place {
    dim_t row, column;
} Place;

/* Indices that are dealt out in blocks, to each of some parts in turn. Many ranks share a part. */
typedef struct Cyclic {
    dim_t length, block, parts;
    dim_t skipped; /* how far into the deal index 0 lies */
    Place weights; /* a rank has the part that is the inner product of these with its place */
} Cyclic;

/* Every rank has all the indices. */
static inline Cyclic replicated(dim_t length)
{
    return (Cyclic){.length = length, .block = 1, .parts = 1};
}

static inline Cyclic slice_of(Cyclic axis, dim_t first, dim_t count)
{
    axis.skipped += first;
    axis.length = count;
    return axis;
}

static inline dim_t part_at(Cyclic axis, Place place)
{
    return axis.weights.row * place.row + axis.weights.column * place.column;
}

static inline dim_t part_of_index(Cyclic axis, dim_t index)
{
    return (axis.skipped + index) / axis.block % axis.parts;
}

/* Whether every rank has the same indices of both. */
static inline bool are_dealt_alike(Cyclic a, Cyclic b)
{
    const dim_t round = a.block * a.parts;

    return a.parts == b.parts &&
           (a.parts == 1 || (a.block == b.block && a.skipped % round == b.skipped % round &&
                             a.weights.row == b.weights.row));
}

/* How many of the first so many indices of the whole deal go to a part. */
static inline dim_t dealt_to(Cyclic axis, dim_t part, dim_t dealt)
{
    const dim_t round = axis.block * axis.parts;
    const dim_t rest = dealt % round;

    return dealt / round * axis.block +
           min_dim(rest - min_dim(rest, part * axis.block), axis.block);
}

/* How many of a part's indices come before this one. For one of its own, that is the local index.
 */
static inline dim_t count_before(Cyclic axis, dim_t part, dim_t index)
{
    return dealt_to(axis, part, axis.skipped + index) - dealt_to(axis, part, axis.skipped);
}

static inline dim_t count_at(Cyclic axis, Place place)
{
    return count_before(axis, part_at(axis, place), axis.length);
}

static inline dim_t global_index(Cyclic axis, dim_t part, dim_t local)
{
    const dim_t k = dealt_to(axis, part, axis.skipped) + local;

    return (k / axis.block * axis.parts + part) * axis.block + k % axis.block - axis.skipped;
}

/* Where the indices from this one on stop belonging to its part. */
static inline dim_t end_of_run(Cyclic axis, dim_t index)
{
    const dim_t end = index + axis.block - (axis.skipped + index) % axis.block;

    return axis.parts == 1 ? axis.length : min_dim(end, axis.length);
}

/* Where a run of indices may be counted. */
typedef enum Numbering {
    IN_SOURCE,  /* among the first part's */
    IN_TARGET,  /* among the second part's */
    IN_MESSAGE, /* among those that the two have in common */
    NUMBERINGS
} Numbering;

/* Goes through the indices that a part of one axis has in common with a part of another. */
typedef struct Intersection {
    Cyclic source, target;
    dim_t source_part, target_part;
    dim_t next, found;
} Intersection;

typedef struct Run {
    dim_t first; /* as a global index */
    dim_t count;
    dim_t at[NUMBERINGS];
} Run;

static inline Intersection intersect(Cyclic source, Place sender, Cyclic target, Place receiver)
{
    return (Intersection){source, target, part_at(source, sender), part_at(target, receiver), 0, 0};
}

/* False after the last one. */
bool next_run(Intersection *common, Run *run);

dim_t count_common(Intersection common);

#endif
