/* Which member of an archive holds the matrix. */
#ifndef TRIFLAME_IO_MEMBERS_H
#define TRIFLAME_IO_MEMBERS_H

#include "io/archive.h"

/*
 * Takes a newly opened file to the member that `wanted` names, or to its one matrix if that is
 * NULL, or fails the check. Returns true instead if the members together are a sparse matrix of
 * SciPy's, and then leaves the archive before the first of them.
 */
bool choose_member(Archive *archive, const char *wanted);

#endif
