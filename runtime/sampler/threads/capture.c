#include "runtime/sampler/threads/capture.h"
#include "runtime/sampler/threads/thread.h"
#include "runtime/support/hash.h"

/* A call from compiled code is known by its return address, and one from an interpreter by its line. */
SYSTEM_READS_FRAMES uint64_t capture_site(const sampled_thread *thread)
{
    const lapse_frame *frame = thread->host.frame;
    const address_range live = {thread->anchor[CPU_SP], thread->stack.high};
    uint64_t site = thread->anchor[CPU_PC];
    if (range_holds(thread->stack, live.low, 1) && range_holds(live, (uintptr_t)frame, sizeof *frame))
        site = hash_add(site, (uint64_t)frame->function << 32 | frame->line);
    return hash_add(0, site) | 1;
}

SYSTEM_READS_FRAMES static void prepare(const sampled_thread *thread, lapse_state state, stack_walk *walk,
                                        capture_context *context)
{
    uint32_t activity = thread->host.activity;
    *walk = (stack_walk){.stack = thread->stack, .marker = (uintptr_t)thread->host.frame};
    *context = (capture_context){
        .task = atomic_load_explicit(&thread->task, memory_order_relaxed),
        .holder =
            state == LAPSE_STATE_RUNNING ? 0 : atomic_load_explicit(&thread->holder, memory_order_relaxed),
        .site = state == LAPSE_STATE_FOREIGN ? capture_site(thread) : 0,
        .activity = activity < LAPSE_ACTIVITY_COUNT ? activity : LAPSE_ACTIVITY_OWN_CODE,
    };
}

SYSTEM_READS_FRAMES void capture_prepare_anchored(const sampled_thread *thread, uint64_t word,
                                                  stack_walk *walk, capture_context *context)
{
    prepare(thread, word_state(word), walk, context);
    for (int role = 0; role < CPU_TRACKED_COUNT; role++)
        walk->registers.value[role] = thread->anchor[role];
}

static bool fill(mailbox *box)
{
    uint64_t start = system_now_ns();
    box->walk.entries = box->entries;
    box->walk.capacity = box->entry_capacity;
    box->finished = rec_backtrace_ctx(&box->walk, NULL);
    box->copy_needed = box->finished ? 0 : walk_remaining_bytes(&box->walk);
    if (!box->finished && box->copy_needed <= box->copy_capacity) {
        witnesses_take(box->witnesses, walk_address(&box->walk));
        walk_detach(&box->walk, box->copy);
    }
    box->filled_ns = system_now_ns();
    box->duration_ns = box->filled_ns - start;
    const bool can_be_finished = box->finished || !box->walk.off_stack;
    atomic_store_explicit(&box->status, MAILBOX_FULL, memory_order_release);
    return can_be_finished;
}

static void prepare_interrupted(const sampled_thread *thread, lapse_state state,
                                const cpu_registers *registers, mailbox *box)
{
    prepare(thread, state, &box->walk, &box->context);
    box->walk.registers = *registers;
    box->walk.interrupted = true;
}

void capture_anchored(sampled_thread *thread, uint64_t word)
{
    mailbox *box = &thread->stack_box;
    capture_prepare_anchored(thread, word, &box->walk, &box->context);
    if (word_is_hosted(word)) {
        box->context.at_exit = true;
        box->context.site = capture_site(thread);
    }
    fill(box);
}

bool capture_into(mailbox *box, const sampled_thread *thread, const cpu_registers *registers)
{
    prepare_interrupted(thread, LAPSE_STATE_RUNNING, registers, box);
    return fill(box);
}

void capture_interrupted(sampled_thread *thread, const cpu_registers *registers)
{
    if (thread->at_exit)
        capture_anchored(thread, thread->word);
    else
        capture_into(&thread->stack_box, thread, registers);
}

void capture_unasked(sampled_thread *thread, uint64_t word, const cpu_registers *registers)
{
    mailbox *box = &thread->unasked_box;
    if (box->status != MAILBOX_OPEN || word_is_wait(word) || thread->at_exit)
        return;
    prepare_interrupted(thread, word_state(word), registers, box);
    if (word_is_hosted(word)) {
        thread->note_next_exit = true;
    } else {
        box->walk.marker = 0;
        box->walk.stop_at = thread->anchor[CPU_SP];
    }
    fill(box);
}
