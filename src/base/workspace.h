/* Large workspace on the host. Fresh pages are slow, so one call's memory waits for the next. */
#ifndef TRIFLAME_BASE_WORKSPACE_H
#define TRIFLAME_BASE_WORKSPACE_H

#include <stddef.h>

/* Aligned memory with anything in it, or NULL if so much does not fit. Any thread may call these.
 */
void *acquire_host_workspace(size_t bytes);
void release_host_workspace(void *memory); /* it may be NULL */

void free_kept_workspace(void);

#endif
