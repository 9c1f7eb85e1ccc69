#include "io/request.h"

#include <errno.h>
#include <sys/stat.h>

#include "io/excerpt.h"

static bool exists(const char *path)
{
    return lstat(path, &(struct stat){0}) == 0;
}

static bool take_option(Check *check, const char *text, TableOptions *table)
{
    const struct {
        const char *key, *yes, *no;
        Answer *answer;
    } options[] = {{"header=", "yes", "no", &table->header},
                   {"labels=", "yes", "no", &table->labels},
                   {"totals=", "yes", "no", &table->totals},
                   {"decimal=", "comma", "point", &table->decimal_comma}};

    for (size_t k = 0; k < sizeof options / sizeof options[0]; k++) {
        const char *key = options[k].key;

        if (strncmp(text, key, strlen(key)) != 0)
            continue;

        const char *value = text + strlen(key);

        if (strcmp(value, options[k].yes) != 0 && strcmp(value, options[k].no) != 0)
            refuse(check, FLA_INVALID_VALUE, "write :%s%s or :%s%s, not :%s", key, options[k].yes,
                   key, options[k].no, excerpt(text).text);
        *options[k].answer = strcmp(value, options[k].yes) == 0 ? YES : NO;
        return true;
    }
    return false;
}

void parse_path(Check *check, const char *path, Request *request)
{
    char *file = request->file;
    char *colon = NULL;

    if (snprintf(file, PATH_MAX, "%s", path) >= PATH_MAX)
        refuse(check, FLA_FILE_ERROR, "cannot open: %s", strerror(ENAMETOOLONG));
    while (!exists(file) && (colon = strrchr(file, ':')) &&
           take_option(check, colon + 1, &request->table))
        *colon = '\0';
    if (exists(file))
        return;
    for (size_t k = strlen(file); k-- > 0;) {
        if (file[k] != ':')
            continue;
        file[k] = '\0';
        if (exists(file)) {
            request->member = file + k + 1;
            return;
        }
        file[k] = ':';
    }
}
