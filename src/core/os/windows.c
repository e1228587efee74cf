#include "core/os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static _Thread_local char library_error[512];

static void note_error(const char *name) {
    DWORD error = GetLastError();
    char reason[200] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, error, 0,
                   reason, sizeof reason, NULL);
    snprintf(library_error, sizeof library_error, "%.300s: %.*s", name,
             (int)strcspn(reason, ".\r\n"), reason);
}

void os_install_folder(char folder[OS_LONGEST_PATH]) {
    if (!GetModuleFileNameA(NULL, folder, OS_LONGEST_PATH)) folder[0] = '\0';
    if (strrchr(folder, '\\')) *strrchr(folder, '\\') = '\0';
}

void *os_open_library(const char *name) {
    HMODULE library = LoadLibraryA(name);
    if (!library) note_error(name);
    return library;
}

const char *os_library_error(void) { return library_error; }

bool os_find_function(void *library, const char *name, void *function) {
    /* Unlike dlsym, this does not look in the libraries that one needs. */
    if (strncmp(name, "ballast_", strlen("ballast_")) == 0)
        library = GetModuleHandleA("ballast.dll");
    FARPROC address = library ? GetProcAddress(library, name) : NULL;
    if (!address) note_error(name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* CUDA programs are built with MSVC, whose C library is not ours. So our locale stays "C". */
bool os_parse_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0';
}

int os_format(char *to, size_t room, const char *format, va_list values) {
    return vsnprintf(to, room, format, values);
}

double os_seconds(void) {
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (double)now.QuadPart / (double)rate.QuadPart;
}

long os_process_id(void) { return (long)GetCurrentProcessId(); }

bool os_start_background(void *(*body)(void *), const char *name) {
    (void)name;
    pthread_t thread;
    return pthread_create(&thread, NULL, body, NULL) == 0 && pthread_detach(thread) == 0;
}

void os_around_fork(void (*before)(void), void (*after)(void)) {
    (void)before;
    (void)after;
}

int os_processor_count(void) { return pthread_num_processors_np(); }
