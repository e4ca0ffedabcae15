/* What the tests need in machine code. One file of C and one of assembly for each CPU. */
#ifndef LAPSE_TEST_MACHINE_CODE_H
#define LAPSE_TEST_MACHINE_CODE_H

#include "runtime/api/lapse.h"

#include <stdint.h>

typedef void action(void);
typedef void caller_of_action(action *callback);

/* These put `junk` in the frame pointer. The second's unwind data says that the frame is there. */
void call_without_unwind_data(action *callback, uintptr_t junk);
void call_with_false_unwind_data(action *callback, uintptr_t junk);

/* As -mbranch-protection compiles it. On x86-64 only the unwind data says that the return is signed. */
void call_with_signed_return(action *callback);

/* Between these, the thread gets SIGTRAP after each instruction. */
void single_step_begin(void);
void single_step_end(void);

enum { CIE_BYTES = 24, CODE_BYTES = 24, RULE_BYTES = 16 };

typedef struct {
    uint8_t code[CODE_BYTES], rules[RULE_BYTES];
} generated_variant;

extern const uint8_t generated_cie[CIE_BYTES];
extern const generated_variant generated_variants[2];

/* An executable page. */
void *generated_page(void);
/* Writes a caller_of_action and its unwind data to the page, as a JIT would, and registers it. The two
 * variants call from the same address with different frames, and the object's one byte is the variant. */
lapse_code generate_caller(void *page, int variant);

#endif
