#include "runtime/unwind/witness.h"

#include <stdatomic.h>

/* Ends the search even if the loader's list changes under it. */
enum { IMAGE_LIMIT = 4096 };

uintptr_t witness_newest_image(void)
{
    static _Atomic uintptr_t last_found;
    uintptr_t newest = atomic_load_explicit(&last_found, memory_order_relaxed), next;
    for (int i = 0; i < IMAGE_LIMIT && (next = system_next_image(newest)); i++)
        newest = next;
    atomic_store_explicit(&last_found, newest, memory_order_relaxed);
    return newest;
}

void witnesses_take(image_witness witnesses[WITNESS_COUNT], uintptr_t address)
{
    for (int i = 0; i < CODE_RECENT_LIBRARIES; i++)
        witnesses[i].address = code_recent_libraries[i];
    witnesses[WITNESS_AT_WALK].address = address;
    witnesses[WITNESS_NEWEST].address = witness_newest_image();
    for (int i = 0; i < WITNESS_COUNT; i++)
        witnesses[i].fingerprint = system_image_fingerprint(witnesses[i].address);
}

bool witnesses_have_changed(const image_witness witnesses[WITNESS_COUNT])
{
    for (int i = 0; i < WITNESS_COUNT; i++) {
        const uint64_t then = witnesses[i].fingerprint,
                       unread = then & SYSTEM_CONTENT_BITS ? 0 : SYSTEM_CONTENT_BITS;
        if ((system_image_fingerprint(witnesses[i].address) & ~unread) != then)
            return true;
    }
    return false;
}
