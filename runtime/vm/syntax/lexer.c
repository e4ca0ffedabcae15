#include "runtime/vm/syntax/lexer.h"

#include "runtime/vm/heap.h"
#include "runtime/vm/source.h"
#include "runtime/vm/syntax/diagnostic.h"
#include "runtime/vm/syntax/operator.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <utf8proc.h>

void lexer_fail(Lexer *lexer, const char *place, const char *message)
{
    diagnostic_raise(lexer->source, place - lexer->source->text, message);
}

void lexer_fail_unfinished(Lexer *lexer, const char *place, const char *message)
{
    lexer->ran_out = true;
    lexer_fail(lexer, place, message);
}

void lexer_refuse(Lexer *lexer, const char *place, const char *feature)
{
    diagnostic_refuse(lexer->source, place - lexer->source->text, feature);
}

/* ---- Names ---- */

static bool is_ascii(char byte)
{
    return (byte & 0x80) == 0;
}

static bool is_letter(char byte)
{
    return (unsigned)((byte | 0x20) - 'a') < 26 || byte == '_';
}

/* The text is valid UTF-8. */
static size_t decode(const char *text, utf8proc_int32_t *point)
{
    return utf8proc_iterate((const utf8proc_uint8_t *)text, -1, point);
}

static bool starts_name(utf8proc_int32_t point)
{
    switch (utf8proc_category(point)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
    case UTF8PROC_CATEGORY_SC:
        return true;
    case UTF8PROC_CATEGORY_SO:
        return (point < u'←' || point > u'⇿') && point != u'¦' && point != 0xfffc && point != 0xfffd;
    default:
        return point == u'∂' || point == u'∅' || point == u'∆' || point == u'∇' || point == u'∏' ||
               point == u'∑' || point == u'∞' || point == u'∫' || point == u'⊤' || point == u'⊥' ||
               (point >= u'⁺' && point <= u'⁾') || (point >= u'₊' && point <= u'₎');
    }
}

static bool continues_name(utf8proc_int32_t point)
{
    switch (utf8proc_category(point)) {
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_NO:
    case UTF8PROC_CATEGORY_PC:
    case UTF8PROC_CATEGORY_SK:
        return true;
    default:
        return starts_name(point) || (point >= u'′' && point <= u'‷');
    }
}

const char *lexer_name_end(const char *text)
{
    const char *at = text;
    for (;;) {
        if (is_letter(*at) || (at > text && (is_digit(*at) || (*at == '!' && at[1] != '=')))) {
            at++;
            continue;
        }
        if (is_ascii(*at))
            return at;
        utf8proc_int32_t point = 0;
        size_t size = decode(at, &point);
        if (!(at == text ? starts_name(point) : continues_name(point)))
            return at;
        at += size;
    }
}

/* Julia takes these look-alikes for one letter. */
static utf8proc_int32_t merge_look_alike(utf8proc_int32_t point, void *unused)
{
    (void)unused;
    return point == 0xb5 ? u'μ' : point == 0x25b ? u'ε' : point == 0x210f ? u'ħ' : point;
}

static Symbol *normalized_name(const char *start, const char *end)
{
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)start;
    const utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    utf8proc_ssize_t count =
        utf8proc_decompose_custom(bytes, end - start, NULL, 0, options, merge_look_alike, NULL);
    utf8proc_int32_t *points = heap_allocate_bytes((count + 1) * sizeof *points);
    utf8proc_decompose_custom(bytes, end - start, points, count, options, merge_look_alike, NULL);
    return symbol_new((const char *)points, utf8proc_reencode(points, count, options));
}

static Symbol *name_symbol(const char *start, const char *end)
{
    for (const char *at = start; at < end; at++)
        if (!is_ascii(*at))
            return normalized_name(start, end);
    return symbol_new(start, end - start);
}

static TokenKind word_kind(const char *word, size_t length)
{
#define MATCH_KEYWORD(name, text)                                                                            \
    if (length == sizeof #text - 1 && memcmp(word, #text, sizeof #text - 1) == 0)                            \
        return TOKEN_##name;
    KEYWORDS(MATCH_KEYWORD)
#undef MATCH_KEYWORD
    return TOKEN_NAME;
}

static void read_word(Token *token)
{
    token->kind = word_kind(token->start, token->end - token->start);
    if (token->kind != TOKEN_NAME)
        return;
    token->name = name_symbol(token->start, token->end);
    if (*token->start == 'i')
        token->infix = operator_named(token->name);
}

/* ---- Everything else ---- */

static const char *skip_block_comment(Lexer *lexer, const char *start)
{
    size_t depth = 0;
    for (const char *at = start; at < lexer->end; at++) {
        if (at[0] == '#' && at[1] == '=') {
            depth++;
            at++;
        } else if (at[0] == '=' && at[1] == '#') {
            at++;
            if (--depth == 0)
                return at + 1;
        } else if (*at == '\n') {
            lexer->line++;
        }
    }
    lexer_fail_unfinished(lexer, start, "this `#=` comment has no `=#`");
}

/* Taking such a CR for a space would join lines, or hide them in a comment. */
static void check_carriage_return(Lexer *lexer, const char *at)
{
    if (at && at + 1 < lexer->end && at[1] != '\n')
        lexer_refuse(lexer, at, "lines that end in CR alone; use LF or CRLF");
}

static const char *skip_space(Lexer *lexer, const char *at)
{
    for (;;) {
        utf8proc_int32_t point = 0;
        if (*at == ' ' || *at == '\t') {
            at++;
        } else if (*at == '\r') {
            check_carriage_return(lexer, at++);
        } else if (at[0] == '#' && at[1] == '=') {
            at = skip_block_comment(lexer, at);
        } else if (*at == '#') {
            const char *newline = memchr(at, '\n', lexer->end - at);
            const char *end = newline ? newline : lexer->end;
            check_carriage_return(lexer, memchr(at, '\r', end - at));
            return end;
        } else if (!is_ascii(*at) && decode(at, &point) && utf8proc_category(point) == UTF8PROC_CATEGORY_ZS) {
            at += decode(at, &point);
        } else {
            return at;
        }
    }
}

/* TOKEN_END_OF_INPUT if the byte is not a token in itself. */
static TokenKind punctuation_kind(char byte)
{
    static const uint8_t kinds[256] = {
        ['\n'] = TOKEN_NEWLINE,
        ['"'] = TOKEN_OPEN_STRING,
        ['\''] = TOKEN_APOSTROPHE,
        ['@'] = TOKEN_AT,
        [','] = TOKEN_COMMA,
        [';'] = TOKEN_SEMICOLON,
        ['['] = TOKEN_OPEN_BRACKET,
        ['('] = TOKEN_OPEN_PARENTHESIS,
        ['{'] = TOKEN_OPEN_BRACE,
        [']'] = TOKEN_CLOSE_BRACKET,
        [')'] = TOKEN_CLOSE_PARENTHESIS,
        ['}'] = TOKEN_CLOSE_BRACE,
    };
    return kinds[(unsigned char)byte];
}

/* Null unless the dot before this text makes an operator broadcast. */
static const Operator *operator_after_dot(const char *text)
{
    const Operator *found = is_letter(*text) ? NULL : operator_at(text);
    return found && found->role != OPERATOR_COLON &&
                   (found->role <= OPERATOR_LOGICAL || found->role == OPERATOR_REFUSED)
               ? found
               : NULL;
}

static void read_operator(Lexer *lexer, Token *token)
{
    token->kind = TOKEN_OPERATOR;
    token->infix = operator_at(token->start);
    token->dotted =
        token->infix && token->infix->role == OPERATOR_DOT && operator_after_dot(token->start + 1);
    if (token->dotted)
        token->infix = operator_after_dot(token->start + 1);
    if (token->infix) {
        token->end = token->start + token->dotted + token->infix->length;
        return;
    }
    utf8proc_int32_t point = 0;
    int size = (int)decode(token->start, &point);
    if (utf8proc_category(point) == UTF8PROC_CATEGORY_SM)
        lexer_refuse(lexer, token->start, string_format("the operator `%.*s`", size, token->start)->bytes);
    lexer_fail(lexer, token->start, string_format("unexpected character U+%04X", (unsigned)point)->bytes);
}

void lexer_advance(Lexer *lexer)
{
    const char *at = skip_space(lexer, lexer->at);
    Token *token = &lexer->token;
    *token = (Token){.kind = punctuation_kind(*at),
                     .spaced = at != lexer->at || token->kind == TOKEN_NEWLINE,
                     .line = lexer->line,
                     .start = at,
                     .end = at};
    if (token->kind != TOKEN_END_OF_INPUT) {
        token->end++;
        lexer->line += *at == '\n';
    } else if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        token->kind = TOKEN_NUMBER;
        token->end = number_end(at);
    } else if (at < lexer->end) {
        token->end = lexer_name_end(at);
        if (token->end > at)
            read_word(token);
        else
            read_operator(lexer, token);
    }
    lexer->at = token->end;
}

static void check_encoding(Lexer *lexer)
{
    for (const char *at = lexer->at; at < lexer->end;) {
        utf8proc_int32_t point = 0;
        utf8proc_ssize_t size =
            is_ascii(*at) ? 1 : utf8proc_iterate((const utf8proc_uint8_t *)at, lexer->end - at, &point);
        if (size < 0)
            lexer_fail(lexer, at, "invalid UTF-8");
        at += size;
    }
}

void lexer_start(Lexer *lexer, const Source *source)
{
    *lexer = (Lexer){.source = source, .at = source->text, .end = source->text + source->length, .line = 1};
    if (source->length > INT32_MAX)
        lexer_refuse(lexer, lexer->at, "source text of 2 GiB or more");
    if (!source->library)
        check_encoding(lexer);
    lexer_advance(lexer);
}
