#include "runtime/sampler/code/code.h"
#include "runtime/sampler/lock.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/store/transfer.h"
#include "runtime/sampler/threads/names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* What something of the sender's is in this process. */
typedef struct {
    uint64_t key[2];
    uint64_t id, shift;
} counterpart;

#define COUNTERPARTS TABLE_OF(counterpart, offsetof(counterpart, id))

typedef struct {
    const char *next, *end;
    lapse_status status;
    uint64_t sender;
    transfer_header header;
    table owners;
    lapse_stack *stacks;
    lapse_entry *entries;
    size_t entry_count;
} reader;

/* These last as long as the process, under LOCK_SAMPLER. */
static table files = COUNTERPARTS, threads = COUNTERPARTS;
static uint64_t first_ns, last_ns;

static bool require(reader *self, bool condition, lapse_status failure)
{
    if (!condition && self->status == LAPSE_OK)
        self->status = failure;
    return self->status == LAPSE_OK;
}

static bool has_left(reader *self, uint64_t count, size_t size)
{
    return require(self, count <= (size_t)(self->end - self->next) / size, LAPSE_ERROR_FORMAT);
}

static bool take(reader *self, void *into, uint64_t count, size_t size)
{
    if (!has_left(self, count, size))
        return false;
    memcpy(into, self->next, count * size);
    self->next += count * size;
    return true;
}

static const char *take_text(reader *self)
{
    uint64_t size = 0;
    if (!take(self, &size, 1, sizeof size) || !has_left(self, size, 1) ||
        !require(self, size && !self->next[size - 1], LAPSE_ERROR_FORMAT))
        return "";
    self->next += size;
    return self->next - size;
}

static counterpart *counterpart_of(reader *self, table *known, uint64_t first, uint64_t second)
{
    uint32_t position = table_intern(known, &(counterpart){.key = {first, second}});
    return require(self, position != TABLE_NONE, LAPSE_ERROR_MEMORY) ? (counterpart *)known->items + position
                                                                     : NULL;
}

/* A file stands as an image that is loaded nowhere, and whose addresses are those in the file. */
static lapse_code code_of_file(reader *self, const char *name)
{
    const char *path = names_intern(name);
    counterpart *file =
        require(self, path, LAPSE_ERROR_MEMORY) ? counterpart_of(self, &files, (uintptr_t)path, 0) : NULL;
    if (file && !file->id) {
        lock_take(LOCK_CODE);
        const code_record *image = code_add_image(&(code_record){.description.path = path});
        file->id = image ? image->id : 0;
        lock_drop(LOCK_CODE);
    }
    return file ? (lapse_code)file->id : 0;
}

static void take_owner(reader *self)
{
    transfer_owner given = {0};
    take(self, &given, 1, sizeof given);
    const char *file = take_text(self), *name = take_text(self);
    counterpart *owner = counterpart_of(self, &self->owners, given.key, 0);
    if (!owner || !require(self, (given.key & 1) == (given.kind >= OWNER_FUNCTION), LAPSE_ERROR_FORMAT))
        return;
    if (given.kind >= OWNER_FUNCTION) {
        lapse_function function = 0;
        self->status = lapse_function_register(name, file, given.kind == OWNER_LIBRARY_FUNCTION, &function);
        owner->id = function;
        return;
    }
    /* The kernel's own image has no file, but is the same in every process. */
    const uintptr_t system_image = given.kind == OWNER_SYSTEM_IMAGE ? getauxval(AT_SYSINFO_EHDR) : 0;
    owner->id = system_image ? code_at(system_image) : code_of_file(self, file);
    if (require(self, owner->id, LAPSE_ERROR_MEMORY))
        owner->shift = code_record_of((lapse_code)owner->id)->description.bias - given.bias;
}

static uint32_t thread_for(reader *self, uint64_t given)
{
    counterpart *thread = counterpart_of(self, &threads, self->sender, given);
    if (thread && !thread->id)
        thread->id = thread_new_id();
    return thread ? (uint32_t)thread->id : 0;
}

static void take_name(reader *self)
{
    uint64_t given = 0;
    take(self, &given, 1, sizeof given);
    const char *name = take_text(self);
    uint32_t thread = thread_for(self, given);
    if (thread)
        self->status = names_set(NAMES_OF_THREADS, thread, name);
}

static void translate(reader *self, lapse_entry *entry)
{
    const counterpart *owner = counterpart_of(self, &self->owners, transfer_key_of(entry), 0);
    if (!owner || !require(self, entry->kind <= LAPSE_ENTRY_GAP, LAPSE_ERROR_FORMAT))
        return;
    entry->owner = (uint32_t)owner->id;
    entry->value += owner->shift;
}

static void take_stack(reader *self, lapse_stack *stack)
{
    transfer_stack given = {0};
    lapse_entry *entries = self->entries + self->entry_count;
    if (!take(self, &given, 1, sizeof given) || !take(self, entries, given.length, sizeof *entries) ||
        !require(self, given.end < LAPSE_END_COUNT, LAPSE_ERROR_FORMAT))
        return;
    self->entry_count += given.length;
    for (uint32_t i = 0; i < given.length; i++)
        translate(self, &entries[i]);
    *stack = (lapse_stack){entries, given.length, given.end};
}

static void take_tables(reader *self)
{
    const transfer_header *header = &self->header;
    if (!take(self, &self->header, 1, sizeof *header) ||
        !require(self,
                 header->magic == TRANSFER_MAGIC && header->interval_ns &&
                     header->stats.elapsed_ns <= header->until_ns,
                 LAPSE_ERROR_FORMAT))
        return;
    for (uint64_t i = 0; i < header->owner_count && self->status == LAPSE_OK; i++)
        take_owner(self);
    for (uint64_t i = 0; i < header->name_count && self->status == LAPSE_OK; i++)
        take_name(self);
    if (!has_left(self, header->stack_count, sizeof(transfer_stack)))
        return;
    self->stacks = calloc(header->stack_count + 1, sizeof *self->stacks);
    self->entries = malloc((size_t)(self->end - self->next) + 1);
    require(self, self->stacks && self->entries, LAPSE_ERROR_MEMORY);
    for (uint64_t i = 0; i < header->stack_count && self->status == LAPSE_OK; i++)
        take_stack(self, &self->stacks[i]);
}

/* Only checks them if `into` is null. */
static void take_samples(reader *self, store *into)
{
    lapse_sample given;
    for (uint64_t i = 0; i < self->header.sample_count && take(self, &given, 1, sizeof given); i++) {
        const store_tally sample = {.thread = thread_for(self, given.thread),
                                    .task = given.task,
                                    .holder = given.holder,
                                    .mode = given.mode,
                                    .state = given.state,
                                    .activity = given.activity,
                                    .weight = given.weight,
                                    .units = given.weight / self->header.interval_ns};
        bool is_valid = given.stack < self->header.stack_count && given.mode <= LAPSE_MODE_WALL &&
                        given.state < LAPSE_STATE_COUNT && given.activity < LAPSE_ACTIVITY_COUNT;
        if (require(self, is_valid, LAPSE_ERROR_FORMAT) && into)
            store_add(into, &sample, given.time_ns, NULL, &self->stacks[given.stack]);
    }
    require(self, self->next == self->end, LAPSE_ERROR_FORMAT);
}

/* Senders run side by side, so the time that they add is only what widens the span of them all. */
static void add_stats(lapse_stats *into, const transfer_header *header)
{
    const lapse_stats *from = &header->stats;
    const uint64_t since_ns = header->until_ns - from->elapsed_ns;
    if (!into->regions) {
        into->regions = 1;
        first_ns = last_ns = since_ns;
    }
    const uint64_t span_ns = last_ns - first_ns;
    first_ns = since_ns < first_ns ? since_ns : first_ns;
    last_ns = header->until_ns > last_ns ? header->until_ns : last_ns;
    const uint64_t added_ns = last_ns - first_ns - span_ns;
    into->elapsed_ns += added_ns;
    if (from->ticks && from->elapsed_ns >= from->ticks) {
        const uint64_t between_ticks_ns = from->elapsed_ns / from->ticks;
        into->ticks += (added_ns + between_ticks_ns / 2) / between_ticks_ns;
    }
    into->stacks_walked += from->stacks_walked;
    into->hosted_ns += from->hosted_ns;
    into->signals_sent += from->signals_sent;
    into->sampler_cpu_ns += from->sampler_cpu_ns;
    into->clocks |= from->clocks;
}

lapse_status lapse_samples_import(uint64_t sender, const char *bytes, size_t size)
{
    if (!bytes)
        return LAPSE_ERROR_ARGUMENT;
    reader self = {.next = bytes, .end = bytes + size, .sender = sender, .owners = COUNTERPARTS};
    code_prepare();
    lock_take(LOCK_SAMPLER);
    take_tables(&self);
    const char *samples = self.next;
    take_samples(&self, NULL);
    if (self.status == LAPSE_OK) {
        self.next = samples;
        take_samples(&self, sampler_store(LAPSE_STORE_TIME));
        add_stats(&sampler_store(LAPSE_STORE_TIME)->stats, &self.header);
    }
    lock_drop(LOCK_SAMPLER);
    table_clear(&self.owners);
    free(self.stacks);
    free(self.entries);
    return self.status;
}
