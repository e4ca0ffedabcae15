#include "cli/record_inbox.h"

#include "cli/record_program.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { OTHER, LISTENER, FIRST_CONNECTION };
/* Far above what a store within its budget can export. */
enum { LONGEST_MESSAGE = 1 << 30 };

typedef struct Connection {
    uint64_t sender, size;
    size_t received; /* of the size and then the message */
    char *message;
} Connection;

static void *resize(void *items, size_t bytes)
{
    items = realloc(items, bytes);
    if (!items)
        record_give_up(EXIT_CANNOT_RECORD, "out of memory");
    return items;
}

static void watch(Inbox *inbox, int descriptor)
{
    size_t position = inbox->count++;
    inbox->watched = resize(inbox->watched, inbox->count * sizeof *inbox->watched);
    inbox->connections = resize(inbox->connections, inbox->count * sizeof *inbox->connections);
    inbox->watched[position] = (struct pollfd){descriptor, POLLIN, 0};
    inbox->connections[position] = (Connection){.sender = inbox->senders};
}

static void drop(Inbox *inbox, size_t position)
{
    close(inbox->watched[position].fd);
    free(inbox->connections[position].message);
    inbox->count--;
    inbox->watched[position] = inbox->watched[inbox->count];
    inbox->connections[position] = inbox->connections[inbox->count];
}

/* Binding to no name has the kernel choose an abstract one, which leaves no file behind. */
bool inbox_open(Inbox *inbox, int other)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address.sun_family) != 0 ||
        listen(listener, SOMAXCONN) != 0 || getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        return false;
    *inbox = (Inbox){0};
    memcpy(inbox->name, address.sun_path + 1, sizeof address.sun_path - 1);
    watch(inbox, other);
    watch(inbox, listener);
    return true;
}

/* Anyone can connect to an abstract socket, and a message names files for the recorder to read. */
static bool is_same_user(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static void accept_waiting(Inbox *inbox)
{
    int connection;
    while ((connection = accept4(inbox->watched[LISTENER].fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >=
           0) {
        if (is_same_user(connection)) {
            inbox->senders++;
            watch(inbox, connection);
        } else {
            close(connection);
        }
    }
}

static void deliver(Inbox *inbox, Connection *from)
{
    lapse_status status = lapse_samples_import(from->sender, from->message, from->size);
    if (status != LAPSE_OK)
        inbox->problem = status;
    from->received = 0;
}

/* Reads what has arrived. False once the connection has ended. */
static bool read_from(Inbox *inbox, size_t position)
{
    Connection *from = &inbox->connections[position];
    for (;;) {
        bool has_size = from->received >= sizeof from->size;
        char *next = has_size ? from->message + (from->received - sizeof from->size)
                              : (char *)&from->size + from->received;
        ssize_t count = read(inbox->watched[position].fd, next,
                             sizeof from->size + (has_size ? from->size : 0) - from->received);
        if (count <= 0)
            return count < 0 && errno == EAGAIN;
        from->received += (size_t)count;
        if (from->received == sizeof from->size) {
            if (from->size == 0 || from->size > LONGEST_MESSAGE)
                return false;
            from->message = resize(from->message, from->size);
        } else if (has_size && from->received == sizeof from->size + from->size) {
            deliver(inbox, from);
        }
    }
}

void inbox_receive(Inbox *inbox)
{
    if (poll(inbox->watched, inbox->count, -1) <= 0)
        return;
    for (size_t i = inbox->count; i-- > FIRST_CONNECTION;)
        if (inbox->watched[i].revents && !read_from(inbox, i))
            drop(inbox, i);
    if (inbox->watched[LISTENER].revents)
        accept_waiting(inbox);
}

void inbox_close(Inbox *inbox)
{
    accept_waiting(inbox);
    while (inbox->count > FIRST_CONNECTION) {
        read_from(inbox, inbox->count - 1);
        drop(inbox, inbox->count - 1);
    }
    close(inbox->watched[LISTENER].fd);
    free(inbox->watched);
    free(inbox->connections);
}
