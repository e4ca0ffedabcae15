#include "cli/completion.h"

#include "runtime/vm/lower/lower.h"
#include "runtime/vm/syntax/syntax.h"
#include "runtime/vm/thread.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static bool is_continuation_byte(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static bool is_name_character(const char *bytes, size_t length)
{
    utf8proc_int32_t character;
    if (utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)length, &character) < 0)
        return false;
    if (character < 0x80)
        return isalnum(character) || character == '_' || character == '!' || character == '@';
    /* Letters, marks and numbers are the first categories. */
    return utf8proc_category(character) <= UTF8PROC_CATEGORY_NO;
}

static size_t name_start(const char *line, size_t end)
{
    size_t start = end;
    while (start > 0) {
        size_t previous = start - 1;
        while (previous > 0 && is_continuation_byte(line[previous]))
            previous--;
        if (!is_name_character(line + previous, start - previous))
            break;
        start = previous;
    }
    while (start < end && line[start] == '!')
        start++;
    return start;
}

static uint32_t count_named_fields(Value value)
{
    const Family *family = type_of(value)->family;
    return family->field_names ? family->field_count : 0;
}

static Value member_of(Value owner, Symbol *name)
{
    if (type_of(owner) == type_module)
        return binding_resolve(module_binding(owner, name));
    for (uint32_t i = 0; i < count_named_fields(owner); i++)
        if (type_of(owner)->family->field_names[i] == name)
            return field_get(owner, i);
    return NULL;
}

/* What the name at `start` is a member of: Main, the value of `a.b` in `a.b.name`, or null. */
static Value owner_before(const char *line, size_t start)
{
    thread_check_stack();
    if (start == 0 || line[start - 1] != '.')
        return module_main;
    size_t owner_start = name_start(line, start - 1);
    Value outer = owner_before(line, owner_start);
    return outer ? member_of(outer, symbol_new(line + owner_start, start - 1 - owner_start)) : NULL;
}

/* Operators, and the names that lowering makes up, cannot be typed as a word. */
static void offer(Completion *completion, const char *name)
{
    if (strncmp(name, completion->typed, strlen(completion->typed)) == 0 &&
        name_start(name, strlen(name)) == 0)
        LIST_PUSH(&completion->names, name);
}

static void offer_globals(Completion *completion, const Module *module, bool only_exported)
{
    size_t cursor = 0;
    for (Binding *binding; (binding = table_next(&module->bindings, &cursor));)
        if (binding->value && binding->kind != BINDING_IMPLICIT && (binding->exported || !only_exported))
            offer(completion, binding->name->name);
}

/* Keywords, and the modules that `using` can load: the library's files whose names start with a capital. */
static void offer_unbound_words(Completion *completion)
{
    for (const char *const *word = syntax_words; *word; word++)
        offer(completion, *word);
    for (const EmbeddedFile *file = embedded_files; file->name; file++)
        if (isupper((unsigned char)file->name[0]))
            offer(completion, string_new(file->name, strcspn(file->name, "."))->bytes);
}

static void offer_module(Completion *completion, const Module *module)
{
    runtime_lock();
    offer_globals(completion, module, false);
    for (uint32_t i = 0; module == module_main && i < module->used.count; i++)
        offer_globals(completion, module->used.items[i], true);
    runtime_unlock();
    for (size_t i = 0; completion->typed[0] == '@' && lower_macro_name(i); i++)
        offer(completion, lower_macro_name(i));
    if (module == module_main)
        offer_unbound_words(completion);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void sort_and_drop_repeats(Completion *completion)
{
    const char **names = completion->names.items;
    qsort(names, completion->names.count, sizeof *names, compare_names);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < completion->names.count; i++)
        if (strcmp(names[i], names[kept - 1]) != 0)
            names[kept++] = names[i];
    completion->names.count = kept;
}

/* The first and the last of sorted names share what all of them share. */
static const char *shared_addition(const Completion *completion)
{
    const char *first = completion->names.items[0] + strlen(completion->typed);
    const char *last = completion->names.items[completion->names.count - 1] + strlen(completion->typed);
    size_t length = 0;
    while (first[length] && first[length] == last[length])
        length++;
    while (is_continuation_byte(first[length]))
        length--;
    return string_new(first, length)->bytes;
}

Completion completion_find(const char *line, size_t cursor)
{
    size_t start = name_start(line, cursor);
    Completion completion = {.typed = string_new(line + start, cursor - start)->bytes, .addition = ""};
    Value owner = owner_before(line, start);
    if (!owner || (owner == module_main && start == cursor))
        return completion;
    if (type_of(owner) == type_module)
        offer_module(&completion, owner);
    for (uint32_t i = 0; i < count_named_fields(owner); i++)
        offer(&completion, type_of(owner)->family->field_names[i]->name);
    if (completion.names.count > 0) {
        sort_and_drop_repeats(&completion);
        completion.addition = shared_addition(&completion);
    }
    return completion;
}
