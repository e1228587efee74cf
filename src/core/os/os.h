/* Everything that differs between operating systems. */
#pragma once

#include "core/os/names.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef pthread_mutex_t os_lock;
#define OS_LOCK_INIT PTHREAD_MUTEX_INITIALIZER
static inline void os_acquire(os_lock *lock) { pthread_mutex_lock(lock); }
static inline void os_release(os_lock *lock) { pthread_mutex_unlock(lock); }

typedef pthread_once_t os_once;
#define OS_ONCE_INIT PTHREAD_ONCE_INIT
static inline void os_run_once(os_once *once, void (*function)(void)) {
    pthread_once(once, function);
}

enum { OS_LONGEST_PATH = 4096 };
/* The root of the install that holds the running program. */
void os_install_folder(char folder[OS_LONGEST_PATH]);

/* The library's names stay out of the global scope. On failure, NULL and os_library_error(). */
void *os_open_library(const char *name);
const char *os_library_error(void);
/* Stores the address in `*function`, a function pointer. False if there is no such name. */
bool os_find_function(void *library, const char *name, void *function);

/* Reads all of the text as a number with a decimal point, whatever the program's locale. */
bool os_parse_number(const char *text, double *number);

/* vsnprintf, likewise. */
int os_format(char *to, size_t room, const char *format, va_list values);

/* On a steady clock. */
double os_seconds(void);
long os_process_id(void);

/* Starts a thread that nobody waits for, and that takes none of the program's signals. */
bool os_start_background(void *(*body)(void *), const char *name);

/* `after` runs in both processes. Handlers that are added later run further from the fork. */
void os_around_fork(void (*before)(void), void (*after)(void));

/* No other thread holds these at a fork, so the child can take them. Their holders must take no
 * other such lock. A constructor calls this. */
void os_hold_around_fork(os_lock *locks, int count);
#define HELD_AROUND_FORK(lock) \
    __attribute__((constructor)) static void hold_##lock(void) { os_hold_around_fork(&(lock), 1); }

int os_processor_count(void);
/* Runs `body` on up to `threads` threads, this one among them, and waits for them all. No thread
 * stays behind, so the process may fork. */
void os_run_together(int threads, void *(*body)(void *), void *shared);
