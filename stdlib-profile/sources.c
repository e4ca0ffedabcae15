/* A profile's source files: their text, their hashes, and who may read them. */
#include "stdlib-profile/disk.h"
#include "stdlib-profile/profile.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A loaded file can name one large local file many times, so the bytes read to match hashes have a limit. */
enum { LARGEST_SOURCE = 16 << 20, MOST_MATCHED_BYTES = 256 << 20 };

const profile_source *profile_source_of(const lapse_profile *profile, const char *file)
{
    uint32_t index = word_index_find(&profile->sources_by_file, (uintptr_t)file);
    return index == NO_INDEX ? NULL : &profile->sources.items[index];
}

static void append(lapse_profile *profile, profile_source source)
{
    uint32_t index = ARRAY_APPEND(&profile->memory, profile->sources, source);
    word_index_put(&profile->memory, &profile->sources_by_file, (uintptr_t)source.file, index);
}

void profile_add_source(lapse_profile *profile, profile_source source)
{
    if (source.size)
        source.hash = source_hash_of(source.text, source.size);
    append(profile, source);
}

const char *profile_readers_of(lapse_profile *profile, const char *path)
{
    char directory[PATH_MAX];
    const char *readers = disk_readers(path, directory);
    return readers ? profile_string(profile, readers) : NULL;
}

static bool same_hash(source_hash one, source_hash other)
{
    return memcmp(one.bytes, other.bytes, sizeof one.bytes) == 0;
}

static profile_source copy_of(lapse_profile *profile, profile_source source)
{
    source.file = profile_string(profile, source.file);
    source.text = source.size ? arena_copy(&profile->memory, source.text, source.size) : "";
    source.readers = source.readers ? profile_string(profile, source.readers) : NULL;
    return source;
}

/* Of two different texts for a file, either would misquote the other's lines. Neither is kept. */
void profile_merge_source(lapse_profile *profile, const profile_source *source)
{
    if (source->state == SOURCE_ABSENT)
        return;
    const profile_source *found = profile_source_of(profile, profile_string(profile, source->file));
    if (!found) {
        append(profile, copy_of(profile, *source));
        return;
    }
    profile_source *known = &profile->sources.items[found - profile->sources.items];
    if (known->state != SOURCE_ABSENT && !same_hash(known->hash, source->hash))
        *known = (profile_source){known->file, "", .state = SOURCE_CONFLICTING};
    else if (known->state == SOURCE_ABSENT || (known->size == 0 && source->size))
        *known = copy_of(profile, *source);
}

/* The text is from arena_resize, and null if there is none to be had. */
static char *read_from_disk(lapse_profile *profile, const char *path, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_SOURCE)
        return NULL;
    char *text = arena_resize(&profile->memory, NULL, (size_t)status.st_size + 1, 1);
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        arena_release(text);
        return NULL;
    }
    *size = fread(text, 1, (size_t)status.st_size, stream);
    text[*size] = 0;
    fclose(stream);
    return text;
}

static void add_source(lapse_profile *profile, const lapse_source_frame *frame, lapse_source_finder finder)
{
    const char *file = frame->file;
    size_t size = 0;
    const char *text = finder ? finder(file, &size) : NULL;
    if (text)
        text = size <= LARGEST_SOURCE ? arena_copy(&profile->memory, text, size) : NULL;
    /* The relative names of C and of the library do not start from the working directory. */
    else if (file[0] == '/' || (!frame->from_c && !frame->library))
        text = read_from_disk(profile, file, &size);
    if (!text || size == 0) {
        append(profile, (profile_source){file, "", .state = SOURCE_ABSENT});
        return;
    }
    const bool is_built_in = frame->library && file[0] != '/';
    profile_add_source(profile,
                       (profile_source){file, text, size, profile->loaded ? SOURCE_UNVERIFIED : SOURCE_KNOWN,
                                        .readers = is_built_in ? NULL : profile_readers_of(profile, file)});
}

lapse_status lapse_profile_add_sources(lapse_profile *profile, lapse_source_finder finder)
{
    if (!profile)
        return LAPSE_ERROR_ARGUMENT;
    if (ARENA_FAILED(&profile->memory))
        return LAPSE_ERROR_MEMORY;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const lapse_source_frame *frame = &profile->frames.items[i];
        if (frame->line && !profile_source_of(profile, frame->file))
            add_source(profile, frame, finder);
    }
    return LAPSE_OK;
}

static bool take_if_matching(lapse_profile *profile, profile_source *source, const char *text, size_t size)
{
    if (size == 0 || !same_hash(source->hash, source_hash_of(text, size))) {
        source->state = SOURCE_CHANGED;
        return false;
    }
    source->text = arena_copy(&profile->memory, text, size);
    source->size = size;
    source->state = SOURCE_KNOWN;
    return true;
}

/* Returns the number of bytes that it looked at. */
static size_t match_source(lapse_profile *profile, profile_source *source, lapse_source_finder finder)
{
    size_t size = 0;
    char *from_disk = finder ? NULL : read_from_disk(profile, source->file, &size);
    const char *text = finder ? finder(source->file, &size) : from_disk;
    if (!text)
        return 0;
    if (take_if_matching(profile, source, text, size) && (from_disk || source->file[0] == '/'))
        source->readers = profile_readers_of(profile, source->file);
    arena_release(from_disk);
    return size;
}

lapse_status lapse_profile_match_sources(lapse_profile *profile, lapse_source_finder finder)
{
    if (!profile)
        return LAPSE_ERROR_ARGUMENT;
    if (ARENA_FAILED(&profile->memory))
        return LAPSE_ERROR_MEMORY;
    for (size_t i = 0, bytes = 0; i < profile->sources.count && bytes < MOST_MATCHED_BYTES; i++) {
        profile_source *source = &profile->sources.items[i];
        if (source->state == SOURCE_HASH_ONLY || (source->state == SOURCE_CHANGED && finder))
            bytes += match_source(profile, source, finder);
    }
    return LAPSE_OK;
}
