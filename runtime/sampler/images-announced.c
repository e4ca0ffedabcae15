#include "runtime/sampler/images-announced.h"
#include "runtime/sampler/hash.h"
#include "runtime/sampler/lock.h"

#include <stdatomic.h>

/* Frames in libraries past this number have no name, and cut their stacks. */
enum { LIBRARY_LIMIT = 4096 };

/* The libraries that can be unloaded, or null. Written under LOCK_CODE. Records are never freed. */
static const code_record *_Atomic loaded[LIBRARY_LIMIT];
static atomic_size_t slots_used;

uint64_t system_image_fingerprint(uintptr_t address)
{
    for (size_t i = 0, count = slots_used; i < count; i++) {
        const code_record *image = loaded[i];
        if (image && range_holds(image->extent, address, 1))
            return image->fingerprint;
    }
    return 0;
}

/* Each image is added when it is announced, so this one could not be. */
code_record *images_add_at(uintptr_t address, uint64_t fingerprint)
{
    (void)address, (void)fingerprint;
    return NULL;
}

static void enter(const code_record *image)
{
    size_t slot = 0;
    while (slot < slots_used && loaded[slot])
        slot++;
    if (slot == LIBRARY_LIMIT)
        return;
    loaded[slot] = image;
    if (slot == slots_used)
        slots_used++;
}

void images_note_loaded(code_record image, uint64_t build, bool permanent)
{
    uint64_t hash = hash_add(image.extent.low, build);
    for (const char *letter = image.description.path; *letter; letter++)
        hash = hash_add(hash, (unsigned char)*letter);
    image.fingerprint = permanent ? 0 : hash | 1;
    image.sure_data = image.extent;
    lock_take(LOCK_CODE);
    const code_record *record = code_find_image(image.fingerprint);
    if (!record)
        record = code_add_image(&image);
    if (record && !permanent && !system_image_fingerprint(image.extent.low))
        enter(record);
    lock_drop(LOCK_CODE);
}

void images_note_unloaded(uintptr_t start)
{
    lock_take(LOCK_CODE);
    for (size_t i = 0; i < slots_used; i++) {
        const code_record *image = loaded[i];
        if (image && image->extent.low == start)
            loaded[i] = NULL;
    }
    lock_drop(LOCK_CODE);
}
