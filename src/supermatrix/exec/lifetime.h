/* Starting and stopping the runtime. These take the locks that they need. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_LIFETIME_H
#define TRIFLAME_SUPERMATRIX_EXEC_LIFETIME_H

/* Around the life of each graph. In between, the pool runs and OpenBLAS is held at one thread. */
void runtime_enter(void);
void runtime_leave(void);

#endif
