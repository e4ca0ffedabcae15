/* SIGUSR1 makes a running program profile itself for a while, and print a summary to standard error.
 * The program's own samples are set aside meanwhile. If it is profiling already, its samples are printed. */
#ifndef LAPSE_PROFILE_MODULE_PEEK_H
#define LAPSE_PROFILE_MODULE_PEEK_H

void peek_install(void);

/* In seconds; one at first. */
double peek_duration(void);
void peek_set_duration(double seconds);

/* The program calls these around its own use of the sampler, and must not raise between them.
 * The first ends a peek early, so that the program never sees its samples. */
void peek_exclude(void);
void peek_allow(void);

#endif
