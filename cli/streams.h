/* The standard streams: messages on one, and what became of the other. */
#ifndef CLI_STREAMS_H
#define CLI_STREAMS_H

#include "check/base/util.h"

/* Keeps a stream that was closed failing as such. Otherwise the next file or socket would take its place. */
void cli_reserve_streams(void);

/* In place of fflush(stdout), and soon after writing, while errno still has the cause of a failure. Returns
 * that of the first, or 0. */
int cli_flush_stdout(void);

/* Prints "opsmith: ..." on stderr, and returns CLI_WRONG_CALL. */
__attribute__((format(printf, 1, 2))) int cli_refuse(const char *format, ...);

void cli_warn(const char *path, const chk_warnings *warnings);

#endif
