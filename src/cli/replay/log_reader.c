#include "cli/replay/log_reader.h"

#include "cli/replay/lt_record.h"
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

static const char *refuse(log_reader *r, const char *problem) {
    r->problem = problem;
    return "";
}

static const char *own_call(log_reader *r) {
    const char *ours = strstr(r->line, "ballast: cublas");
    bool has_comment = strchr(ours ? ours : r->line, '#') != NULL;
    bool is_cut_short = r->lacks_ending && !has_comment && (ours || r->has_comments);
    const char *call = call_in(r->line);
    if (call) r->call_line_number = r->line_number;
    r->has_comments |= call && has_comment;
    return call && is_cut_short
               ? refuse(r, "it has neither its # nor a line ending, so it may be cut short")
               : call;
}

static const char *lt_call(log_reader *r, lt_line_kind kind) {
    if (kind == LT_REMARK) {
        if (!r->lt_remark_line_number) r->lt_remark_line_number = r->line_number;
        return NULL;
    }
    r->has_lt_traces = true;
    if (kind == LT_INNER_TRACE && r->has_cublas_records) return NULL;
    r->is_handed_over = kind == LT_INNER_TRACE;
    r->call_line_number = r->line_number;
    return translate_lt_trace(r->line, &r->lt_call)
               ? text_of(&r->lt_call)
               : refuse(r, "this trace of cuBLASLt's has no stream, so it may be cut short");
}

static const char *check_lt_had_traces(log_reader *r) {
    if (r->has_lt_traces || !r->lt_remark_line_number) return NULL;
    r->call_line_number = r->lt_remark_line_number;
    r->lt_remark_line_number = 0;
    return refuse(r, "this log of cuBLASLt's lacks the calls' sizes; CUBLASLT_LOG_LEVEL=2 records "
                     "them for calls that succeed, and ballast run --log=calls for all");
}

const char *next_call(log_reader *r) {
    static const char unfinished[] = "this record of cuBLAS's has no end, so it may be cut short";
    r->problem = NULL;
    r->is_handed_over = false;
    while (!r->is_too_long && read_line(r)) {
        squeeze(r->line);
        bool was_open = r->record.parameters_left;
        record_part part = add_to_record(&r->record, r->line);
        if (part == RECORD_BEGINS || part == RECORD_ENDS)
            r->call_line_number = r->record_line_number;
        if (part == RECORD_BEGINS) r->record_line_number = r->line_number;
        if (part == RECORD_BEGINS && was_open) return refuse(r, unfinished);
        if (part == RECORD_ENDS) {
            r->has_cublas_records = true;
            r->problem = r->record.problem;
            return text_of(&r->record.call);
        }
        if (part != NOT_OF_A_RECORD) continue;
        lt_line_kind kind = lt_line_kind_of(r->line);
        const char *call = kind == NOT_OF_LT ? own_call(r) : lt_call(r, kind);
        if (call) return call;
    }
    if (!r->record.parameters_left) return check_lt_had_traces(r);
    r->record.parameters_left = NULL;
    r->call_line_number = r->record_line_number;
    return refuse(r, unfinished);
}

void free_reader(log_reader *reader) {
    free(reader->line);
    text_free(&reader->record.call);
    text_free(&reader->lt_call);
}
