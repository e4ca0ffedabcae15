#include <dlfcn.h>
#include <windows.h>

#include <psapi.h>

enum { MODULE_LIMIT = 1024 };

static _Thread_local DWORD failure;

static void *noting_failure(void *result)
{
    if (!result)
        failure = GetLastError();
    return result;
}

void *dlopen(const char *name, int flags)
{
    (void)flags;
    return noting_failure(LoadLibraryA(name));
}

/* The C library is asked first, since ntdll has some of the same names. */
static void *find_anywhere(const char *name)
{
    HMODULE modules[MODULE_LIMIT];
    DWORD bytes = 0;
    EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes);
    void *found = GetProcAddress(GetModuleHandleA("msvcrt.dll"), name);
    for (size_t i = 0; !found && i < bytes / sizeof *modules && i < MODULE_LIMIT; i++)
        found = GetProcAddress(modules[i], name);
    return found;
}

void *dlsym(void *library, const char *name)
{
    return noting_failure(library == RTLD_DEFAULT ? find_anywhere(name)
                                                  : (void *)GetProcAddress(library, name));
}

int dlclose(void *library)
{
    return FreeLibrary(library) ? 0 : -1;
}

char *dlerror(void)
{
    static _Thread_local char text[512];
    DWORD code = failure;
    failure = 0;
    if (!code)
        return NULL;
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    if (!FormatMessageA(flags, NULL, code, 0, text, sizeof text, NULL))
        snprintf(text, sizeof text, "error %lu", code);
    return text;
}
