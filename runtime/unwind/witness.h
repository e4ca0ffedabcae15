/* What was loaded when a walk was put down. The walk is taken up later, when another library may lie where
 * one of its frames was. Everything here may be called from a signal handler. */
#ifndef LAPSE_SAMPLER_WITNESS_H
#define LAPSE_SAMPLER_WITNESS_H

#include "runtime/process/code.h"

#include <stdbool.h>
#include <stdint.h>

/* First come the libraries that walks last met. */
enum { WITNESS_AT_WALK = CODE_RECENT_LIBRARIES, WITNESS_NEWEST, WITNESS_COUNT };

typedef struct {
    uintptr_t address;
    uint64_t fingerprint;
} image_witness;

/* `address` is where the walk stands. */
void witnesses_take(image_witness witnesses[WITNESS_COUNT], uintptr_t address);
/* Whether one of them has been unloaded or replaced. If not, only an image that system_next_image gives
 * after the newest can be in another's place. */
bool witnesses_have_changed(const image_witness witnesses[WITNESS_COUNT]);
/* An address in the image that was loaded last. */
uintptr_t witness_newest_image(void);

#endif
