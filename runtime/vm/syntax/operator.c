#include "runtime/vm/syntax/operator.h"

#include "runtime/vm/value.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

#define ENTRY(spelling, level, part, function)                                                               \
    {                                                                                                        \
        .text = (spelling), .precedence = PRECEDENCE_##level, .role = OPERATOR_##part, .meaning = (function) \
    }
#define SYNTAX(spelling, level, part) ENTRY(spelling, level, part, NULL)
#define INFIX(spelling, level) ENTRY(spelling, level, INFIX, NULL)
#define COMPARISON(spelling) INFIX(spelling, COMPARISON)
#define UPDATE(function) ENTRY(function "=", ASSIGNMENT, UPDATE, function)
#define REFUSED(spelling, feature) ENTRY(spelling, NONE, REFUSED, feature)

/* clang-format off */
static Operator operators[] = {
    SYNTAX("=", ASSIGNMENT, ASSIGN), ENTRY("−=", ASSIGNMENT, UPDATE, "-"),
    UPDATE("+"), UPDATE("-"), UPDATE("*"), UPDATE("/"), UPDATE("÷"), UPDATE("%"), UPDATE("^"), UPDATE("&"),
    UPDATE("|"), UPDATE("⊻"), UPDATE("<<"), UPDATE(">>"), UPDATE(">>>"),
    INFIX("=>", PAIR), SYNTAX("?", CONDITIONAL, QUESTION), SYNTAX("||", OR, LOGICAL), SYNTAX("&&", AND, LOGICAL),
    COMPARISON("<"), COMPARISON(">"), COMPARISON("<="), COMPARISON(">="), COMPARISON("=="), COMPARISON("!="),
    COMPARISON("==="), COMPARISON("!=="), COMPARISON("≤"), COMPARISON("≥"), COMPARISON("≠"), COMPARISON("≡"),
    COMPARISON("≢"), COMPARISON("≈"), COMPARISON("≉"), COMPARISON("∈"), COMPARISON("∉"), COMPARISON("∋"),
    COMPARISON("∌"), COMPARISON("⊆"), COMPARISON("⊈"), COMPARISON("⊊"), COMPARISON("⊂"), COMPARISON("⊇"),
    COMPARISON("⊉"), COMPARISON("⊋"), COMPARISON("⊃"), COMPARISON("≺"), COMPARISON("≻"), COMPARISON("in"),
    COMPARISON("isa"), SYNTAX("<:", COMPARISON, SUBTYPE), SYNTAX(">:", COMPARISON, SUPERTYPE),
    INFIX("|>", PIPE), SYNTAX(":", RANGE, COLON), SYNTAX("...", RANGE, SPLAT),
    SYNTAX("+", SUM, PREFIX), SYNTAX("-", SUM, PREFIX), ENTRY("−", SUM, PREFIX, "-"), INFIX("|", SUM),
    INFIX("⊻", SUM), INFIX("∪", SUM), INFIX("⊕", SUM), INFIX("⊖", SUM), INFIX("∨", SUM),
    INFIX("*", PRODUCT), INFIX("/", PRODUCT), INFIX("÷", PRODUCT), INFIX("%", PRODUCT), INFIX("&", PRODUCT),
    INFIX("∘", PRODUCT), INFIX("∩", PRODUCT), INFIX("×", PRODUCT), INFIX("⋅", PRODUCT), INFIX("⊗", PRODUCT),
    INFIX("\\", PRODUCT), INFIX("⊙", PRODUCT), INFIX("∧", PRODUCT), ENTRY("·", PRODUCT, INFIX, "⋅"),
    INFIX("<<", SHIFT), INFIX(">>", SHIFT), INFIX(">>>", SHIFT), INFIX("^", POWER),
    SYNTAX("!", NONE, PREFIX), SYNTAX("~", NONE, PREFIX), SYNTAX("√", NONE, PREFIX), SYNTAX("∛", NONE, PREFIX),
    SYNTAX("::", ANNOTATION, ANNOTATE), SYNTAX("->", NONE, ARROW), SYNTAX(".", NONE, DOT),
    REFUSED("//", "rational numbers (`//`)"),
    SYNTAX("$", NONE, DOLLAR), REFUSED("`", "command literals"),
    REFUSED("..", "the operator `..`"), REFUSED("++", "the operator `++`"), REFUSED("--", "the operator `--`"),
    REFUSED("<|", "the operator `<|`"), REFUSED(":=", "the operator `:=`"),
};
/* clang-format on */

static const Operator *by_first_byte[UCHAR_MAX + 1];

static void index_operators(void)
{
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        Operator *entry = &operators[i];
        entry->length = strlen(entry->text);
        entry->name =
            symbol_from(entry->meaning && entry->role != OPERATOR_REFUSED ? entry->meaning : entry->text);
        entry->dotted_name = symbol_from(string_format(".%s", entry->name->name)->bytes);
        const Operator **link = &by_first_byte[(unsigned char)entry->text[0]];
        while (*link && (*link)->length > entry->length)
            link = &operators[*link - operators].next;
        entry->next = *link;
        *link = entry;
    }
}

const Operator *operator_at(const char *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_operators);
    for (const Operator *entry = by_first_byte[(unsigned char)*text]; entry; entry = entry->next) {
        size_t same = 1;
        while (same < entry->length && text[same] == entry->text[same])
            same++;
        if (same == entry->length)
            return entry;
    }
    return NULL;
}

const Operator *operator_named(const Symbol *name)
{
    const size_t dots = name->name[0] == '.' && name->length > 1;
    const Operator *found = operator_at(name->name + dots);
    return found && found->length + dots == (size_t)name->length ? found : NULL;
}
