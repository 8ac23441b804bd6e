#include "demos/common/flag.h"
#include "demos/common/text.h"
#include <float.h>
#include <math.h>
#include <string.h>

const flag *flag_find(const flag *flags, const char *name, size_t name_size) {
    for (const flag *f = flags; f && f->name; f++)
        if (strlen(f->name) == name_size && !memcmp(f->name, name, name_size)) return f;
    return NULL;
}

/* ---- Fields ---- */

typedef union {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
} any_integer;

static void store_integer(void *field, size_t size, int64_t value) {
    any_integer any = {.i64 = value};
    if (size == 1) any.i8 = (int8_t)value;
    if (size == 2) any.i16 = (int16_t)value;
    if (size == 4) any.i32 = (int32_t)value;
    memcpy(field, &any, size);
}

/* A field's type is known only by its size. It is unsigned if its range needs the top bit. */
static int64_t load_integer(const flag *f, const void *field) {
    any_integer any = {.i64 = 0};
    memcpy(&any, field, f->size);
    if (f->size == 8) return any.i64;
    int64_t value = f->size == 1 ? (int64_t)any.i8 : f->size == 2 ? any.i16 : any.i32;
    int64_t span = (int64_t)1 << 8 * f->size;
    return value < 0 && 2 * f->max >= (double)span ? value + span : value;
}

static int has_range(const flag *f) { return f->min != 0 || f->max != 0; }

static void get_range(const flag *f, double *min, double *max) {
    *min = f->min, *max = f->max;
    if (has_range(f)) return;
    if (f->type == FLAG_IS_REAL) *max = f->size == sizeof(float) ? FLT_MAX : DBL_MAX, *min = -*max;
    else if (f->type == FLAG_IS_SIZE) *min = 1, *max = INT32_MAX;
    else *max = ldexp(1, 8 * (int)f->size - 1) - 1, *min = f->type == FLAG_IS_INT ? -*max - 1 : 0;
}

static int in_range(const flag *f, double value) {
    double min, max;
    get_range(f, &min, &max);
    return (f->above_min ? value > min : value >= min) && value <= max;
}

/* ---- Parsing ---- */

static int parse_integer(const flag *f, const char *text, size_t size, int64_t *value) {
    char number[FLAG_VALUE];
    while (size && text[size - 1] == ' ') size--;
    while (size && text[0] == ' ') text++, size--;
    if (size >= sizeof number) return 0;
    memcpy(number, text, size);
    number[size] = 0;
    return text_to_integer(number, value) && (!f || in_range(f, (double)*value));
}

static int parse_bytes(const flag *f, const char *text, int64_t *value) {
    size_t digits = strspn(text, "0123456789+-.eE ");
    int unit = text_find_word("|B||K|KB|KiB|M|MB|MiB|G|GB|GiB|T|TB|TiB", text + digits);
    char number[FLAG_VALUE];
    double bytes;
    snprintf(number, sizeof number, "%.*s", (int)digits - (digits && text[digits - 1] == ' '),
             text);
    if (unit < 0 || digits >= sizeof number || !text_to_real(number, &bytes)) return 0;
    bytes = ldexp(bytes, unit / 3 * 10);
    if (!in_range(f, bytes) || bytes != floor(bytes) || bytes > 0x1p62) return 0;
    *value = (int64_t)bytes;
    return 1;
}

static int parse_size(const flag *f, const char *text, void *field) {
    size_t first = strcspn(text, "xX");
    const char *second = text[first] ? text + first + 1 : text;
    flag_size size;
    if (!parse_integer(f, text, first, &size.width) ||
        !parse_integer(f, second, strlen(second), &size.height))
        return 0;
    memcpy(field, &size, sizeof size);
    return 1;
}

static int parse_real(const flag *f, const char *text, void *field) {
    double value;
    if (!text_to_real(text, &value) || !in_range(f, value)) return 0;
    if (f->size == sizeof value) return memcpy(field, &value, sizeof value), 1;
    float narrow = (float)value;
    memcpy(field, &narrow, sizeof narrow);
    return !f->above_min || narrow > f->min;
}

static int parse(const flag *f, const char *text, void *field) {
    int64_t value = 0;
    int ok = 0;
    switch (f->type) {
    case FLAG_IS_TEXT:
    case FLAG_IS_FILE: return memcpy(field, (const void *)&text, sizeof text), *text != 0;
    case FLAG_IS_REAL: return parse_real(f, text, field);
    case FLAG_IS_SIZE: return parse_size(f, text, field);
    case FLAG_IS_ARRAY: return 0;
    case FLAG_IS_INT: ok = parse_integer(f, text, strlen(text), &value); break;
    case FLAG_IS_BYTES: ok = parse_bytes(f, text, &value); break;
    case FLAG_IS_CHOICE: ok = (value = text_find_word(f->choices, text)) >= 0; break;
    case FLAG_IS_SWITCH: ok = (value = text_find_word("0|1", text)) >= 0; break;
    }
    if (ok) store_integer(field, f->size, value);
    return ok;
}

static void describe(const flag *f, char *text, size_t room) {
    const char *kind = f->type == FLAG_IS_REAL    ? "a number"
                       : f->type == FLAG_IS_SIZE  ? "WxH, with each side"
                       : f->type == FLAG_IS_BYTES ? "a number of bytes, such as 4096 or 16M,"
                                                  : "a whole number";
    double min, max;
    get_range(f, &min, &max);
    if (f->type == FLAG_IS_CHOICE) snprintf(text, room, "one of %s", f->choices);
    else if (f->type == FLAG_IS_SWITCH) snprintf(text, room, "0 or 1");
    else if (f->type == FLAG_IS_TEXT || f->type == FLAG_IS_FILE) snprintf(text, room, "a name");
    else if (f->type == FLAG_IS_REAL && !has_range(f)) snprintf(text, room, "%s", kind);
    else
        snprintf(text, room, "%s %s %.15g %s %.15g", kind, f->above_min ? "above" : "from", min,
                 f->above_min ? "and at most" : "to", max);
}

int flag_parse(const flag *f, void *base, const char *text, char message[FLAG_MESSAGE]) {
    char wanted[200];
    double unused;
    if (parse(f, text, (char *)base + f->offset)) return 1;
    describe(f, wanted, sizeof wanted);
    int comma = f->type == FLAG_IS_REAL && strchr(text, ',') && !text_to_real(text, &unused);
    snprintf(message, FLAG_MESSAGE, "--%s is '%.60s', but must be %s%s", f->name, text, wanted,
             comma ? ", with a decimal point" : "");
    return 0;
}

const char *flag_format(const flag *f, const void *base, char text[FLAG_VALUE]) {
    union {
        const char *text;
        flag_size size;
        double real;
        float narrow;
    } field = {0};
    int size = 0;
    if (f->type == FLAG_IS_ARRAY) return NULL;
    memcpy(&field, (const char *)base + f->offset, f->size);
    if (f->type == FLAG_IS_TEXT || f->type == FLAG_IS_FILE) return field.text;
    if (f->type == FLAG_IS_REAL)
        return f->size == sizeof(float) ? text_from_float(text, field.narrow)
                                        : text_from_real(text, field.real);
    const char *word =
        f->type == FLAG_IS_CHOICE ? text_word(f->choices, load_integer(f, &field), &size) : NULL;
    if (word) snprintf(text, FLAG_VALUE, "%.*s", size, word);
    else if (f->type == FLAG_IS_SIZE)
        snprintf(text, FLAG_VALUE, "%lldx%lld", (long long)field.size.width,
                 (long long)field.size.height);
    else snprintf(text, FLAG_VALUE, "%lld", (long long)load_integer(f, &field));
    return text;
}

/* ---- Help ---- */

void flag_put_entry(FILE *out, const char *term, const char *text) {
    enum { INDENT = 24, WIDTH = 80 };
    int indent = *term ? INDENT : 0, column = *term ? fprintf(out, "  %s", term) : 0;
    if (column > INDENT - 2) fputc('\n', out), column = 0;
    while (*text) {
        int word = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + word > WIDTH) fputc('\n', out), column = 0;
        column += fprintf(out, "%*s%.*s", column > indent ? 1 : indent - column, "", word, text);
        text += word;
        for (; *text == ' ' || *text == '\n'; text++)
            if (*text == '\n') fputc('\n', out), column = 0;
    }
    if (column) fputc('\n', out);
}

void flag_put_help(FILE *out, const flag *f) {
    static const char *const placeholders[] = {"N", "BYTES", "X",    "WxH", "",
                                               "",  "TEXT",  "FILE", ""};
    const char *value = f->placeholder ? f->placeholder
                        : f->choices   ? f->choices
                                       : placeholders[f->type];
    char term[160], text[800];
    snprintf(term, sizeof term, "--%s%s%s", f->name, *value ? " " : "", value);
    int notes = f->unit || f->value;
    snprintf(text, sizeof text, "%s%s%s%s%s%s%s", f->help ? f->help : "", notes ? " (" : "",
             f->unit ? f->unit : "", f->unit && f->value ? ", " : "", f->value ? "default " : "",
             f->value ? f->value : "", notes ? ")" : "");
    flag_put_entry(out, term, text);
}
