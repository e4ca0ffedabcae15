/* Has every thread of the program sampled. */
#ifndef LAPSE_PRELOAD_THREADS_H
#define LAPSE_PRELOAD_THREADS_H

/* Called by the first thread, once the process has joined a recorder. */
void threads_follow(void);

#endif
