/*
 * The memory that a thread's pending tasks use, object by object. Dependencies order tasks on the
 * same block; claims catch what they cannot see: the same memory under two different sets of
 * blocks, or touched from outside the graph. None of this needs the lock. Only that thread
 * changes them, but its tasks may call claims_cover from any thread.
 */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_ALIASING_H
#define TRIFLAME_SUPERMATRIX_GRAPH_ALIASING_H

#include "base/leaves.h"

enum {
    /* They are searched one by one, so a region with more objects than this runs in parts. */
    MAX_CLAIMS = 512
};

typedef struct Claim {
    Tile memory;
    const Hierarchy *blocks; /* NULL where the memory is one block */
    Intent intent;
} Claim;

typedef struct Claims {
    atomic_uint count; /* raised once the new claim is written */
    Claim held[MAX_CLAIMS];
} Claims;

Claim claim_for(FLA_Obj A, Intent intent);

/* Whether a call's claims fit, and conflict with none that is held under other blocks. */
bool claims_admit(const Claims *claims, const Claim wanted[], unsigned count);
void claims_add(Claims *claims, Claim claim);

/* Whether touching this memory from outside the graph has to wait. */
bool claims_forbid(const Claims *claims, Tile memory, Intent intent);

/* Whether any of this memory is claimed, with either intent. */
bool claims_cover(const Claims *claims, Tile memory);

#endif
