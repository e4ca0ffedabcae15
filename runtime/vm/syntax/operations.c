/* Expressions made with operators. */
#include "runtime/vm/syntax/lexer.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/operator.h"
#include "runtime/vm/syntax/parser.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static Node *parse_prefixed(Parser *parser);
static Node *parse_juxtaposition(Parser *parser);

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r' || byte == '#';
}

/* The operator that continues the expression, or null. In `[a -b]` and `[a :b]` there is none. */
static const Operator *peek_infix(Parser *parser)
{
    const Token *token = parser_peek(parser);
    const Operator *infix = token->infix;
    if (!infix)
        return NULL;
    if (infix->role == OPERATOR_REFUSED)
        lexer_refuse(&parser->lexer, token->start, infix->meaning);
    if (infix->role == OPERATOR_COLON && (parser->mode & MODE_NO_RANGE))
        return NULL;
    bool may_lead = infix->role == OPERATOR_PREFIX || infix->role == OPERATOR_COLON;
    if (may_lead && (parser->mode & MODE_SPACE_SEPARATES) && token->spaced && !is_space(*token->end))
        return NULL;
    return infix;
}

static bool sees_infix(Parser *parser, Precedence precedence)
{
    const Operator *infix = peek_infix(parser);
    return infix && infix->precedence == precedence;
}

/* A line may break after an infix operator. */
static Node *take_infix(Parser *parser)
{
    Node *name = parser_take_leaf(parser, NODE_NAME, token_operator_name(&parser->lexer.token));
    parser_skip_newlines(parser);
    return name;
}

static Node *infix_call(Node *function, Node *left, Node *right)
{
    return node_flagged(node_at(left, NODE(NODE_CALL, function, left, right)), NODE_OPERATOR);
}

/* ---- Tighter than any infix operator but the power ---- */

static void push_type_variables(Parser *parser)
{
    if (parser_sees(parser, TOKEN_OPEN_BRACE)) {
        parse_list(parser, TOKEN_CLOSE_BRACE);
        return;
    }
    unsigned outer = parser_set_mode(parser, parser->mode | MODE_NO_WHERE);
    parser_push(parser, parse_operation(parser, PRECEDENCE_COMPARISON));
    parser->mode = outer;
}

Node *parse_where_clauses(Parser *parser, Node *body)
{
    uint32_t depth = parser->depth;
    while (!(parser->mode & MODE_NO_WHERE) && parser_sees_word(parser, "where")) {
        parser_descend(parser);
        parser_advance(parser);
        parser_skip_newlines(parser);
        uint32_t mark = parser->stack.count;
        parser_push(parser, body);
        push_type_variables(parser);
        body = parser_collect(parser, NODE_WHERE, mark);
    }
    parser->depth = depth;
    return body;
}

static Node *parse_lambda(Parser *parser, Node *parameters)
{
    take_infix(parser);
    Node *body = parse_expression(parser);
    return node_flagged(node_at(parameters, NODE(NODE_LAMBDA, parameters, body)), NODE_OPERATOR);
}

/* What may follow a primary: annotations, and then `->` or a power. */
static Node *finish_factor(Parser *parser, Node *base)
{
    uint32_t depth = parser->depth;
    while (parser_sees_operator(parser, OPERATOR_ANNOTATE)) {
        parser_descend(parser);
        take_infix(parser);
        Node *type = parse_where_clauses(parser, parse_primary(parser));
        base = node_at(base, NODE(NODE_ANNOTATION, base, type));
    }
    if (parser_sees_operator(parser, OPERATOR_ARROW)) {
        base = parse_lambda(parser, base);
    } else if (sees_infix(parser, PRECEDENCE_POWER)) {
        parser_descend(parser);
        Node *power = take_infix(parser);
        Node *exponent = parse_juxtaposition(parser);
        base = infix_call(power, base, exponent);
    }
    parser->depth = depth;
    return base;
}

/* `-2` is a literal, but not in `-2^2`. */
static bool sees_signed_number(Parser *parser)
{
    const Token *token = parser_peek(parser);
    const char *sign = token->infix->name->name, *digits = token->end;
    if (token->dotted || (*sign != '-' && *sign != '+') || !is_digit(digits[*digits == '.']) ||
        !number_is_decimal(digits))
        return false;
    const char *after = number_end(digits);
    const char *next = after + strspn(after, " \t");
    return next[*next == '.'] != '^' && *after != '[' && *after != '{';
}

static Node *parse_signed_number(Parser *parser)
{
    Token sign = *parser_peek(parser);
    parser_advance(parser);
    Value number = number_value(&parser->lexer, sign.infix->name->name[0] == '-');
    return finish_factor(parser,
                         parser_place(parser, &sign, parser_take_leaf(parser, NODE_CONSTANT, number)));
}

static Node *prefix_call(Node *function, Node *operand)
{
    if (node_is_name(function, "<:"))
        return node_at(function, NODE(NODE_UPPER_BOUND, operand));
    return node_flagged(node_at(function, NODE(NODE_CALL, function, operand)), NODE_OPERATOR);
}

/* `-(a, b)` and `-(x::T)` are calls, but `-(a)^2` is `-(a^2)`. */
static Node *parse_prefix_parentheses(Parser *parser, Node *function)
{
    Node *inside = parse_parentheses(parser);
    bool is_list =
        (inside->kind == NODE_TUPLE && !(inside->flags & NODE_PARENTHESIZED)) || inside->kind == NODE_SPLAT;
    if (is_list) {
        uint32_t mark = parser->stack.count;
        parser_push(parser, function);
        if (inside->kind == NODE_TUPLE)
            nodes_append(&parser->stack, inside->children, inside->count);
        else
            parser_push(parser, inside);
        return finish_factor(parser, parse_suffixes(parser, parser_collect(parser, NODE_CALL, mark)));
    }
    if (inside->kind == NODE_ANNOTATION && parser_sees_operator(parser, OPERATOR_ANNOTATE))
        return finish_factor(parser, prefix_call(function, inside));
    return prefix_call(function, finish_factor(parser, parse_suffixes(parser, inside)));
}

static Node *parse_prefix_operator(Parser *parser)
{
    Token token = *parser_peek(parser);
    Node *function = parser_take_leaf(parser, NODE_NAME, token_operator_name(&token));
    if (parser_sees_closer(parser) || parser_sees_operator(parser, OPERATOR_ASSIGN) ||
        sees_infix(parser, PRECEDENCE_PAIR))
        return function;
    Node *call = NULL;
    if (*token.end == '(')
        call = parse_prefix_parentheses(parser, function);
    else if (token.infix->role == OPERATOR_PREFIX)
        call = prefix_call(function, parse_prefixed(parser));
    else
        call = prefix_call(function, parse_where_clauses(parser, parse_juxtaposition(parser)));
    if (token.infix->role == OPERATOR_SUPERTYPE && call->kind == NODE_CALL && call->count == 2)
        lexer_refuse(&parser->lexer, token.start, "lower bounds on types (`>:`)");
    return call;
}

static Node *parse_operator_first(Parser *parser)
{
    Token token = *parser_peek(parser);
    switch (token.infix->role) {
    case OPERATOR_PREFIX:
        return sees_signed_number(parser) ? parse_signed_number(parser) : parse_prefix_operator(parser);
    case OPERATOR_SUBTYPE:
    case OPERATOR_SUPERTYPE:
        return parse_prefix_operator(parser);
    case OPERATOR_ANNOTATE: {
        parser_advance(parser);
        Node *type = parse_where_clauses(parser, parse_primary(parser));
        return parser_place(parser, &token, NODE(NODE_ANNOTATION, type));
    }
    default:
        return finish_factor(parser, parse_primary(parser));
    }
}

/* Every recursion of the parser comes through here. */
static Node *parse_prefixed(Parser *parser)
{
    parser_descend(parser);
    Node *node = parser_sees(parser, TOKEN_OPERATOR) ? parse_operator_first(parser)
                                                     : finish_factor(parser, parse_primary(parser));
    parser->depth--;
    return node;
}

static bool sees_juxtaposed(Parser *parser)
{
    const Token *token = parser_peek(parser);
    if (token->spaced)
        return false;
    char before = token->start[-1];
    bool after_value = is_digit(before) || before == ')' || before == ']';
    switch (token->kind) {
    case TOKEN_NAME:
        return after_value && !token->infix && !parser_sees_word(parser, "where");
    case TOKEN_OPEN_PARENTHESIS:
        return after_value;
    case TOKEN_END:
        return is_digit(before) && (parser->mode & MODE_INDEX);
    case TOKEN_OPERATOR:
        return after_value && !token->dotted && token->infix->role == OPERATOR_PREFIX &&
               strstr("√∛", token->infix->text);
    default:
        return false;
    }
}

static Node *parse_juxtaposition(Parser *parser)
{
    Node *left = parse_prefixed(parser);
    uint32_t depth = parser->depth;
    while (sees_juxtaposed(parser)) {
        parser_descend(parser);
        Node *times = node_at(left, node_leaf(NODE_NAME, symbol_from("*")));
        Node *right = parse_prefixed(parser);
        left = infix_call(times, left, right);
    }
    parser->depth = depth;
    return left;
}

/* ---- Infix operators ---- */

/* A run of operators of one precedence makes one flat node, however long it is. */
static Node *parse_run(Parser *parser, Node *first, Precedence precedence, NodeKind kind)
{
    uint32_t mark = parser->stack.count;
    bool logical = kind == NODE_AND || kind == NODE_OR;
    const Node *previous = NULL;
    parser_push(parser, first);
    while (sees_infix(parser, precedence)) {
        Node *function = take_infix(parser);
        if (logical && node_is_dotted_name(function)) { /* it groups to the right, as a call */
            Node *left = parser->stack.items[--parser->stack.count];
            parser_push(parser, infix_call(function, left, parse_operation(parser, precedence)));
            return parser->stack.count - mark > 1 ? parser_collect(parser, kind, mark)
                                                  : parser->stack.items[--parser->stack.count];
        }
        if (previous && previous->name == function->name &&
            (node_is_name(function, "+") || node_is_name(function, "*")))
            function->flags |= NODE_JOINS;
        previous = function;
        if (!logical)
            parser_push(parser, function);
        parser_push(parser, parse_operation(parser, precedence + 1));
    }
    if (logical || parser->stack.count - mark > 3)
        return parser_collect(parser, kind, mark);
    parser->stack.count = mark;
    return infix_call(parser->stack.items[mark + 1], first, parser->stack.items[mark + 2]);
}

static bool sees_range_colon(Parser *parser)
{
    return sees_infix(parser, PRECEDENCE_RANGE) && parser_sees_operator(parser, OPERATOR_COLON);
}

static Node *parse_range(Parser *parser, Node *start)
{
    if (parser_sees_operator(parser, OPERATOR_SPLAT)) {
        parser_advance(parser);
        return node_at(start, NODE(NODE_SPLAT, start));
    }
    Node *colon = parser_take_leaf(parser, NODE_NAME, parser->lexer.token.infix->name);
    Node *second = parse_operation(parser, PRECEDENCE_SUM);
    if (!sees_range_colon(parser))
        return infix_call(colon, start, second);
    parser_advance(parser);
    Node *stop = parse_operation(parser, PRECEDENCE_SUM);
    return node_flagged(node_at(start, NODE(NODE_CALL, colon, start, second, stop)), NODE_OPERATOR);
}

static void take_spaced(Parser *parser)
{
    const Token *token = parser_peek(parser);
    if (!token->spaced || (*token->end && !is_space(*token->end)))
        lexer_fail(&parser->lexer, token->start,
                   "the `?` and `:` of a conditional need a space on each side");
    take_infix(parser);
}

static Node *parse_conditional(Parser *parser, Node *condition)
{
    take_spaced(parser);
    unsigned outer = parser_set_mode(parser, parser->mode | MODE_NO_RANGE);
    Node *chosen = parse_expression(parser);
    parser->mode = outer;
    if (!parser_sees_operator(parser, OPERATOR_COLON))
        parser_expected(parser, "the `:` of a conditional");
    take_spaced(parser);
    Node *other = parse_expression(parser);
    return node_flagged(node_at(condition, NODE(NODE_IF, condition, chosen, other)), NODE_OPERATOR);
}

static Node *parse_infix(Parser *parser, Node *left, Precedence precedence)
{
    switch (precedence) {
    case PRECEDENCE_PAIR: {
        Node *arrow = take_infix(parser);
        Node *right = parse_operation(parser, PRECEDENCE_PAIR);
        return infix_call(arrow, left, right);
    }
    case PRECEDENCE_CONDITIONAL:
        return parse_conditional(parser, left);
    case PRECEDENCE_OR:
        return parse_run(parser, left, precedence, NODE_OR);
    case PRECEDENCE_AND:
        return parse_run(parser, left, precedence, NODE_AND);
    case PRECEDENCE_COMPARISON:
        return parse_run(parser, left, precedence, NODE_COMPARISON);
    case PRECEDENCE_RANGE:
        return parse_range(parser, left);
    default:
        return parse_run(parser, left, precedence, NODE_CHAIN);
    }
}

Node *parse_operation(Parser *parser, Precedence loosest)
{
    uint32_t depth = parser->depth;
    Node *left = parse_where_clauses(parser, parse_juxtaposition(parser));
    for (;;) {
        const Operator *infix = peek_infix(parser);
        if (!infix || infix->precedence < loosest || infix->precedence > PRECEDENCE_SHIFT)
            break;
        parser_descend(parser);
        left = parse_infix(parser, left, infix->precedence);
    }
    parser->depth = depth;
    return left;
}

/* ---- Assignments and bare tuples ---- */

static Node *finish_assignment(Parser *parser, Node *target, Node *(*parse_value)(Parser *))
{
    if (!sees_infix(parser, PRECEDENCE_ASSIGNMENT))
        return target;
    bool updates = parser_sees_operator(parser, OPERATOR_UPDATE) || parser->lexer.token.dotted;
    Node *function = take_infix(parser);
    parser_descend(parser);
    bool defines = !updates && node_is_signature(target);
    Node *value = defines ? parse_deferred(parser, true) : NULL;
    if (!value)
        value = parse_value(parser);
    parser->depth--;
    if (updates)
        return node_at(target, NODE(NODE_UPDATE, target, function, value));
    return node_at(target, NODE(defines ? NODE_FUNCTION : NODE_ASSIGN, target, value));
}

Node *parse_expression(Parser *parser)
{
    return finish_assignment(parser, parse_operation(parser, PRECEDENCE_PAIR), parse_expression);
}

Node *parse_statement(Parser *parser)
{
    Node *first = parse_operation(parser, PRECEDENCE_PAIR);
    if (!parser_sees(parser, TOKEN_COMMA))
        return finish_assignment(parser, first, parse_statement);
    uint32_t mark = parser->stack.count;
    parser_push(parser, first);
    while (parser_accept(parser, TOKEN_COMMA) && !parser_sees_operator(parser, OPERATOR_ASSIGN)) {
        parser_skip_newlines(parser);
        parser_push(parser, parse_operation(parser, PRECEDENCE_PAIR));
    }
    return finish_assignment(parser, parser_collect(parser, NODE_TUPLE, mark), parse_statement);
}
