/* What an object file or a linked image says without its DWARF being read. The build picks the format. */
#ifndef LAPSE_OBJECTS_OBJECT_FILE_H
#define LAPSE_OBJECTS_OBJECT_FILE_H

#include "runtime/api/lapse.h"
#include "runtime/support/arena.h"

enum { SYMBOL_GLOBAL, SYMBOL_WEAK, SYMBOL_LOCAL, SYMBOL_RANKS };

typedef struct {
    uint64_t start, end;
    const char *name; /* inside the object's bytes */
    uint32_t rank;    /* among aliases, the lowest is the name that programmers know */
    bool is_label;    /* it has no size, as is usual in assembly, and `end` is that of its section */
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
    uint64_t entry_point; /* or zero */
} object_identity;

object_identity object_file_identity(const lapse_object *image);

typedef enum { SECTION_PLAIN, SECTION_ZLIB, SECTION_ZSTD } section_compression;

typedef struct {
    lapse_object stored; /* if it is compressed, the stream alone */
    section_compression compression;
    uint64_t size; /* when it is not compressed */
    uint64_t address;
    size_t index;
} object_section;

/* Takes ELF's name for the section, such as ".debug_info". All is zero if the object has none with contents.
 */
object_section object_file_section(const lapse_object *object, const char *name);

bool object_file_has_dwarf(const lapse_object *object);

/* Whether it is an object that no linker has seen, as a JIT makes them. */
bool object_file_is_relocatable(const lapse_object *object);

/* Fills in the addresses that a linker or a loader would write into a copy of a section. */
void object_file_relocate(const lapse_object *object, const object_section *section, void *copy);

/* The address by which an object's relocated debug data knows the code at an address. */
uint64_t object_file_debug_address(const lapse_object *object, uint64_t address);

/* Adds the functions of an object, which may be corrupt. */
void object_file_read_symbols(arena *memory, const lapse_object *object, object_symbols *symbols);

/* Where the function at an address of a linked image starts. Zero if that is not known. On Linux only the
 * unwind data knows, so this is in runtime/debuginfo. */
uint64_t object_file_function_start(const lapse_object *image, uint64_t address);

/* The name of the function to which the linker's stub at an address jumps. Null if no stub is there. */
const char *object_file_stub_target(const lapse_object *image, const object_symbols *symbols,
                                    uint64_t address);

/* Null if no function covers the address. */
const char *object_symbol_at(const object_symbols *symbols, uint64_t address);

/* The last symbol before an address, if that is a label in the same section. Otherwise null. */
const object_symbol *object_label_before(const object_symbols *symbols, uint64_t address);

#endif
