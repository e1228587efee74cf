/* The loader's audit module behind `ballast run`. It sees each library's name before any search,
 * so it reaches what LD_LIBRARY_PATH and LD_PRELOAD miss: RPATH, and dlopen of a path. */
#include "cli/run/sonames.h"
#include "core/watch/receipt.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

/* This module lies among the faces. */
static char folder[PATH_MAX];

unsigned la_version(unsigned version) {
    Dl_info self;
    if (!dladdr(folder, &self) || !realpath(self.dli_fname, folder)) return 0;
    *strrchr(folder, '/') = '\0';
    sign_receipt(RECEIPT_STARTED, "");
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* The loader learns a library's second name only as it maps a file, and aborts on a name that it
 * has not learnt. So each new name gets a file of its own. Faces are small and hold no state. */
static void use_copy(char *face) {
    int original = open(face, O_RDONLY), copy = memfd_create("libcublas", MFD_CLOEXEC);
    if (sendfile(copy, original, NULL, INT_MAX) > 0)
        snprintf(face, PATH_MAX, "/proc/self/fd/%d", copy);
    close(original);
}

/* The loader holds its lock around this, and copies the answer. */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) { // NOLINT: link.h's types
    static char face[PATH_MAX + sizeof(soname)];
    (void)cookie;
    if (strcmp(name, "libballast.so") == 0) {
        snprintf(face, sizeof face, "%s/../%s", folder, name);
        return face;
    }
    soname wanted = soname_for(name);
    if (flag != LA_SER_ORIG || !wanted.text[0]) return (char *)name;
    /* A path to the link without a version means the release that the link leads to. */
    if (!wanted.is_renamed && strchr(name, '/') && realpath(name, face) && soname_for(face).text[0])
        wanted = soname_for(face);
    snprintf(face, sizeof face, "%s/%s", folder, wanted.text);
    bool have = access(face, R_OK) == 0;
    sign_receipt(have ? RECEIPT_REDIRECTED : RECEIPT_NO_FACE, wanted.text);
    if (have && wanted.is_renamed) use_copy(face);
    return have ? face : (char *)name;
}
