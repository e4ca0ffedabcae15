#include "runtime/vm/services/services.h"

#include "runtime/vm/error.h"
#include "runtime/vm/services/stream.h"
#include "runtime/vm/type.h"

#include <errno.h>

void raise_system_error(const char *action, const char *path)
{
    uint64_t error = (uint64_t)errno;
    String *prefix = path ? string_format("%s \"%s\"", action, path) : string_from(action);
    error_raise_new("SystemError", (Value[]){prefix, box_bits(type_int32, error)}, 2);
}

void services_start(void)
{
    const Service *const tables[] = {
        character_services,   file_services,    format_services,     lock_services,   math_services,
        number_text_services, process_services, reflection_services, stream_services, text_services};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        services_register(tables[i]);
    streams_start();
}
