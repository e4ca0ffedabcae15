#include "runtime/process/images-announced.h"
#include "runtime/support/hash.h"
#include "runtime/support/lock.h"

#include <stdatomic.h>

/* Frames in libraries past this number have no name, and cut their stacks. */
enum { LIBRARY_LIMIT = 4096 };

/* The libraries that can be unloaded, or null. Written under LOCK_CODE. Records are never freed. */
static const code_record *_Atomic loaded[LIBRARY_LIMIT];
static _Atomic uint64_t load_numbers[LIBRARY_LIMIT]; /* of each slot's library, from 1 */
static atomic_size_t slots_used;

static const code_record *library_at(uintptr_t address, uint64_t *load_number)
{
    for (size_t i = 0, count = slots_used; i < count; i++) {
        const code_record *image = loaded[i];
        if (image && range_holds(image->extent, address, 1)) {
            *load_number = load_numbers[i];
            return image;
        }
    }
    return NULL;
}

uint64_t system_image_fingerprint(uintptr_t address)
{
    const code_record *image = library_at(address, &(uint64_t){0});
    return image ? image->fingerprint : 0;
}

uintptr_t system_next_image(uintptr_t address)
{
    uint64_t after = 0, least = UINT64_MAX;
    uintptr_t next = 0;
    library_at(address, &after);
    for (size_t i = 0, count = slots_used; i < count; i++) {
        const code_record *image = loaded[i];
        if (image && load_numbers[i] > after && load_numbers[i] < least) {
            least = load_numbers[i];
            next = image->extent.low;
        }
    }
    return next;
}

/* Each image is added when it is announced, so this one could not be. */
code_record *images_add_at(uintptr_t address, uint64_t fingerprint)
{
    (void)address, (void)fingerprint;
    return NULL;
}

static void enter(const code_record *image)
{
    static uint64_t loads;
    size_t slot = 0;
    while (slot < slots_used && loaded[slot])
        slot++;
    if (slot == LIBRARY_LIMIT)
        return;
    load_numbers[slot] = ++loads;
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
