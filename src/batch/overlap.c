/*
 * An element's address is a sum of three indices times their strides. Count one set's addresses
 * from its first byte, and the other's back from its last. They meet if, and only if, bounded
 * multiples of all the strides add up to the distance between those two bytes. The search takes the
 * longest stride first. Where strides nest, the shorter ones leave it one or two multiples to try.
 */
#include "batch/overlap.h"

enum {
    MOST_TERMS = 7, /* three for each set, and one for the parts of an element */
    MOST_STEPS = 1 << 25
};

/* From 0 to `most` times the stride. */
typedef struct Term {
    size_t stride, most;
    size_t reach, divisor; /* of this term and the later ones: their largest sum, and their gcd */
} Term;

typedef struct Sum {
    Term terms[MOST_TERMS + 1]; /* by falling stride, and then zeros */
    unsigned count;
    size_t steps;
} Sum;

static size_t gcd(size_t a, size_t b)
{
    return b == 0 ? a : gcd(b, a % b);
}

static void add_term(Sum *sum, size_t stride, size_t most)
{
    Term *term = sum->terms;

    if (stride == 0 || most == 0)
        return;
    while (term->stride > stride)
        term++;
    if (term->stride < stride) {
        memmove(term + 1, term, (size_t)(sum->terms + sum->count++ - term) * sizeof *term);
        *term = (Term){.stride = stride};
    }
    term->most += most;
}

static void add_indices(Sum *sum, Tiles tiles)
{
    const size_t size = type_size(tiles.first.type);

    add_term(sum, tiles.first.rs * size, tiles.first.m - 1);
    add_term(sum, tiles.first.cs * size, tiles.first.n - 1);
    add_term(sum, tiles.stride * size, tiles.count - 1);
}

/* Whether the terms from this one on can make the total. It gives up after MOST_STEPS. */
static bool can_make(Sum *sum, const Term *term, size_t total)
{
    if (total == 0 || term->stride == 0)
        return total == 0;
    if (total > term->reach || total % term->divisor != 0)
        return false;

    const size_t least = total > term[1].reach ? divide_up(total - term[1].reach, term->stride) : 0;
    const size_t most = min_dim(term->most, total / term->stride);

    for (size_t k = least; k <= most && ++sum->steps < MOST_STEPS; k++) {
        if (can_make(sum, term + 1, total - k * term->stride))
            return true;
    }
    return false;
}

Overlap tile_sets_overlap(Tiles a, Tiles b)
{
    if (spans_are_apart(hull_of(a), hull_of(b)))
        return DISJOINT;

    const size_t a_size = type_size(a.first.type);
    const size_t b_size = type_size(b.first.type);
    const size_t distance =
        (uintptr_t)tile_address(b.first) + tile_span(hull_of(b)) - (uintptr_t)tile_address(a.first);
    const size_t unit = gcd(distance, gcd(a_size, b_size)); /* of which every element is made */
    Sum sum = {0};

    add_indices(&sum, a);
    add_indices(&sum, b);
    add_term(&sum, unit, (a_size + b_size) / unit - 2);
    for (Term *term = sum.terms + sum.count; term-- > sum.terms;) {
        term->reach = term[1].reach + term->most * term->stride;
        term->divisor = gcd(term->stride, term[1].divisor);
    }
    if (can_make(&sum, sum.terms, distance - unit))
        return OVERLAPPING;
    return sum.steps < MOST_STEPS ? DISJOINT : INTERLEAVED;
}

/* If any two members meet, so does the first with another. */
Overlap members_overlap(Tiles tiles)
{
    Tiles others = {tiles.first, tiles.count - 1, tiles.stride};

    others.first.offset += tiles.stride * type_size(tiles.first.type);
    return others.count == 0 ? DISJOINT : tile_sets_overlap((Tiles){tiles.first, 1, 0}, others);
}
