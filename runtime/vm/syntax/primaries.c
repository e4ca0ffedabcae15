/* Atoms, and the calls, indices, fields and macro arguments that follow them. */
#include "runtime/vm/syntax/lexer.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/operator.h"
#include "runtime/vm/syntax/parser.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The symbol that the next token spells, or null. */
static Symbol *spelling(Parser *parser)
{
    const Token *token = parser_peek(parser);
    if (token->kind == TOKEN_NAME)
        return token->name;
    if (token->kind == TOKEN_OPERATOR && token->infix->role < OPERATOR_ASSIGN)
        return token_operator_name(token);
    if (token->kind == TOKEN_OPERATOR || (int)token->kind >= FIRST_KEYWORD)
        return symbol_new(token->start, token->end - token->start);
    return NULL;
}

Node *parse_any_name(Parser *parser)
{
    Token opening = *parser_peek(parser);
    bool parenthesized = parser_accept(parser, TOKEN_OPEN_PARENTHESIS);
    Symbol *name = spelling(parser);
    if (!name && !parenthesized)
        parser_expected(parser, "a name");
    Node *node = name ? parser_take_leaf(parser, NODE_NAME, name) : NULL;
    if (!node || (parenthesized && !parser_accept(parser, TOKEN_CLOSE_PARENTHESIS)))
        lexer_refuse(&parser->lexer, opening.start, "quoting of expressions (`:(...)`)");
    return node;
}

/* A symbol, or `:` itself. */
static Node *parse_colon(Parser *parser)
{
    Node *colon = parser_take_leaf(parser, NODE_NAME, parser->lexer.token.infix->name);
    const Token *next = parser_peek(parser);
    if (next->spaced || ((int)next->kind < FIRST_KEYWORD && parser_sees_closer(parser)))
        return colon;
    if (next->kind == TOKEN_TRUE || next->kind == TOKEN_FALSE)
        return parser_take_leaf(parser, NODE_CONSTANT, box_bool(next->kind == TOKEN_TRUE));
    if (next->kind != TOKEN_OPEN_PARENTHESIS && !spelling(parser))
        lexer_refuse(&parser->lexer, next->start - 1, "quoting of anything but a name");
    return node_at(colon, node_leaf(NODE_CONSTANT, parse_any_name(parser)->name));
}

/* ---- Macros ---- */

static Symbol *macro_symbol(const Symbol *name)
{
    return symbol_from(string_format("@%s", name->name)->bytes);
}

Node *parse_macro_name(Parser *parser)
{
    Token at = *parser_peek(parser);
    parser_advance(parser);
    if (parser_peek(parser)->spaced || !spelling(parser))
        parser_expected(parser, "the name of a macro");
    return parser_place(parser, &at, parser_take_leaf(parser, NODE_NAME, macro_symbol(spelling(parser))));
}

static void push_path(Parser *parser, Node *path)
{
    if (path->kind == NODE_FIELD)
        push_path(parser, path->children[0]);
    else if (path->kind != NODE_NAME)
        parser_expected(parser, "the name of a field");
    parser_push(parser, node_at(path, node_leaf(NODE_NAME, path->name)));
}

/* `@Module.name` means `Module.@name`. */
static void push_macro_name(Parser *parser)
{
    Node *name = parse_macro_name(parser);
    while (parser_sees_operator(parser, OPERATOR_DOT) && !parser_peek(parser)->spaced) {
        parser_push(parser, node_at(name, node_leaf(NODE_NAME, symbol_from(name->name->name + 1))));
        parser_advance(parser);
        name = node_at(name, node_leaf(NODE_NAME, macro_symbol(parse_any_name(parser)->name)));
    }
    parser_push(parser, name);
}

static void push_macro_arguments(Parser *parser)
{
    const Token *next = &parser->lexer.token;
    if ((next->kind == TOKEN_OPEN_PARENTHESIS && !next->spaced) || next->kind == TOKEN_OPEN_BRACE) {
        parse_list(parser, next->kind == TOKEN_OPEN_BRACE ? TOKEN_CLOSE_BRACE : TOKEN_CLOSE_PARENTHESIS);
        return;
    }
    unsigned outer = parser_set_mode(parser, (parser->mode & ~MODE_SKIP_NEWLINES) | MODE_SPACE_SEPARATES);
    bool takes_loop = parser_sees(parser, TOKEN_FOR);
    for (; takes_loop || !parser_sees_closer(parser); takes_loop = false)
        parser_push(parser, parse_statement(parser));
    parser->mode = outer;
}

static Node *parse_macro(Parser *parser, Node *qualifier)
{
    uint32_t mark = parser->stack.count;
    if (qualifier)
        push_path(parser, qualifier);
    push_macro_name(parser);
    parser_push(parser, parser_collect(parser, NODE_PATH, mark));
    parser->open_macros++;
    push_macro_arguments(parser);
    parser->open_macros--;
    return parser_collect(parser, NODE_MACRO, mark);
}

/* ---- Suffixes ---- */

static Node *parse_call(Parser *parser, Node *function)
{
    uint32_t mark = parser->stack.count;
    parser_push(parser, function);
    parse_list(parser, TOKEN_CLOSE_PARENTHESIS);
    if (parser_sees(parser, TOKEN_DO)) {
        Node *block = parse_do(parser);
        parser_push(parser, block);
        Node **arguments = parser->stack.items + mark + 1;
        for (uint32_t i = parser->stack.count - mark - 2; i > 0; i--)
            arguments[i] = arguments[i - 1];
        arguments[0] = block;
    }
    return parser_collect(parser, NODE_CALL, mark);
}

static Node *parse_index(Parser *parser, Node *collection)
{
    bool outer_used_end = parser->used_end;
    parser->used_end = false;
    Node *inside = parse_brackets(parser, MODE_INDEX);
    if (inside->kind != NODE_VECTOR) {
        parser->used_end |= outer_used_end;
        return node_at(collection, NODE(NODE_TYPED_ARRAY, collection, inside));
    }
    uint32_t mark = parser->stack.count;
    parser_push(parser, collection);
    nodes_append(&parser->stack, inside->children, inside->count);
    Node *index =
        node_flagged(parser_collect(parser, NODE_INDEX, mark), parser->used_end ? NODE_USES_END : 0);
    parser->used_end = outer_used_end;
    return index;
}

static Node *parse_curly(Parser *parser, Node *head)
{
    uint32_t mark = parser->stack.count;
    parser_push(parser, head);
    parse_list(parser, TOKEN_CLOSE_BRACE);
    return parser_collect(parser, NODE_CURLY, mark);
}

static Node *parse_field(Parser *parser, Node *object)
{
    Token dot = *parser_peek(parser);
    parser_advance(parser);
    if (dot.spaced)
        lexer_fail(&parser->lexer, dot.start, "no space may come before the `.` of a field");
    if (parser_sees(parser, TOKEN_OPEN_PARENTHESIS))
        return parse_call(parser, node_at(object, NODE(NODE_DOTTED, object)));
    if (parser_sees_operator(parser, OPERATOR_COLON))
        parser_advance(parser);
    if (parser_sees(parser, TOKEN_AT))
        return parse_macro(parser, object);
    parser_skip_newlines(parser);
    Node *field = node_at(object, NODE(NODE_FIELD, object));
    field->name = parse_any_name(parser)->name;
    return field;
}

static _Noreturn void refuse_string_macro(Parser *parser, const Node *name)
{
    const char *feature = node_is_name(name, "r")     ? "regular expressions"
                          : node_is_name(name, "big") ? "big numbers"
                                                      : "string macros";
    lexer_refuse(&parser->lexer, parser->lexer.source->text + name->offset,
                 string_format("%s (`%s\"...\"`)", feature, name->name->name)->bytes);
}

/* Null if no suffix follows. */
static Node *parse_suffix(Parser *parser, Node *node)
{
    const Token *token = parser_peek(parser);
    if (token->kind == TOKEN_OPERATOR)
        return token->infix->role == OPERATOR_DOT ? parse_field(parser, node) : NULL;
    if (token->spaced)
        return NULL;
    switch (token->kind) {
    case TOKEN_OPEN_PARENTHESIS:
        return node->kind == NODE_CONSTANT ? NULL : parse_call(parser, node);
    case TOKEN_OPEN_BRACKET:
        return parse_index(parser, node);
    case TOKEN_OPEN_BRACE:
        return parse_curly(parser, node);
    case TOKEN_APOSTROPHE:
        lexer_refuse(&parser->lexer, token->start, "the adjoint (`'`)");
    case TOKEN_OPEN_STRING:
        if (node->kind == NODE_NAME || node->kind == NODE_FIELD)
            refuse_string_macro(parser, node);
        return NULL;
    default:
        return NULL;
    }
}

Node *parse_suffixes(Parser *parser, Node *atom)
{
    uint32_t depth = parser->depth;
    for (Node *longer = NULL; (longer = parse_suffix(parser, atom)); atom = longer)
        parser_descend(parser);
    parser->depth = depth;
    return atom;
}

/* ---- Atoms ---- */

static Node *parse_atom(Parser *parser);

static Node *parse_escaped(Parser *parser)
{
    Token dollar = *parser_peek(parser);
    parser_descend(parser);
    parser_advance(parser);
    Node *value = parse_atom(parser);
    parser->depth--;
    return parser_place(parser, &dollar, NODE(NODE_ESCAPED, value));
}

static Node *parse_operator_atom(Parser *parser)
{
    const Token *token = parser_peek(parser);
    if (token->infix->role == OPERATOR_COLON)
        return parse_colon(parser);
    if (token->infix->role == OPERATOR_DOLLAR && parser->open_macros)
        return parse_escaped(parser);
    if (token->infix->role >= OPERATOR_ASSIGN)
        parser_expected(parser, "an expression");
    return parser_take_leaf(parser, NODE_NAME, token_operator_name(token));
}

static Node *parse_atom(Parser *parser)
{
    const Token *token = parser_peek(parser);
    switch (token->kind) {
    case TOKEN_NAME:
        return parser_take_leaf(parser, NODE_NAME, token->name);
    case TOKEN_NUMBER:
        return parser_take_leaf(parser, NODE_CONSTANT, number_value(&parser->lexer, false));
    case TOKEN_TRUE:
    case TOKEN_FALSE:
        return parser_take_leaf(parser, NODE_CONSTANT, box_bool(token->kind == TOKEN_TRUE));
    case TOKEN_OPEN_STRING:
        return parse_string(parser);
    case TOKEN_APOSTROPHE:
        return parse_character(parser);
    case TOKEN_OPEN_PARENTHESIS:
        return parse_parentheses(parser);
    case TOKEN_OPEN_BRACKET:
        return parse_brackets(parser, parser->mode & MODE_INDEX);
    case TOKEN_OPERATOR:
        return parse_operator_atom(parser);
    case TOKEN_AT:
        return parse_macro(parser, NULL);
    case TOKEN_BEGIN:
    case TOKEN_END:
        if (!(parser->mode & MODE_INDEX))
            break;
        parser->used_end = true;
        return parser_take_leaf(parser, token->kind == TOKEN_END ? NODE_LAST_INDEX : NODE_FIRST_INDEX, NULL);
    default:
        break;
    }
    parser_expected(parser, "an expression");
}

Node *parse_primary(Parser *parser)
{
    Node *form = parse_keyword_form(parser);
    return form ? form : parse_suffixes(parser, parse_atom(parser));
}
