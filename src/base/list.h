/* Doubly linked lists whose links live in their members, so that joining one cannot fail. */
#ifndef TRIFLAME_BASE_LIST_H
#define TRIFLAME_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Link {
    struct Link *previous, *next;
} Link;

/* All zeros is the empty list. */
typedef struct List {
    Link *first, *last;
} List;

/* The struct whose `field` this is. */
#define OWNER(pointer, Type, field) ((Type *)(void *)((char *)(pointer)-offsetof(Type, field)))

#define FOR_EACH_LINK(link, list) for (Link *link = (list).first; (link); (link) = (link)->next)

static inline void list_append(List *list, Link *link)
{
    *link = (Link){list->last, NULL};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
}

static inline void list_remove(List *list, Link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

/* The first member of a list that is not empty. */
static inline Link *list_pop(List *list)
{
    Link *link = list->first;

    list->first = link->next;
    *(link->next ? &link->next->previous : &list->last) = NULL;
    return link;
}

#endif
