/* A line that grows. Numbers have a decimal point, whatever the program's locale. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* Starts as zeros. If memory runs out, the line stays as it was. */
typedef struct {
    char *start;
    size_t length, room;
} text;

__attribute__((format(printf, 2, 3))) void text_add(text *line, const char *format, ...);
void text_free(text *line);

static inline bool starts_with(const char *whole, const char *start) {
    return strncmp(whole, start, strlen(start)) == 0;
}

static inline const char *text_of(const text *line) { return line->start ? line->start : ""; }
