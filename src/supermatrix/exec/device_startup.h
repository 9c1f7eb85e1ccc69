/* Starting the devices, on the calling thread or in the background. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_DEVICE_STARTUP_H
#define TRIFLAME_SUPERMATRIX_EXEC_DEVICE_STARTUP_H

typedef enum StartState {
    START_NOT_BEGUN,
    START_UNDER_WAY,
    START_OVER /* whether or not it found a device */
} StartState;

StartState start_state(void); /* never waits */

/* Like start_devices, but returns at once wherever a thread can safely do the work. */
void start_devices_in_background(void);

/* Waits until a start that is under way has ended, or has taken so many seconds in all. */
void await_start(double seconds);

/*
 * The rest is for the runtime's lifetime. The devices' lock guards the back ends and the set of
 * devices. It is taken before the start-up lock, and taking it waits for a start to end.
 */
void lock_devices(void);
void unlock_devices(void);
void stop_all_devices(void); /* under that lock */

void await_background_start(void);

void lock_devices_for_fork(void);
void reset_devices_in_child(void); /* which leaves them unlocked */

#endif
