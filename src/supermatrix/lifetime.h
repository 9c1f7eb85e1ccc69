/* Starting and stopping the runtime. These take the locks that they need. */
#ifndef TRIFLAME_SUPERMATRIX_LIFETIME_H
#define TRIFLAME_SUPERMATRIX_LIFETIME_H

#include "kernels/backend.h"

/* Around the life of each graph. In between, the pool runs and OpenBLAS is held at one thread. */
void runtime_enter(void);
void runtime_leave(void);

/* Loads the back end without starting a device, whatever the settings say of devices. */
Status backend_alone(const Backend **backend);

#endif
