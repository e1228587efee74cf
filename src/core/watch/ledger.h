/* Counts of calls under a text, for a report at exit. A child of a fork starts afresh. The user
 * holds a lock. */
#pragma once

#include "core/integer.h"

typedef struct {
    char *key;
    int64_t calls, untimed;
    double seconds;
    const _Atomic int64_t *launches; /* of the graph that holds these calls, if one does */
} ledger_row;

/* Starts as zeros, but for the limit. */
typedef struct {
    int most_rows, used;
    long owner;
    ledger_row *rows;
    size_t slots;
} ledger;

/* NULL if a new row would pass the limit, or memory has run out. */
ledger_row *row_for(ledger *book, const char *key);

/* Puts the rows first, by falling time, and gives their number. Only clear_ledger() may follow. */
int close_ledger(ledger *book);
void clear_ledger(ledger *book);
