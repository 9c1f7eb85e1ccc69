/* The settings in force: what FLASH_Queue_* calls have chosen, or else the environment. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_OPTIONS_H
#define TRIFLAME_SUPERMATRIX_EXEC_OPTIONS_H

#include "base/settings.h"

/* None of these needs the lock. */
unsigned preferred_threads(void);                /* 0 for the machine's default */
unsigned within_thread_limits(unsigned threads); /* that the environment sets on that default */
DeviceChoice preferred_devices(void);

/* Restores the defaults. Takes the lock itself. */
void forget_options(void);

#endif
