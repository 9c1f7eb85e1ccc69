#include "mpi/cyclic.h"

/* The first index of a part from this one on. It may lie beyond the end. */
static dim_t next_of_part(Cyclic axis, dim_t part, dim_t index)
{
    const dim_t block = (axis.skipped + index) / axis.block;
    const dim_t ahead = (part + axis.parts - block % axis.parts) % axis.parts;

    return ahead == 0 ? index : (block + ahead) * axis.block - axis.skipped;
}

bool next_run(Intersection *common, Run *run)
{
    const Cyclic source = common->source;
    const Cyclic target = common->target;

    while (common->next < source.length) {
        const dim_t first = next_of_part(source, common->source_part, common->next);

        common->next = next_of_part(target, common->target_part, first);
        if (common->next > first || first >= source.length)
            continue;
        common->next = min_dim(end_of_run(source, first), end_of_run(target, first));
        *run = (Run){first,
                     common->next - first,
                     {count_before(source, common->source_part, first),
                      count_before(target, common->target_part, first), common->found}};
        common->found += run->count;
        return true;
    }
    return false;
}

dim_t count_common(Intersection common)
{
    for (Run run; next_run(&common, &run);)
        continue;
    return common.found;
}
