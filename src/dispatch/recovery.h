/* A copy of the drop-in's output, for a plan that can fail after it has written some of it. */
#ifndef TRIFLAME_DISPATCH_RECOVERY_H
#define TRIFLAME_DISPATCH_RECOVERY_H

#include "base/check.h"
#include "base/drop_in.h"

/* Copies it on all the cores, or fails the check and returns NULL. */
void *save_output(Check *check, const DropInCall *call);

/* Puts the copy back if the status is an error, and releases it. It may be NULL. */
void restore_on_error(FLA_Error status, void *saved, const DropInCall *call);

#endif
