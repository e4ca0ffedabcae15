/* Starting the runtime. This folder is above all the others of runtime/vm, since it starts each of them. */
#ifndef LAPSE_VM_START_START_H
#define LAPSE_VM_START_START_H

#include "runtime/vm/vm.h"

/* Starts the runtime, loads Base, and returns `body(data)`, which runs on the first hosted thread. */
int vm_main(const VmOptions *options, int (*body)(void *data), void *data);

#endif
