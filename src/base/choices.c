#include "base/choices.h"

#include <limits.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/settings.h"

_Static_assert(FAMILIES <= sizeof(Choices), "each family needs a byte");

static _Atomic Choices choices;
static _Atomic dim_t block_size;

Choices current_choices(void)
{
    return choices;
}

void set_choice(Family family, unsigned choice)
{
    Choices before = choices;

    while (!atomic_compare_exchange_weak(&choices, &before, with_choice(before, family, choice)))
        continue;
}

void FLASH_Queue_set_block_size(dim_t size)
{
    if (size > INT_MAX)
        report(FLA_INVALID_BLOCKSIZE, __func__, "size is %lu, but at most %d", size, INT_MAX);
    else
        block_size = size;
}

dim_t FLASH_Queue_get_block_size(void)
{
    const dim_t chosen = block_size;

    return chosen ? chosen : settings()->block_size;
}

void forget_choices(void)
{
    choices = 0;
    block_size = 0;
}
