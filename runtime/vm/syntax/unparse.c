/* Prints an expression back, for @show and @assert. Julia prints its tree and not the source, so the
 * spaces and parentheses here are its own. */
#include "runtime/vm/syntax/builder.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/operator.h"
#include "runtime/vm/syntax/syntax.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"
#include "runtime/vm/vm.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    Builder text;
    const char *file;
    int level; /* of indentation: each list that is open counts, as does each block */
    bool shortened;
} Printer;

/* An operation that binds no tighter than `around` is put in parentheses. */
static void print(Printer *printer, const Node *node, Precedence around);

static void add(Printer *printer, const char *string)
{
    builder_add(&printer->text, string);
}

static String *represent(Value value)
{
    return value == value_nothing ? string_from("nothing") : vm_call_base("repr", &value, 1);
}

static void print_indented(Printer *printer, const Node *node, Precedence around, int levels)
{
    printer->level += levels;
    print(printer, node, around);
    printer->level -= levels;
}

static void print_joined(Printer *printer, const Node *node, uint32_t first, const char *separator,
                         Precedence around)
{
    for (uint32_t i = first; i < node->count; i++) {
        bool keywords = node->children[i]->kind == NODE_KEYWORDS;
        add(printer, keywords ? "; " : i > first ? separator : "");
        print_indented(printer, node->children[i], around, !keywords);
    }
}

static void print_enclosed(Printer *printer, const Node *node, bool enclosed)
{
    add(printer, enclosed ? "(" : "");
    print(printer, node, PRECEDENCE_NONE);
    add(printer, enclosed ? ")" : "");
}

/* What is called, indexed or has its field read. */
static void print_head(Printer *printer, const Node *node)
{
    print_enclosed(printer, node,
                   node->kind != NODE_NAME && node->kind != NODE_FIELD && node->kind != NODE_CURLY &&
                       node->kind != NODE_DOTTED);
}

/* The children before `first` are a head. */
static void print_list(Printer *printer, const Node *node, uint32_t first, const char *open,
                       const char *close)
{
    if (first > 0)
        print_head(printer, node->children[0]);
    add(printer, open);
    print_joined(printer, node, first, ", ", PRECEDENCE_NONE);
    add(printer, close);
}

/* `+(a, b)` is printed as `a + b`. */
static bool is_operation(const Node *call)
{
    const Node *function = call->children[0];
    const Operator *infix = function->kind == NODE_NAME ? operator_named(function->name) : NULL;
    return (call->flags & NODE_OPERATOR) || (infix && infix->precedence != PRECEDENCE_NONE &&
                                             call->count == 3 && !node_has_child(call, NODE_SPLAT));
}

static Precedence precedence_of(const Node *function)
{
    return operator_named(function->name)->precedence;
}

static bool is_coefficient(const Node *call)
{
    const Node *number = call->children[1], *name = call->children[2];
    return node_is_infix(call, "*") && name->kind == NODE_NAME && !strchr("eEf", name->name->name[0]) &&
           (node_is_constant(number, type_int64) || node_is_constant(number, type_float64) ||
            node_is_constant(number, type_float32));
}

static void print_operation(Printer *printer, const Node *call)
{
    const char *name = call->children[0]->name->name;
    const Node *operand = call->children[1];
    if (call->count == 2) {
        bool bare = *name != '.' && (operand->kind == NODE_NAME || operand->kind == NODE_CONSTANT);
        add(printer, *name == '.' ? string_format("(%s)", name)->bytes : name);
        add(printer, bare ? "" : "(");
        print_indented(printer, operand, *name == '!' ? PRECEDENCE_NONE : PRECEDENCE_SHIFT, 1);
        add(printer, bare ? "" : ")");
        return;
    }
    if (*name == '^' && operand->kind == NODE_CONSTANT && represent(operand->value)->bytes[0] == '-') {
        print_enclosed(printer, operand, true);
        add(printer, " ^ ");
        print(printer, call->children[2], PRECEDENCE_POWER);
        return;
    }
    const char *separator = *name == ':'           ? name
                            : is_coefficient(call) ? ""
                                                   : string_format(" %s ", name)->bytes;
    print_joined(printer, call, 1, separator, precedence_of(call->children[0]));
}

/* Each step but the last is bracketed, except within a run of `+` or of `*`, which is one call. */
static bool closes_group(const Node *chain, uint32_t operand)
{
    return chain->kind == NODE_CHAIN && operand + 1 < chain->count &&
           !(chain->children[operand + 1]->flags & NODE_JOINS);
}

static void print_chain(Printer *printer, const Node *chain)
{
    Precedence precedence = precedence_of(chain->children[1]);
    int levels = 1;
    for (uint32_t i = 2; i < chain->count; i += 2) {
        add(printer, closes_group(chain, i) ? "(" : "");
        levels += closes_group(chain, i);
    }
    print_indented(printer, chain->children[0], precedence, levels);
    for (uint32_t i = 2; i < chain->count; i += 2) {
        add(printer, string_format(" %s ", chain->children[i - 1]->name->name)->bytes);
        print_indented(printer, chain->children[i], precedence, levels);
        add(printer, closes_group(chain, i) ? ")" : "");
        levels -= closes_group(chain, i);
    }
}

/* These group to the right. */
static void print_logical(Printer *printer, const Node *node, const char *separator, Precedence precedence)
{
    for (uint32_t i = 0; i < node->count; i++) {
        add(printer, i == 0 ? "" : separator);
        add(printer, i > 0 && i + 1 < node->count ? "(" : "");
        print_indented(printer, node->children[i], precedence, (int)i + (i + 1 < node->count));
    }
    for (uint32_t i = 2; i < node->count; i++)
        add(printer, ")");
}

static void print_string(Printer *printer, const Node *node)
{
    add(printer, "\"");
    for (uint32_t i = 0; i < node->count; i++) {
        if (node_is_constant(node->children[i], type_string)) {
            const String *quoted = represent(node->children[i]->value);
            builder_add_bytes(&printer->text, quoted->bytes + 1, quoted->length - 2);
        } else {
            add(printer, "$(");
            print(printer, node->children[i], PRECEDENCE_NONE);
            add(printer, ")");
        }
    }
    add(printer, "\"");
}

static void print_ranges(Printer *printer, const Node *ranges)
{
    for (uint32_t i = 0; i < ranges->count; i++) {
        const Node *part = ranges->children[i];
        add(printer, part->kind == NODE_FILTER ? " if " : i > 0 ? ", " : "for ");
        print_indented(printer, part->kind == NODE_FILTER ? part->children[0] : part, PRECEDENCE_NONE, 1);
    }
}

static void print_between(Printer *printer, const char *open, const Node *node, const char *separator,
                          const char *close)
{
    add(printer, open);
    print_joined(printer, node, 0, separator, PRECEDENCE_NONE);
    add(printer, close);
}

static void print_generator(Printer *printer, const char *open, const Node *generator, const char *close)
{
    for (uint32_t i = 0; i < generator->count; i++) {
        add(printer, i == 0 ? open : " ");
        print(printer, generator->children[i], PRECEDENCE_NONE);
    }
    add(printer, close);
}

static void print_matrix(Printer *printer, const Node *matrix)
{
    for (uint32_t i = 0; i < matrix->count; i++)
        print_between(printer, i == 0 ? "[" : "; ", matrix->children[i], " ", "");
    add(printer, matrix->count == 1 && matrix->children[0]->count == 1 ? ";]" : "]");
}

static void start_line(Printer *printer, int levels, const char *text)
{
    add(printer, string_format("\n%*s%s", 4 * (printer->level + levels), "", text)->bytes);
}

static void print_on_new_line(Printer *printer, const Node *node, int levels)
{
    start_line(printer, levels, "");
    print_indented(printer, node, PRECEDENCE_NONE, levels);
}

static void print_lambda(Printer *printer, const Node *lambda)
{
    print_indented(printer, lambda->children[0], PRECEDENCE_NONE, 1);
    add(printer, "->begin");
    start_line(printer, 2, string_format("#= %s:%u =#", printer->file, lambda->line)->bytes);
    print_on_new_line(printer, lambda->children[1], 2);
    start_line(printer, 1, "end");
}

static void print_conditional(Printer *printer, const Node *conditional)
{
    add(printer, "if ");
    print_indented(printer, conditional->children[0], PRECEDENCE_NONE, 1);
    print_on_new_line(printer, conditional->children[1], 1);
    start_line(printer, 0, "else");
    print_on_new_line(printer, conditional->children[2], 1);
    start_line(printer, 0, "end");
}

/* Julia prints `->` and `?:` as blocks. Those that are written as blocks are left out. */
static void print_with_block(Printer *printer, const Node *node)
{
    if (!(node->flags & NODE_OPERATOR)) {
        printer->shortened = true;
        add(printer, "...");
    } else if (node->kind == NODE_LAMBDA) {
        print_lambda(printer, node);
    } else {
        print_conditional(printer, node);
    }
}

static void print_bare(Printer *printer, const Node *node)
{
    switch (node->kind) {
    case NODE_CONSTANT:
        add(printer, represent(node->value)->bytes);
        break;
    case NODE_NAME:
        add(printer, node->name->name);
        break;
    case NODE_FIRST_INDEX:
    case NODE_LAST_INDEX:
        add(printer, node->kind == NODE_LAST_INDEX ? "end" : "begin");
        break;
    case NODE_CALL:
        if (is_operation(node))
            print_operation(printer, node);
        else
            print_list(printer, node, 1, "(", ")");
        break;
    case NODE_CHAIN:
    case NODE_COMPARISON:
        print_chain(printer, node);
        break;
    case NODE_AND:
        print_logical(printer, node, " && ", PRECEDENCE_AND);
        break;
    case NODE_OR:
        print_logical(printer, node, " || ", PRECEDENCE_OR);
        break;
    case NODE_ASSIGN:
        print_joined(printer, node, 0, " = ", PRECEDENCE_ASSIGNMENT);
        break;
    case NODE_UPDATE:
        print(printer, node->children[0], PRECEDENCE_ASSIGNMENT);
        add(printer, node_is_name(node->children[1], ".=")
                         ? " .= "
                         : string_format(" %s= ", node->children[1]->name->name)->bytes);
        print(printer, node->children[2], PRECEDENCE_ASSIGNMENT);
        break;
    case NODE_STRING:
        print_string(printer, node);
        break;
    case NODE_TUPLE:
        print_list(printer, node, 0, "(",
                   node->count == 1 && !node_has_child(node, NODE_KEYWORDS) ? ",)" : ")");
        break;
    case NODE_KEYWORDS:
        print_list(printer, node, 0, "", "");
        break;
    case NODE_VECTOR:
        print_list(printer, node, 0, "[", "]");
        break;
    case NODE_INDEX:
        print_list(printer, node, 1, "[", "]");
        break;
    case NODE_CURLY:
        print_list(printer, node, 1, "{", "}");
        break;
    case NODE_SPLAT:
        print(printer, node->children[0], PRECEDENCE_RANGE - 1);
        add(printer, "...");
        break;
    case NODE_FIELD:
        print_head(printer, node->children[0]);
        add(printer, ".");
        add(printer, node->name->name);
        break;
    case NODE_DOTTED:
        print_head(printer, node->children[0]);
        add(printer, ".");
        break;
    case NODE_ANNOTATION:
        print_joined(printer, node, 0, "::", PRECEDENCE_ANNOTATION);
        break;
    case NODE_UPPER_BOUND:
        print_between(printer, "<:", node, "", "");
        break;
    case NODE_MATRIX:
        print_matrix(printer, node);
        break;
    case NODE_TYPED_ARRAY:
        print_between(printer, "", node, "", "");
        break;
    case NODE_COMPREHENSION:
        print_generator(printer, "[", node->children[0], "]");
        break;
    case NODE_GENERATOR:
        print_generator(printer, "(", node, ")");
        break;
    case NODE_RANGES:
        print_ranges(printer, node);
        break;
    default:
        print_with_block(printer, node);
    }
}

static bool needs_parentheses(const Node *node, Precedence around)
{
    switch (node->kind) {
    case NODE_CALL:
        if (!is_operation(node))
            return false;
        return node->count == 2 ? around >= PRECEDENCE_POWER && !node_is_dotted_name(node->children[0])
                                : around >= precedence_of(node->children[0]);
    case NODE_CHAIN:
    case NODE_COMPARISON:
        return around >= precedence_of(node->children[1]);
    case NODE_LAMBDA:
        return true;
    case NODE_AND:
        return around >= PRECEDENCE_AND;
    case NODE_OR:
        return around >= PRECEDENCE_OR;
    case NODE_ASSIGN:
    case NODE_UPDATE:
        return around >= PRECEDENCE_ASSIGNMENT;
    default:
        return false;
    }
}

static void print(Printer *printer, const Node *node, Precedence around)
{
    thread_check_stack();
    bool enclosed = needs_parentheses(node, around);
    add(printer, enclosed ? "(" : "");
    print_bare(printer, node);
    add(printer, enclosed ? ")" : "");
}

String *syntax_unparse(const Node *node, const char *file, bool *exact)
{
    Printer printer = {.file = file};
    print(&printer, node, PRECEDENCE_NONE);
    *exact = !printer.shortened;
    return builder_string(&printer.text);
}
