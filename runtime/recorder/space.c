/* A process sends news of an image only some time after it has loaded it, but before any stack that needs it.
 * So stacks are walked with the latest mappings, and not with those of their own time. */
#include "runtime/recorder/space.h"
#include "runtime/support/clock.h"

space space_new(pid_t process, time_t since)
{
    return (space){.process = other_process_new(process), .generated = perf_map_new(process, since)};
}

void space_free(space *self)
{
    other_process_free(&self->process);
    perf_map_close(&self->generated);
}

/* The images that the program started with are mapped from time zero, and stay. */
static void unmap_unlisted(space *self, uint64_t now_ns)
{
    const table *current = &self->process.current;
    for (uint32_t i = current->count; i-- > 0;) {
        const process_mapping *mapping = (const process_mapping *)current->items + i;
        if (mapping->from_ns && mapping->from_ns < self->listing_ns)
            other_process_unmap(&self->process, now_ns, mapping->range);
    }
}

void space_add_image(space *self, const relay_image *image)
{
    const uint64_t now_ns = image->listing ? system_now_ns() : 0;
    if (image->listing != self->listing) {
        self->listing = image->listing;
        self->listing_ns = now_ns;
    }
    mapped_file *file = files_find(image->path, image->header_hash, self->process.base.id);
    if (file) {
        other_process_map(&self->process, now_ns, image->extent, image->bias, file);
        files_release(file);
    }
    if (image->is_last)
        unmap_unlisted(self, now_ns);
    other_process_forget(&self->process, PROCESS_NOW);
}

void space_walk(space *self, const copied_stack *copy, uint64_t round, kept_stack *into)
{
    static lapse_entry scratch[STACK_ENTRY_LIMIT];
    copied_stack_walk(&self->process.base, PROCESS_NOW, copy, into, scratch);
    for (uint32_t i = 0; i < into->stack.length; i++) {
        lapse_entry *entry = &into->memory[i];
        if (entry->kind != LAPSE_ENTRY_GAP && !entry->owner)
            *entry =
                perf_map_entry(&self->generated, entry->value - (entry->kind == LAPSE_ENTRY_RETURN), round);
    }
}
