/* The blocks that suit a problem, on the cores and on devices. plan.c chooses between the two. */
#ifndef TRIFLAME_DISPATCH_BLOCKING_H
#define TRIFLAME_DISPATCH_BLOCKING_H

#include "dispatch/plan.h"

enum {
    SMALLEST_DEVICE_BLOCK = 512, /* a GPU runs smaller ones far below its rate */
    LARGEST_CPU_BLOCK = 512
};

/* The measures of a problem that the choices rest on. */
typedef struct Size {
    double flops, bytes;
    double used_bytes; /* without the other half of a triangle */
    FLA_Datatype type;
    dim_t element_bytes;
    dim_t order;           /* of a square with the area of the largest operand */
    dim_t leaf;            /* the same for the largest leaf */
    dim_t resident_order;  /* and for the largest resident object, of which an operand is a view */
    double resident_bytes; /* of the operands that are resident and only read, so need not travel */
    dim_t column_length;   /* if tasks take whole block columns; the order then counts the steps */
} Size;

static inline Plan graph_plan(bool uses_devices, dim_t block_size)
{
    return (Plan){{.executor = &graph_executor, .status = status_ok, .uses_devices = uses_devices},
                  .block_size = block_size};
}

Size size_of(const Problem *problem);
bool is_mostly_panels(Size size);

dim_t cpu_block_size(Size size);
dim_t device_block_size(Size size);

Plan blocks_for_cores(const Problem *problem, Size size);
Plan blocks_for_devices(Size size);

#endif
