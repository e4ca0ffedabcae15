#include <stdbool.h>
#include <windows.h>

enum { SIGNAL_LIMIT = 32, OVERFLOW_HANDLER_BYTES = 256 << 10 };

static struct sigaction actions[SIGNAL_LIMIT];

static const struct {
    DWORD code;
    int number;
    const char *name;
} exceptions[] = {
    {EXCEPTION_ACCESS_VIOLATION, SIGSEGV, "Segmentation fault"},
    {EXCEPTION_STACK_OVERFLOW, SIGSEGV, "Segmentation fault"},
    {EXCEPTION_IN_PAGE_ERROR, SIGBUS, "Bus error"},
    {EXCEPTION_ILLEGAL_INSTRUCTION, SIGILL, "Illegal instruction"},
    {EXCEPTION_INT_DIVIDE_BY_ZERO, SIGFPE, "Arithmetic exception"},
    {EXCEPTION_BREAKPOINT, SIGTRAP, "Breakpoint"},
};

/* False if the signal has its default action. */
static bool deliver(int number, siginfo_t details, CONTEXT *context)
{
    const struct sigaction action = actions[number];
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return action.sa_handler == SIG_IGN;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, &details, context);
    else
        action.sa_handler(number);
    return true;
}

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    const siginfo_t details = {record->NumberParameters > 1, (void *)record->ExceptionInformation[1]};
    for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++)
        if (exceptions[i].code == record->ExceptionCode)
            deliver(exceptions[i].number, details, exception->ContextRecord);
    return EXCEPTION_CONTINUE_SEARCH;
}

static BOOL WINAPI on_console_event(DWORD event)
{
    return deliver(event == CTRL_C_EVENT       ? SIGINT
                   : event == CTRL_BREAK_EVENT ? SIGBREAK
                                               : SIGTERM,
                   (siginfo_t){0}, NULL);
}

static void on_abort(int number)
{
    raise(number);
}

#undef signal
__attribute__((constructor)) static void listen_to_system(void)
{
    SetUnhandledExceptionFilter(on_exception);
    SetConsoleCtrlHandler(on_console_event, TRUE);
    signal(SIGABRT, on_abort);
}

int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    if (previous)
        *previous = actions[number];
    if (action)
        actions[number] = *action;
    return 0;
}

void (*posix_signal(int number, void (*handler)(int)))(int)
{
    struct sigaction previous;
    sigaction(number, &(struct sigaction){.sa_handler = handler}, &previous);
    return previous.sa_handler;
}

/* The status is the one by which a Unix shell reports the signal. */
int raise(int number)
{
    if (!deliver(number, (siginfo_t){0}, NULL))
        TerminateProcess(GetCurrentProcess(), 128 + (UINT)number);
    return 0;
}

static void CALLBACK on_alarm(void *unused, BOOLEAN fired)
{
    (void)unused, (void)fired;
    raise(SIGALRM);
}

unsigned alarm(unsigned seconds)
{
    static HANDLE timer;
    if (timer)
        DeleteTimerQueueTimer(NULL, timer, NULL);
    timer = NULL;
    if (seconds)
        CreateTimerQueueTimer(&timer, NULL, on_alarm, NULL, seconds * 1000, 0, WT_EXECUTEINTIMERTHREAD);
    return 0;
}

int pause(void)
{
    Sleep(INFINITE);
    return -1;
}

int sigaltstack(const stack_t *stack, stack_t *previous)
{
    (void)previous;
    return stack->ss_flags == SS_DISABLE || SetThreadStackGuarantee(&(ULONG){OVERFLOW_HANDLER_BYTES}) ? 0
                                                                                                      : -1;
}

const char *strsignal(int number)
{
    for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++)
        if (exceptions[i].number == number)
            return exceptions[i].name;
    return number == SIGABRT ? "Aborted" : "Terminated";
}
