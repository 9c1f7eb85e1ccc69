/* Putting several new files in place of old ones. */
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/*
 * Exchanges the new file and the old one, either way. Where a file system cannot do so in one step,
 * as NFS cannot, the target is missing for a moment.
 */
static bool exchange(const Output *output)
{
    char aside[PATH_MAX + 8];

    if (renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->target, RENAME_EXCHANGE) == 0)
        return true;
    snprintf(aside, sizeof aside, "%s.old", output->temporary);
    if (rename(output->target, aside) != 0)
        return false;

    const bool has_moved = rename(output->temporary, output->target) == 0;
    const int cause = errno;
    const bool is_kept = rename(aside, has_moved ? output->temporary : output->target) == 0;

    errno = has_moved ? errno : cause;
    return has_moved && is_kept;
}

/* The last file needs no way back, so a plain rename serves it. */
bool replace_together(Output *const outputs[], size_t count)
{
    if (count == 0)
        return true;

    Output *first = outputs[0];
    struct stat old;

    if (!first->temporary[0])
        return replace_together(outputs + 1, count - 1);

    const bool keeps_old = count > 1 && lstat(first->target, &old) == 0 && !S_ISDIR(old.st_mode);

    if (keeps_old ? !exchange(first) : rename(first->temporary, first->target) != 0) {
        output_fail(first);
        return false;
    }
    if (replace_together(outputs + 1, count - 1)) {
        if (!keeps_old)
            first->temporary[0] = '\0';
        return true;
    }
    if (keeps_old ? !exchange(first) : rename(first->target, first->temporary) != 0) {
        refuse(first->check, FLA_FILE_ERROR, "cannot undo its replacement through %s: %m",
               first->temporary);
        first->temporary[0] = '\0'; /* it may hold the old file */
    }
    return false;
}
