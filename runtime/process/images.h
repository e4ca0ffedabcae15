/* Finds the executable and its libraries, and gives them to code_add_image. One file for each format. */
#ifndef LAPSE_SAMPLER_IMAGES_H
#define LAPSE_SAMPLER_IMAGES_H

#include "runtime/process/code.h"

#include <stdint.h>

/* Adds those that can never be unloaded. The caller holds no lock. */
void images_add_permanent(void);
/* Adds the one at an address, unless it no longer has this fingerprint. The caller holds LOCK_CODE. */
code_record *images_add_at(uintptr_t address, uint64_t fingerprint);

#endif
