#include "supermatrix/graph/aliasing.h"

#include "base/overlap.h"

Claim claim_for(FLA_Obj A, Intent intent)
{
    const Hierarchy *hierarchy = A.base->hierarchy;
    const bool whole_leaves = !is_leaf(A) || (A.m == A.base->m && A.n == A.base->n);

    if (hierarchy && whole_leaves)
        return (Claim){hierarchy->storage, hierarchy, intent};
    return (Claim){stored_tile(A), NULL, intent};
}

static bool has_same_blocks(const Claim *a, const Claim *b)
{
    return a->blocks == b->blocks && tiles_are_same(a->memory, b->memory);
}

static bool conflicts(const Claim *held, Tile memory, Intent intent)
{
    return (held->intent == TO_WRITE || intent == TO_WRITE) &&
           tiles_overlap(held->memory, memory) != DISJOINT;
}

void claims_add(Claims *claims, Claim claim)
{
    for (Claim *held = claims->held; held < claims->held + claims->count; held++) {
        if (has_same_blocks(held, &claim)) {
            held->intent = claim.intent == TO_WRITE ? TO_WRITE : held->intent;
            return;
        }
    }
    claims->held[claims->count] = claim;
    claims->count++;
}

bool claims_admit(const Claims *claims, const Claim wanted[], unsigned count)
{
    unsigned added = count;

    for (const Claim *claim = wanted; claim < wanted + count; claim++) {
        for (const Claim *held = claims->held; held < claims->held + claims->count; held++) {
            if (has_same_blocks(held, claim))
                added--;
            else if (conflicts(held, claim->memory, claim->intent))
                return false;
        }
    }
    return claims->count + added <= MAX_CLAIMS;
}

bool claims_forbid(const Claims *claims, Tile memory, Intent intent)
{
    for (const Claim *held = claims->held; held < claims->held + claims->count; held++) {
        if (conflicts(held, memory, intent))
            return true;
    }
    return false;
}

bool claims_cover(const Claims *claims, Tile memory)
{
    for (const Claim *held = claims->held; held < claims->held + claims->count; held++) {
        if (tiles_overlap(held->memory, memory) != DISJOINT)
            return true;
    }
    return false;
}
