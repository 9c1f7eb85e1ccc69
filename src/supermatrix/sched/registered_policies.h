/*
 * The policies that the program has registered, and its choice among them. None of this needs the
 * lock.
 */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_REGISTERED_POLICIES_H
#define TRIFLAME_SUPERMATRIX_SCHED_REGISTERED_POLICIES_H

#include "FLAME.h"

/* Both functions are NULL if there is no choice. */
FLASH_Policy chosen_policy(void);

#endif
