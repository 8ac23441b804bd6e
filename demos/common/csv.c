#include "demos/common/csv.h"
#include "demos/common/text.h"
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { TITLE_LINES = 100 };          /* lines with text that may stand above the header */
enum { UNDECIDED = 0, MIXED = '?' }; /* decimal_mark, when it is not '.' or ',' */
enum { DOS_END_OF_FILE = 0x1A };
#define MINUS_SIGN "\xE2\x88\x92"

void csv_reject(csv *in, const char *format, ...) {
    if (in->error[0]) return;
    size_t used = (size_t)snprintf(in->error, sizeof in->error, "line %lld: ", (long long)in->line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(in->error + used, sizeof in->error - used, format, arguments);
    va_end(arguments);
}

/* ---- Cells ---- */

static int is_break(char c) { return c == '\n' || c == '\r'; }

static int64_t count_breaks(const char *from, const char *to) {
    int64_t count = 0;
    for (; from < to; from++)
        count += *from == '\n' || (*from == '\r' && (from + 1 == to || from[1] != '\n'));
    return count;
}

static void skip_line(csv *in) {
    while (in->at < in->end && !is_break(*in->at)) in->at++;

    int is_crlf = in->end - in->at >= 2 && in->at[0] == '\r' && in->at[1] == '\n';
    if (in->at < in->end) in->at += is_crlf ? 2 : 1;
    in->next_line++;
}

/* The bytes of a space at the start or the end of a span, or 0. Text that was copied from a web
 * page brings the invisible ones: no-break, zero-width and narrow spaces, and byte-order marks. */
static size_t space_length(csv_span s, int at_end) {
    static const char *const wide[] = {"\xC2\xA0", "\xE2\x80\x8B", "\xE2\x80\xAF", "\xEF\xBB\xBF"};
    if (!s.size) return 0;

    unsigned char c = (unsigned char)s.start[at_end ? s.size - 1 : 0];
    if (c < 0x80) return c == ' ' || c == '\t' || is_break((char)c) || c == DOS_END_OF_FILE;

    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++) {
        size_t n = strlen(wide[i]);
        if (s.size >= n && !memcmp(s.start + (at_end ? s.size - n : 0), wide[i], n)) return n;
    }
    return 0;
}

static csv_span trim(const char *from, const char *to) {
    csv_span s = {from, (size_t)(to - from)};
    for (size_t n = space_length(s, 0); n; n = space_length(s, 0)) {
        s.start += n;
        s.size -= n;
    }

    for (size_t n = space_length(s, 1); n; n = space_length(s, 1)) s.size -= n;
    return s;
}

static int is_separator(const csv *in, char c) {
    return c == in->separator || (c == '\t' && in->separator == ' ');
}

static const char *cell_end(const csv *in, const char *at) {
    while (at < in->end && !is_separator(in, *at) && !is_break(*at)) at++;
    return at;
}

/* Where the next cell's text starts. */
static const char *after_blanks(const csv *in) {
    const char *at = in->at;
    while (at < in->end && (*at == ' ' || (*at == '\t' && in->separator != '\t'))) at++;
    return at;
}

static int starts_with(const csv *in, char c) {
    const char *at = after_blanks(in);
    return at < in->end && *at == c;
}

/* The next quote that is not doubled, or NULL. */
static const char *closing_quote(const csv *in, const char *at) {
    for (;; at += 2) {
        at = memchr(at, '"', (size_t)(in->end - at));
        if (!at || at + 1 == in->end || at[1] != '"') return at;
    }
}

/* Leaves in->at after the cell. Doubled quotes stay doubled. */
static csv_span read_quoted(csv *in, const char *start) {
    const char *at = closing_quote(in, start);
    if (!at) {
        csv_reject(in, "a quote is never closed");
        in->at = in->end;
        return trim(start, start);
    }

    in->next_line += count_breaks(start, at);
    in->at = cell_end(in, at + 1);
    if (trim(at + 1, in->at).size) csv_reject(in, "there is text after a closing quote");
    return trim(start, at);
}

/* Reads one cell and what ends it. Gives 1 if the row has more. */
static int read_cell(csv *in, csv_span *cell) {
    const char *start = after_blanks(in);
    in->at = cell_end(in, start);
    *cell = trim(start, in->at);
    if (cell->size && cell->start[0] == '"') *cell = read_quoted(in, cell->start + 1);

    if (in->at < in->end && is_separator(in, *in->at)) {
        in->at++;
        return 1;
    }

    skip_line(in);
    return 0;
}

/* ---- The header ---- */

static int is_optional(const csv *in, int column) {
    return in->names[column].start[in->names[column].size] == '?';
}

static int is_name(const csv *in, int column, csv_span cell) {
    if (cell.size && cell.start[0] == '#') /* as NumPy writes a header */
        cell = trim(cell.start + 1, cell.start + cell.size);
    return text_same(cell.start, cell.size, in->names[column].start, in->names[column].size);
}

/* Reads a row as the header. Gives the number of wanted names in it, and sets the error if that is
 * not enough. */
static int read_header(csv *in, char separator) {
    int found = 0;
    in->separator = separator;
    in->line = in->next_line;
    for (int i = 0; i < in->wanted; i++) in->positions[i] = -1;

    for (int64_t position = 0, more = 1; more; position++) {
        csv_span cell;
        more = read_cell(in, &cell);
        if (cell.size) in->header_cells = position + 1;

        for (int i = 0; i < in->wanted; i++) {
            if (!is_name(in, i, cell)) continue;
            if (in->positions[i] < 0) {
                in->positions[i] = position;
                found++;
            } else csv_reject(in, "two columns are named %.*s", (int)cell.size, cell.start);
        }
    }

    for (int i = 0; i < in->wanted; i++)
        if (in->positions[i] < 0 && !is_optional(in, i))
            csv_reject(in, "the header has no column named %.*s", (int)in->names[i].size,
                       in->names[i].start);
    in->first_row = in->at;
    return found;
}

/* Takes the first line that has the names, with whichever separator shows most of them. Failing
 * that, keeps the error of the nearest miss. */
static int find_header(csv *in) {
    csv scan = *in;
    int best = 0;
    for (int lines = 0; scan.at < scan.end && lines <= TITLE_LINES; skip_line(&scan)) {
        if (is_break(*scan.at)) continue;
        lines++;

        for (const char *separator = ",;\t|"; *separator; separator++) {
            csv trial = scan;
            int found = read_header(&trial, *separator);
            if (found && !trial.error[0]) found += CSV_MAX_WANTED; /* beats any near miss */

            if (found > best) {
                best = found;
                *in = trial;
            }
        }
        if (best > CSV_MAX_WANTED) break;
    }
    return best;
}

static void list_wanted(csv *in, const char *columns) {
    while (*columns && in->wanted < CSV_MAX_WANTED) {
        size_t size = strcspn(columns, ",?");
        in->names[in->wanted++] = (csv_span){columns, size};
        columns += size;
        columns += strspn(columns, ",?");
    }
}

static void reject_headless(csv *in, const char *columns) {
    char wanted[128];
    size_t used = 0;
    for (; *columns && used + 1 < sizeof wanted; columns++)
        if (*columns != '?') wanted[used++] = *columns;

    csv_reject(in, "%s; it needs a header with the columns %.*s",
               trim(in->at, in->end).size ? "no column names were found" : "the file is empty",
               (int)used, wanted);
}

/* Gives 0, with the error set, unless the bytes are UTF-8 text. */
static int open_text(csv *in, const char *bytes, size_t size, const char *columns) {
    *in = (csv){.line = 1, .next_line = 1};
    list_wanted(in, columns);

    const char *cause = file_as_text(&bytes, &size);
    in->at = bytes;
    in->end = bytes + size;

    if (cause) {
        snprintf(in->error, sizeof in->error, "%s", cause);
        return 0;
    }

    size_t valid = file_utf8_length(bytes, size);
    if (valid < size) {
        in->line += count_breaks(bytes, bytes + valid);
        csv_reject(in, "the encoding is not UTF-8; save the file as UTF-8");
    }
    return valid == size;
}

void csv_open(csv *in, const char *bytes, size_t size, const char *columns) {
    if (open_text(in, bytes, size, columns) && !find_header(in)) reject_headless(in, columns);
}

void csv_open_bare(csv *in, const char *bytes, size_t size, const char *columns, char separator) {
    open_text(in, bytes, size, columns);
    in->is_bare = 1;
    in->separator = separator;
    in->first_row = in->at;
    in->header_cells = INT64_MAX;
    for (int i = 0; i < in->wanted; i++) in->positions[i] = i;
}

/* ---- Rows ---- */

/* A # starts a remark, unless it may start the first of several cells, as in "#7,car". */
static int is_comment(const csv *in) {
    if (in->is_bare && starts_with(in, '%')) return 1;
    if (in->separator == ' ') return starts_with(in, '#');
    if (in->at[0] != '#') return 0;

    const char *end = cell_end(in, in->at);
    int is_only_cell = end == in->end || is_break(*end);
    return is_only_cell || in->at[1] == ' ' || in->at[1] == '#';
}

/* As happens when files are joined end to end. */
static int repeats_header(const csv *in) {
    for (int i = 0; i < in->wanted; i++)
        if (csv_has(in, i) && !is_name(in, i, in->cells[i])) return 0;
    return 1;
}

/* Gives the number of cells up to the last that is not blank. */
static int64_t read_row(csv *in) {
    int64_t filled = 0;
    in->line = in->next_line;
    in->quoted = 0;
    memset(in->cells, 0, sizeof *in->cells * (size_t)in->wanted);

    for (int64_t position = 0, more = 1; more; position++) {
        in->has_remark =
            in->is_bare && position >= 2 && (starts_with(in, '#') || starts_with(in, '{'));
        if (in->has_remark) {
            skip_line(in);
            break;
        }

        csv_span cell;
        const unsigned is_quoted = (unsigned)starts_with(in, '"');
        more = read_cell(in, &cell);
        if (cell.size) filled = position + 1;

        for (int i = 0; i < in->wanted; i++) {
            if (in->positions[i] != position) continue;
            in->cells[i] = cell;
            in->quoted |= is_quoted << i;
        }
    }
    return filled;
}

int csv_next(csv *in) {
    while (!in->error[0] && in->at < in->end) {
        if (is_comment(in)) {
            skip_line(in);
            continue;
        }

        in->filled = read_row(in);
        if (in->filled > in->header_cells)
            csv_reject(in, "there are %lld cells, but the header has %lld%s", (long long)in->filled,
                       (long long)in->header_cells,
                       in->separator == ',' ? "; decimal commas need semicolons between cells"
                                            : "");
        if (in->filled && !repeats_header(in)) return !in->error[0];
    }
    return 0;
}

int64_t csv_count_rows(const csv *in) {
    csv ahead = *in;
    int64_t rows = 0;
    while (csv_next(&ahead)) rows++;
    return rows;
}

int csv_has(const csv *in, int column) { return in->positions[column] >= 0; }
int csv_empty(const csv *in, int column) { return in->cells[column].size == 0; }
int csv_quoted(const csv *in, int column) { return (in->quoted >> column & 1) != 0; }
csv_span csv_raw(const csv *in, int column) { return in->cells[column]; }

int csv_absent(const csv *in, int column) {
    /* From R, pandas, Julia, spreadsheets, databases, SAS and Stata. */
    static const char *const marks[] = {"",     "NA",   "N/A", "#N/A",    "<NA>", "NaN",
                                        "None", "NULL", "\\N", "missing", "."};
    csv_span cell = in->cells[column];
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (text_same(cell.start, cell.size, marks[i], strlen(marks[i]))) return 1;
    return 0;
}

/* ---- Values ---- */

/* Rejects with "x is 'abc', " and then the complaint. */
DEMO_PRINTF(3) static void reject_cell(csv *in, int column, const char *format, ...) {
    enum { SHOWN = 40 };
    char complaint[200];
    csv_span name = in->names[column];
    csv_span cell = in->cells[column];
    size_t shown = cell.size > SHOWN ? file_utf8_length(cell.start, SHOWN) : cell.size;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    csv_reject(in, "%.*s is '%.*s%s', %s", (int)name.size, name.start, (int)shown, cell.start,
               shown < cell.size ? "..." : "", complaint);
}

const char *csv_text(csv *in, int column) {
    csv_span name = in->names[column];
    csv_span cell = in->cells[column];
    size_t used = 0;
    if (!cell.size) csv_reject(in, "%.*s is missing", (int)name.size, name.start);
    if (cell.size > CSV_MAX_CELL) reject_cell(in, column, "which is over %d bytes", CSV_MAX_CELL);

    for (size_t i = 0; i < cell.size && !in->error[0]; i++) {
        in->text[used++] = cell.start[i];
        i += cell.start[i] == '"' && i + 1 < cell.size && cell.start[i + 1] == '"';
    }

    in->text[used] = 0;
    return in->text;
}

int csv_choice(csv *in, int column, const char *words) {
    int index = text_find_word(words, csv_text(in, column));
    if (index < 0 && !in->error[0]) reject_cell(in, column, "but must be one of %s", words);
    return index < 0 ? 0 : index;
}

/* The length of a start such as 1,234,567 with `mark` between the thousands, or 0. */
static size_t grouped_length(const char *digits, char mark) {
    size_t first = strspn(digits, "0123456789");
    size_t at = first;
    if (first < 1 || first > 3 || digits[0] == '0') return 0;
    while (digits[at] == mark && strspn(digits + at + 1, "0123456789") == 3) at += 4;
    return at > first ? at : 0;
}

/* The decimal mark that a number shows by itself: '.' for 1.5 and for 1,234,567; ',' for 1,5.
 * UNDECIDED for 1.234 and 1,234, and when there is no mark. */
static char own_mark(const char *number) {
    const char *digits = number + strspn(number, "+-");
    const char *first = strpbrk(digits, ".,");
    if (!first) return UNDECIDED;

    size_t grouped = grouped_length(digits, *first);
    if (grouped && digits + grouped == first + 4 && !first[4]) return UNDECIDED;
    if (grouped && strpbrk(first + 1, ".,")) return *first == '.' ? ',' : '.';
    return *first;
}

/* The mark that the file's other numbers show, or else the usual one for its separator. */
static char file_mark(const csv *in) {
    csv scan = *in;
    int points = 0, commas = 0;
    scan.at = scan.first_row;

    while (csv_next(&scan))
        for (int i = 0; i < scan.wanted; i++) {
            if (csv_empty(&scan, i) || scan.cells[i].size > CSV_MAX_CELL) continue;
            const char *text = csv_text(&scan, i);
            if (text[strspn(text, "0123456789+-.,eE")]) continue;
            points |= own_mark(text) == '.';
            commas |= own_mark(text) == ',';
        }

    if (points && commas) return MIXED;
    return commas || (!points && in->separator == ';') ? ',' : '.';
}

/* Whether the mark in 1.234 or 1,234 is surely a decimal one. */
static int is_decimal(csv *in, char mark, int whole) {
    if (mark == '.' && in->separator == ',') return 1;
    if (in->decimal_mark == UNDECIDED) in->decimal_mark = file_mark(in);
    return !whole && mark == in->decimal_mark;
}

static int is_mark(char c) { return c == '.' || c == ','; }

/* Drops the marks among the first `grouped` characters. Later, `decimal` becomes a point, and the
 * other mark something that no number has. */
static void respell(char *digits, size_t grouped, char decimal) {
    char *to = digits;
    for (const char *from = digits; *from; from++) {
        if (!is_mark(*from)) *to++ = *from;
        else if (from >= digits + grouped) *to++ = *from == decimal ? '.' : '?';
    }
    *to = 0;
}

/* The cell as C spells a number: a decimal point, no thousands marks, and an ASCII minus. */
static const char *number_text(csv *in, int column, int whole) {
    char *text = in->text;
    if (!strncmp(csv_text(in, column), MINUS_SIGN, strlen(MINUS_SIGN))) {
        text += strlen(MINUS_SIGN) - 1;
        *text = '-';
    }

    char *digits = text + strspn(text, "+-");
    const char *first = strpbrk(digits, ".,");
    if (!first) return text;

    char decimal = own_mark(text);
    if (decimal == UNDECIDED) {
        decimal = *first;
        if (!is_decimal(in, decimal, whole))
            reject_cell(in, column,
                        "which is ambiguous: '%c' may mark decimals or thousands. "
                        "Leave out thousands marks, or write another number of decimals",
                        decimal);
    }

    respell(digits, decimal == *first ? 0 : grouped_length(digits, *first), decimal);
    return text;
}

double csv_real(csv *in, int column, double min, double max) {
    const char *text = number_text(in, column, 0);
    double value;
    if (in->error[0]) return min;

    if (!text_to_real(text, &value)) reject_cell(in, column, "which is not a number");
    else if (value >= min && value <= max) return value;
    else reject_cell(in, column, "but must be from %.15g to %.15g", min, max);
    return min;
}

/* Whether a whole number with an exponent may have been rounded. R writes 100000 as 1e+05, exactly,
 * but only where that is the shorter. Spreadsheets round to 4.21E+08 or 4.2066E+11, and C's %g to
 * 1.23457e+06. */
static int has_lost_digits(const char *number) {
    const double spreadsheets_round_from = 1e11, printf_rounds_from = 1e6;
    const char *exponent = strpbrk(number, "eE");
    const char *point = strchr(number, '.');
    double value;
    if (!exponent || !text_to_real(number, &value)) return 0;

    long decimals = point ? (long)(exponent - point) - 1 : 0;
    int reaches_the_units = decimals >= strtol(exponent + 1, NULL, 10);
    double size = fabs(value);
    if (reaches_the_units || size == 0) return 0;
    if (size >= spreadsheets_round_from) return 1;
    if (*exponent == 'E') return decimals > 0;

    int is_longer_than_plain = (int)strlen(number) > snprintf(NULL, 0, "%.0f", value);
    return size >= printf_rounds_from && is_longer_than_plain;
}

int64_t csv_integer(csv *in, int column, int64_t min, int64_t max) {
    const char *text = number_text(in, column, 1);
    if (in->error[0]) return min;

    if (has_lost_digits(text)) {
        reject_cell(in, column,
                    "which may have lost digits, as when a spreadsheet rounds a long number. "
                    "Export it again from its source, with every digit");
        return min;
    }

    int64_t value;
    if (text_to_integer(text, &value) && value >= min && value <= max) return value;
    reject_cell(in, column, "but must be a whole number from %lld to %lld", (long long)min,
                (long long)max);
    return min;
}
