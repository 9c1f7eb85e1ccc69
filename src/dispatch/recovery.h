/* A copy of the drop-in's output, for a plan that can fail after it has written some of it. */
#ifndef TRIFLAME_DISPATCH_RECOVERY_H
#define TRIFLAME_DISPATCH_RECOVERY_H

#include "base/check.h"
#include "base/drop_in.h"

typedef struct SavedOutput SavedOutput;

/*
 * Copies it on all the cores, or fails the check and returns NULL. If `may_be_kept`, the memory of
 * the copy may outlive a call that succeeds.
 */
SavedOutput *save_output(Check *check, const DropInCall *call, bool may_be_kept);

/* Puts the copy back if the status is an error, and ends its use. It may be NULL. */
void restore_on_error(FLA_Error status, SavedOutput *saved, const DropInCall *call);

#endif
