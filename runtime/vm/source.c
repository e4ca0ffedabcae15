#include "runtime/vm/source.h"

#include "runtime/vm/table.h"
#include "runtime/vm/thread.h"

#include <string.h>

static Table user_sources;

static bool has_name(const void *source, const void *name)
{
    return ((const Source *)source)->name == name;
}

Source *source_new(const char *name, const char *text, size_t length)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *clean = heap_allocate_bytes(length + 1);
    size_t kept = 0;
    for (size_t i = length >= 3 && !memcmp(text, byte_order_mark, 3) ? 3 : 0; i < length; i++)
        if (text[i] != '\r' || i + 1 == length || text[i + 1] != '\n')
            clean[kept++] = text[i];
    clean[kept] = '\0';

    Source *source = HEAP_NEW(Source);
    *source = (Source){symbol_from(name), clean, kept, false, 0};
    runtime_lock();
    const Source *earlier = source_find(name, false);
    if (earlier)
        table_remove(&user_sources, hash_address(source->name), earlier);
    table_add(&user_sources, hash_address(source->name), source);
    runtime_unlock();
    return source;
}

Source *source_of_library(const char *name)
{
    for (const EmbeddedFile *file = embedded_files; file->name; file++) {
        if (!strcmp(file->name, name)) {
            Source *source = HEAP_NEW(Source);
            *source = (Source){symbol_from(name), file->text, file->length, true, 0};
            return source;
        }
    }
    return NULL;
}

Source *source_find(const char *name, bool library)
{
    if (library)
        return source_of_library(name);
    const Symbol *symbol = symbol_from(name);
    runtime_lock();
    Source *source = table_find(&user_sources, hash_address(symbol), has_name, symbol);
    runtime_unlock();
    return source;
}
