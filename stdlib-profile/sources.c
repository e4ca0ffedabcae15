/* Copies source text into a profile. */
#include "stdlib-profile/profile.h"

#include <stdio.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 16 << 20 };

const profile_source *profile_source_of(const lapse_profile *profile, const char *file)
{
    uint32_t index = word_index_find(&profile->sources_by_file, (uintptr_t)file);
    return index == NO_INDEX ? NULL : &profile->sources.items[index];
}

void profile_add_source(lapse_profile *profile, profile_source source)
{
    uint32_t index = ARRAY_APPEND(&profile->memory, profile->sources, source);
    word_index_put(&profile->memory, &profile->sources_by_file, (uintptr_t)source.file, index);
}

static void read_from_disk(lapse_profile *profile, profile_source *source)
{
    struct stat status;
    if (stat(source->file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_SOURCE)
        return;
    char *text = region_allocate(&profile->memory, (size_t)status.st_size + 1, 1);
    FILE *stream = fopen(source->file, "rbe");
    if (!stream)
        return;
    source->size = fread(text, 1, (size_t)status.st_size, stream);
    source->text = text;
    fclose(stream);
}

static void add_source(lapse_profile *profile, const lapse_source_frame *frame, lapse_source_finder finder)
{
    const char *file = frame->file;
    profile_source source = {file, "", 0};
    size_t size = 0;
    const char *text = finder ? finder(file, &size) : NULL;
    /* The relative names of C and of the library do not start from the working directory. */
    if (!text && (file[0] == '/' || (!frame->from_c && !frame->library)))
        read_from_disk(profile, &source);
    else if (text && size <= LARGEST_SOURCE)
        source = (profile_source){file, region_copy(&profile->memory, text, size), size};
    profile_add_source(profile, source);
}

lapse_status lapse_profile_add_sources(lapse_profile *profile, lapse_source_finder finder)
{
    if (!profile)
        return LAPSE_ERROR_ARGUMENT;
    if (REGION_FAILED(&profile->memory))
        return LAPSE_ERROR_MEMORY;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const lapse_source_frame *frame = &profile->frames.items[i];
        if (frame->line && !profile_source_of(profile, frame->file))
            add_source(profile, frame, finder);
    }
    return LAPSE_OK;
}
