/* The part of images.h that the sampling handler uses. It never takes the loader's lock. */
#include "runtime/process/images.h"
#include "runtime/support/hash.h"

#include <dlfcn.h>
#include <link.h>

/* Enough for the ELF header, the program headers and the build id, which linkers put first. */
enum { FINGERPRINT_WORDS = 128 };

/* The high half is a hash of where the library lies, and the low half one of its first bytes. */
uint64_t images_fingerprint(uintptr_t address)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return 0;
    uintptr_t start = (uintptr_t)found.dlfo_map_start;
    uint64_t layout =
        hash_add(hash_add(start, (uintptr_t)found.dlfo_map_end), (uintptr_t)found.dlfo_eh_frame);
    layout = (layout | 1) * (FINGERPRINT_CONTENT + 1);
    uint64_t header[FINGERPRINT_WORDS], content = start;
    if (!system_read(start, header, sizeof header))
        return layout;
    for (int i = 0; i < FINGERPRINT_WORDS; i++)
        content = hash_add(content, header[i]);
    return layout | (content & FINGERPRINT_CONTENT) | 1;
}

/* The loader appends to its list, and may free an entry at any moment, so entries are read with system_read.
 * An entry counts only if _dl_find_object knows it, which it does not while the library is half loaded. */
uintptr_t images_next(uintptr_t address)
{
    struct dl_find_object found;
    struct link_map map = {.l_next = _r_debug.r_map};
    if (_dl_find_object((void *)address, &found) == 0 &&
        !system_read((uintptr_t)found.dlfo_link_map, &map, sizeof map))
        return 0;
    const struct link_map *next = map.l_next;
    bool is_loaded = next && system_read((uintptr_t)next, &map, sizeof map) &&
                     _dl_find_object(map.l_ld, &found) == 0 && found.dlfo_link_map == next;
    return is_loaded ? (uintptr_t)map.l_ld : 0;
}
