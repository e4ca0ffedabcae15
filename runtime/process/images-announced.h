/* images.h and the images of system.h, for a loader that announces each image as it comes and goes.
 * An image goes only under LOCK_CODE, so whoever holds that may read a loaded image directly. */
#ifndef LAPSE_SAMPLER_IMAGES_ANNOUNCED_H
#define LAPSE_SAMPLER_IMAGES_ANNOUNCED_H

#include "runtime/process/images.h"

/* These take LOCK_CODE. `build` tells apart the versions of a file. An image may be announced twice. */
void images_note_loaded(code_record image, uint64_t build, bool permanent);
/* Call before the image is unmapped. */
void images_note_unloaded(uintptr_t start);

#endif
