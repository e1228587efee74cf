#include "core/os/system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <psapi.h>

static DWORD graphics_setting(const char *name, DWORD usual) {
    DWORD value, bytes = sizeof value;
    LSTATUS status =
        RegGetValueA(HKEY_LOCAL_MACHINE, "SYSTEM\\CurrentControlSet\\Control\\GraphicsDrivers",
                     name, RRF_RT_REG_DWORD, NULL, &value, &bytes);
    return status == ERROR_SUCCESS ? value : usual;
}

os_watchdog os_display_watchdog(void) {
    enum { USUAL_DELAY = 2, RECOVER = 3 };
    DWORD delay = graphics_setting("TdrDelay", USUAL_DELAY),
          level = graphics_setting("TdrLevel", RECOVER);
    os_watchdog dog = {level ? (double)delay : INFINITY, "",
                       "If one is, raise TdrDelay under "
                       "HKLM\\SYSTEM\\CurrentControlSet\\Control\\GraphicsDrivers, and restart."};
    snprintf(dog.description, sizeof dog.description, "TdrDelay is %lu s, TdrLevel is %lu", delay,
             level);
    return dog;
}

bool os_can_use_jit_cache(char folder[OS_LONGEST_PATH]) {
    const char *stated = getenv("CUDA_CACHE_PATH"), *data = getenv("APPDATA");
    if (stated && *stated)
        snprintf(folder, OS_LONGEST_PATH, "%s", stated);
    else
        snprintf(folder, OS_LONGEST_PATH, "%s\\NVIDIA\\ComputeCache", data ? data : "");
    HANDLE opened = CreateFileA(folder, FILE_ADD_FILE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                                OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    /* The driver makes the folders that are missing. */
    if (opened == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND;
    return CloseHandle(opened);
}

double os_memory_bytes(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? (double)status.ullTotalPhys : 0;
}

double os_resident_bytes(void) {
    PROCESS_MEMORY_COUNTERS counters;
    return GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters)
               ? (double)counters.WorkingSetSize
               : NAN;
}

void os_file_of(const void *function, char file[OS_LONGEST_PATH]) {
    HMODULE module;
    DWORD how =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    if (!GetModuleHandleExA(how, function, &module) ||
        !GetModuleFileNameA(module, file, OS_LONGEST_PATH))
        file[0] = '\0';
}

void os_make_folders_for(const char *file) {
    char folder[OS_LONGEST_PATH];
    for (const char *end = file; (end = strpbrk(end + 1, "/\\"));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(end - file), file);
        CreateDirectoryA(folder, NULL);
    }
}

bool os_replace_file(const char *new_file, const char *file) {
    return MoveFileExA(new_file, file, MOVEFILE_REPLACE_EXISTING);
}
