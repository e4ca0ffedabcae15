/* A function is named by its symbol where DWARF gives that. GCC gives none for a C++ function that other
 * files cannot call: one that is static, a lambda, or a template that is used with a lambda. Such a name is
 * put together from the entries around it and from its parameters, as the demangler would write it. */
#include "runtime/debuginfo/shim/names.h"
#include "runtime/debuginfo/shim/demangle.h"
#include "runtime/debuginfo/shim/lines.h"
#include "runtime/debuginfo/shim/scopes.h"

#include <inttypes.h>
#include <stdio.h>

/* An inlined call refers to a definition, and that to a declaration. A corrupt file may go round in a circle.
 */
enum { MOST_REFERENCES = 8 };
/* For one name. Each level takes about a kilobyte of the stack of whichever thread asks. */
enum { DEEPEST_NESTING = 16, MOST_ENTRIES = 1024 };

typedef struct {
    arena *memory;
    ARRAY_OF(char) text;
    unsigned depth, entries;
    bool is_cpp;
} name_writer;

typedef struct {
    const char *name, *symbol;
    uint64_t line, file;
    dwarf_unit *file_unit;
    dwarf_language language;
} declared;

/* Each fact is from the nearest entry that has it. `entry` ends as the last of them. */
static declared follow_origins(dwarf_entry *entry)
{
    declared found = {.name = "", .symbol = ""};
    for (int i = 0; i < MOST_REFERENCES; i++) {
        found.name = *found.name ? found.name : entry_string(entry, AT_NAME);
        found.symbol = *found.symbol ? found.symbol : entry_string(entry, AT_LINKAGE_NAME);
        found.line = found.line ? found.line : entry_number(entry, AT_DECL_LINE);
        /* After link-time optimization, only the declaration's unit has the language of the source. */
        found.language = entry->unit->language ? entry->unit->language : found.language;
        if (!found.file_unit && entry_has(entry, AT_DECL_FILE)) {
            found.file = entry_number(entry, AT_DECL_FILE);
            found.file_unit = entry->unit;
        }
        dwarf_entry origin;
        if (!entry_follow(entry, AT_ORIGIN, &origin))
            break;
        *entry = origin;
    }
    return found;
}

/* ---- Writing a name ---- */

static void put_part(name_writer *self, const char *text, size_t size)
{
    ARRAY_RESERVE(self->memory, self->text, size + 1);
    memcpy(self->text.items + self->text.count, text, size);
    self->text.items[self->text.count += size] = '\0';
}

static void put(name_writer *self, const char *text)
{
    put_part(self, text, strlen(text));
}

static bool may_go_on(name_writer *self)
{
    return self->depth < DEEPEST_NESTING && self->entries++ < MOST_ENTRIES;
}

static void put_qualified(name_writer *self, const dwarf_entry *entry);
static void put_type_of(name_writer *self, const dwarf_entry *entry, bool is_parameter);

static const char *builtin_name(const char *name)
{
    static const char *const SPELLINGS[][2] = {{"short int", "short"},
                                               {"short unsigned int", "unsigned short"},
                                               {"long int", "long"},
                                               {"long unsigned int", "unsigned long"},
                                               {"long long int", "long long"},
                                               {"long long unsigned int", "unsigned long long"},
                                               {"__int128 unsigned", "unsigned __int128"}};
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++)
        if (strcmp(name, SPELLINGS[i][0]) == 0)
            return SPELLINGS[i][1];
    return name;
}

/* `this` is an artificial parameter, which points to a constant if the method is const. */
static bool points_to_constant(const dwarf_entry *parameter)
{
    dwarf_entry type = *parameter;
    for (int i = 0; i < MOST_REFERENCES && type.tag != TAG_POINTER_TYPE; i++)
        if (!entry_follow(&type, AT_TYPE, &type))
            return false;
    return entry_follow(&type, AT_TYPE, &type) && type.tag == TAG_CONST_TYPE;
}

/* Returns whether `this` is const. */
static bool put_parameter_list(name_writer *self, const dwarf_entry *owner)
{
    dwarf_entry child;
    bool is_const = false;
    self->depth++;
    for (bool more = entry_first_child(owner, &child); more && may_go_on(self);
         more = entry_to_sibling(&child)) {
        if (child.tag == TAG_GNU_FORMAL_PARAMETER_PACK)
            put_parameter_list(self, &child);
        if (child.tag != TAG_FORMAL_PARAMETER && child.tag != TAG_UNSPECIFIED_PARAMETERS)
            continue;
        if (entry_number(&child, AT_ARTIFICIAL)) {
            is_const |= points_to_constant(&child);
            continue;
        }
        put(self, self->text.items[self->text.count - 1] == '(' ? "" : ", ");
        if (child.tag == TAG_UNSPECIFIED_PARAMETERS)
            put(self, "...");
        else
            put_type_of(self, &child, true);
    }
    self->depth--;
    return is_const;
}

static void put_parameters(name_writer *self, const dwarf_entry *owner)
{
    put(self, "(");
    put(self, put_parameter_list(self, owner) ? ") const" : ")");
}

static const char *type_suffix(uint32_t tag)
{
    switch (tag) {
    case TAG_POINTER_TYPE:
        return "*";
    case TAG_REFERENCE_TYPE:
        return "&";
    case TAG_RVALUE_REFERENCE_TYPE:
        return "&&";
    case TAG_CONST_TYPE:
        return " const";
    case TAG_VOLATILE_TYPE:
        return " volatile";
    default:
        return "";
    }
}

/* A parameter's own `const` is no part of its function's type. */
static void put_type_of(name_writer *self, const dwarf_entry *entry, bool is_parameter)
{
    dwarf_entry type, target;
    if (!entry_follow(entry, AT_TYPE, &type) || !may_go_on(self))
        return put(self, entry_has(entry, AT_TYPE) ? "?" : "void");
    const char *suffix = type_suffix(type.tag);
    const bool has_target = entry_follow(&type, AT_TYPE, &target);
    /* A struct without a name goes by that of its typedef. */
    const bool is_alias =
        type.tag == TAG_TYPEDEF && !(has_target && !entry_has(&target, AT_NAME) && target.has_children);
    self->depth++;
    if (is_alias || type.tag == TAG_RESTRICT_TYPE || (is_parameter && suffix[0] == ' ')) {
        put_type_of(self, &type, is_parameter);
    } else if (*suffix && has_target && target.tag == TAG_SUBROUTINE_TYPE) {
        put_type_of(self, &target, false);
        put(self, type.tag == TAG_POINTER_TYPE ? " (*)" : " (&)");
        put_parameters(self, &target);
    } else if (*suffix) {
        put_type_of(self, &type, false);
        put(self, suffix);
    } else if (type.tag == TAG_BASE_TYPE) {
        put(self, builtin_name(entry_string(&type, AT_NAME)));
    } else {
        put_qualified(self, &type);
    }
    self->depth--;
}

/* The demangler numbers the lambdas of a function. DWARF does not, but says where each is. */
static void put_unnamed_type(name_writer *self, const dwarf_entry *type)
{
    dwarf_entry child;
    bool is_lambda = entry_first_child(type, &child);
    while (is_lambda && strncmp(entry_string(&child, AT_NAME), "operator()", strlen("operator()")) != 0)
        is_lambda = may_go_on(self) && entry_to_sibling(&child);
    const dwarf_entry *placed = is_lambda && !entry_has(type, AT_DECL_LINE) ? &child : type;
    char text[80];
    snprintf(text, sizeof text, "{%s at %" PRIu64 ":%" PRIu64 "}", is_lambda ? "lambda" : "unnamed type",
             entry_number(placed, AT_DECL_LINE), entry_number(placed, AT_DECL_COLUMN));
    put(self, text);
}

static void put_qualified(name_writer *self, const dwarf_entry *entry)
{
    dwarf_entry declaration = *entry, parent;
    const declared found = follow_origins(&declaration);
    const bool is_function = declaration.tag == TAG_SUBPROGRAM;
    const char *demangled = is_function && self->is_cpp ? demangle(found.symbol) : NULL;
    if (demangled || !may_go_on(self))
        return put(self, demangled ? demangled : "?");
    self->depth++;
    const bool has_parent = scopes_parent(&declaration, &parent);
    if (has_parent) {
        put_qualified(self, &parent);
        put(self, "::");
    }
    if (*found.name)
        put(self, found.name);
    else if (declaration.tag == TAG_NAMESPACE)
        put(self, "(anonymous namespace)");
    else
        put_unnamed_type(self, &declaration);
    /* An external function that has no symbol of its own has C's linkage. */
    if (is_function && self->is_cpp && scopes_have_parameters(declaration.unit) &&
        (has_parent || !entry_number(&declaration, AT_EXTERNAL) || strchr(found.name, '<')))
        put_parameters(self, &declaration);
    self->depth--;
}

/* ---- Choosing ---- */

/* The demangler tells the closures of Rust's older scheme apart only by their hashes. DWARF numbers them. */
static void put_rust_closure(name_writer *self, declared found)
{
    const char *demangled = found.name[0] == '{' ? demangle(found.symbol) : NULL;
    const char *last = demangled ? strrchr(demangled, ':') : NULL;
    if (!last || strncmp(found.symbol, "_ZN", 3) != 0 || !strchr(found.name, '}'))
        return;
    put_part(self, demangled, (size_t)(last - demangled) + 1);
    put_part(self, found.name, strcspn(found.name, "}") + 1);
}

/* The body of an OpenMP region is an artificial function inside the one that it came from. */
static void put_fortran(name_writer *self, const dwarf_entry *declaration)
{
    dwarf_entry source = *declaration, parent;
    while (entry_number(&source, AT_ARTIFICIAL) && scopes_parent(&source, &parent) &&
           parent.tag == TAG_SUBPROGRAM)
        source = parent;
    if (!entry_number(&source, AT_ARTIFICIAL))
        put_qualified(self, &source);
}

dwarf_frame names_declaration(const dwarf_entry *function, dwarf_language language)
{
    dwarf_entry declaration = *function;
    const declared found = follow_origins(&declaration);
    language = found.language ? found.language : language;
    const dwarf_file *file = function->unit->file;
    const char *path = found.file_unit ? lines_file(found.file_unit, found.file) : "";
    dwarf_frame frame = {*found.symbol ? found.symbol : found.name, path, (uint32_t)found.line,
                         .start_file = path, .start_line = (uint32_t)found.line};
    name_writer writer = {file->memory, .is_cpp = language == LANGUAGE_CPP};
    if (language == LANGUAGE_JULIA || !file->is_linked)
        frame.function = found.name;
    else if (writer.is_cpp && !*found.symbol && *found.name && !strstr(found.name, "._omp_fn"))
        put_qualified(&writer, &declaration);
    else if (language == LANGUAGE_RUST)
        put_rust_closure(&writer, found);
    else if (language == LANGUAGE_FORTRAN && *found.name)
        put_fortran(&writer, &declaration);
    if (writer.text.count) {
        frame.function = arena_copy(file->memory, writer.text.items, writer.text.count);
        frame.is_better_than_symbol = !writer.is_cpp;
    }
    arena_release(writer.text.items);
    return frame;
}
