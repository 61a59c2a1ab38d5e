#include "server.h"

#include <stdbool.h>
#include <string.h>
#include <ucc/api/ucc.h>

#include "calls_served.h"

/* Exported by libucc, though not in its headers. */
void ucc_coll_task_components_str(ucc_coll_req_h task, char *names, size_t *length);

static __typeof__(ucc_collective_post) *real_post;
static bool watching;
static uint64_t served_before;
static char team_layer[128];

__attribute__((constructor)) static void find_real_post(void)
{
    real_post = (__typeof__(real_post))dlsym(RTLD_NEXT, "ucc_collective_post");
}

/* The bridge's calls come here, since a program's symbols take precedence over its libraries'. */
__attribute__((visibility("default"))) ucc_status_t ucc_collective_post(ucc_coll_req_h request)
{
    if (watching) {
        size_t length = 0;
        ucc_coll_task_components_str(request, team_layer, &length);
    }
    return real_post(request);
}

void server_watch_next_call(void)
{
    memset(team_layer, 0, sizeof team_layer);
    served_before = calls_served_by_mv2(MPI_COMM_WORLD);
    watching = true;
}

const char *server_of_watched_call(void)
{
    watching = false;
    if (calls_served_by_mv2(MPI_COMM_WORLD) != served_before) {
        return "coll/mv2";
    }
    return team_layer[0] != '\0' ? team_layer : "Open_MPI";
}
