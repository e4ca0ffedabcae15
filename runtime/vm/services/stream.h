/* Files and the standard streams, with a buffer for what is written. */
#ifndef LAPSE_VM_SERVICES_STREAM_H
#define LAPSE_VM_SERVICES_STREAM_H

void streams_start(void);

/* Writes out what every stream has buffered. It takes no lock and calls only write(2), so the handler
 * of a fatal signal may call it. */
void streams_flush_at_signal(void);

#endif
