/* Putting several new files in place of old ones: all of them, or none. */
#ifndef TRIFLAME_BASE_REPLACEMENT_H
#define TRIFLAME_BASE_REPLACEMENT_H

#include "base/output.h"

/*
 * For finished outputs. If one cannot take its place, this fails that one's check, puts the old
 * files back, and returns false. output_discard must follow in either case.
 */
bool replace_together(Output *const outputs[], size_t count);

#endif
