/* One thread runs libmicrohttpd. A request's connection is suspended while its capture is open. */
#include "cli/listener.h"
#include "cli/options.h"
#include "cli/server.h"
#include "runtime/vm/clock.h"
#include "stdlib-profile/module/standby.h"

#include <dlfcn.h>
#include <microhttpd.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define PROFILE_PATH "/debug/pprof/profile"
#define DEFAULT_SECONDS "30"

/* The messages in `start_request` repeat the first two. */
enum { MOST_SECONDS = 3600, MOST_CAPTURES = 8, MOST_CONNECTIONS = 32, REQUEST_BYTES = 16 << 10 };
/* How long a client may send or take nothing, and how long the program's end waits for the last replies. */
enum { STALL_SECONDS = 10, LAST_REPLIES_MS = 200, NS_PER_MS = 1000000 };

/* The library brings GnuTLS with it, which would slow every start of `lapse`. So it is loaded for --serve. */
#define HTTP_LIBRARY "libmicrohttpd.so.12"
#define HTTP(name) ((__typeof__(MHD_##name) *)dlsym(library, "MHD_" #name))

typedef enum { REQUEST_UNUSED, REQUEST_SAMPLING, REQUEST_SAMPLED, REQUEST_ANSWERED } RequestState;

typedef struct {
    RequestState state;
    struct MHD_Connection *connection;
    uint64_t deadline_ns;
    Capture capture;
    char *bytes; /* null if memory ran out */
    size_t size;
} Request;

static void *library;
static struct MHD_Daemon *http;
static Standby thread;
static int listener;
static int finishing; /* an eventfd */
static atomic_bool is_serving;

/* Only the server's thread uses these. */
static Captures captures;
static Request requests[MOST_CAPTURES];
static bool is_finishing;

/* ---- Replies ---- */

static enum MHD_Result reply(struct MHD_Connection *connection, unsigned status, const char *body,
                             size_t size)
{
    struct MHD_Response *response =
        HTTP(create_response_from_buffer)(size, (void *)body, MHD_RESPMEM_MUST_COPY);
    const char *const headers[][2] = {
        {"Content-Type", status == MHD_HTTP_OK ? "application/octet-stream" : "text/plain; charset=utf-8"},
        {"X-Content-Type-Options", "nosniff"},
        {"X-Go-Pprof", "1"}, /* pprof then shows the text of a refusal */
        {"Connection", "close"}};
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        HTTP(add_response_header)(response, headers[i][0], headers[i][1]);
    const enum MHD_Result result = HTTP(queue_response)(connection, status, response);
    HTTP(destroy_response)(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *reason)
{
    return reply(connection, status, reason, strlen(reason));
}

/* ---- Requests ---- */

static Request *find_request(RequestState state)
{
    for (size_t i = 0; i < MOST_CAPTURES; i++)
        if (requests[i].state == state)
            return &requests[i];
    return NULL;
}

static bool has_body(struct MHD_Connection *connection)
{
    const char *length = HTTP(lookup_connection_value)(connection, MHD_HEADER_KIND, "Content-Length");
    return (length && strcmp(length, "0") != 0) ||
           HTTP(lookup_connection_value)(connection, MHD_HEADER_KIND, "Transfer-Encoding");
}

static enum MHD_Result start_request(struct MHD_Connection *connection, const char *path, const char *method,
                                     void **slot)
{
    const char *given = HTTP(lookup_connection_value)(connection, MHD_GET_ARGUMENT_KIND, "seconds");
    const double seconds = options_number(given ? given : DEFAULT_SECONDS);
    Request *request = is_finishing ? NULL : find_request(REQUEST_UNUSED);
    if (strcmp(path, PROFILE_PATH) != 0)
        return refuse(connection, MHD_HTTP_NOT_FOUND, "Lapse serves only " PROFILE_PATH "?seconds=N\n");
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 || has_body(connection))
        return refuse(connection, MHD_HTTP_BAD_REQUEST, "The request must be a GET with no body\n");
    if (!(seconds > 0 && seconds <= MOST_SECONDS))
        return refuse(connection, MHD_HTTP_BAD_REQUEST, "seconds must be above 0 and at most 3600\n");
    if (!request)
        return refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE, "8 requests are being served already\n");
    *request = (Request){.connection = connection};
    if (!capture_open(&captures, &request->capture))
        return refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "The program has ended, or is profiling itself in another mode\n");
    request->state = REQUEST_SAMPLING;
    request->deadline_ns = clock_nanoseconds() + (uint64_t)(seconds * 1e9);
    *slot = request;
    HTTP(suspend_connection)(connection);
    return MHD_YES;
}

static void stop_sampling(Request *request)
{
    if (capture_close(&captures, &request->capture, &request->bytes, &request->size) != LAPSE_OK)
        request->bytes = NULL;
    request->state = REQUEST_SAMPLED;
    HTTP(resume_connection)(request->connection);
}

/* It is called when the headers have come, and again when the connection has been resumed. */
static enum MHD_Result
answer(void *unused, struct MHD_Connection *connection, const char *path, const char *method,
       const char *version, const char *body,
       size_t *body_size, /* NOLINT(readability-non-const-parameter): the library's type */
       void **slot)
{
    (void)unused, (void)version, (void)body, (void)body_size;
    Request *request = *slot;
    if (!request)
        return start_request(connection, path, method, slot);
    if (request->state != REQUEST_SAMPLED)
        return MHD_YES;
    request->state = REQUEST_ANSWERED;
    return request->bytes ? reply(connection, MHD_HTTP_OK, request->bytes, request->size)
                          : refuse(connection, MHD_HTTP_INTERNAL_SERVER_ERROR, "Out of memory\n");
}

/* The library never ends a connection that is suspended. */
static void end_request(void *unused, struct MHD_Connection *connection, void **slot,
                        enum MHD_RequestTerminationCode reason)
{
    (void)unused, (void)connection, (void)reason;
    Request *request = *slot;
    if (request) {
        free(request->bytes);
        request->state = REQUEST_UNUSED;
    }
}

/* At the library's own limit, a client would be left waiting. */
static enum MHD_Result has_room(void *unused, const struct sockaddr *client, socklen_t size)
{
    (void)unused, (void)client, (void)size;
    const unsigned count = HTTP(get_daemon_info)(http, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections;
    return count < MOST_CONNECTIONS ? MHD_YES : MHD_NO;
}

/* ---- The thread ---- */

static int socket_of(const Request *request)
{
    return HTTP(get_connection_info)(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* Waits for the library's next work, for the end of a capture, for a client to leave, or until `end_ns`. */
static void serve_once(uint64_t end_ns)
{
    struct pollfd awaited[MOST_CAPTURES + 2];
    MHD_UNSIGNED_LONG_LONG library_ms = 0;
    uint64_t now_ns = clock_nanoseconds();
    if (HTTP(get_timeout)(http, &library_ms) == MHD_YES && now_ns + library_ms * NS_PER_MS < end_ns)
        end_ns = now_ns + library_ms * NS_PER_MS;
    for (size_t i = 0; i < MOST_CAPTURES; i++) {
        const bool is_sampling = requests[i].state == REQUEST_SAMPLING;
        awaited[i] = (struct pollfd){is_sampling ? socket_of(&requests[i]) : -1, POLLRDHUP, 0};
        end_ns = is_sampling && requests[i].deadline_ns < end_ns ? requests[i].deadline_ns : end_ns;
    }
    awaited[MOST_CAPTURES] = (struct pollfd){is_finishing ? -1 : finishing, POLLIN, 0};
    awaited[MOST_CAPTURES + 1] =
        (struct pollfd){HTTP(get_daemon_info)(http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0};
    poll(awaited, MOST_CAPTURES + 2,
         end_ns == UINT64_MAX ? -1
         : end_ns > now_ns    ? (int)((end_ns - now_ns) / NS_PER_MS) + 1
                              : 0);
    is_finishing |= awaited[MOST_CAPTURES].revents != 0;
    now_ns = clock_nanoseconds();
    for (size_t i = 0; i < MOST_CAPTURES; i++)
        if (requests[i].state == REQUEST_SAMPLING &&
            (is_finishing || awaited[i].revents || now_ns >= requests[i].deadline_ns))
            stop_sampling(&requests[i]);
    HTTP(run)(http);
}

static void serve(void)
{
    while (!is_finishing)
        serve_once(UINT64_MAX);
    const uint64_t end_ns = clock_nanoseconds() + (uint64_t)LAST_REPLIES_MS * NS_PER_MS;
    while ((find_request(REQUEST_SAMPLED) || find_request(REQUEST_ANSWERED)) && clock_nanoseconds() < end_ns)
        serve_once(end_ns);
    HTTP(stop_daemon)(http);
}

/* A child that never runs another program would keep the port. */
static void stop_listening_in_child(void)
{
    if (atomic_exchange(&is_serving, false))
        close(listener);
}

bool server_start(const char *address, const CaptureSource *source, lapse_message *problem)
{
    library = dlopen(HTTP_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(problem->text, sizeof problem->text, "--serve needs libmicrohttpd: %s", dlerror());
        return false;
    }
    listener = listener_open(address, problem);
    if (listener < 0)
        return false;
    pthread_atfork(NULL, NULL, stop_listening_in_child);
    captures.source = *source;
    finishing = eventfd(0, EFD_CLOEXEC);
    http = HTTP(start_daemon)(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, has_room, NULL, answer, NULL,
                              MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, end_request,
                              NULL, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES,
                              MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)STALL_SECONDS, MHD_OPTION_END);
    is_serving = http && finishing >= 0 && standby_start(&thread, serve) && standby_request(&thread);
    if (is_serving)
        fprintf(stderr, "Serving http://%s" PROFILE_PATH "\n", problem->text);
    else
        snprintf(problem->text, sizeof problem->text, "the server cannot be started");
    return is_serving;
}

void server_finish(void)
{
    if (!atomic_exchange(&is_serving, false))
        return;
    eventfd_write(finishing, 1);
    standby_await(&thread);
}
