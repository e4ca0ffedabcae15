#include "cli/listener.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LARGEST_PORT = 65535, BACKLOG = 64 };

static int fail(lapse_message *message, const char *address, const char *reason)
{
    snprintf(message->text, sizeof message->text, "cannot serve on %.300s: %s", address, reason);
    return -1;
}

static int listen_at(const struct addrinfo *place)
{
    const int listener = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0 ||
        (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
         bind(listener, place->ai_addr, place->ai_addrlen) == 0 && listen(listener, BACKLOG) == 0))
        return listener;
    const int error = errno;
    close(listener);
    errno = error;
    return -1;
}

static void describe(int listener, lapse_message *message)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[INET6_ADDRSTRLEN] = "", port[NI_MAXSERV] = "";
    getsockname(listener, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(message->text, sizeof message->text, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

int listener_open(const char *address, lapse_message *message)
{
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
    if (!*port || port[strspn(port, "0123456789")] || strtoull(port, NULL, 10) > LARGEST_PORT)
        return fail(message, address, "expected PORT or HOST:PORT, with a port from 0 to 65535");
    const int length = colon ? (int)(colon - address) : 0;
    const int brackets = length > 2 && *address == '[' && colon[-1] == ']';
    char host[NI_MAXHOST] = "127.0.0.1";
    if (length > 0)
        snprintf(host, sizeof host, "%.*s", length - 2 * brackets, address + brackets);
    struct addrinfo *places = NULL;
    const int failure = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places);
    if (failure)
        return fail(message, address, gai_strerror(failure));
    int listener = -1;
    for (const struct addrinfo *place = places; place && listener < 0; place = place->ai_next)
        listener = listen_at(place);
    if (listener < 0)
        fail(message, address, strerror(errno));
    else
        describe(listener, message);
    freeaddrinfo(places);
    return listener;
}
