#include "runtime/process/images-announced.h"
#include "runtime/support/lock.h"

#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <mach-o/loader.h>
#include <mach/mach.h>
#include <string.h>

/* The start of dyld_all_image_infos, as in <mach-o/dyld_images.h> since its version 2. */
typedef struct {
    uint32_t version, image_count;
    const void *images, *notification;
    bool detached, initialized;
    const struct mach_header *dyld;
} loader_summary;

typedef struct {
    const struct segment_command_64 *text, *link_edit;
    uint64_t build;
} load_commands;

static load_commands read_commands(const struct mach_header *header)
{
    load_commands found = {0};
    const struct load_command *command = (const void *)((const struct mach_header_64 *)header + 1);
    for (uint32_t i = 0; i < header->ncmds; i++) {
        const struct segment_command_64 *segment = (const void *)command;
        if (command->cmd == LC_SEGMENT_64 && strcmp(segment->segname, SEG_TEXT) == 0)
            found.text = segment;
        else if (command->cmd == LC_SEGMENT_64 && strcmp(segment->segname, SEG_LINKEDIT) == 0)
            found.link_edit = segment;
        else if (command->cmd == LC_UUID)
            memcpy(&found.build, ((const struct uuid_command *)command)->uuid, sizeof found.build);
        command = (const void *)((const char *)command + command->cmdsize);
    }
    return found;
}

/* The system's libraries are in the shared cache, which is never unmapped, and have no files. */
static void announce(const struct mach_header *header, const char *path)
{
    const load_commands commands = read_commands(header);
    if (!commands.text || !commands.link_edit)
        return;
    uintptr_t start = (uintptr_t)header;
    code_record image = {.description = {.path = path, .bias = start - commands.text->vmaddr},
                         .extent = {start, start + commands.text->vmsize}};
    bool cached = header->flags & MH_DYLIB_IN_CACHE;
    if (cached) {
        image.description.object.bytes = header;
        image.description.object.size =
            commands.link_edit->vmaddr + commands.link_edit->vmsize - commands.text->vmaddr;
    }
    if (!cached && header->filetype != MH_EXECUTE && header->filetype != MH_DYLINKER)
        image.fingerprint = images_note_loaded(image.extent, commands.build, path, strlen(path));
    lock_take(LOCK_CODE);
    if (!code_find_image(image.fingerprint))
        code_add_image(&image);
    lock_drop(LOCK_CODE);
}

/* Each image gets its record when it is announced, so one that has none cannot be given one. */
code_record *images_add_at(uintptr_t address, uint64_t fingerprint)
{
    (void)address, (void)fingerprint;
    return NULL;
}

static void on_added(const struct mach_header *header, intptr_t slide)
{
    (void)slide;
    Dl_info info;
    announce(header, dladdr(header, &info) && info.dli_fname ? info.dli_fname : "");
}

static void on_removed(const struct mach_header *header, intptr_t slide)
{
    (void)slide;
    images_note_unloaded((uintptr_t)header);
}

/* dyld does not announce itself, but the outermost frame of the first thread is in it. */
static void announce_loader(void)
{
    task_dyld_info_data_t info;
    mach_msg_type_number_t count = TASK_DYLD_INFO_COUNT;
    if (task_info(mach_task_self(), TASK_DYLD_INFO, (task_info_t)&info, &count) == KERN_SUCCESS)
        announce(((const loader_summary *)info.all_image_info_addr)->dyld, "/usr/lib/dyld");
}

/* dyld calls on_added at once for each image that is loaded already. */
void images_add_permanent(void)
{
    _dyld_register_func_for_remove_image(on_removed);
    _dyld_register_func_for_add_image(on_added);
    announce_loader();
}
