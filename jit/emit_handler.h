/* Exception handlers in compiled code. A handler is resumed by longjmp, which keeps no register that has
 * changed, so each slot that it needs has a shadow in memory. */
#ifndef LAPSE_JIT_EMIT_HANDLER_H
#define LAPSE_JIT_EMIT_HANDLER_H

#include "jit/emit.h"

typedef struct {
    const Fact *facts; /* on entry to the handler, with a null type for a slot that it does not need */
    uint32_t slot_count;
    LLVMValueRef record;
    LLVMValueRef *shadows; /* by slot */
} Catcher;

Catcher *catcher_new(Emitter *emitter, const Fact *facts, uint32_t slot_count);
/* Pushes the handler, and makes what it catches arrive at `junction`. */
void catcher_enter(Emitter *emitter, const Catcher *catcher, const Held *slots, Junction *junction);
/* Follows each assignment while the handler is in force. */
void catcher_update(Emitter *emitter, const Catcher *catcher, uint32_t slot, Held value);

#endif
