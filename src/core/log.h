/* Where messages go: Ballast's own log of problems, and cuBLAS's log of calls. */
#pragma once

#include <stdbool.h>

enum { LONGEST_LINE = 768 };

void log_problem(const char *line);

typedef void log_callback(const char *line);

bool logs_calls(void);
void log_call(const char *line);

/* False, with errno set and nothing changed, if the file cannot be appended to. */
bool configure_call_log(bool on, bool to_stdout, bool to_stderr, const char *file_name);
/* A callback also turns the log on. */
void set_call_log_callback(log_callback *callback);
log_callback *call_log_callback(void);
