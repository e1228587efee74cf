#include "core/text.h"

#include "core/os/os.h"

#include <stdlib.h>

void text_add(text *line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t added = (size_t)os_format(NULL, 0, format, values), needed = line->length + added + 1;
    va_end(values);
    if (needed > line->room) {
        char *larger = realloc(line->start, 2 * needed);
        if (!larger) return;
        line->start = larger;
        line->room = 2 * needed;
    }
    va_start(values, format);
    os_format(line->start + line->length, added + 1, format, values);
    va_end(values);
    line->length += added;
}

void text_free(text *line) {
    free(line->start);
    *line = (text){0};
}
