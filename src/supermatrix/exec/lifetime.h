/* What starting the devices needs from the rest of the runtime. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_LIFETIME_H
#define TRIFLAME_SUPERMATRIX_EXEC_LIFETIME_H

#include "base/settings.h"

/* Reads the settings and prepares for fork. It may warn, so it must come before any lock. */
void prepare_startup(void);

/* After this, any thread may read the topology until the runtime stops. */
void load_topology(void);

/* Sets the share, with the cores that come of it. The workers and OpenBLAS both keep to those. */
void take_node_share(NodeShare share);

/* The exit handler. It may be installed more than once. */
void finish_at_exit(void);

#endif
