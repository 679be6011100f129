/* A circular list whose links sit inside their owners. The head is a link that nobody owns. */
#pragma once

#include <stdbool.h>

struct link {
    struct link *previous;
    struct link *next;
};

#define LIST_FOR_EACH(link_, head)                                                                 \
    for (struct link * (link_) = (head)->next; (link_) != (head); (link_) = (link_)->next)

static inline void list_init(struct link *head)
{
    head->previous = head->next = head;
}

static inline bool list_is_empty(const struct link *head)
{
    return head->next == head;
}

static inline void list_insert_after(struct link *place, struct link *link)
{
    link->previous = place;
    link->next = place->next;
    place->next->previous = link;
    place->next = link;
}

static inline void list_append(struct link *head, struct link *link)
{
    list_insert_after(head->previous, link);
}

/* Leaves `link` as an empty list, so removing it again is harmless. */
static inline void list_remove(struct link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}
