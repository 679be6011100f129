#include "view/parking.h"

static struct parked_renderer *places_of(const struct parking *parking, size_t *count)
{
    *count = parking->places.size / sizeof(struct parked_renderer);
    return (struct parked_renderer *)parking->places.data;
}

static struct renderer *take_at(struct parking *parking, size_t index)
{
    size_t count;
    struct parked_renderer *places = places_of(parking, &count);
    struct parked_renderer taken = places[index];
    memmove(&places[index], &places[index + 1], (count - index - 1) * sizeof taken);
    parking->places.size -= sizeof taken;
    parking->bytes -= taken.bytes;
    return taken.renderer;
}

bool parking_add(struct parking *parking, struct parked_renderer parked)
{
    bool added = buffer_try_append(&parking->places, &parked, sizeof parked);
    parking->bytes += added ? parked.bytes : 0;
    return added;
}

struct renderer *parking_take(struct parking *parking, const void *owner, size_t part)
{
    size_t count;
    const struct parked_renderer *places = places_of(parking, &count);
    while (count--) {
        if (places[count].owner == owner &&
            (places[count].part == part || part == PARKING_ANY_PART))
            return take_at(parking, count);
    }
    return NULL;
}

/* Two always stay: the largest are those that take longest to open again. */
struct renderer *parking_take_excess(struct parking *parking, const struct budget *budget)
{
    size_t count;
    places_of(parking, &count);
    bool excess = count > budget->threads + 1 ||
                  (count > 2 && parking->bytes > budget_share(budget, SHARE_PARKED));
    return excess ? take_at(parking, 0) : NULL;
}
