/* Start-up reads the whole library, and a program calls little of it. So the body of a function at the
 * top level of a library file is only stepped over, by its indentation, until it is first lowered. */
#include "runtime/vm/source.h"
#include "runtime/vm/syntax/lexer.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/parser.h"
#include "runtime/vm/syntax/syntax.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static bool continues_body(const char *line, bool short_form)
{
    if (short_form)
        return *line == ' ' || strncmp(line, "end\n", 4) == 0;
    return *line != 'e' || line[1] != 'n' || line[2] != 'd';
}

/* Gives the newline that ends the body, or the end of the text. */
static const char *body_end(const char *at, bool short_form, uint32_t *line)
{
    for (at += strcspn(at, "\n"); *at && continues_body(at + 1, short_form); at += 1 + strcspn(at + 1, "\n"))
        ++*line;
    return at;
}

Node *parse_deferred(Parser *parser, bool short_form)
{
    Lexer *lexer = &parser->lexer;
    bool at_top_level = parser->open_blocks == !short_form && !(parser->mode & MODE_GENERATOR);
    if (!lexer->source->library || !at_top_level || (!short_form && lexer->token.kind != TOKEN_NEWLINE))
        return NULL;
    Node *body = parser_place(parser, &lexer->token, node_leaf(NODE_DEFERRED, NULL));
    lexer->line = lexer->token.line;
    lexer->at = body_end(lexer->token.start, short_form, &lexer->line);
    parser_advance(parser);
    if (!short_form)
        parser_skip_newlines(parser);
    return node_flagged(body, short_form ? NODE_OPERATOR : 0);
}

Node *syntax_parse_deferred(const Source *source, const Node *deferred)
{
    bool short_form = deferred->flags & NODE_OPERATOR;
    const char *start = source->text + deferred->offset;
    Parser parser = {.lexer = {.source = source,
                               .at = start,
                               .end = source->text + source->length,
                               .line = deferred->line},
                     .open_blocks = 2};
    parser_advance(&parser);
    Node *body = short_form ? parse_statement(&parser) : parse_block(&parser);
    uint32_t line = 0;
    if (parser.lexer.token.start != body_end(start, short_form, &line) + !short_form)
        parser_expected(&parser, "a function of the library to end where its indentation does");
    return body;
}
