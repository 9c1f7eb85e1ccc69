#include "backends/cpu/simd/prefetch.h"

enum {
    FIRST_PACE = 8 /* lines in a step, until the steps of a group have been counted */
};

/* Makes one run of so many, if the gaps between them are small. */
static void join_runs(Prefetcher *self, dim_t *count, dim_t step)
{
    if (step <= self->run_bytes + LINE_BYTES) {
        self->run_bytes += (*count - 1) * step;
        *count = 1;
    }
}

Prefetcher prefetcher_for(Tile member, dim_t stride, long lanes)
{
    const Tile A = tile_runs_by_rows(member) ? tile_transposed(member) : member;
    const size_t size = type_size(A.type);
    Prefetcher self = {.run_bytes = tile_span(tile_part(A, 0, 0, A.m, 1)),
                       .columns = A.n,
                       .column_bytes = A.cs * size,
                       .members = (dim_t)lanes,
                       .member_bytes = stride * size};

    if (stride == 0 || self.run_bytes > A.m * LINE_BYTES)
        return (Prefetcher){0};
    join_runs(&self, &self.columns, self.column_bytes);
    join_runs(&self, &self.members, self.member_bytes);
    return self;
}

void prefetch_group(Prefetcher *self, uintptr_t first)
{
    const dim_t lines =
        divide_up(first % LINE_BYTES + self->run_bytes, LINE_BYTES) * self->columns * self->members;

    self->lines_per_step =
        (long)(self->steps > 0 ? divide_up(lines, (dim_t)self->steps) : min_dim(lines, FIRST_PACE));
    self->steps = 0;
    self->first = first;
    self->column = self->member = 0;
    start_run(self, first);
}
