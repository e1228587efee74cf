/* Ballast's own log, on stderr or in BALLAST_LOG_FILE. */
#pragma once

#include <stdio.h>

enum { LONGEST_LINE = 768 };

void log_line(const char *line);
/* A sentence that has come before is counted instead. */
void log_problem(const char *sentence);

/* To append to. NULL, with a complaint that names the variable, if that cannot be done. */
FILE *open_log_file(const char *variable, const char *name);
/* In one piece, so that threads and processes do not mix their lines. */
void write_line(FILE *stream, const char *prefix, const char *line);
