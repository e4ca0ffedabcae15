/* Ids, references, and generated code. code-images.c has the images. */
#include "runtime/process/code.h"
#include "runtime/support/lock.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    address_range range;
    code_record *record;
} executable_span;

/* One allocation holds this, the spans, the sections, the object's bytes and the sections' names. */
typedef struct {
    code_record record;
    size_t span_count;
    executable_span spans[];
} generated_code;

code_record **code_pages[CODE_PAGE_SIZE];

static lapse_code last_id;
static void *span_tree;

bool code_give_id(code_record *record)
{
    lapse_code id = last_id + 1;
    code_record ***page = &code_pages[id >> CODE_PAGE_BITS];
    if (!*page)
        *page = system_map(CODE_PAGE_SIZE * sizeof **page);
    if (!id || !*page)
        return false;
    (*page)[id % CODE_PAGE_SIZE] = record;
    record->id = last_id = id;
    return true;
}

/* ---- Generated code ---- */

static bool is_valid(const lapse_object *object)
{
    if (!object || (object->size && !object->bytes) || (object->section_count && !object->sections))
        return false;
    for (size_t i = 0; i < object->section_count; i++)
        if (!object->sections[i].name || object->sections[i].size > UINTPTR_MAX - object->sections[i].address)
            return false;
    return true;
}

static void note_section(generated_code *code, const lapse_section *section)
{
    const address_range range = {section->address, section->address + section->size};
    if (section->executable && section->size)
        code->spans[code->span_count++] = (executable_span){range, &code->record};
    if (strcmp(section->name, ".eh_frame") == 0) {
        code->record.unwind_entries = range;
        code->record.resident = (code_bytes){range, (const uint8_t *)range.low};
    }
}

static generated_code *copy_object(const lapse_object *object)
{
    size_t count = object->section_count;
    size_t size = sizeof(generated_code) + count * (sizeof(executable_span) + sizeof(lapse_section));
    for (size_t i = 0; i < count; i++)
        size += strlen(object->sections[i].name) + 1;
    generated_code *code = malloc(size + object->size);
    if (!code)
        return NULL;
    lapse_section *sections = (lapse_section *)(code->spans + count);
    char *bytes = (char *)(sections + count), *names = bytes + object->size;
    *code = (generated_code){.record = {.references = 1, .registered = true}};
    code->record.description =
        (code_description){.generated = true, .object = {bytes, object->size, sections, count}};
    if (object->size)
        memcpy(bytes, object->bytes, object->size);
    for (size_t i = 0; i < count; i++) {
        size_t name_size = strlen(object->sections[i].name) + 1;
        sections[i] = object->sections[i];
        sections[i].name = memcpy(names, sections[i].name, name_size);
        names += name_size;
        note_section(code, &sections[i]);
    }
    return code;
}

static void remove_spans(generated_code *code, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tdelete(&code->spans[i], &span_tree, range_compare);
}

static lapse_status add_spans(generated_code *code)
{
    for (size_t i = 0; i < code->span_count; i++) {
        executable_span **found = tsearch(&code->spans[i], &span_tree, range_compare);
        if (!found || *found != &code->spans[i]) {
            remove_spans(code, i);
            return found ? LAPSE_ERROR_STATE : LAPSE_ERROR_MEMORY;
        }
    }
    if (code_give_id(&code->record))
        return LAPSE_OK;
    remove_spans(code, code->span_count);
    return LAPSE_ERROR_MEMORY;
}

lapse_status lapse_code_register(const lapse_object *object, lapse_code *code)
{
    return code_register(object, 0, code);
}

lapse_status code_register(const lapse_object *object, lapse_function function, lapse_code *code)
{
    if (!code || !is_valid(object))
        return LAPSE_ERROR_ARGUMENT;
    generated_code *copy = copy_object(object);
    if (!copy)
        return LAPSE_ERROR_MEMORY;
    copy->record.description.function = function;
    lock_take(LOCK_CODE);
    lapse_status status = add_spans(copy);
    *code = copy->record.id;
    lock_drop(LOCK_CODE);
    if (status != LAPSE_OK)
        free(copy);
    return status;
}

code_record *code_add_foreign(const lapse_object *object, address_range unwind_data,
                              const code_language *language)
{
    static const file_layout no_segments;
    generated_code *copy = copy_object(object);
    if (!copy)
        return NULL;
    code_record *record = &copy->record;
    const uint8_t *end = (const uint8_t *)record->description.object.bytes + object->size;
    record->description.language = language;
    record->unwind_entries = unwind_data;
    record->resident = (code_bytes){unwind_data, end - (unwind_data.high - unwind_data.low)};
    record->layout = &no_segments;
    record->registered = false;
    lock_take(LOCK_CODE);
    const bool has_id = code_give_id(record);
    lock_drop(LOCK_CODE);
    if (!has_id)
        free(copy);
    return has_id ? record : NULL;
}

void code_retain(lapse_code code)
{
    code_record *record = code_record_of(code);
    if (record && record->description.generated)
        record->references++;
}

void code_let_go(lapse_code code)
{
    code_record *record = code_record_of(code);
    if (!record || !record->description.generated || --record->references)
        return;
    code_pages[record->id >> CODE_PAGE_BITS][record->id % CODE_PAGE_SIZE] = NULL;
    free(record);
}

bool code_withdraw(lapse_code code, void (*forget_rules)(uintptr_t low, uintptr_t high))
{
    lock_take(LOCK_CODE);
    code_record *record = code_record_of(code);
    const bool was_registered = record && record->registered;
    if (was_registered) {
        generated_code *generated = (generated_code *)record;
        record->registered = false;
        remove_spans(generated, generated->span_count);
        for (size_t i = 0; record->has_cached_rules && i < generated->span_count; i++)
            forget_rules(generated->spans[i].range.low, generated->spans[i].range.high);
        code_let_go(code);
    }
    lock_drop(LOCK_CODE);
    return was_registered;
}

/* ---- Either kind ---- */

void code_use_file(code_record *code, const file_layout *layout)
{
    const uint8_t *bytes = code->description.object.bytes;
    code->layout = layout;
    code->unwind_index = layout->unwind_index.low;
    code->unwind_entries = layout->unwind_entries;
    if (layout->unwind_data.range.high)
        code->resident = (code_bytes){layout->unwind_data.range, bytes + layout->unwind_data.offset};
}

/* The file may be mapped, and reading past its end would fault if it has been cut short since. */
static bool read_file(const code_record *code, uintptr_t address, void *into, size_t size)
{
    const uintptr_t bytes = (uintptr_t)code->description.object.bytes;
    for (size_t i = 0; i < code->layout->segment_count; i++) {
        const file_segment *segment = &code->layout->segments[i];
        if (range_holds(segment->range, address, size))
            return system_read(bytes + segment->offset + (address - segment->range.low), into, size);
    }
    return false;
}

/* A false return address may point into the padding that AddressSanitizer puts between a program's constants.
 * Its memcpy would report that, so this copies by hand. */
__attribute__((no_sanitize("address"))) static void copy_unchecked(uint8_t *into,
                                                                   const volatile uint8_t *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        into[i] = from[i];
}

bool code_read(const code_record *code, uintptr_t address, void *into, size_t size)
{
    if (!range_holds(code->resident.range, address, size))
        return code->layout ? read_file(code, address, into, size) : system_read(address, into, size);
    copy_unchecked(into, code->resident.bytes + (address - code->resident.range.low), size);
    return true;
}

code_record *code_find(uintptr_t address)
{
    const executable_span key = {{address, address + 1}, NULL};
    executable_span **found = address < UINTPTR_MAX ? tfind(&key, &span_tree, range_compare) : NULL;
    return found ? (*found)->record : code_image_at(address);
}

lapse_code code_at(uintptr_t address)
{
    code_prepare();
    lock_take(LOCK_CODE);
    const code_record *record = code_find(address);
    lapse_code code = record ? record->id : 0;
    lock_drop(LOCK_CODE);
    return code;
}

bool code_acquire(lapse_code code, code_description *description)
{
    lock_take(LOCK_CODE);
    code_record *record = code_record_of(code);
    code_retain(code);
    if (record)
        *description = record->description;
    lock_drop(LOCK_CODE);
    return record != NULL;
}

void code_release(lapse_code code)
{
    lock_take(LOCK_CODE);
    code_let_go(code);
    lock_drop(LOCK_CODE);
}
