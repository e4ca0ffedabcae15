#include "runtime/vm/os/os.h"

#include <ctype.h>
#include <string.h>
#include <windows.h>

/* Nothing interrupts a wait, so each returns this often for its caller to look for Ctrl-C. */
enum { LONGEST_WAIT_MS = 100 };

/* From the linker. The second pair follows the first, with read-only sections between them. */
extern char __data_start__[], __bss_end__[];

const bool os_has_fork = false;

bool os_wait_on(_Atomic uint32_t *word, uint32_t seen)
{
    WaitOnAddress((void *)word, &seen, sizeof seen, LONGEST_WAIT_MS);
    return false;
}

long os_wake(_Atomic uint32_t *word, int most)
{
    (most > 1 ? WakeByAddressAll : WakeByAddressSingle)((void *)word);
    return 0;
}

bool os_sleep_until(const struct timespec *until)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t left_ns = (until->tv_sec - now.tv_sec) * 1000000000 + until->tv_nsec - now.tv_nsec;
    if (left_ns > 0)
        Sleep(left_ns / 1000000 < LONGEST_WAIT_MS ? (DWORD)(left_ns / 1000000) + 1 : LONGEST_WAIT_MS);
    return left_ns <= 0;
}

void os_name_own_thread(const char *name)
{
    pthread_setname_np(pthread_self(), name);
}

int os_cpu_count(void)
{
    return pthread_num_processors_np();
}

void os_prefer_huge_pages(void *memory, size_t size)
{
    (void)memory, (void)size;
}

void os_static_data(char **start, char **end)
{
    *start = __data_start__;
    *end = __bss_end__;
}

size_t os_normalize_path(char *path)
{
    for (char *letter = path; (letter = strchr(letter, '\\'));)
        *letter = '/';
    if (path[0] == '/')
        return path[1] == '/' ? 2 : 1;
    return isalpha((unsigned char)path[0]) && path[1] == ':' && path[2] == '/' ? 3 : 0;
}

static UINT input_code_page, output_code_page;

static void restore_console(void)
{
    SetConsoleCP(input_code_page);
    SetConsoleOutputCP(output_code_page);
}

/* Text is UTF-8 and bytes are not translated, as on the other systems. The manifest does so for paths. */
__attribute__((constructor)) static void prepare_process(void)
{
    input_code_page = GetConsoleCP();
    output_code_page = GetConsoleOutputCP();
    atexit(restore_console);
    SetConsoleCP(CP_UTF8);
    SetConsoleOutputCP(CP_UTF8);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        _setmode(descriptor, _O_BINARY);
        HANDLE handle = (HANDLE)_get_osfhandle(descriptor);
        DWORD mode;
        if (descriptor != STDIN_FILENO && GetConsoleMode(handle, &mode))
            SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    char directory[MAX_PATH + 1];
    if (GetTempPathA(sizeof directory, directory) && os_normalize_path(directory))
        setenv("TMPDIR", directory, false);
}

void os_host_name(char *name, size_t size)
{
    GetComputerNameA(name, &(DWORD){(DWORD)size});
}
