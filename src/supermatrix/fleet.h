/* All the devices of the process: finding them, starting them and stopping them. */
#ifndef TRIFLAME_SUPERMATRIX_FLEET_H
#define TRIFLAME_SUPERMATRIX_FLEET_H

#include "supermatrix/backends.h"
#include "supermatrix/cost_model.h"
#include "supermatrix/task.h"

/*
 * Under the start-up lock, without the scheduler's. A failed start is not tried again until a stop.
 * The devices are all of one kind.
 */
Status start_fleet(void);
void stop_fleet(void);
void abandon_fleet(void); /* in the child of a fork */

void reorder_device_queues(void);

/* Lets caches that shrank for lack of memory try their full size again. */
void restore_device_capacities(void);

/* Such as "cuda:0", or NULL beyond the last device that has been started. */
const char *device_label(unsigned number);

/* The others follow from its `previous`. NULL if none has been started. */
Device *last_device(void);

unsigned count_fleet(DeviceCensus census[MAX_DEVICES]);

/* The devices that get the tasks of a datatype, and the one at a place among them. */
const Selection *selection_for(FLA_Datatype type);
Device *selected_device(const Selection *selection, unsigned place);

/* Of a started fleet. These take the lock themselves. */
Selection copy_selection(FLA_Datatype type);
bool fleet_can_run(const Kernel *kernel, FLA_Datatype type);

#endif
