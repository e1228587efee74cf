/* The tree that this command belongs to, wherever it has been moved. */
#pragma once

#include "core/os/os.h"
#include "core/text.h"

/* The full path of a file such as "lib/libballast.so". */
static inline text installed_file(const char *name) {
    char root[OS_LONGEST_PATH];
    os_install_folder(root);
    text path = {0};
    text_add(&path, "%s/%s", root, name);
    return path;
}
