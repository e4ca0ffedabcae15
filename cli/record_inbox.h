/* The recorder's end of integrations/preload/channel.h. What arrives goes into the time store. */
#ifndef LAPSE_CLI_RECORD_INBOX_H
#define LAPSE_CLI_RECORD_INBOX_H

#include "runtime/sampler/lapse.h"

#include <sys/un.h>

typedef struct {
    char name[sizeof(struct sockaddr_un)];
    uint64_t senders;     /* that have ever connected */
    lapse_status problem; /* with the latest message that was refused */

    struct pollfd *watched; /* the caller's descriptor, the listener, and then one for each connection */
    struct Connection *connections; /* at the same positions */
    size_t count;
} Inbox;

/* `other` is a descriptor of the caller's. False, with errno, on failure. */
bool inbox_open(Inbox *inbox, int other);
/* Waits until something arrives or `other` can be read, and takes in what has arrived. */
void inbox_receive(Inbox *inbox);
/* Takes in what has been sent, and waits for no more. */
void inbox_close(Inbox *inbox);

#endif
