#include "transport/machine/numa.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEVERAL = UINT16_MAX };

static uint16_t socket_of(const char *folder, size_t core)
{
    char path[PATH_MAX];
    char text[16];
    snprintf(path, sizeof path, "%s/cpu%zu/topology/physical_package_id", folder, core);
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return SEVERAL;
    }
    const uint16_t id = fgets(text, sizeof text, file) ? (uint16_t)strtol(text, NULL, 10) : SEVERAL;
    fclose(file);
    return id;
}

static uint16_t node_of(const char *folder, size_t core)
{
    char pattern[PATH_MAX];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/cpu%zu/node[0-9]*", folder, core);
    if (glob(pattern, 0, NULL, &found) != 0) {
        return SEVERAL;
    }
    const char *digits = strrchr(found.gl_pathv[0], '/') + strlen("/node");
    const uint16_t id = (uint16_t)strtol(digits, NULL, 10);
    globfree(&found);
    return id;
}

static uint16_t shared_by(const char *folder, const cpu_set_t *cores,
                          uint16_t (*id_of)(const char *, size_t))
{
    int shared = -1;
    for (size_t core = 0; core < CPU_SETSIZE && shared != SEVERAL; core++) {
        if (CPU_ISSET(core, cores)) {
            const uint16_t id = id_of(folder, core);
            shared = shared < 0 || shared == id ? id : SEVERAL;
        }
    }
    return (uint16_t)shared;
}

uint32_t mv2_numa_domain(const char *folder, const cpu_set_t *cores)
{
    return (uint32_t)shared_by(folder, cores, socket_of) << 16 | shared_by(folder, cores, node_of);
}
