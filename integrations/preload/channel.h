/* How a recorded process reaches `lapse record`. Each connects to an abstract stream socket, and sends what
 * lapse_samples_export gives, each time after its size as a uint64_t. */
#ifndef LAPSE_PRELOAD_CHANNEL_H
#define LAPSE_PRELOAD_CHANNEL_H

/* Holds a lapse_mode, the interval in nanoseconds and the socket's name, with a colon after the first two. */
#define CHANNEL_VARIABLE "LAPSE_RECORD"

#endif
