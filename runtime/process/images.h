/* The executable and the libraries that are loaded in our own process. Each system has its own way to find
 * them. Only code-images.c keeps records of them. */
#ifndef LAPSE_PROCESS_IMAGES_H
#define LAPSE_PROCESS_IMAGES_H

#include "runtime/process/code.h"

/* ---- May be called from a signal handler; errno may change ---- */

/* A hash that differs between the libraries that are loaded at an address at different times. Zero where
 * there is none. If the library's bytes could not be read, the bits of FINGERPRINT_CONTENT are zero. */
uint64_t images_fingerprint(uintptr_t address);
#define FINGERPRINT_CONTENT UINT64_C(0xffffffff)
/* Steps through the images in the order in which they were loaded. Given an address in one, it returns an
 * address in the next, or zero after the last. Given an address in none, it returns one in the first.
 * It may leave out images that can never be unloaded. */
uintptr_t images_next(uintptr_t address);

/* ---- For code-images.c. These call code_add_image ---- */

/* Adds the images that can never be unloaded. The caller holds no lock. */
void images_add_permanent(void);
/* Adds the library at an address, unless it no longer has this fingerprint. The caller holds LOCK_CODE. */
code_record *images_add_at(uintptr_t address, uint64_t fingerprint);

#endif
