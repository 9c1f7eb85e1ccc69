/* Memory for numbers. */
#ifndef TRIFLAME_BASE_SERVICES_H
#define TRIFLAME_BASE_SERVICES_H

#include <stddef.h>

/* Aligned for vector loads, and accepted by free. NULL on failure, with nothing reported. */
void *allocate_aligned(size_t bytes);

#endif
