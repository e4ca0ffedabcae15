/* Finds a loaded image's debug files. A file from another build is never used, as its names would be wrong.
 */
#ifndef LAPSE_OBJECTS_IMAGE_FILES_H
#define LAPSE_OBJECTS_IMAGE_FILES_H

#include "runtime/api/lapse.h"

/* Whether the file's build id differs from the one in `head`, the first bytes of the loaded image. */
bool image_files_is_replaced(const lapse_object *file, const char *head);

bool image_files_has_build_id(const lapse_object *file, const char *build_id, size_t size);

/* Maps the file into which the debug data of the image at a path was split off. Its size is zero if none is
 * found where gdb would look. */
lapse_object image_files_map_debug(const lapse_object *image, const char *path);

/* The same for the file into which dwz moved a part of that debug data. */
lapse_object image_files_map_shared(const lapse_object *debug_data, const char *image_path);

#endif
