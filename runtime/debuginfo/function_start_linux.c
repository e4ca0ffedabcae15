/* The one function of object_file.h that needs the walker's reader of .eh_frame. */
#include "runtime/objects/object_file.h"
#include "runtime/support/elf-linux.h"
#include "runtime/unwind/rules.h"

uint64_t object_file_function_start(const lapse_object *image, uint64_t address)
{
    file_layout layout;
    Elf *file = elf_open_bytes(image->bytes, image->size);
    elf_read_layout(file, image->size, &layout);
    elf_end(file);
    code_record code = {.description.object = *image};
    code_use_file(&code, &layout);
    address_range function;
    return rules_function_extent(&code, address, &function) ? function.low : 0;
}
