#include "tools/tune/rule_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/harness/memory.h"

/* With links followed, so that they go on pointing at the rules. */
typedef struct place {
    char path[PATH_MAX];
    char directory[PATH_MAX];
    bool exists;
    mode_t mode;
} place_t;

static bool cannot_write(const char *path, mv2_error_t *error)
{
    return mv2_fail(error, "%s: cannot write it (%s)", path, strerror(errno));
}

static bool find(const char *path, place_t *place, mv2_error_t *error)
{
    struct stat status;
    char copy[PATH_MAX];
    const mode_t mask = umask(0);
    umask(mask);

    place->exists = lstat(path, &status) == 0 || errno != ENOENT || *path == '\0';
    if (!place->exists) {
        snprintf(place->path, sizeof place->path, "%s", path);
    } else if (realpath(path, place->path) == NULL || stat(place->path, &status) != 0 ||
               access(place->path, W_OK) != 0) {
        return cannot_write(path, error);
    }
    place->mode = place->exists ? status.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask;
    memcpy(copy, place->path, sizeof copy);
    snprintf(place->directory, sizeof place->directory, "%s", dirname(copy));
    return access(place->directory, W_OK | X_OK) == 0 || cannot_write(path, error);
}

static char *read_valid(const place_t *place, mv2_error_t *error)
{
    mv2_error_t fault = {0};
    if (!place->exists) {
        return mv2_needed(strdup(""));
    }
    if (!mv2_rules_check((mv2_rule_source_t){.tuning = place->path}, false, &fault)) {
        mv2_fail(error, "%s (so the file is left as it is)", fault.text);
        return NULL;
    }
    return mv2_read_file(place->path, error);
}

char *mv2_rule_file_read(const char *path, mv2_error_t *error)
{
    place_t place = {0};
    return find(path, &place, error) ? read_valid(&place, error) : NULL;
}

static bool replace(const place_t *place, const char *text, mv2_error_t *error)
{
    char temporary[PATH_MAX + 32];
    snprintf(temporary, sizeof temporary, "%s/.mv2_tune.XXXXXX", place->directory);
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0) {
        return cannot_write(place->path, error);
    }
    const bool written = dprintf(file, "%s", text) == (int)strlen(text) &&
                         fchmod(file, place->mode) == 0 && fsync(file) == 0;
    const bool replaced = close(file) == 0 && written && rename(temporary, place->path) == 0;
    if (!replaced) {
        cannot_write(place->path, error);
        unlink(temporary);
    }
    return replaced;
}

static bool update(const char *path, mv2_edit_fn *edit, void *context, mv2_error_t *error)
{
    place_t place = {0};
    char *older = find(path, &place, error) ? read_valid(&place, error) : NULL;
    if (older == NULL) {
        return false;
    }
    mv2_error_t fault = {0};
    char *newer = edit(older, context);
    const bool updated =
        mv2_rules_check((mv2_rule_source_t){.text = newer}, false, &fault)
            ? replace(&place, newer, error)
            : mv2_fail(error, "%s would not load with the new rules: %s", path, fault.text);
    free(newer);
    free(older);
    return updated;
}

bool mv2_rule_file_update(const char *path, mv2_edit_fn *edit, void *context, mv2_error_t *error)
{
    place_t place = {0};
    if (!find(path, &place, error)) {
        return false;
    }
    /* Not every file system has locks. Without, two jobs must end at once for one to be lost. */
    const int lock = open(place.directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int tries = 0; tries < 200 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tries++) {
        usleep(10000);
    }
    const bool updated = update(path, edit, context, error);
    if (lock >= 0) {
        close(lock);
    }
    return updated;
}

mv2_rule_source_t mv2_rules_to_improve(const char *named, const char *text)
{
    mv2_rule_source_t source = {.tuning = named != NULL ? named : getenv("UCC_TL_MV2_TUNING")};
    if ((source.tuning == NULL || *source.tuning == '\0') && *text != '\0') {
        source.text = text;
    }
    return source;
}
