#include "check/base/util.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void (*chk_shortage_handler)(void);

void chk_out_of_memory(void) {
    if (chk_shortage_handler)
        chk_shortage_handler();
    fputs("opsmith: out of memory\n", stderr);
    exit(2);
}

void *chk_allocated(void *memory) {
    if (!memory)
        chk_out_of_memory();
    return memory;
}

void *chk_allocate(size_t count, size_t size) {
    return chk_allocated(calloc(count > 0 ? count : 1, size));
}

void *chk_resize(void *memory, size_t count, size_t size) {
    return chk_allocated(reallocarray(memory, count > 0 ? count : 1, size));
}

char *chk_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return chk_allocated(length < 0 ? NULL : text);
}

void chk_free_text(char **text) {
    free(*text);
}

void chk_begin_text(chk_new_text *text) {
    *text = (chk_new_text){0};
    text->file = chk_allocated(open_memstream(&text->bytes, &text->length));
    errno = 0;
}

/* glibc leaves no mark on a memory stream that could not grow. */
char *chk_end_text(chk_new_text *text) {
    if (fclose(text->file) != 0 || errno == ENOMEM) {
        free(text->bytes);
        chk_out_of_memory();
    }
    return chk_allocated(text->bytes);
}

/* The bytes in the printable UTF-8 character at `text`, or 0. */
static int printable_length(const unsigned char *text) {
    if (text[0] < 0x80)
        return text[0] >= 0x20 && text[0] != 0x7f;
    const int length = text[0] >= 0xf8   ? 0
                       : text[0] >= 0xf0 ? 4
                       : text[0] >= 0xe0 ? 3
                       : text[0] >= 0xc0 ? 2
                                         : 0;
    uint32_t code = text[0] & 0x7fU >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    const uint32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
    const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !reorders && code >= least && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

__attribute__((format(printf, 3, 0))) static void write_at(chk_text *message, size_t start,
                                                           const char *format, va_list arguments) {
    vsnprintf(message->text + start, sizeof message->text - start, format, arguments);
    for (char *next = message->text + start; *next;) {
        const int length = printable_length((const unsigned char *)next);
        if (length == 0)
            *next = '?';
        next += length > 0 ? length : 1;
    }
}

bool chk_say(chk_text *message, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_at(message, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool chk_append(chk_text *message, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_at(message, strlen(message->text), format, arguments);
    va_end(arguments);
    return false;
}

chk_text *chk_add_warning(chk_warnings *warnings) {
    const size_t index = warnings->count++, last = CHK_LENGTH(warnings->texts) - 1;
    if (index > last)
        chk_say(&warnings->texts[last], "there are %zu more warnings", warnings->count - last);
    return index > last ? NULL : &warnings->texts[index];
}

const char *chk_warning_at(const chk_warnings *warnings, size_t index) {
    return index < warnings->count && index < CHK_LENGTH(warnings->texts) ? warnings->texts[index].text
                                                                          : NULL;
}

chk_text chk_bytes_text(double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < CHK_LENGTH(units); unit++)
        bytes /= 1024;
    chk_text result;
    chk_say(&result, "%.*f %s", unit > 0, bytes, units[unit]);
    return result;
}

chk_text chk_list_text(int count, const int64_t *items) {
    chk_text result = {"["};
    for (int i = 0; i < count; i++)
        chk_append(&result, "%s%" PRId64, i > 0 ? "," : "", items[i]);
    chk_append(&result, "]");
    return result;
}

double chk_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
