/* The loader's audit module behind `ballast run`. It sees each library's name before any search,
 * so it reaches what LD_LIBRARY_PATH and LD_PRELOAD miss: RPATH, and dlopen of a path. */
#include "cli/run/sonames.h"
#include "core/watch/census_file.h"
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

/* Follows the loader's search, up to its cache. False if the name is in none of the folders. */
static bool find_for(struct link_map *requester, const char *name, char *path) {
    Dl_serinfo sizes;
    if (dlinfo(requester, RTLD_DI_SERINFOSIZE, &sizes) != 0) return false;
    Dl_serinfo *search = malloc(sizes.dls_size);
    if (!search) return false;
    search->dls_size = sizes.dls_size;
    search->dls_cnt = sizes.dls_cnt;
    bool is_found = false, is_listed = dlinfo(requester, RTLD_DI_SERINFO, search) == 0;
    const Dl_serpath *folders = search->dls_serpath;
    for (unsigned i = 0; is_listed && !is_found && i < search->dls_cnt; i++) {
        char candidate[PATH_MAX];
        snprintf(candidate, sizeof candidate, "%s/%s", folders[i].dls_name, name);
        is_found = realpath(candidate, path) != NULL;
    }
    free(search);
    return is_found;
}

/* `ballast compare` times the library that ours has displaced. */
static void tell_census(struct link_map *requester, const char *name) {
    const char *census = getenv(CENSUS_VARIABLE);
    if (!census) return;
    char path[PATH_MAX];
    bool is_found =
        strchr(name, '/') ? realpath(name, path) != NULL : find_for(requester, name, path);
    if (is_found && strncmp(path, folder, strlen(folder)) == 0 && path[strlen(folder)] == '/')
        return;
    int file = open(census, O_WRONLY | O_APPEND);
    if (file < 0) return;
    dprintf(file, "%c %d 0 %s\n", CENSUS_LIBRARY, is_found, is_found ? path : name);
    close(file);
}

/* The loader holds its lock around this, and copies the answer. */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) { // NOLINT: link.h's types
    static char face[PATH_MAX + sizeof(soname)];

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
    if (have) tell_census((struct link_map *)*cookie, name); // NOLINT: the cookie is its address
    if (have && wanted.is_renamed) use_copy(face);
    return have ? face : (char *)name;
}
