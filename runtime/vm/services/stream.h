/* Files and the standard streams, with a buffer for what is written. */
#ifndef LAPSE_VM_SERVICES_STREAM_H
#define LAPSE_VM_SERVICES_STREAM_H

void streams_start(void);

/* Flushes the streams, and raises if one cannot be written. Until the process ends, it passes over any that
 * another task has locked. */
void streams_flush_all(void);

/* As streams_flush_all, for the thread that ends the process (see ending.h). It reports no failure, takes no
 * lock and calls only write(2), so the handler of a fatal signal may call it. */
void streams_write_out(void);

#endif
