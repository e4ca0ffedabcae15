/* What stands between brackets: lists, tuples, arrays and generators. */
#include "runtime/vm/syntax/lexer.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/operator.h"
#include "runtime/vm/syntax/parser.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static unsigned list_mode(const Parser *parser)
{
    return (parser->mode & MODE_INDEX) | MODE_SKIP_NEWLINES | MODE_GENERATOR;
}

static bool sees_membership(Parser *parser)
{
    const Operator *infix = parser_peek(parser)->infix;
    return infix &&
           (infix->role == OPERATOR_ASSIGN || !strcmp(infix->text, "in") || !strcmp(infix->text, "∈"));
}

static void push_ranges(Parser *parser, bool in_loop)
{
    do {
        parser_skip_newlines(parser);
        Node *variable = parse_operation(parser, PRECEDENCE_PIPE);
        bool outer = in_loop && !sees_membership(parser) && node_is_name(variable, "outer");
        if (outer && parser_peek(parser)->kind != TOKEN_NAME)
            parser_expected(parser, "a name after `outer`");
        if (outer)
            variable = parse_operation(parser, PRECEDENCE_PIPE);
        if (!sees_membership(parser))
            parser_expected(parser, "`in` or `=` after the loop's variable");
        parser_advance(parser);
        parser_skip_newlines(parser);
        Node *collection = parse_operation(parser, PRECEDENCE_PAIR);
        Node *range = node_at(variable, NODE(NODE_ASSIGN, variable, collection));
        parser_push(parser, node_flagged(range, outer ? NODE_OUTER : 0));
    } while (parser_accept(parser, TOKEN_COMMA));
}

Node *parse_ranges(Parser *parser, bool in_loop)
{
    uint32_t mark = parser->stack.count;
    push_ranges(parser, in_loop);
    if ((parser->mode & MODE_GENERATOR) && parser_accept(parser, TOKEN_IF)) {
        Node *condition = parse_operation(parser, PRECEDENCE_CONDITIONAL);
        parser_push(parser, node_at(condition, NODE(NODE_FILTER, condition)));
    }
    return parser_collect(parser, NODE_RANGES, mark);
}

/* Gives just the element if no `for` follows. */
static Node *finish_generator(Parser *parser, Node *element)
{
    if (!parser_sees(parser, TOKEN_FOR))
        return element;
    uint32_t mark = parser->stack.count, depth = parser->depth;
    parser_push(parser, element);
    while (parser_accept(parser, TOKEN_FOR)) {
        parser_descend(parser);
        parser_push(parser, parse_ranges(parser, false));
    }
    parser->depth = depth;
    return parser_collect(parser, NODE_GENERATOR, mark);
}

/* Returns whether there was a comma. */
static bool push_items(Parser *parser, TokenKind closer)
{
    bool comma = false;
    while (!parser_sees(parser, closer) && !parser_sees(parser, TOKEN_SEMICOLON) &&
           !parser_sees(parser, TOKEN_END_OF_INPUT)) {
        parser_push(parser, finish_generator(parser, parse_expression(parser)));
        if (!parser_accept(parser, TOKEN_COMMA))
            break;
        comma = true;
    }
    return comma;
}

/* Pushes what follows each `;`. Returns whether there was a comma. */
static bool push_after_semicolons(Parser *parser, TokenKind closer)
{
    bool comma = false;
    while (parser_accept(parser, TOKEN_SEMICOLON))
        comma |= push_items(parser, closer);
    return comma;
}

void parse_list(Parser *parser, TokenKind closer)
{
    Token opening = *parser_peek(parser);
    unsigned outer = parser_set_mode(parser, list_mode(parser));
    parser_advance(parser);
    push_items(parser, closer);
    if (parser_sees(parser, TOKEN_SEMICOLON)) {
        uint32_t mark = parser->stack.count;
        push_after_semicolons(parser, closer);
        parser_push(parser, parser_collect(parser, NODE_KEYWORDS, mark));
    }
    parser_close(parser, closer, &opening);
    parser->mode = outer;
}

static Node *collect_statements(Parser *parser, uint32_t mark)
{
    Node *block = parser_collect(parser, NODE_BLOCK, mark);
    for (uint32_t i = 1; i < block->count; i++)
        block->children[i]->flags |= NODE_STARTS_LINE;
    return block;
}

Node *parse_inside_parentheses(Parser *parser)
{
    Token opening = *parser_peek(parser);
    parser->mode = list_mode(parser);
    parser_advance(parser);
    uint32_t mark = parser->stack.count;
    bool is_tuple = push_items(parser, TOKEN_CLOSE_PARENTHESIS) || parser->stack.count == mark;
    if (parser_sees(parser, TOKEN_SEMICOLON)) {
        uint32_t keywords = parser->stack.count;
        is_tuple |= push_after_semicolons(parser, TOKEN_CLOSE_PARENTHESIS);
        if (!is_tuple && parser->stack.items[mark]->kind != NODE_SPLAT)
            return node_flagged(collect_statements(parser, mark), NODE_PARENTHESIZED);
        parser_push(parser, parser_collect(parser, NODE_KEYWORDS, keywords));
    } else if (!is_tuple) {
        return node_flagged(parser->stack.items[--parser->stack.count], NODE_PARENTHESIZED);
    }
    return parser_place(parser, &opening, parser_collect(parser, NODE_TUPLE, mark));
}

Node *parse_parentheses(Parser *parser)
{
    Token opening = *parser_peek(parser);
    unsigned outer = parser->mode;
    Node *inside = parse_inside_parentheses(parser);
    parser_close(parser, TOKEN_CLOSE_PARENTHESIS, &opening);
    parser->mode = outer;
    return inside;
}

/* ---- Square brackets ---- */

static bool sees_row_element(Parser *parser)
{
    return !parser_sees_closer(parser) && parser_peek(parser)->spaced;
}

static void push_row(Parser *parser, Node *first)
{
    uint32_t mark = parser->stack.count;
    parser_push(parser, first);
    while (sees_row_element(parser))
        parser_push(parser, parse_expression(parser));
    parser_push(parser, parser_collect(parser, NODE_VECTOR, mark));
}

/* Returns whether another row follows. */
static bool take_row_separator(Parser *parser, bool *semicolon)
{
    bool newline = parser_sees(parser, TOKEN_NEWLINE);
    parser_skip_newlines(parser);
    *semicolon = parser_accept(parser, TOKEN_SEMICOLON);
    if (*semicolon && parser_sees(parser, TOKEN_SEMICOLON))
        lexer_refuse(&parser->lexer, parser->lexer.token.start - 1, "concatenation with `;;`");
    parser_skip_newlines(parser);
    return (newline || *semicolon) && !parser_sees_closer(parser);
}

/* The first element has been read as a matrix's would be, since only what follows it tells them apart. */
static Node *parse_after_first_element(Parser *parser, Node *first)
{
    uint32_t mark = parser->stack.count;
    bool semicolon = false;
    push_row(parser, first);
    while (take_row_separator(parser, &semicolon))
        push_row(parser, parse_expression(parser));
    if (semicolon || parser->stack.count > mark + 1 || parser->stack.items[mark]->count > 1)
        return parser_collect(parser, NODE_MATRIX, mark);
    parser->stack.count = mark;
    parser->mode = list_mode(parser);
    if (parser_sees(parser, TOKEN_FOR))
        return NODE(NODE_COMPREHENSION, finish_generator(parser, first));
    parser_push(parser, first);
    if (parser_accept(parser, TOKEN_COMMA))
        push_items(parser, TOKEN_CLOSE_BRACKET);
    return parser_collect(parser, NODE_VECTOR, mark);
}

Node *parse_brackets(Parser *parser, unsigned extra_mode)
{
    Token opening = *parser_peek(parser);
    unsigned outer = parser_set_mode(parser, extra_mode | MODE_SPACE_SEPARATES | MODE_GENERATOR);
    parser_advance(parser);
    parser_skip_newlines(parser);
    Node *inside = parser_sees(parser, TOKEN_CLOSE_BRACKET) || parser_sees(parser, TOKEN_END_OF_INPUT)
                       ? node_leaf(NODE_VECTOR, NULL)
                       : parse_after_first_element(parser, parse_expression(parser));
    parser_close(parser, TOKEN_CLOSE_BRACKET, &opening);
    parser->mode = outer;
    return parser_place(parser, &opening, inside);
}
