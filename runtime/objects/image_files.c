#include "runtime/objects/image_files.h"

#include "runtime/objects/object_file.h"
#include "runtime/process/describe.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

enum { LONGEST_BUILD_ID = 64, MAGIC_SIZE = 4 };

static bool has_build_id(const object_identity *identity)
{
    return identity->build_id && identity->build_id_size <= LONGEST_BUILD_ID;
}

bool image_files_is_replaced(const lapse_object *file, const char *head)
{
    const object_identity identity = object_file_identity(file);
    if (!head || !identity.build_id || memcmp(head, file->bytes, MAGIC_SIZE) != 0)
        return false;
    const size_t offset = (size_t)(identity.build_id - (const char *)file->bytes);
    return offset + identity.build_id_size <= CODE_HEAD_SIZE &&
           memcmp(head + offset, identity.build_id, identity.build_id_size) != 0;
}

bool image_files_has_build_id(const lapse_object *file, const char *build_id, size_t size)
{
    const object_identity found = object_file_identity(file);
    return build_id && found.build_id && found.build_id_size == size &&
           memcmp(found.build_id, build_id, size) == 0;
}

/* The checksum needs the whole file to be read, so it is used only where there is no build id. */
static bool belongs_to(const lapse_object *candidate, const object_identity *image)
{
    if (has_build_id(image) && object_file_identity(candidate).build_id)
        return image_files_has_build_id(candidate, image->build_id, image->build_id_size);
    return image->link && crc32_z(0, candidate->bytes, candidate->size) == image->link_checksum;
}

static lapse_object map_if_sound(const char *path, const object_identity *image)
{
    lapse_object candidate = object_file_map(path);
    if (!candidate.size || !belongs_to(&candidate, image))
        object_file_unmap(&candidate);
    return candidate;
}

static lapse_object map_by_build_id(const object_identity *image)
{
    char digits[2 * LONGEST_BUILD_ID + 1] = "", path[sizeof digits + 64];
    for (size_t i = 0; i < image->build_id_size; i++)
        snprintf(digits + 2 * i, 3, "%02x", (unsigned char)image->build_id[i]);
    snprintf(path, sizeof path, DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", digits, digits + 2);
    return map_if_sound(path, image);
}

/* The image itself is passed over, since its debug file may have the same name and build id. */
static lapse_object map_by_link(const object_identity *image, const char *image_path)
{
    static const char *const AROUND_DIRECTORY[][2] = {{"", "/"}, {"", "/.debug/"}, {DEBUG_DIRECTORY, "/"}};
    /* Not on the stack, since a crash handler's is small. */
    char *real = realpath(image_path, NULL), *path = malloc(PATH_MAX);
    lapse_object found = {0};
    const char *slash = real && path ? strrchr(real, '/') : NULL;
    for (size_t i = 0; slash && !found.size && i < sizeof AROUND_DIRECTORY / sizeof *AROUND_DIRECTORY; i++)
        if (snprintf(path, PATH_MAX, "%s%.*s%s%s", AROUND_DIRECTORY[i][0], (int)(slash - real), real,
                     AROUND_DIRECTORY[i][1], image->link) < PATH_MAX &&
            strcmp(path, real) != 0)
            found = map_if_sound(path, image);
    free(real);
    free(path);
    return found;
}

static lapse_object map_by_identity(const object_identity *identity, const char *image_path)
{
    lapse_object found = has_build_id(identity) ? map_by_build_id(identity) : (lapse_object){0};
    if (found.size || !identity->link)
        return found;
    return identity->link[0] == '/' ? map_if_sound(identity->link, identity)
                                    : map_by_link(identity, image_path);
}

lapse_object image_files_map_debug(const lapse_object *image, const char *path)
{
    const object_identity identity = object_file_identity(image);
    return map_by_identity(&identity, path);
}

lapse_object image_files_map_shared(const lapse_object *debug_data, const char *image_path)
{
    const object_identity links = object_file_identity(debug_data);
    return map_by_identity(&(object_identity){.build_id = links.shared_build_id,
                                              .build_id_size = links.shared_build_id_size,
                                              .link = image_path ? links.shared_link : NULL},
                           image_path);
}
