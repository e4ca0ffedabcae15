#include "runtime/debuginfo/shim/spans.h"
#include "runtime/support/sort.h"

void spans_sort(arena *memory, spans *all)
{
    void *spare = arena_resize(memory, NULL, all->count, sizeof(span));
    sort_by_key(all->items, spare, all->count, sizeof(span));
    arena_release(spare);
    uint64_t reach = 0;
    for (size_t i = 0; i < all->count; i++)
        all->items[i].reach = reach = all->items[i].high > reach ? all->items[i].high : reach;
}

const span *spans_find(const spans *all, uint64_t address)
{
    const span *found = NULL;
    for (size_t left = sorted_count_up_to(all->items, all->count, sizeof(span), address); left > 0; left--) {
        const span *next = &all->items[left - 1];
        if (next->reach <= address || (found && next->low < found->low))
            break;
        if (address < next->high)
            found = next;
    }
    return found;
}
