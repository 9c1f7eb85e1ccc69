/* An order of rows and columns in which Hermitian sparse matrices have a narrow band. */
#include "eigen/band_factor.h"

#include "base/memory.h"

enum {
    SWEEPS = 3 /* each starts where the last ended, which finds an end of the graph */
};

typedef struct Search {
    const Sparse *A;
    unsigned *order;
    unsigned char *sweeps_seen; /* of each row */
} Search;

static dim_t degree(const Sparse *A, dim_t i)
{
    return A->starts[i + 1] - A->starts[i];
}

static int by_degree(const void *a, const void *b, void *A)
{
    const unsigned i = *(const unsigned *)a;
    const unsigned j = *(const unsigned *)b;

    if (degree(A, i) != degree(A, j))
        return degree(A, i) < degree(A, j) ? -1 : 1;
    return (i > j) - (i < j);
}

/*
 * Lists what the root reaches from order[first] on, breadth first, and returns where the list ends.
 * An entry at rounding level may lack its mirror image, so only those that have one are edges.
 */
static dim_t sweep_from(const Search *search, unsigned root, dim_t first, unsigned char sweep)
{
    const Sparse *A = search->A;
    dim_t end = first;

    search->order[end++] = root;
    search->sweeps_seen[root] = sweep;
    for (dim_t next = first; next < end; next++) {
        const unsigned i = search->order[next];
        const dim_t found = end;

        FOR_EACH_ENTRY (k, A, i) {
            const unsigned j = sparse_columns(A)[k];

            if (search->sweeps_seen[j] < sweep && !is_zero(sparse_at(A, j, i))) {
                search->sweeps_seen[j] = sweep;
                search->order[end++] = j;
            }
        }
        if (sweep == SWEEPS && end - found > 1)
            qsort_r(search->order + found, end - found, sizeof(unsigned), by_degree, (void *)A);
    }
    return end;
}

static void order_components(const Search *search)
{
    dim_t ordered = 0;

    for (unsigned i = 0; i < search->A->m; i++) {
        dim_t end = ordered;

        if (search->sweeps_seen[i])
            continue;
        for (unsigned sweep = 1; sweep <= SWEEPS; sweep++)
            end = sweep_from(search, sweep == 1 ? i : search->order[end - 1], ordered,
                             (unsigned char)sweep);
        ordered = end;
    }
}

/* With no places, the rows stay where they are. */
static dim_t bandwidth_of(const Sparse *A, const unsigned place[])
{
    dim_t widest = 0;

    for (dim_t i = 0; A && i < A->m; i++) {
        FOR_EACH_ENTRY (k, A, i) {
            const unsigned j = sparse_columns(A)[k];

            widest = max_dim(widest, (dim_t)labs(place ? (long)place[i] - place[j] : (long)i - j));
        }
    }
    return widest;
}

dim_t given_bandwidth(const Sparse *A, const Sparse *B)
{
    return max_dim(bandwidth_of(A, NULL), bandwidth_of(B, NULL));
}

Ordering rcm_ordering(Check *check, const Sparse *A, const Sparse *B)
{
    static const char purpose[] = "ordering the rows";
    unsigned *place = allocate_zeros(check, (double)A->m, sizeof *place, purpose);
    unsigned *order = allocate_zeros(check, (double)A->m, sizeof *order, purpose);
    unsigned char *seen = allocate_zeros(check, (double)A->m, sizeof *seen, purpose);

    if (!seen) {
        free(order);
        return (Ordering){place, 0};
    }
    order_components(&(Search){A, order, seen});
    for (unsigned k = 0; k < A->m; k++)
        place[order[k]] = k;
    for (unsigned k = 0; k < A->m; k++)
        order[k] = k;

    const dim_t found = max_dim(bandwidth_of(A, place), bandwidth_of(B, place));
    const dim_t given = given_bandwidth(A, B);

    free(seen);
    free(found < given ? order : place);
    return found < given ? (Ordering){place, found} : (Ordering){order, given};
}
