/* The tables of services that Base needs, one for each file here. */
#ifndef LAPSE_VM_SERVICES_SERVICES_H
#define LAPSE_VM_SERVICES_SERVICES_H

#include "runtime/vm/service.h"
#include "runtime/vm/value.h"

#include <string.h>

extern const Service character_services[], file_services[], format_services[], lock_services[],
    math_services[], number_text_services[], process_services[], reflection_services[], stream_services[],
    text_services[];

/* dlopen, which the end of the process waits for. */
void *library_load(const char *path, int flags);

/* Raises SystemError for the value that errno had at the call. */
_Noreturn void raise_system_error(const char *action, const char *path);

/* Registers the tables above, which Base needs. */
void services_start(void);

#endif
