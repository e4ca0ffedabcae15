/* Makes stacks of the frames and source lines that `perf script` prints. Each distinct line is parsed once.
 */
#ifndef LAPSE_PROFILE_FILES_PERF_STACKS_H
#define LAPSE_PROFILE_FILES_PERF_STACKS_H

#include "stdlib-profile/files/reading.h"

/* A zeroed one with its `file` set has no frames. */
typedef struct {
    reading *file;
    interner frame_texts, source_texts; /* their indexes are those of the next two */
    ARRAY_OF(struct known_frame) frames;
    ARRAY_OF(struct known_source) sources;
    ARRAY_OF(struct pending_frame) pending; /* of the sample that is being read, innermost first */
    ARRAY_OF(uint32_t) locations;
} perf_stacks;

/* Adds the caller of the frames so far. False if the line is not a frame. */
bool perf_stacks_add_frame(perf_stacks *self, byte_span line);
/* Gives the last frame its source line. False if there is no frame, or it has one. */
bool perf_stacks_add_source(perf_stacks *self, byte_span line);
/* Forgets the pending frames before the last. */
void perf_stacks_keep_last(perf_stacks *self);
/* Sets the sample's stack and activity from the pending frames, and forgets them. */
void perf_stacks_finish(perf_stacks *self, lapse_sample *sample);

#endif
