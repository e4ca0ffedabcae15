/* How a recorded process finds `lapse record`. */
#ifndef LAPSE_PRELOAD_CHANNEL_H
#define LAPSE_PRELOAD_CHANNEL_H

/* Holds what lapse_recorder_address gives. */
#define CHANNEL_VARIABLE "LAPSE_RECORD"

#endif
