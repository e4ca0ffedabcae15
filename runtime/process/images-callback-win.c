/* The callback may call no other module. It has a file of its own so that a test can check that. */
#include "runtime/process/images-callback-win.h"
#include "runtime/process/images-announced.h"

void CALLBACK images_on_notification(ULONG reason, const dll_notification *data, void *unused)
{
    (void)unused;
    const uintptr_t start = (uintptr_t)data->base;
    if (reason != DLL_WAS_LOADED) {
        images_note_unloaded(start);
        return;
    }
    const IMAGE_NT_HEADERS *headers = image_headers(start);
    images_note_loaded((address_range){start, start + headers->OptionalHeader.SizeOfImage},
                       (uint64_t)headers->FileHeader.TimeDateStamp << 32 | headers->OptionalHeader.CheckSum,
                       data->path->Buffer, data->path->Length);
}
