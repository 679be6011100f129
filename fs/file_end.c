#include "file_end.h"

#include <time.h>

#include "base/waiter.h"

/* Time for a request to reach us from the kernel, or for the kernel to act on a reply. */
#define SETTLE_NS ((uint64_t)20 * 1000 * 1000)
#define RETRY_PAUSES 25

void file_end_begin_call(struct file_end *end)
{
    atomic_fetch_add(&end->calls, 1);
}

void file_end_finish_call(struct file_end *end)
{
    atomic_fetch_sub(&end->calls, 1);
}

void file_end_note_told(struct file_end *end)
{
    uint64_t never = 0;
    atomic_compare_exchange_strong(&end->told_ns, &never, clock_now_ns());
}

static bool is_untold_and_quiet(struct file_end *end)
{
    return atomic_load(&end->calls) == 0 && atomic_load(&end->told_ns) == 0;
}

/* The second look is for a call that began too early to see `misled`. */
static bool try_to_mislead(struct file_end *end)
{
    if (!is_untold_and_quiet(end))
        return false;
    atomic_store(&end->misled, true);
    return is_untold_and_quiet(end);
}

static bool has_settled(struct file_end *end)
{
    uint64_t told_ns = atomic_load(&end->told_ns);
    return told_ns && clock_now_ns() - told_ns >= SETTLE_NS;
}

void file_end_wait_to_mislead(struct file_end *end)
{
    file_end_finish_call(end);
    for (unsigned pauses = 0; !has_settled(end);) {
        nanosleep(&(struct timespec){.tv_nsec = SETTLE_NS}, NULL);
        /* After a refusal, the kernel's second try must not be overtaken in its turn. */
        if ((!atomic_load(&end->refused) || ++pauses > RETRY_PAUSES) && try_to_mislead(end))
            break;
    }
    file_end_begin_call(end);
}

/* A page is first asked for by read-ahead, whose failure no program sees. A second would be seen.
 */
bool file_end_may_tell(struct file_end *end)
{
    return atomic_load(&end->told_ns) != 0 || !atomic_load(&end->misled) ||
           atomic_exchange(&end->refused, true);
}
