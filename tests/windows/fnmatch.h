/* Enough of it for patterns with * and ?. */
#pragma once

enum { FNM_EXTMATCH };

__attribute__((dllimport)) int PathMatchSpecA(const char *name, const char *pattern);
#define fnmatch(pattern, name, flags) (!PathMatchSpecA(name, pattern))
