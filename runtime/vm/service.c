#include "runtime/vm/service.h"

#include "runtime/vm/table.h"
#include "runtime/vm/thread.h"

#include <string.h>

static Table services;

static bool has_name(const void *service, const void *name)
{
    return !strcmp(((const Service *)service)->name, name);
}

void services_register(const Service *table)
{
    runtime_lock();
    for (; table->name; table++)
        table_add(&services, hash_bytes(table->name, strlen(table->name)), (void *)table);
    runtime_unlock();
}

const Service *service_find(const char *name)
{
    const Service *service = table_find(&services, hash_bytes(name, strlen(name)), has_name, name);
    if (!service)
        error_raise_message("ErrorException", "the library calls %s, which is not a service", name);
    return service;
}
