#include "runtime/vm/syntax/parser.h"

#include "runtime/vm/error.h"
#include "runtime/vm/source.h"
#include "runtime/vm/syntax/builder.h"
#include "runtime/vm/syntax/lexer.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/operator.h"
#include "runtime/vm/syntax/syntax.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define KEYWORD_TEXT(name, text) #text,
const char *const syntax_words[] = {
    KEYWORDS(KEYWORD_TEXT) "abstract", "isa", "mutable", "type", "where", NULL};

bool parser_sees_word(Parser *parser, const char *word)
{
    return parser_sees(parser, TOKEN_NAME) && strcmp(parser->lexer.token.name->name, word) == 0;
}

bool parser_sees_closer(Parser *parser)
{
    switch (parser_peek(parser)->kind) {
    case TOKEN_END_OF_INPUT:
    case TOKEN_NEWLINE:
    case TOKEN_COMMA:
    case TOKEN_SEMICOLON:
    case TOKEN_CLOSE_PARENTHESIS:
    case TOKEN_CLOSE_BRACKET:
    case TOKEN_CLOSE_BRACE:
    case TOKEN_ELSE:
    case TOKEN_ELSEIF:
    case TOKEN_CATCH:
    case TOKEN_FINALLY:
        return true;
    case TOKEN_END:
        return !(parser->mode & MODE_INDEX);
    case TOKEN_FOR:
        return parser->mode & MODE_GENERATOR;
    default:
        return false;
    }
}

void parser_expected(Parser *parser, const char *what)
{
    enum { LONGEST_SHOWN = 40 };
    Lexer *lexer = &parser->lexer;
    const Token *token = parser_peek(parser);
    if (token->kind == TOKEN_END_OF_INPUT)
        lexer_fail_unfinished(lexer, token->start,
                              string_format("expected %s, but the input ends", what)->bytes);
    if (token->kind == TOKEN_OPERATOR && token->infix->role == OPERATOR_REFUSED)
        lexer_refuse(lexer, token->start, token->infix->meaning);
    if (token->kind == TOKEN_OPERATOR && token->infix->role == OPERATOR_DOLLAR)
        lexer_refuse(lexer, token->start, "interpolation outside a string (`$`)");
    if (token->kind == TOKEN_NEWLINE)
        lexer_fail(lexer, token->start, string_format("expected %s, but the line ends", what)->bytes);
    int length = token->end - token->start > LONGEST_SHOWN ? LONGEST_SHOWN : (int)(token->end - token->start);
    lexer_fail(lexer, token->start,
               string_format("expected %s, but found `%.*s`", what, length, token->start)->bytes);
}

void parser_close(Parser *parser, TokenKind kind, const Token *opening)
{
    if (parser_accept(parser, kind))
        return;
    const char *closer = kind == TOKEN_END                 ? "`end`"
                         : kind == TOKEN_CLOSE_PARENTHESIS ? "`)`"
                         : kind == TOKEN_CLOSE_BRACKET     ? "`]`"
                                                           : "`}`";
    int length = (int)(opening->end - opening->start);
    if (parser_sees(parser, TOKEN_END_OF_INPUT))
        lexer_fail_unfinished(&parser->lexer, opening->start,
                              string_format("this `%.*s` has no %s", length, opening->start, closer)->bytes);
    parser_expected(
        parser,
        string_format("%s for the `%.*s` of line %u", closer, length, opening->start, opening->line)->bytes);
}

void parser_descend(Parser *parser)
{
    thread_check_stack();
    if (++parser->depth > SYNTAX_DEPTH_LIMIT)
        lexer_refuse(&parser->lexer, parser->lexer.token.start,
                     string_format("expressions nested more than %d deep", SYNTAX_DEPTH_LIMIT)->bytes);
}

Node *parser_place(const Parser *parser, const Token *token, Node *node)
{
    node->line = token->line;
    node->offset = (uint32_t)(token->start - parser->lexer.source->text);
    return node;
}

Node *parser_take_leaf(Parser *parser, NodeKind kind, void *value)
{
    Node *node = parser_place(parser, parser_peek(parser), node_leaf(kind, value));
    parser_advance(parser);
    return node;
}

Node *parser_collect(Parser *parser, NodeKind kind, uint32_t mark)
{
    uint32_t count = parser->stack.count - mark;
    Node *node = node_new(kind, count ? parser->stack.items + mark : NULL, count);
    parser->stack.count = mark;
    bool is_list = kind == NODE_CALL || kind == NODE_TUPLE || kind == NODE_VECTOR || kind == NODE_CURLY;
    for (uint32_t i = kind == NODE_CALL; is_list && i < count; i++)
        node->children[i]->flags |= NODE_LISTED;
    return count ? node_at(node->children[0], node) : node;
}

Node *syntax_parse(const Source *source)
{
    Parser parser = {0};
    lexer_start(&parser.lexer, source);
    return parse_top_level(&parser);
}

/* ---- Trying out a REPL's input ---- */

static void parse_trial(void *data)
{
    Parser *parser = data;
    lexer_start(&parser->lexer, parser->lexer.source);
    parse_top_level(parser);
}

/* The source is not registered, so the text of no real input is replaced. */
static Parser try_parsing(const char *bytes, size_t length)
{
    Builder text = {0};
    builder_add_bytes(&text, bytes, length);
    Source *source = HEAP_NEW(Source);
    *source = (Source){.name = symbol_from("none"), .text = text.bytes, .length = length};
    Parser parser = {.lexer.source = source};
    if (error_catch(parse_trial, &parser))
        parser.ends_in_semicolon = false;
    return parser;
}

bool syntax_is_incomplete(const char *text, size_t length)
{
    return try_parsing(text, length).lexer.ran_out;
}

bool syntax_ends_in_semicolon(const char *text, size_t length)
{
    return try_parsing(text, length).ends_in_semicolon;
}
