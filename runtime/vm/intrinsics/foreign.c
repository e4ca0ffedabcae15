#include "runtime/vm/intrinsics/foreign.h"

#include "runtime/vm/intrinsic.h"
#include "runtime/vm/services/services.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/type.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
    Value name, library;
    void *address;
} KnownSymbol;

static Table known_symbols;

uint64_t foreign_call(ForeignCall *call)
{
    if (!call->function)
        error_raise_undefined_reference();
    thread_call_foreign(foreign_make_call, call);
    return call->result;
}

static void prepare(ForeignCall *call, const Value *arguments, size_t count)
{
    const Type *declared = arguments[2];
    size_t integers = 0, floats = 0;
    call->returns_float = type_is_float(arguments[0]);
    for (size_t i = 3; i < count; i++) {
        Value value = arguments[i];
        bool as_object = i - 3 < declared->count && declared->parameters[i - 3] == type_any;
        bool is_float = !as_object && type_is_float(type_of(value));
        if (!as_object && !type_is_primitive(type_of(value)))
            error_raise_message("ArgumentError", "ccall cannot pass a %s", type_text(type_of(value))->bytes);
        if (is_float ? floats == FOREIGN_FLOAT_LIMIT : integers == FOREIGN_INTEGER_LIMIT)
            error_raise_message("ArgumentError", "ccall takes at most %d integers or pointers and %d floats",
                                FOREIGN_INTEGER_LIMIT, FOREIGN_FLOAT_LIMIT);
        call->float_positions |= (uint64_t)is_float << (i - 3);
        if (is_float)
            memcpy(&call->floats[floats++], payload_of(value), sizeof(double));
        else
            call->integers[integers++] = as_object ? (uintptr_t)value : (uint64_t)unbox_int(value);
    }
}

static Value result_of(Type *type, uint64_t bits)
{
    if (type_is_primitive(type))
        return box_bits(type, bits);
    return type == type_nothing ? value_nothing : (Value)(uintptr_t)bits;
}

DEFINE_INTRINSIC(call_foreign)
{
    Type *result = arguments[0];
    if (!is_type(result) || (!type_is_primitive(result) && result != type_nothing))
        error_raise_message("ArgumentError", "ccall can return only a number, a pointer or Cvoid");
    if (type_of(arguments[1])->family->form != FORM_POINTER)
        error_raise_type("ccall", type_pointer, arguments[1]);
    ForeignCall call = {.function = (ServiceFunction)(uintptr_t)bits_of(arguments[1])};
    prepare(&call, arguments, count);
    return result_of(result, foreign_call(&call));
}

DEFINE_INTRINSIC(call_service)
{
    ForeignCall call = {.function = service_find(((Symbol *)arguments[1])->name)->function};
    prepare(&call, arguments, count);
    foreign_make_call(&call);
    return result_of(arguments[0], call.result);
}

static const char *text_of(Value name)
{
    if (type_of(name) != type_symbol && type_of(name) != type_string)
        error_raise_type("ccall", type_symbol, name);
    return ((String *)name)->bytes;
}

/* A library may be named without its ending, which may have a version. */
static void *open_library(const char *name)
{
    void *library = library_load(name, RTLD_LAZY);
    if (library)
        return library;
    const String *failure = string_from(dlerror());
    for (int version = -1; !library && version < 10; version++)
        library = library_load(
            string_format(version < 0 ? "%s" LIBRARY_ENDING : "%s" LIBRARY_ENDING ".%d", name, version)
                ->bytes,
            RTLD_LAZY);
    if (!library)
        error_raise_message("ErrorException", "could not load library \"%s\"\n%s", name, failure->bytes);
    return library;
}

static bool is_known_as(const void *item, const void *key)
{
    const KnownSymbol *a = item, *b = key;
    return values_identical(a->name, b->name) && values_identical(a->library, b->library);
}

DEFINE_INTRINSIC(c_symbol)
{
    KnownSymbol wanted = {arguments[0], arguments[1], NULL};
    uint64_t hash = value_identity_hash(wanted.name);
    const KnownSymbol *known = table_find(&known_symbols, hash, is_known_as, &wanted);
    if (known)
        return box_bits(type_byte_pointer, (uintptr_t)known->address);
    void *library = wanted.library == value_nothing ? RTLD_DEFAULT : open_library(text_of(wanted.library));
    wanted.address = dlsym(library, text_of(wanted.name));
    if (!wanted.address)
        error_raise_message("ErrorException", "could not load symbol \"%s\"", text_of(wanted.name));
    runtime_lock();
    table_add(&known_symbols, hash, heap_copy(&wanted, sizeof wanted));
    runtime_unlock();
    return box_bits(type_byte_pointer, (uintptr_t)wanted.address);
}
