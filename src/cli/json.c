#include "cli/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *words(const char *text) {
    char *copy = strdup(text);
    if (!copy) return json_null();
    /* A file's name must not steer the terminal. */
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ') *c = '?';
    json_t *string = json_string(copy);
    for (char *c = copy; !string && *c; c++)
        if ((unsigned char)*c > '~') *c = '?';
    if (!string) string = json_string(copy);
    free(copy);
    return string;
}

json_t *figure(double value) { return isfinite(value) ? json_real(value) : json_null(); }
