/* Where a problem runs, and in what blocks. */
#ifndef TRIFLAME_DISPATCH_PLAN_H
#define TRIFLAME_DISPATCH_PLAN_H

#include "dispatch/dispatch.h"
#include "supermatrix/graph/region.h"
#include "supermatrix/sched/cost_model.h"

typedef struct Plan {
    Route route;
    dim_t block_size;       /* to lay over flat operands; 0 leaves the operands as they are */
    Status status;          /* an error if devices that the user named are missing */
    const Backend *backend; /* for ROUTE_STREAM, as is the device */
    int device;
    Choices choices;
    dim_t group_side;  /* in blocks, if those are gathered into a second level */
    dim_t panel_width; /* if not 0, blocks have all the rows, and the first operand is one block */
    dim_t workspace_side; /* in blocks */
    double cpu_share;     /* see Operation */
    bool is_timed;
} Plan;

Plan plan_for(Entry entry, const Problem *problem);

/* After a timed plan has succeeded, so that later ones can do better. */
void note_time(const Problem *problem, const Plan *plan, double seconds);

#endif
