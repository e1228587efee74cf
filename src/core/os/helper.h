/* A second process of the running program, and a channel to it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    intptr_t process;
    int from, to;
} os_helper;

/* Both arguments are plain words. On failure, false and errno. */
bool os_start_helper(os_helper *helper, const char *first, const char *second);
/* Closes the channel, and waits for the process. */
void os_end_helper(const os_helper *helper);

/* In a helper, the other end of the channel. Whatever it prints then goes to stderr. */
os_helper os_parent(void);

/* These move all the bytes, or return false because the other end has gone. */
bool os_send(const os_helper *helper, const void *bytes, size_t count);
bool os_receive(const os_helper *helper, void *bytes, size_t count);
