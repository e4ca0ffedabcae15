#include "test/sampler/profile.h"
#include "test/support/check-main.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const char *entry_name(const lapse_entry *entry)
{
    Dl_info info;
    bool returns = entry->kind == LAPSE_ENTRY_RETURN;
    if (!returns && entry->kind != LAPSE_ENTRY_PC)
        return "";
    return dladdr((void *)(entry->value - returns), &info) && info.dli_sname ? info.dli_sname : "";
}

long stack_find(const lapse_stack *stack, const char *function)
{
    for (uint32_t i = 0; i < stack->length; i++)
        if (strcmp(entry_name(&stack->entries[i]), function) == 0)
            return i;
    return -1;
}

static bool is_in_kernel(const lapse_stack *stack)
{
    return stack->length && stack->entries[0].kind == LAPSE_ENTRY_GAP &&
           stack->entries[0].owner == LAPSE_GAP_IN_KERNEL;
}

static bool stack_matches(const lapse_stack *stack, const filter *wanted)
{
    uint64_t line = 0;
    bool has_code = false;
    for (uint32_t i = stack->length; i-- > 0;) {
        if (stack->entries[i].kind == LAPSE_ENTRY_MARKER)
            line = stack->entries[i].value;
        else
            has_code |= stack->entries[i].owner == wanted->code;
    }
    return (!wanted->line || line == wanted->line) && (!wanted->code || has_code) &&
           (!wanted->in_kernel || is_in_kernel(stack)) && (!wanted->rooted || stack->end == LAPSE_END_ROOT) &&
           (!wanted->function || stack_find(stack, wanted->function) >= 0);
}

static bool sample_matches(const lapse_sample *sample, const filter *wanted)
{
    return (!wanted->thread || sample->thread == wanted->thread) &&
           (!wanted->task || sample->task == wanted->task) &&
           (!wanted->holder || sample->holder == wanted->holder) &&
           (!wanted->states || wanted->states >> sample->state & 1) &&
           (!wanted->activity || sample->activity == wanted->activity);
}

uint64_t weight_where(const lapse_snapshot *profile, filter wanted)
{
    uint64_t *by_stack = calloc(profile->stack_count + 1, sizeof *by_stack), weight = 0;
    require(by_stack);
    for (size_t i = 0; i < profile->sample_count; i++)
        if (sample_matches(&profile->samples[i], &wanted))
            by_stack[profile->samples[i].stack] += profile->samples[i].weight;
    for (size_t i = 0; i < profile->stack_count; i++)
        if (by_stack[i] && stack_matches(&profile->stacks[i], &wanted))
            weight += by_stack[i];
    free(by_stack);
    return weight;
}

void check_accounts(const lapse_snapshot *profile)
{
    uint64_t total = 0, unrooted = 0, unstamped = 0;
    for (size_t i = 0; i < profile->sample_count; i++) {
        const lapse_sample *sample = &profile->samples[i];
        require(sample->stack < profile->stack_count && sample->weight % profile->interval_ns == 0);
        total += sample->weight;
        unrooted += profile->stacks[sample->stack].end != LAPSE_END_ROOT ? sample->weight : 0;
        unstamped += sample->time_ns ? 0 : sample->weight;
    }
    const uint64_t *losses = profile->stats.losses;
    require(total == profile->stats.weight);
    require(unrooted / profile->interval_ns == losses[LAPSE_LOSS_CUT] + losses[LAPSE_LOSS_NO_STACK]);
    require(unstamped / profile->interval_ns == losses[LAPSE_LOSS_TIME_STAMP]);
    require(losses[LAPSE_LOSS_MERGED] <= losses[LAPSE_LOSS_TIME_STAMP]);
}

lapse_snapshot *take_profile(void)
{
    lapse_snapshot *profile;
    require(lapse_snapshot_take(LAPSE_STORE_TIME, &profile) == LAPSE_OK);
    check_accounts(profile);
    return profile;
}

lapse_stats time_stats(void)
{
    lapse_stats stats;
    lapse_stats_get(LAPSE_STORE_TIME, &stats);
    return stats;
}
