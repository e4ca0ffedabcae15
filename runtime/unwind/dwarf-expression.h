/* Evaluates a DWARF expression (DWARF 5, section 2.5) without knowing the registers. The result is a formula
 * over them, which can be kept in an unwind rule and applied to any sample at the same instruction. */
#ifndef LAPSE_UNWIND_DWARF_EXPRESSION_H
#define LAPSE_UNWIND_DWARF_EXPRESSION_H

#include "runtime/unwind/dwarf-cursor.h"

enum { FORMULA_CONSTANT = -1, FORMULA_UNKNOWN = -2 };

/* Stands for `base + offset`, or if it is loaded for `*(base + inner_offset) + offset`. Offsets
 * wrap around. */
typedef struct {
    int base; /* as in a `location`, or one of the two values above */
    bool is_loaded;
    uint64_t inner_offset, offset;
} formula;

/* The value of the register that DWARF gives this number, in a frame that is at `pc`. */
formula formula_of_register(uint64_t number, uintptr_t pc);
/* Runs from the cursor to its end. `first`, unless it is null, is on the stack to begin with. */
formula dwarf_evaluate(dwarf_cursor *cursor, uintptr_t pc, const formula *first);

#endif
