/* Gives each thread an alternate stack for the sampling handler, since its own may have no room for a signal.
 * The program goes on seeing only the one that it has set. */
#ifndef LAPSE_PRELOAD_SIGNAL_STACK_H
#define LAPSE_PRELOAD_SIGNAL_STACK_H

void signal_stack_open(void);
void signal_stack_close(void);

#endif
