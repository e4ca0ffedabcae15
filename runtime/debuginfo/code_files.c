#include "runtime/debuginfo/code_files.h"

#include "runtime/debuginfo/shim_loader.h"
#include "runtime/objects/image_files.h"

#include <stdlib.h>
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
    file->has_go = !description->generated && go_table_find(&file->image, &file->go);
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

/* MiniDebugInfo is a compressed file with the symbols that stripping took out. It is kept for good. */
static void read_mini_symbols(debuginfo *info, code_file *file)
{
    const object_section packed = object_file_section(&file->image, ".gnu_debugdata");
    const dwarf_shim *shim = packed.size && !file->description.generated ? shim_load() : NULL;
    if (shim) {
        file->mini = shim->expand_xz(&packed.stored);
        object_file_read_symbols(&info->memory, &file->mini, &file->symbols);
    }
}

/* A debug file need not have a symbol table. */
static void read_symbols(debuginfo *info, code_file *file)
{
    file->symbols.count = 0;
    if (file->object.bytes != file->image.bytes)
        object_file_read_symbols(&info->memory, &file->object, &file->symbols);
    if (file->symbols.count)
        return;
    object_file_read_symbols(&info->memory, &file->image, &file->symbols);
    read_mini_symbols(info, file);
}

/* Empty unless a server has a file with this build id. */
static lapse_object fetch(const char *build_id, size_t size)
{
    const char *servers = getenv("DEBUGINFOD_URLS");
    const dwarf_shim *shim = build_id && servers && servers[0] ? shim_load() : NULL;
    lapse_object found = shim ? shim->fetch(build_id, size) : (lapse_object){0};
    if (!image_files_has_build_id(&found, build_id, size))
        object_file_unmap(&found);
    return found;
}

void code_files_fetch(debuginfo *info, code_file *file)
{
    if (file->was_fetched || file->wants_reader || file->reader || file->description.generated)
        return;
    file->was_fetched = true;
    const object_identity identity = object_file_identity(&file->image);
    const lapse_object found = fetch(identity.build_id, identity.build_id_size);
    if (!found.size)
        return;
    file->object = found;
    file->wants_reader = object_file_has_dwarf(&found);
    read_symbols(info, file);
}

static lapse_object find_shared(const code_file *file)
{
    const lapse_object local = image_files_map_shared(&file->object, file->description.path);
    const object_identity links = object_file_identity(&file->object);
    return local.size ? local : fetch(links.shared_build_id, links.shared_build_id_size);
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
        const lapse_object shared = find_shared(file);
        file->reader = shim->open(&file->object, &shared, file->description.path);
    }
    file->wants_reader = false;
    return file->reader ? shim->frames(file->reader, address, frames) : 0;
}
