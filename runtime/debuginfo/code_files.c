#include "runtime/debuginfo/code_files.h"

#include "runtime/debuginfo/image_files.h"
#include "runtime/debuginfo/shim_loader.h"

#include <string.h>

/* Loaded images stay open. Generated objects are limited, because there are many and an open one cannot be
 * freed. */
enum { MOST_OPEN_OBJECTS = 32 };

static void choose_object(code_file *file)
{
    const code_description *description = &file->description;
    const char *path = description->path ? description->path : "(generated code)";
    const char *slash = strrchr(path, '/');
    file->name = slash ? slash + 1 : path;
    file->image = description->object.bytes ? description->object : object_file_map(path);
    file->is_replaced = image_files_is_replaced(&file->image, description->head);
    if (file->is_replaced)
        object_file_unmap(&file->image);
    if (!description->generated && !object_file_has_dwarf(&file->image))
        file->object = image_files_map_debug(&file->image, path);
    if (!file->object.size)
        file->object = file->image;
    file->wants_reader = object_file_has_dwarf(&file->object);
}

static void close_file(code_file *file)
{
    if (file->reader)
        shim_load()->close(file->reader);
    code_release(file->code);
    arena_release(file->symbols.items);
    arena_release(file);
}

static void close_stale_object(debuginfo *info)
{
    size_t objects = 0;
    for (code_file **link = &info->files; *link; link = &(*link)->next) {
        code_file *file = *link;
        if (file->description.generated && ++objects == MOST_OPEN_OBJECTS) {
            *link = file->next;
            close_file(file);
            return;
        }
    }
}

static code_file *unlink_file(debuginfo *info, lapse_code code)
{
    for (code_file **link = &info->files; *link; link = &(*link)->next) {
        code_file *file = *link;
        if (file->code == code) {
            *link = file->next;
            return file;
        }
    }
    return NULL;
}

static code_file *open_file(debuginfo *info, lapse_code code)
{
    close_stale_object(info);
    code_file *file = arena_resize(&info->memory, NULL, 1, sizeof *file);
    *file = (code_file){.code = code, .is_runtime = code == code_at((uintptr_t)code_files_find)};
    if (!code_acquire(code, &file->description)) {
        arena_release(file);
        return NULL;
    }
    choose_object(file);
    return file;
}

/* A debug file need not have a symbol table. */
static void read_symbols(debuginfo *info, code_file *file)
{
    object_file_read_symbols(&info->memory, &file->object, &file->symbols);
    if (file->symbols.count == 0 && file->object.bytes != file->image.bytes)
        object_file_read_symbols(&info->memory, &file->image, &file->symbols);
}

code_file *code_files_find(debuginfo *info, lapse_code code)
{
    code_file *file = unlink_file(info, code);
    if (!file)
        file = open_file(info, code);
    if (!file)
        return NULL;
    file->next = info->files;
    info->files = file;
    if (!file->has_symbols)
        read_symbols(info, file);
    file->has_symbols = true;
    return file;
}

size_t code_files_frames(code_file *file, uint64_t address, const dwarf_frame **frames)
{
    const dwarf_shim *shim = file->wants_reader || file->reader ? shim_load() : NULL;
    if (!shim)
        return 0;
    if (file->wants_reader) {
        const lapse_object shared = image_files_map_shared(&file->object, file->description.path);
        file->reader = shim->open(&file->object, &shared);
    }
    file->wants_reader = false;
    return file->reader ? shim->frames(file->reader, address, frames) : 0;
}
