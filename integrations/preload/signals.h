/* Keeps SIGURG for the sampler, while the program goes on seeing the action and the mask that it has set. */
#ifndef LAPSE_PRELOAD_SIGNALS_H
#define LAPSE_PRELOAD_SIGNALS_H

#include <stdbool.h>

/* Before sampling first starts. */
void signals_take_over(void);

/* Whether, as far as the program knows, the calling thread has the signal blocked. */
bool signals_seem_blocked(void);
/* Adopts the calling thread, which unblocks the signal. */
void signals_adopt_thread(bool seems_blocked);

#endif
