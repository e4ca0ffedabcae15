/* DWARF's call frame instructions, as far as libunwind needs help with them. */
#ifndef LAPSE_SAMPLER_CFI_H
#define LAPSE_SAMPLER_CFI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Turns arm64's notes that the return address is signed into instructions that do nothing. libunwind
 * before 1.7 gives up at one, and the walker strips every signature anyway. The last instruction may be
 * incomplete. Returns whether there were any. */
bool cfi_drop_signing(uint8_t *instructions, size_t size);

#endif
