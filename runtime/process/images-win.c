#include "runtime/process/images-announced.h"

#include <stdlib.h>
#include <windows.h>

#include <psapi.h>
#include <winternl.h>

/* Microsoft documents LdrRegisterDllNotification and this argument of its callback, in no header. */
enum { REASON_LOADED = 1 };

typedef struct {
    ULONG flags;
    const UNICODE_STRING *path, *name;
    void *base;
    ULONG size;
} notification;

typedef void CALLBACK listener(ULONG reason, const notification *data, void *context);
typedef NTSTATUS NTAPI register_listener(ULONG flags, listener *callback, void *context, void **cookie);

enum { PATH_UNITS = 1024, MODULE_LIMIT = 4096, LISTING_TRIES = 100 };

/* The path is to be opened by the C library, which takes the process's own code page. */
static void announce(const void *base, const wchar_t *wide_path, int length, bool permanent)
{
    char path[3 * PATH_UNITS + 1] = "";
    WideCharToMultiByte(CP_ACP, 0, wide_path, length, path, sizeof path - 1, NULL, NULL);
    for (char *letter = path; *letter; letter++)
        *letter = *letter == '\\' ? '/' : *letter;
    uintptr_t start = (uintptr_t)base;
    const IMAGE_NT_HEADERS *headers = (const void *)(start + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
    const IMAGE_OPTIONAL_HEADER *optional = &headers->OptionalHeader;
    const code_record image = {.description = {.path = path, .bias = start},
                               .unwind_index =
                                   (uintptr_t)&optional->DataDirectory[IMAGE_DIRECTORY_ENTRY_EXCEPTION],
                               .extent = {start, start + optional->SizeOfImage}};
    images_note_loaded(image, (uint64_t)headers->FileHeader.TimeDateStamp << 32 | optional->CheckSum,
                       permanent);
}

static void CALLBACK on_notification(ULONG reason, const notification *data, void *unused)
{
    (void)unused;
    if (reason == REASON_LOADED)
        announce(data->base, data->path->Buffer, data->path->Length / sizeof(wchar_t), false);
    else
        images_note_unloaded((uintptr_t)data->base);
}

static bool is_permanent(HMODULE module)
{
    static const wchar_t *const names[] = {NULL, L"ntdll.dll", L"kernel32.dll", L"kernelbase.dll"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (module == GetModuleHandleW(names[i]))
            return true;
    return false;
}

/* The reference keeps the module loaded until it has been announced. */
static void announce_if_loaded(HMODULE listed)
{
    HMODULE module;
    wchar_t path[PATH_UNITS];
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (const wchar_t *)listed, &module))
        return;
    announce(module, path, (int)GetModuleFileNameW(module, path, PATH_UNITS), is_permanent(module));
    FreeLibrary(module);
}

void images_add_permanent(void)
{
    static HMODULE modules[MODULE_LIMIT];
    /* The callback and the sampler thread outlive any FreeLibrary of liblapse. */
    HMODULE own;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)modules, &own);
    void *cookie, *entry = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "LdrRegisterDllNotification");
    ((register_listener *)entry)(0, on_notification, NULL, &cookie);
    DWORD bytes = 0;
    /* It may fail while another thread loads a library. */
    for (int tries = 0; tries < LISTING_TRIES; tries++)
        if (EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes))
            break;
    for (size_t i = 0; i < bytes / sizeof *modules && i < MODULE_LIMIT; i++)
        announce_if_loaded(modules[i]);
}
