/* A runtime that is sampled from outside does not say what it is doing. The functions on a stack show it. */
#ifndef LAPSE_READERS_MARKS_H
#define LAPSE_READERS_MARKS_H

#include "runtime/api/lapse.h"

/* What one frame shows. */
typedef struct {
    uint16_t signs; /* a set of those in marks.c */
    uint8_t cause;  /* the lapse_state of a wait inside it, or zero */
} frame_mark;

frame_mark marks_of_frame(const char *function, const char *file, bool from_c, bool library);

/* What a whole stack shows. Start with a zeroed one, and add its frames from the innermost outwards. */
typedef struct {
    uint16_t signs;
    uint8_t cause;
    uint32_t depth;
} stack_mark;

void marks_add(stack_mark *stack, frame_mark frame);
/* Corrects the sample's activity and its state. */
void marks_apply(stack_mark stack, lapse_sample *sample);

#endif
