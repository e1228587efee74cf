#include "cli/run/verdict.h"

#include "core/watch/receipt.h"

#include <limits.h>
#include <string.h>

static void explain_idleness(const bool *seen, const char *program, const char *face,
                             bool with_host_blas) {
    fputs("ballast run: Ballast served no call", stderr);
    if (seen[RECEIPT_FORWARDED])
        fprintf(stderr,
                ": %s kept them all for its own BLAS, because no GPU would have been quicker. "
                "--summary lists them.\n",
                program);
    else if (seen[RECEIPT_CALLED])
        fprintf(stderr, " that computes: %s only set it up, or its calls failed.\n", program);
    else if (seen[RECEIPT_REDIRECTED])
        fprintf(stderr,
                ": %s loaded it as %s, but never called it. The program may have stopped early, or "
                "have found no GPU; `ballast doctor` checks the machine.\n",
                program, face);
    else if (seen[RECEIPT_NO_FACE])
        fputs(".\n", stderr);
    else if (seen[RECEIPT_STARTED] && with_host_blas)
        fprintf(stderr,
                ": %s called no level 3 routine by its standard name. Its BLAS may be linked in "
                "statically, or renamed, as in NumPy's wheels.\n",
                program);
    else if (seen[RECEIPT_STARTED])
        fprintf(stderr,
                ": %s never loaded cuBLAS. It may not need it for this job, have it linked in "
                "statically (`ballast doctor PROGRAM` tells), or start its workers in a container "
                "or with a cleared environment.\n",
                program);
    else
        fprintf(stderr,
                ": the loader did not let it into %s, as happens when a program is wholly static "
                "or setuid.\n",
                program);
}

bool give_verdict(FILE *receipt, const char *program, bool with_host_blas) {
    bool seen[UCHAR_MAX + 1] = {0};
    char line[128], taken[sizeof line] = "", missed[sizeof line] = "";
    while (fgets(line, sizeof line, receipt)) {
        line[strcspn(line, "\n")] = '\0';
        bool first = !seen[(unsigned char)line[0]];
        if (first && line[0] == RECEIPT_REDIRECTED) memcpy(taken, line, sizeof line);
        if (first && line[0] == RECEIPT_NO_FACE) memcpy(missed, line, sizeof line);
        seen[(unsigned char)line[0]] = true;
    }
    if (seen[RECEIPT_NO_FACE])
        fprintf(stderr,
                "ballast run: %s asked for %s, which Ballast does not replace. It replaces the "
                "cuBLAS of CUDA 9.1, 9.2 and 10.1 to 13, and the cuBLASLt of 11 to 13.\n",
                program, missed + 1);
    if (!seen[RECEIPT_COMPUTED]) explain_idleness(seen, program, taken + 1, with_host_blas);
    return !seen[RECEIPT_LOG_LOST];
}
