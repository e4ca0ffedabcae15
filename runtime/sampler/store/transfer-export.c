#include "runtime/sampler/describe.h"
#include "runtime/sampler/store/transfer.h"
#include "runtime/sampler/system/system.h"
#include "runtime/sampler/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static void put_text(FILE *out, const char *text)
{
    const uint64_t size = strlen(text) + 1;
    fwrite(&size, sizeof size, 1, out);
    fwrite(text, size, 1, out);
}

static void put_owner(FILE *out, uint64_t key)
{
    transfer_owner owner = {.key = key, .kind = OWNER_FILE};
    function_description function = {"", "(generated code)", false};
    code_description code;
    const uint32_t id = (uint32_t)(key >> 1);
    if (key & 1) {
        function_describe(id, &function);
        owner.kind = function.library ? OWNER_LIBRARY_FUNCTION : OWNER_FUNCTION;
    } else if (code_acquire(id, &code)) {
        if (!code.generated) {
            function.file = code.path;
            const bool is_system = code.object.bytes == (const void *)getauxval(AT_SYSINFO_EHDR);
            owner = (transfer_owner){key, is_system ? OWNER_SYSTEM_IMAGE : OWNER_FILE, code.bias};
        }
        code_release(id);
    }
    fwrite(&owner, sizeof owner, 1, out);
    put_text(out, function.file);
    put_text(out, function.name);
}

static bool list_owners(const lapse_snapshot *snapshot, table *owners)
{
    for (const lapse_stack *stack = snapshot->stacks; stack < snapshot->stacks + snapshot->stack_count;
         stack++)
        for (uint32_t i = 0; i < stack->length; i++) {
            const uint64_t key = transfer_key_of(&stack->entries[i]);
            if (stack->entries[i].owner && table_intern(owners, &key) == TABLE_NONE)
                return false;
        }
    return true;
}

static void put_names(FILE *out, const lapse_snapshot *snapshot, const table *threads)
{
    for (size_t i = 0; i < snapshot->thread_count; i++)
        if (table_find(threads, &snapshot->threads[i].id) != TABLE_NONE) {
            fwrite(&snapshot->threads[i].id, sizeof(uint64_t), 1, out);
            put_text(out, snapshot->threads[i].name);
        }
}

/* Only the threads that have samples, since a program may have had very many. */
static uint64_t list_named_threads(const lapse_snapshot *snapshot, table *threads)
{
    uint64_t count = 0;
    for (size_t i = 0; i < snapshot->sample_count; i++)
        table_intern(threads, &(uint64_t){snapshot->samples[i].thread});
    for (size_t i = 0; i < snapshot->thread_count; i++)
        count += table_find(threads, &snapshot->threads[i].id) != TABLE_NONE;
    return count;
}

static void put_snapshot(FILE *out, const lapse_snapshot *snapshot, const table *owners)
{
    table threads = TABLE_OF(uint64_t, sizeof(uint64_t));
    const transfer_header header = {.magic = TRANSFER_MAGIC,
                                    .until_ns = system_now_ns(),
                                    .interval_ns = snapshot->interval_ns,
                                    .owner_count = owners->count,
                                    .name_count = list_named_threads(snapshot, &threads),
                                    .stack_count = snapshot->stack_count,
                                    .sample_count = snapshot->sample_count,
                                    .stats = snapshot->stats};
    fwrite(&header, sizeof header, 1, out);
    for (uint32_t i = 0; i < owners->count; i++)
        put_owner(out, ((const uint64_t *)owners->items)[i]);
    put_names(out, snapshot, &threads);
    table_clear(&threads);
    for (size_t i = 0; i < snapshot->stack_count; i++) {
        const lapse_stack *stack = &snapshot->stacks[i];
        fwrite(&(transfer_stack){stack->length, stack->end}, sizeof(transfer_stack), 1, out);
        fwrite(stack->entries, sizeof *stack->entries, stack->length, out);
    }
    fwrite(snapshot->samples, sizeof *snapshot->samples, snapshot->sample_count, out);
}

static bool encode(const lapse_snapshot *snapshot, char **bytes, size_t *size)
{
    table owners = TABLE_OF(uint64_t, sizeof(uint64_t));
    FILE *out = list_owners(snapshot, &owners) ? open_memstream(bytes, size) : NULL;
    if (out)
        put_snapshot(out, snapshot, &owners);
    table_clear(&owners);
    if (!out)
        return false;
    bool whole = !ferror(out);
    whole &= fclose(out) == 0;
    if (!whole)
        free(*bytes);
    return whole;
}

lapse_status lapse_samples_export(char **bytes, size_t *size)
{
    lapse_snapshot *snapshot = NULL;
    lapse_status status =
        bytes && size ? lapse_snapshot_drain(LAPSE_STORE_TIME, &snapshot) : LAPSE_ERROR_ARGUMENT;
    if (status == LAPSE_OK && !encode(snapshot, bytes, size))
        status = LAPSE_ERROR_MEMORY;
    lapse_snapshot_free(snapshot);
    return status;
}
