/* How an emulation reads its operands. A "line" is a row of op(A) or a column of op(B). A block
 * takes a group of lines, and each of its threads takes runs of k in one of them. */
#pragma once

enum {
    PACK_THREADS = 256,
    GROUP_LINES = 8,
    PACK_RUN = 8,
    PACK_TURN_K = PACK_THREADS / GROUP_LINES * PACK_RUN
};
