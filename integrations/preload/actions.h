/* The two changes to the program's signal actions that keep it alive. It sees neither. */
#ifndef LAPSE_PRELOAD_ACTIONS_H
#define LAPSE_PRELOAD_ACTIONS_H

/* perf sends SIGIO when the user's queue of real-time signals is full, so a handler stands in for the default
 * action. Called before any clock starts. */
void actions_catch_overflow(void);
/* From now on, handlers that run on an alternate stack keep the sampler's signal off it. */
void actions_spare_alternate_stacks(void);

#endif
