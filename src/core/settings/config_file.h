/* UCC's configuration file: lines of NAME=VALUE, with comments behind # or ;. */
#ifndef MV2_CORE_SETTINGS_CONFIG_FILE_H
#define MV2_CORE_SETTINGS_CONFIG_FILE_H

#include <stddef.h>

#include "base/error.h"

/* Release `text` with free(). It holds each name and then its value, as strings. */
typedef struct mv2_config_file {
    char *text;
    size_t length;
} mv2_config_file_t;

/* The one that UCC_CONFIG_FILE names, or by default ~/ucc.conf. As for UCC, one that is missing is
 * empty. */
mv2_config_file_t mv2_config_file_read(mv2_error_t *error);

/* NULL if it has no such line. Several are an error, as they are to UCC. */
const char *mv2_config_file_value(const mv2_config_file_t *file, const char *name,
                                  mv2_error_t *error);

#endif
