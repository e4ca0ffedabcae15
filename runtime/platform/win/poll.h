#ifndef LAPSE_PLATFORM_POLL_H
#define LAPSE_PLATFORM_POLL_H

enum { POLLIN = 1 };

struct pollfd {
    int fd;
    short events;
};

/* No descriptor is non-blocking here, so the read that follows does the waiting. */
static inline int poll(struct pollfd *descriptors, unsigned count, int timeout)
{
    (void)descriptors, (void)timeout;
    return (int)count;
}

#endif
