#include "core/watch/history.h"

#include "core/watch/receipt.h"

#include <stdatomic.h>
#include <stdint.h>

enum { KEPT = 4 };

static _Atomic(const char *) names[KEPT];
static _Atomic uint64_t count;

uint64_t calls_remembered(void) { return count; }

void remember_call(const char *name) {
    uint64_t number = atomic_fetch_add_explicit(&count, 1, memory_order_relaxed);
    atomic_store_explicit(&names[number % KEPT], name, memory_order_relaxed);
    if (number == 0) sign_receipt(RECEIPT_COMPUTED, "");
}

void add_latest_calls(text *line) {
    const char *separator = "";
    for (uint64_t next = count, i = 0; i < KEPT; i++) {
        const char *name = names[(next + i) % KEPT];
        if (name) {
            text_add(line, "%s%s", separator, name);
            separator = ", ";
        }
    }
}
