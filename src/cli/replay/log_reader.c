#include "cli/replay/log_reader.h"

#include "cli/replay/prototypes.h"
#include "core/integer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Calls are ASCII. So UTF-16 and byte order marks need no more than this: zeros are dropped, and
 * the other bytes that are not ASCII count as spaces. */
static bool read_line(log_reader *r) {
    const int64_t most = LONGEST_LOG_LINE_MIB * MIB;
    if (!r->line) r->line = malloc((size_t)most + 1);
    int64_t length = 0, bytes = 0;
    r->line_number++;
    int c = EOF;
    while (r->line && (c = getc(r->file)) != EOF) {
        if (++bytes > most) {
            r->is_too_long = true;
            return false;
        }
        if (c == '\0') continue;
        bool ends_pair = r->after_return && c == '\n';
        r->after_return = c == '\r';
        if (ends_pair) continue;
        if (c == '\n' || c == '\r') break;
        r->line[length++] = (char)c;
    }
    if (r->line) r->line[length] = '\0';
    r->lacks_ending = c == EOF;
    return c != EOF || length > 0;
}

static void squeeze(char *line) {
    char *to = line;
    for (const unsigned char *from = (unsigned char *)line; *from; from++) {
        char c = (char)(*from > ' ' && *from <= '~' ? *from : ' ');
        if (c != ' ' || (to > line && to[-1] != ' ')) *to++ = c;
    }
    to[to > line && to[-1] == ' ' ? -1 : 0] = '\0';
}

static void drop_comment(char *call) {
    static const char failure[] = "# status ";
    char *comment = strchr(call, '#');
    if (comment && strncmp(comment, failure, strlen(failure)) == 0) {
        comment += strlen(failure);
        comment[strspn(comment, "0123456789")] = '\0';
    } else if (comment)
        comment[comment[-1] == ' ' ? -1 : 0] = '\0';
}

char *call_in(char *line) {
    squeeze(line);
    /* A time stamp, a rank or the program's unfinished line may come before our prefix. */
    char *call = strstr(line, "ballast: cublas");
    bool is_ours = call != NULL;
    call = is_ours ? call + strlen("ballast: ") : line;
    /* A build tool's prefix such as "#12 3.456" is no comment. */
    bool is_comment = line[0] == '#' && !(is_ours && isdigit((unsigned char)line[1]));
    if (is_comment || strncmp(call, "cublas", strlen("cublas")) != 0) return NULL;
    drop_comment(call);
    char *end = call + strcspn(call, " :(="), after = *end;
    bool has_argument = after == ' ' && end[1 + strcspn(end + 1, " =")] == '=';
    if (!has_argument && (!is_ours || after == ':')) return NULL;
    *end = '\0';
    bool is_wanted = computes(call);
    *end = after;
    return is_wanted ? call : NULL;
}

char *next_call(log_reader *reader) {
    char *call = NULL;
    while (!call && read_line(reader)) {
        const char *ours = strstr(reader->line, "ballast: cublas");
        reader->is_cut_short = reader->lacks_ending && ours && !strchr(ours, '#');
        call = call_in(reader->line);
    }
    return call;
}
