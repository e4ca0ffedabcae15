/* The callback for LdrRegisterDllNotification. Microsoft documents it and its argument, but in no header. */
#ifndef LAPSE_PROCESS_IMAGES_CALLBACK_WIN_H
#define LAPSE_PROCESS_IMAGES_CALLBACK_WIN_H

#include <stdint.h>
#include <windows.h>

#include <winternl.h>

enum { DLL_WAS_LOADED = 1 };

typedef struct {
    ULONG flags;
    const UNICODE_STRING *path, *name;
    void *base;
    ULONG size;
} dll_notification;

typedef void CALLBACK dll_callback(ULONG reason, const dll_notification *data, void *context);

dll_callback images_on_notification;

static inline const IMAGE_NT_HEADERS *image_headers(uintptr_t start)
{
    return (const IMAGE_NT_HEADERS *)(start + ((const IMAGE_DOS_HEADER *)start)->e_lfanew);
}

#endif
