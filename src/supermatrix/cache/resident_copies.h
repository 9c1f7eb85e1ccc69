/*
 * The device copies of a resident object, between graphs. A graph takes those of the blocks
 * that it uses, and puts them back when it ends. They are never newer than the host's memory, so
 * any of them can be dropped at any time.
 */
#ifndef TRIFLAME_SUPERMATRIX_CACHE_RESIDENT_COPIES_H
#define TRIFLAME_SUPERMATRIX_CACHE_RESIDENT_COPIES_H

#include "base/leaves.h"
#include "supermatrix/graph/blocks.h"

typedef struct ResidentCopies {
    Link link;
    Tile memory;       /* of the whole object */
    BlockTable blocks; /* of no graph; one tile may have several, left by different threads */
    const Base *owner; /* the object; the blocks that a flat call lays over it share its copies */
} ResidentCopies;

/* Takes the lock itself. NULL if there is no memory. end_residency frees it. */
ResidentCopies *resident_copies_create(FLA_Obj whole);

/* A's resident copies, or NULL if it is not resident or is acquired. Needs no lock. */
static inline ResidentCopies *usable_copies_of(FLA_Obj A)
{
    ResidentCopies *resident = root_of(A)->resident;

    return resident && resident->owner->acquisitions == 0 ? resident : NULL;
}

/* Gives a graph's block the copies that were kept for it, and marks it to be kept in turn. */
void take_resident_copies(ResidentCopies *resident, Block *block);

/* At the end of a graph: keeps the copies of the marked blocks, and drops all that are stale. */
void keep_resident_copies(Graph *graph);

/* Before the devices stop. */
void drop_resident_copies(void);

/* The same in the child of a fork, where the devices cannot be touched. Needs no lock. */
void abandon_resident_copies(void);

#endif
