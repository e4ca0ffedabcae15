/* Services: the C functions that the hosted library may name in a `ccall`. */
#ifndef LAPSE_VM_SERVICE_H
#define LAPSE_VM_SERVICE_H

#include <stdbool.h>

typedef void (*ServiceFunction)(void);

typedef struct {
    const char *name;
    ServiceFunction function;
    bool pure; /* the result depends on the arguments' bits alone, and it never raises */
} Service;

#define SERVICE(function)                                                                                    \
    {                                                                                                        \
#function, (ServiceFunction)(function), false                                                        \
    }
#define PURE_SERVICE(function)                                                                               \
    {                                                                                                        \
#function, (ServiceFunction)(function), true                                                         \
    }

/* A null name ends the table, which is kept. */
void services_register(const Service *table);
/* Raises if there is none. */
const Service *service_find(const char *name);

#endif
