/* The recorder's end of the relay. Any recorded process can overwrite that, so nothing in it is trusted. */
#ifndef LAPSE_RECORDER_INBOX_H
#define LAPSE_RECORDER_INBOX_H

#include "runtime/recorder/relay.h"
#include "runtime/support/table.h"

typedef struct {
    relay *shared;
    char address[32];
    struct {
        size_t read_until;
        uint64_t claim, claimed_ns; /* a state with a writer, and when it was first seen */
    } lanes[RELAY_LANES];

    /* Copies of the records that are not yet delivered, and their places in order of number. */
    char *bytes;
    size_t size, capacity;
    table places;
} inbox;

typedef void inbox_reader(void *data, const relay_record *record);

/* False, with errno, on failure. The caller then fills in the settings in `shared`. */
bool inbox_open(inbox *self);
/* Delivers, in order, the records that were sent before the call. Each has the size that it says. */
void inbox_deliver(inbox *self, inbox_reader *read, void *data);
/* The processes that still run stop sending. */
void inbox_close(inbox *self);

#endif
