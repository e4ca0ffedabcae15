/* Has every thread of the program sampled. */
#ifndef LAPSE_PRELOAD_THREADS_H
#define LAPSE_PRELOAD_THREADS_H

/* For the first thread of a process that is being recorded. */
void threads_adopt_first(void);
/* In the child of a fork, which has no other. */
void threads_forget_others(void);

#endif
