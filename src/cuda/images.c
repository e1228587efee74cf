#include "cuda/images.h"

#include "core/os/names.h"

#include <string.h>

#define MODULE(name, contents)                                                            \
    __asm__(OS_BEGIN_CONSTANTS "\n.balign 64\nimage_" #name ":\n" contents "\nend_" #name \
                               ":\n.zero 64\n" OS_END_CONSTANTS);                         \
    extern const char image_##name[] OS_HIDDEN, end_##name[] OS_HIDDEN;
#include "modules.inc"
#undef MODULE

static module_image images[] = {
#define MODULE(name, contents) {#name, image_##name, end_##name, NULL},
#include "modules.inc"
#undef MODULE
};

module_image *image_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(images); i++)
        if (strcmp(images[i].name, name) == 0) return &images[i];
    return NULL;
}
