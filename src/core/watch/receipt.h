/* How `ballast run` learns what became of a program: each process adds a few lines to its file. */
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define RECEIPT_VARIABLE "BALLAST_RUN_RECEIPT"

/* The first letter of a line. */
enum {
    RECEIPT_STARTED = 'S',    /* the loader took our module */
    RECEIPT_REDIRECTED = 'R', /* to the soname that follows */
    RECEIPT_NO_FACE = 'U',    /* for the name that follows */
    RECEIPT_FORWARDED = 'F',  /* a call went to the program's own BLAS */
    RECEIPT_LOG_LOST = 'L',
    RECEIPT_CALLED = 'C',
    RECEIPT_COMPUTED = 'W'
};

/* The file is never created here, since a child may outlive the command. */
static inline void sign_receipt(char event, const char *detail) {
    const char *name = getenv(RECEIPT_VARIABLE);
    int file = name ? open(name, O_WRONLY | O_APPEND) : -1;
    if (file < 0) return;
    char line[128];
    (void)!write(file, line, (unsigned)snprintf(line, sizeof line, "%c%.100s\n", event, detail));
    close(file);
}
