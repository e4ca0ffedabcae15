#include "runtime/process/images-announced.h"
#include "runtime/process/images-callback-win.h"
#include "runtime/support/lock.h"

#include <psapi.h>

typedef NTSTATUS NTAPI register_callback(ULONG flags, dll_callback *callback, void *context, void **cookie);

enum { PATH_UNITS = ANNOUNCED_PATH_BYTES / sizeof(wchar_t), MODULE_LIMIT = 4096, LISTING_TRIES = 100 };

static uintptr_t thread_start;

/* The image must stay mapped during this call. */
static code_record read_headers(uintptr_t start)
{
    const IMAGE_OPTIONAL_HEADER *header = &image_headers(start)->OptionalHeader;
    return (code_record){.description.bias = start,
                         .unwind_index = (uintptr_t)&header->DataDirectory[IMAGE_DIRECTORY_ENTRY_EXCEPTION],
                         .extent = {start, start + header->SizeOfImage},
                         .thread_start = thread_start};
}

/* The caller holds LOCK_CODE. The C library will open the path, so it is put in the process's code page. */
static code_record *add_image(code_record image, const void *wide_path, size_t size)
{
    char path[3 * PATH_UNITS + 1] = "";
    WideCharToMultiByte(CP_ACP, 0, wide_path, (int)(size / sizeof(wchar_t)), path, sizeof path - 1, NULL,
                        NULL);
    for (char *letter = path; *letter; letter++)
        *letter = *letter == '\\' ? '/' : *letter;
    image.description.path = path;
    return code_add_image(&image);
}

/* The loader's callback cannot make a record, so a library gets one when a walk first meets it. The pin is
 * dropped before any call into the system, since the loader may be waiting for it. */
code_record *images_add_at(uintptr_t address, uint64_t fingerprint)
{
    address_range extent;
    const announced_path *pinned_path = images_pin(address, fingerprint, &extent);
    if (!pinned_path)
        return NULL;
    const announced_path path = *pinned_path;
    code_record image = read_headers(extent.low);
    images_unpin();
    image.fingerprint = fingerprint;
    return add_image(image, path.bytes, path.size);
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
    const USHORT size = (USHORT)(GetModuleFileNameW(module, path, PATH_UNITS) * sizeof *path);
    if (is_permanent(module)) {
        lock_take(LOCK_CODE);
        add_image(read_headers((uintptr_t)module), path, size);
        lock_drop(LOCK_CODE);
    } else {
        const UNICODE_STRING name = {size, size, path};
        images_on_notification(DLL_WAS_LOADED, &(dll_notification){.path = &name, .base = module}, NULL);
    }
    FreeLibrary(module);
}

void images_add_permanent(void)
{
    static HMODULE modules[MODULE_LIMIT];
    /* The callback and the sampler thread outlive any FreeLibrary of liblapse. */
    HMODULE own;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)modules, &own);
    const HMODULE system = GetModuleHandleW(L"ntdll.dll");
    void *cookie, *entry = GetProcAddress(system, "LdrRegisterDllNotification");
    thread_start = (uintptr_t)GetProcAddress(system, "RtlUserThreadStart");
    ((register_callback *)entry)(0, images_on_notification, NULL, &cookie);
    DWORD bytes = 0;
    /* It may fail while another thread loads a library. */
    for (int tries = 0; tries < LISTING_TRIES; tries++)
        if (EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes))
            break;
    for (size_t i = 0; i < bytes / sizeof *modules && i < MODULE_LIMIT; i++)
        announce_if_loaded(modules[i]);
}
