/* Running source text: a program's, or a module of the library. These are for hosted threads, and may raise.
 */
#ifndef LAPSE_VM_LOWER_LOAD_H
#define LAPSE_VM_LOWER_LOAD_H

#include "runtime/vm/code.h"

/* Runs each statement in turn and gives the last value. `interactive` selects the REPL's scope rule. */
Value vm_run_source(Module *module, Source *source, bool interactive);
/* The module that the embedded file `<name>.jl` defines, loaded on first use; null if there is none. */
Module *vm_library_module(Symbol *name, Module *parent);
/* Call it once, before the others. */
void vm_load_base(void);

#endif
