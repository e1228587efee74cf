#include "cli/run/sonames.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool skip(const char **text, const char *start) {
    bool found = strncmp(*text, start, strlen(start)) == 0;
    if (found) *text += strlen(start);
    return found;
}

soname soname_for(const char *file) {
    enum { NEWEST = 13, LAST_WITH_MINOR = 1000 };
    soname name = {0};
    const char *rest = strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
    if (!skip(&rest, "libcublas")) return name;
    const char *kind = skip(&rest, "Lt") ? "Lt" : "";
    name.is_renamed = *rest == '-';
    while (skip(&rest, "-")) rest += strspn(rest, "0123456789abcdef");
    if (!skip(&rest, ".so") || rest[strspn(rest, ".0123456789")]) return name;

    char *end = "";
    int major = *rest ? (int)(strtoul(rest + 1, &end, 10) % 1000) : NEWEST;
    int minor = *end ? (int)(strtoul(end + 1, NULL, 10) % 100) : -1;
    /* Up to CUDA 10.0, each minor release had a soname of its own. */
    if (minor >= 0 && major * 100 + minor <= LAST_WITH_MINOR)
        snprintf(name.text, sizeof name.text, "libcublas%s.so.%d.%d", kind, major, minor);
    else
        snprintf(name.text, sizeof name.text, "libcublas%s.so.%d", kind, major);
    return name;
}
