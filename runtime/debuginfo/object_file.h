/* What an object file or a linked image says without its DWARF being read. The build picks the format. */
#ifndef LAPSE_DEBUGINFO_OBJECT_FILE_H
#define LAPSE_DEBUGINFO_OBJECT_FILE_H

#include "runtime/api/lapse.h"
#include "runtime/support/arena.h"

typedef struct {
    uint64_t start, end;
    const char *name; /* inside the object's bytes */
    uint32_t rank;    /* among aliases, the lowest is the name that programmers know */
} object_symbol;

/* In order of address. */
typedef ARRAY_OF(object_symbol) object_symbols;

/* The size is zero if the file cannot be read. */
lapse_object object_file_map(const char *path);
void object_file_unmap(lapse_object *object);

/* What ties an image to the file into which its debug data was split off. It points into the image. */
typedef struct {
    const char *build_id; /* null if there is none */
    size_t build_id_size;
    const char *link; /* the debug file's name, or null */
    uint32_t link_checksum;
    const char *shared_link; /* the path of the file that dwz made, or null */
    const char *shared_build_id;
    size_t shared_build_id_size;
} object_identity;

object_identity object_file_identity(const lapse_object *image);

bool object_file_has_dwarf(const lapse_object *object);

/* Reads the functions of an object, which may be corrupt. */
void object_file_read_symbols(arena *memory, const lapse_object *object, object_symbols *symbols);

/* Where the function at an address of a linked image starts. Zero if that is not known. */
uint64_t object_file_function_start(const lapse_object *image, uint64_t address);

/* Null if no function covers the address. */
const char *object_symbol_at(const object_symbols *symbols, uint64_t address);

#endif
