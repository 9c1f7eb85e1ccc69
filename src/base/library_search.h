/* Finding the file of a shared library without loading it, which would run its constructors. */
#ifndef TRIFLAME_BASE_LIBRARY_SEARCH_H
#define TRIFLAME_BASE_LIBRARY_SEARCH_H

#include <limits.h>

/*
 * Opens the file that dlopen would load under this name, and gives its path. Returns -1 if there is
 * none.
 */
int open_library_file(const char *name, char path[PATH_MAX]);

#endif
