#include "core/os/helper.h"

#include "core/os/os.h"

#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <windows.h>

enum { PIPE_BYTES = 1 << 16 };

/* The helper inherits the two pipes as its standard input and output. */
bool os_start_helper(os_helper *helper, const char *first, const char *second) {
    int down[2], up[2];
    if (_pipe(down, PIPE_BYTES, _O_BINARY | _O_NOINHERIT) != 0) return false;
    if (_pipe(up, PIPE_BYTES, _O_BINARY | _O_NOINHERIT) != 0) {
        _close(down[0]);
        _close(down[1]);
        return false;
    }
    char program[OS_LONGEST_PATH] = "";
    GetModuleFileNameA(NULL, program, sizeof program);
    fflush(stdout);
    int input = _dup(0), output = _dup(1);
    _dup2(down[0], 0);
    _dup2(up[1], 1);
    intptr_t child = _spawnl(_P_NOWAIT, program, "ballast", first, second, NULL);
    _dup2(input, 0);
    _dup2(output, 1);
    _close(input);
    _close(output);
    _close(down[0]);
    _close(up[1]);
    if (child == -1) {
        _close(down[1]);
        _close(up[0]);
        return false;
    }
    *helper = (os_helper){child, up[0], down[1]};
    return true;
}

void os_end_helper(const os_helper *helper) {
    _close(helper->to);
    _close(helper->from);
    _cwait(NULL, helper->process, 0);
}

os_helper os_parent(void) {
    os_helper parent = {1, 0, _dup(1)};
    _dup2(2, 1);
    _setmode(parent.from, _O_BINARY);
    _setmode(parent.to, _O_BINARY);
    return parent;
}

bool os_send(const os_helper *helper, const void *bytes, size_t count) {
    return count == 0 || _write(helper->to, bytes, (unsigned)count) == (int)count;
}

bool os_receive(const os_helper *helper, void *bytes, size_t count) {
    while (count > 0) {
        int got = _read(helper->from, bytes, (unsigned)count);
        if (got <= 0) return false;
        count -= (size_t)got;
        bytes = (char *)bytes + got;
    }
    return true;
}
