/*
 * Keeping the process sound across a fork that another thread makes. The library, the drop-in and
 * the command each have a copy of this module.
 */
#ifndef TRIFLAME_BASE_FORK_H
#define TRIFLAME_BASE_FORK_H

#include <stdbool.h>

typedef void ForkHandler(void);

/*
 * Like pthread_atfork, but the handlers also apply to a fork that has already begun. Adding the
 * same handlers again does nothing. Returns false if there is no room for them.
 */
bool at_fork(ForkHandler *prepare, ForkHandler *parent, ForkHandler *child);

/*
 * No other thread forks between these two calls, which may nest. They surround each use of the
 * dynamic loader. The code between them must not wait for a lock that a prepare handler takes.
 */
void hold_off_forks(void);
void allow_forks(void);

typedef struct ForkHandlers {
    ForkHandler *prepare, *parent, *child;
} ForkHandlers;

/* These run all the handlers that at_fork was given. Calls may nest, and the outermost counts. */
extern const ForkHandlers all_fork_handlers;

#endif
