/* A matrix as a list of entries, on its way to being sparse or dense. */
#ifndef TRIFLAME_IO_LISTING_H
#define TRIFLAME_IO_LISTING_H

#include "base/array.h"
#include "base/sparse.h"

typedef struct Entry {
    dim_t i, j; /* from 0, and within the matrix */
    Scalar value;
} Entry;

/* The entries come in any order, and repeated ones add up. The caller frees their items. */
typedef struct Listing {
    FLA_Datatype datatype;
    dim_t m, n;
    Array entries;
    bool keeps_zeros;
} Listing;

void list_entry(Check *check, Listing *listing, Entry entry);

/* Each returns what is to be freed, even on failure. A pattern counts the entries at each place. */
Sparse *sparse_from_listing(Check *check, const Listing *listing, bool as_pattern);
FLA_Obj dense_from_listing(Check *check, const Listing *listing);
Sparse *sparse_from_dense(Check *check, FLA_Obj A);

/* Appends an item to an array that grows with the file, if memory allows. */
void append_checked(Check *check, Array *array, const void *item, size_t size);

#endif
