/* The first tier. It runs lowered code on boxed values, and hands hot code to the compiler. */
#ifndef LAPSE_VM_INTERPRETER_H
#define LAPSE_VM_INTERPRETER_H

#include "runtime/vm/dispatch.h"

/* The entry that an instance of the code starts with. */
Entry *interpreter_entry_for(const Code *code);

/* Adds to an instance's heat, and compiles it if that makes it hot. True if it is compiled now. */
bool interpreter_warm(Instance *instance, uint32_t heat);

#endif
