/* The libraries that are loaded now, on systems whose loader announces each one as it comes and goes.
 * These functions run inside the loader's callbacks. Windows forbids those to call any other module, so this
 * file calls nothing at all: not the C library, and no lock. A test checks that. */
#ifndef LAPSE_PROCESS_IMAGES_ANNOUNCED_H
#define LAPSE_PROCESS_IMAGES_ANNOUNCED_H

#include "runtime/process/images.h"

enum { ANNOUNCED_PATH_BYTES = 2048 };

typedef struct {
    size_t size;
    _Alignas(uint16_t) char bytes[ANNOUNCED_PATH_BYTES]; /* in the loader's own encoding */
} announced_path;

/* Returns the library's fingerprint. `build` tells apart the versions of a file. A library may be announced
 * twice. */
uint64_t images_note_loaded(address_range extent, uint64_t build, const void *path, size_t path_size);
/* Call before the library is unmapped. It waits while the library is pinned. */
void images_note_unloaded(uintptr_t start);

/* Keeps a library mapped until images_unpin, so that it can be read directly. Null if the library with this
 * fingerprint is no longer at the address. The caller holds LOCK_CODE, so there is one pin at a time. */
const announced_path *images_pin(uintptr_t address, uint64_t fingerprint, address_range *extent);
void images_unpin(void);

#endif
