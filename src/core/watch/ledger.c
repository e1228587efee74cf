#include "core/watch/ledger.h"

#include "core/os/os.h"

#include <stdlib.h>
#include <string.h>

void clear_ledger(ledger *book) {
    for (size_t i = 0; i < book->slots; i++) free(book->rows[i].key);
    free(book->rows);
    *book = (ledger){.most_rows = book->most_rows};
}

ledger_row *row_for(ledger *book, const char *key) {
    if (book->owner != os_process_id()) {
        clear_ledger(book);
        book->owner = os_process_id();
        /* A table that is at most half full has short searches. */
        size_t slots = 2 * (size_t)book->most_rows;
        book->rows = calloc(slots, sizeof *book->rows);
        book->slots = book->rows ? slots : 0;
    }
    if (!book->slots) return NULL;
    uint64_t hash = 0;
    for (const char *c = key; *c; c++) hash = scrambled(hash + (unsigned char)*c);
    ledger_row *row;
    do row = &book->rows[hash++ % book->slots];
    while (row->key && strcmp(row->key, key) != 0);
    if (!row->key && book->used < book->most_rows) {
        row->key = strdup(key);
        book->used += row->key != NULL;
    }
    return row->key ? row : NULL;
}

static int by_falling_time(const void *one, const void *other) {
    const ledger_row *a = one, *b = other;
    if (a->seconds != b->seconds) return a->seconds < b->seconds ? 1 : -1;
    return (a->calls < b->calls) - (a->calls > b->calls);
}

int close_ledger(ledger *book) {
    if (!book->rows || book->owner != os_process_id()) return 0;
    qsort(book->rows, book->slots, sizeof *book->rows, by_falling_time);
    return book->used;
}
