/* The word through which an attached thread says what it is doing, and the sampler asks for its stack.
 *
 * It holds a lapse_state, a count of the changes of state, and the flag WORD_REQUESTED. LAPSE_STATE_RUNNING
 * means hosted code, LAPSE_STATE_FOREIGN a foreign call, and any other state a wait. Only the thread changes
 * the state and the count. Only the sampler sets the flag. Whoever clears the flag has claimed the request,
 * and must take the stack:
 *   - If the thread is in hosted code, the sampler sends a signal, and its handler claims the request. The
 *     thread does not leave hosted code while the flag is set, so the signal cannot land in a system call
 *     of the host's.
 *   - Otherwise no signal is sent. The sampler walks the stack from the registers that the thread saved,
 *     and then claims the request, which proves that the thread has not moved. If the thread comes back to
 *     hosted code first, it claims the request and takes the stack itself.
 *
 * A thread that claims a request puts an answer in its queue. */
#ifndef LAPSE_SAMPLER_STATE_WORD_H
#define LAPSE_SAMPLER_STATE_WORD_H

#include "runtime/api/lapse.h"

enum { WORD_REQUESTED = 1, WORD_STATE_SHIFT = 1, WORD_STATE_MASK = 15, WORD_CHANGE = 32 };

static inline lapse_state word_state(uint64_t word)
{
    return (lapse_state)(word >> WORD_STATE_SHIFT & WORD_STATE_MASK);
}

static inline bool word_is_hosted(uint64_t word)
{
    return word_state(word) == LAPSE_STATE_RUNNING;
}

static inline bool word_is_foreign(uint64_t word)
{
    return word_state(word) == LAPSE_STATE_FOREIGN;
}

static inline bool word_is_wait(uint64_t word)
{
    return !word_is_hosted(word) && !word_is_foreign(word);
}

static inline uint64_t word_without_request(uint64_t word)
{
    return word & ~(uint64_t)WORD_REQUESTED;
}

#endif
