#include "cli/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "cli/commands.h"

/* A folder can be neither read nor written, nor opened for writing again as /dev/stdout. */
void cli_reserve_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/", O_RDONLY);
}

int cli_flush_stdout(void) {
    static int cause;
    if ((fflush(stdout) != 0 || ferror(stdout)) && cause == 0)
        cause = errno != 0 ? errno : EIO;
    return cause;
}

int cli_refuse(const char *format, ...) {
    chk_text raw, clean;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw.text, sizeof raw.text, format, arguments);
    va_end(arguments);
    chk_say(&clean, "%s", raw.text);
    fprintf(stderr, "opsmith: %s\n", clean.text);
    return CLI_WRONG_CALL;
}

void cli_warn(const char *path, const chk_warnings *warnings) {
    for (size_t i = 0; chk_warning_at(warnings, i); i++)
        cli_refuse("warning: %s: %s", path, chk_warning_at(warnings, i));
}
