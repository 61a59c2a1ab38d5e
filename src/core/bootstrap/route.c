#include "core/bootstrap/route.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "select/words.h"
#include "transport/ucx/fabric.h"

enum { MAX_UCX_LANES = 64 };

static void warn_of_idle_port(const char *route)
{
    mv2_fabric_t *fabric = calloc(1, sizeof *fabric);
    if (fabric == NULL) {
        return;
    }
    mv2_fabric_survey(fabric);
    const mv2_port_t *port = mv2_fabric_active_port(fabric);
    if (port != NULL) {
        char rate[64];
        mv2_port_describe_rate(port, rate, sizeof rate);
        mv2_say("nodes are joined by %s while the verbs port %s is active and idle (rate: %s); "
                "check UCX_TLS, UCX_NET_DEVICES, and 'mv2_info fabric' on the other nodes",
                route, port->name, rate);
    }
    free(fabric);
}

static void examine(void *context, ucp_ep_h endpoint)
{
    static atomic_flag told = ATOMIC_FLAG_INIT; /* A program may make many contexts. */
    ucp_transport_entry_t lanes[MAX_UCX_LANES];
    ucp_ep_attr_t found = {.field_mask = UCP_EP_ATTR_FIELD_TRANSPORTS,
                           .transports = {lanes, MAX_UCX_LANES, sizeof *lanes}};
    mv2_names_t route = {0};
    bool only_tcp = true;

    if (atomic_flag_test_and_set(&told) || ucp_ep_query(endpoint, &found) != UCS_OK ||
        found.transports.num_entries == 0) {
        return;
    }
    for (unsigned index = 0; index < found.transports.num_entries; index++) {
        char lane[sizeof route.text];
        snprintf(lane, sizeof lane, "%s/%s", lanes[index].transport_name, lanes[index].device_name);
        if (strstr(route.text, lane) == NULL) {
            mv2_names_add(&route, lane);
        }
        only_tcp &= strcmp(lanes[index].transport_name, "tcp") == 0;
    }
    if (mv2_logs(context, MV2_LOG_INFO)) {
        mv2_say("between nodes, UCX uses %s", route.text);
    }
    if (only_tcp) {
        warn_of_idle_port(route.text);
    }
}

void mv2_route_watch(mv2_context_t *context)
{
    if (context->front_end.rank == 0 && mv2_logs(context, MV2_LOG_WARN)) {
        context->engine.net.watcher = (mv2_net_watcher_t){examine, context};
    }
}
