#include "demos/crowd/words.h"
#include "demos/common/text.h"
#include <string.h>

words words_open(loader *l, const char *bytes, size_t size) {
    const char *cause = file_as_text(&bytes, &size);
    if (cause) loader_refuse(l, 0, "%s", cause);
    char *text = NEW(l, char, size + 1), *out = text;
    int in_comment = 0;
    for (size_t i = 0; i < size; i++) {
        char c = bytes[i], next = i + 1 < size ? bytes[i + 1] : '\0';
        if (c == '\r' && next == '\n') continue;
        if (c == '\r') c = '\n';
        if (c == '\t' || c == '\f' || c == '\0') c = ' ';
        if (c == '\xc2' && next == '\xa0') c = ' ', i++; /* a no-break space */
        in_comment = c == '#' || (in_comment && c != '\n');
        if (!in_comment) *out++ = c;
    }
    return (words){.l = l, .at = text, .line = 1};
}

char words_peek(words *in) {
    while (*in->at == ' ' || (*in->at == '\n' && in->spans_lines)) in->line += *in->at++ == '\n';
    return *in->at;
}

int words_at_end(words *in) { return words_peek(in) == '\n' || !*in->at; }

static size_t next_size(words *in) {
    if (words_at_end(in)) return 0;
    size_t size = strcspn(in->at, " \n(),;");
    return size ? size : 1;
}

const char *words_take(words *in) {
    size_t size = next_size(in);
    if (size > LONGEST_WORD)
        loader_refuse(in->l, in->line, "a word is longer than %d bytes", LONGEST_WORD);
    memcpy(in->word, in->at, size);
    in->word[size] = '\0';
    in->at += size;
    return in->word;
}

int words_accept(words *in, const char *keyword) {
    size_t size = next_size(in);
    if (!text_same(in->at, size, keyword, strlen(keyword))) return 0;
    words_take(in);
    return 1;
}

int words_number_follows(words *in) {
    return !words_at_end(in) && strchr("+-.0123456789", *in->at);
}

void words_refuse(words *in, const char *what) {
    if (words_at_end(in))
        loader_refuse(in->l, in->line, "expected %s, but the %s ends", what,
                      *in->at ? "line" : "file");
    int decimal_comma = in->at[0] == ',' && in->at[1] >= '0' && in->at[1] <= '9';
    loader_refuse(in->l, in->line, "expected %s, not '%s'%s", what, words_take(in),
                  decimal_comma ? " (write decimals with a point)" : "");
}

double words_number(words *in, const char *what, double least, double most) {
    words before = *in;
    double value;
    if (!text_to_real(words_take(in), &value)) words_refuse(&before, what);
    if (value < least || value > most)
        loader_refuse(in->l, in->line, "%s must be from %.10g to %.10g, not %s", what, least, most,
                      in->word);
    return value;
}

void words_expect(words *in, const char *keyword, const char *what) {
    if (!words_accept(in, keyword)) words_refuse(in, what);
}
