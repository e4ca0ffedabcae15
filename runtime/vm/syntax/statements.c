/* Blocks, and the constructs that start with a keyword. */
#include "runtime/vm/syntax/lexer.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/operator.h"
#include "runtime/vm/syntax/parser.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static bool sees_separator(Parser *parser)
{
    return parser_sees(parser, TOKEN_NEWLINE) || parser_sees(parser, TOKEN_SEMICOLON);
}

static void skip_separators(Parser *parser)
{
    for (; sees_separator(parser); parser_advance(parser))
        parser->ends_in_semicolon |= parser_sees(parser, TOKEN_SEMICOLON);
}

/* A docstring is dropped, and so is a bare name or signature that it describes. */
static Node *parse_documented(Parser *parser)
{
    Node *first = parse_statement(parser);
    if (first->kind != NODE_STRING && !node_is_constant(first, type_string))
        return first;
    parser_accept(parser, TOKEN_NEWLINE);
    if (parser_sees_closer(parser) || !parser_peek(parser)->spaced)
        return first;
    Node *subject = parse_statement(parser);
    if (subject->kind == NODE_NAME || node_is_signature(subject))
        return node_at(subject, node_leaf(NODE_CONSTANT, value_nothing));
    return subject;
}

static Node *parse_statements(Parser *parser, Node *(*parse_one)(Parser *))
{
    uint32_t mark = parser->stack.count;
    for (skip_separators(parser); !parser_sees_closer(parser); skip_separators(parser)) {
        parser_push(parser, node_flagged(parse_one(parser), NODE_STARTS_LINE));
        parser->ends_in_semicolon = false;
        if (!parser_sees_closer(parser))
            parser_expected(parser, "the end of the statement");
    }
    return parser_collect(parser, NODE_BLOCK, mark);
}

Node *parse_block(Parser *parser)
{
    return parse_statements(parser, parse_statement);
}

Node *parse_top_level(Parser *parser)
{
    Node *program = parse_statements(parser, parse_documented);
    if (!parser_sees(parser, TOKEN_END_OF_INPUT))
        parser_expected(parser, "a statement");
    return program;
}

static Node *absent(void)
{
    return node_leaf(NODE_ABSENT, NULL);
}

/* ---- Constructs that `end` closes. Each starts after its keyword, and stops before the `end`. ---- */

static Node *parse_condition(Parser *parser)
{
    if (parser_sees(parser, TOKEN_NEWLINE))
        parser_expected(parser, "a condition");
    return node_flagged(parse_operation(parser, PRECEDENCE_CONDITIONAL), NODE_STARTS_LINE);
}

static Node *parse_if(Parser *parser)
{
    uint32_t mark = parser->stack.count;
    do {
        parser_push(parser, parse_condition(parser));
        parser_push(parser, parse_block(parser));
    } while (parser_accept(parser, TOKEN_ELSEIF));
    if (parser_accept(parser, TOKEN_ELSE)) {
        if (parser_sees(parser, TOKEN_IF))
            lexer_fail(&parser->lexer, parser->lexer.token.start, "write `elseif`, not `else if`");
        parser_push(parser, parse_block(parser));
    }
    return parser_collect(parser, NODE_IF, mark);
}

static Node *parse_while(Parser *parser)
{
    Node *condition = parse_condition(parser);
    return NODE(NODE_WHILE, condition, parse_block(parser));
}

static Node *parse_for(Parser *parser)
{
    Node *ranges = parse_ranges(parser, true);
    return NODE(NODE_FOR, ranges, parse_block(parser));
}

/* The comma-separated list that ends the line of a `let` or a `do`. */
static Node *parse_heading(Parser *parser, NodeKind kind, Precedence loosest)
{
    uint32_t mark = parser->stack.count;
    for (bool more = !parser_sees_closer(parser); more; more = parser_accept(parser, TOKEN_COMMA)) {
        parser_skip_newlines(parser);
        parser_push(parser, loosest == PRECEDENCE_ASSIGNMENT ? parse_expression(parser)
                                                             : parse_operation(parser, loosest));
    }
    return parser_collect(parser, kind, mark);
}

static Node *parse_let(Parser *parser)
{
    Node *bindings = parse_heading(parser, NODE_BLOCK, PRECEDENCE_ASSIGNMENT);
    if (!parser_sees_closer(parser))
        parser_expected(parser, "`;` or a new line after the bindings of `let`");
    return NODE(NODE_LET, bindings, parse_block(parser));
}

static Node *parse_do_block(Parser *parser)
{
    Node *parameters = parse_heading(parser, NODE_TUPLE, PRECEDENCE_RANGE);
    return NODE(NODE_LAMBDA, parameters, parse_block(parser));
}

static Node *parse_try(Parser *parser)
{
    Node *body = parse_block(parser);
    Node *variable = absent(), *handler = absent(), *otherwise = absent(), *cleanup = absent();
    if (parser_accept(parser, TOKEN_CATCH)) {
        if (!parser_sees_closer(parser))
            variable = parse_expression(parser);
        if (variable->kind != NODE_NAME && variable->kind != NODE_ABSENT)
            lexer_fail(&parser->lexer, parser->lexer.source->text + variable->offset,
                       "expected a name, `;` or a new line after `catch`");
        handler = parse_block(parser);
        if (parser_accept(parser, TOKEN_ELSE))
            otherwise = parse_block(parser);
    }
    if (parser_accept(parser, TOKEN_FINALLY))
        cleanup = parse_block(parser);
    if (handler->kind == NODE_ABSENT && cleanup->kind == NODE_ABSENT)
        parser_expected(parser, "`catch` or `finally`");
    return NODE(NODE_TRY, body, variable, handler, otherwise, cleanup);
}

static Node *parse_function(Parser *parser)
{
    Node *signature = parse_primary(parser);
    bool named = signature->kind == NODE_CALL;
    bool is_operator = signature->kind == NODE_NAME && operator_named(signature->name);
    if (is_operator ||
        (!named && signature->kind != NODE_TUPLE && !(signature->flags & NODE_PARENTHESIZED))) {
        skip_separators(parser);
        return NODE(NODE_FUNCTION, signature);
    }
    if (!named && signature->kind != NODE_TUPLE && signature->kind != NODE_BLOCK)
        signature = node_at(signature, NODE(NODE_TUPLE, signature));
    if (parser_sees_operator(parser, OPERATOR_ANNOTATE)) {
        parser_advance(parser);
        signature = node_at(signature, NODE(NODE_ANNOTATION, signature, parse_primary(parser)));
    }
    signature = parse_where_clauses(parser, signature);
    Node *deferred = named ? parse_deferred(parser, false) : NULL;
    return NODE(named ? NODE_FUNCTION : NODE_LAMBDA, signature, deferred ? deferred : parse_block(parser));
}

static Node *parse_struct(Parser *parser)
{
    Node *head = parse_operation(parser, PRECEDENCE_COMPARISON);
    return NODE(NODE_STRUCT, head, parse_block(parser));
}

static Node *parse_mutable_struct(Parser *parser)
{
    parser_advance(parser);
    return node_flagged(parse_struct(parser), NODE_MUTABLE);
}

static Node *parse_abstract_type(Parser *parser)
{
    parser_advance(parser);
    Node *head = parse_operation(parser, PRECEDENCE_COMPARISON);
    skip_separators(parser);
    return NODE(NODE_ABSTRACT, head);
}

static Node *parse_module(Parser *parser)
{
    if (!parser_sees(parser, TOKEN_NAME))
        parser_expected(parser, "the name of a module");
    Node *name = parser_take_leaf(parser, NODE_NAME, parser->lexer.token.name);
    return NODE(NODE_MODULE, name, parse_statements(parser, parse_documented));
}

static Node *parse_closed(Parser *parser, Node *(*parse_inside)(Parser *))
{
    Token opening = *parser_peek(parser);
    unsigned outer = parser_set_mode(parser, MODE_STATEMENT);
    parser_descend(parser);
    parser_advance(parser);
    parser->open_blocks++;
    Node *node = parse_inside(parser);
    parser->open_blocks--;
    parser_close(parser, TOKEN_END, &opening);
    parser->depth--;
    parser->mode = outer;
    return parser_place(parser, &opening, node);
}

Node *parse_do(Parser *parser)
{
    return parse_closed(parser, parse_do_block);
}

/* ---- Constructs without an `end`. Each starts after its keyword. ---- */

static Node *parse_return(Parser *parser)
{
    bool bare = parser->lexer.token.kind == TOKEN_NEWLINE || parser_sees_closer(parser) ||
                ((parser->mode & MODE_NO_RANGE) && parser_sees_operator(parser, OPERATOR_COLON) &&
                 *parser->lexer.token.end == ' ');
    return NODE(NODE_RETURN, bare ? node_leaf(NODE_CONSTANT, value_nothing) : parse_statement(parser));
}

static Node *parse_const(Parser *parser)
{
    return NODE(NODE_CONST, parse_statement(parser));
}

static Node *parse_global(Parser *parser)
{
    return NODE(NODE_GLOBAL, parse_statement(parser));
}

static Node *parse_local(Parser *parser)
{
    return NODE(NODE_LOCAL, parse_statement(parser));
}

static Node *parse_imported_name(Parser *parser)
{
    Node *name = parser_sees(parser, TOKEN_AT) ? parse_macro_name(parser) : parse_any_name(parser);
    if (parser_sees_word(parser, "as"))
        lexer_refuse(&parser->lexer, parser->lexer.token.start, "renaming an import with `as`");
    return name;
}

static void push_imported_names(Parser *parser)
{
    do {
        parser_skip_newlines(parser);
        parser_push(parser, parse_imported_name(parser));
    } while (parser_accept(parser, TOKEN_COMMA));
}

/* The path of `..Name` starts with a name `.` for each dot. In `Base.+` the dot is part of the next token. */
static Node *parse_path(Parser *parser)
{
    uint32_t mark = parser->stack.count;
    for (const Token *token; (token = parser_peek(parser))->kind == TOKEN_OPERATOR && *token->start == '.';
         parser_advance(parser))
        for (const char *dot = token->start; dot < token->end && *dot == '.'; dot++)
            parser_push(parser, parser_place(parser, token, node_leaf(NODE_NAME, symbol_from("."))));
    parser_push(parser, parse_imported_name(parser));
    while (parser_sees_operator(parser, OPERATOR_DOT)) {
        parser_advance(parser);
        if (parser_sees_operator(parser, OPERATOR_COLON))
            parser_advance(parser);
        parser_push(parser, parse_imported_name(parser));
    }
    if (parser_peek(parser)->dotted)
        parser_push(parser, parser_take_leaf(parser, NODE_NAME, parser->lexer.token.infix->name));
    return parser_collect(parser, NODE_PATH, mark);
}

static Node *parse_imports(Parser *parser, NodeKind kind)
{
    uint32_t first = parser->stack.count;
    do {
        parser_skip_newlines(parser);
        uint32_t mark = parser->stack.count;
        parser_push(parser, parse_path(parser));
        if (mark == first && parser_sees_operator(parser, OPERATOR_COLON)) {
            parser_advance(parser);
            push_imported_names(parser);
        }
        parser_push(parser, parser_collect(parser, kind, mark));
    } while (parser_accept(parser, TOKEN_COMMA));
    return parser_collect(parser, NODE_BLOCK, first);
}

static Node *parse_using(Parser *parser)
{
    return parse_imports(parser, NODE_USING);
}

static Node *parse_import(Parser *parser)
{
    return parse_imports(parser, NODE_IMPORT);
}

static Node *parse_export(Parser *parser)
{
    uint32_t mark = parser->stack.count;
    push_imported_names(parser);
    return parser_collect(parser, NODE_EXPORT, mark);
}

static Node *parse_open(Parser *parser, Node *(*parse_rest)(Parser *))
{
    Token keyword = *parser_peek(parser);
    unsigned outer = parser_set_mode(parser, parser->mode & ~MODE_SPACE_SEPARATES);
    parser_advance(parser);
    Node *node = parse_rest(parser);
    parser->mode = outer;
    return parser_place(parser, &keyword, node);
}

/* ---- Choosing the construct ---- */

/* `mutable`, `abstract` and `primitive` are keywords only before one particular word. */
static bool sees_words(Parser *parser, const char *first, const char *second)
{
    const char *after = parser->lexer.at;
    if (*after != ' ' && *after != '\t')
        return false;
    after += strspn(after, " \t");
    return *after == *second && parser_sees_word(parser, first) &&
           strncmp(after, second, strlen(second)) == 0 && lexer_name_end(after) == after + strlen(second);
}

static Node *parse_type_declaration(Parser *parser)
{
    if (sees_words(parser, "mutable", "struct"))
        return parse_closed(parser, parse_mutable_struct);
    if (sees_words(parser, "abstract", "type"))
        return parse_closed(parser, parse_abstract_type);
    if (sees_words(parser, "primitive", "type"))
        lexer_refuse(&parser->lexer, parser->lexer.token.start, "`primitive type`");
    return NULL;
}

Node *parse_keyword_form(Parser *parser)
{
    const Token *token = parser_peek(parser);
    switch (token->kind) {
    case TOKEN_NAME:
        return parse_type_declaration(parser);
    case TOKEN_BEGIN:
        return parser->mode & MODE_INDEX ? NULL : parse_closed(parser, parse_block);
    case TOKEN_IF:
        return parse_closed(parser, parse_if);
    case TOKEN_WHILE:
        return parse_closed(parser, parse_while);
    case TOKEN_FOR:
        return parse_closed(parser, parse_for);
    case TOKEN_LET:
        return parse_closed(parser, parse_let);
    case TOKEN_TRY:
        return parse_closed(parser, parse_try);
    case TOKEN_FUNCTION:
        return parse_closed(parser, parse_function);
    case TOKEN_STRUCT:
        return parse_closed(parser, parse_struct);
    case TOKEN_RETURN:
        return parse_open(parser, parse_return);
    case TOKEN_CONST:
        return parse_open(parser, parse_const);
    case TOKEN_GLOBAL:
        return parse_open(parser, parse_global);
    case TOKEN_LOCAL:
        return parse_open(parser, parse_local);
    case TOKEN_USING:
        return parse_open(parser, parse_using);
    case TOKEN_IMPORT:
        return parse_open(parser, parse_import);
    case TOKEN_BREAK:
        return parser_take_leaf(parser, NODE_BREAK, NULL);
    case TOKEN_CONTINUE:
        return parser_take_leaf(parser, NODE_CONTINUE, NULL);
    case TOKEN_EXPORT:
        return parse_open(parser, parse_export);
    case TOKEN_MODULE:
        return parse_closed(parser, parse_module);
    case TOKEN_BAREMODULE:
        lexer_refuse(&parser->lexer, token->start, "`baremodule`");
    case TOKEN_MACRO:
        lexer_refuse(&parser->lexer, token->start, "user macros (`macro`)");
    case TOKEN_QUOTE:
        lexer_refuse(&parser->lexer, token->start, "quoting of expressions (`quote`)");
    default:
        return NULL;
    }
}
