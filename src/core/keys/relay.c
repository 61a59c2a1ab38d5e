#include "core/keys/relay.h"

#include <stdlib.h>

#include "plan/builder.h"

/* The tree is binomial among the leaders and flat in each node. */
static void write_receive(mv2_builder_t *plan, const mv2_group_t *node, const mv2_group_t *leaders,
                          mv2_span_t message)
{
    if (node->rank != 0) {
        mv2_recv(plan, node, 0, message);
    } else if (leaders->rank != 0) {
        mv2_recv(plan, leaders, leaders->rank & (leaders->rank - 1), message);
    }
}

static void write_sends(mv2_builder_t *plan, const mv2_group_t *node, const mv2_group_t *leaders,
                        mv2_span_t message)
{
    if (node->rank != 0) {
        return;
    }
    for (mv2_rank_t bit = 1; (leaders->rank & bit) == 0 && leaders->rank + bit < leaders->size;
         bit *= 2) {
        mv2_send(plan, leaders, leaders->rank + bit, message);
    }
    for (mv2_rank_t member = 1; member < node->size; member++) {
        mv2_send(plan, node, member, message);
    }
}

static mv2_plan_t *build_plan(const mv2_member_list_t *members, bool sends, uint64_t bytes,
                              const char **error)
{
    const mv2_group_t node = mv2_node_group(members->topology, members->rank);
    const mv2_group_t leaders = mv2_leader_group(members->topology, members->rank);
    mv2_builder_t *builder = &members->plans.cache->builder;

    (sends ? write_sends : write_receive)(builder, &node, &leaders, mv2_span(MV2_DST, 0, bytes));
    return mv2_builder_finish(builder, error);
}

mv2_relay_t *mv2_relay_start(mv2_team_t *team, bool sends, void *message, uint64_t bytes)
{
    mv2_context_t *context = team->context;
    mv2_member_list_t *members = team->members;
    const char *error = "out of memory";

    mv2_plan_t *plan = build_plan(members, sends, bytes, &error);
    mv2_relay_t *relay = plan != NULL ? malloc(sizeof *relay) : NULL;
    if (relay == NULL) {
        mv2_fail(&context->engine.failure, "cannot set a team up: %s",
                 plan != NULL ? "out of memory" : error);
        free(plan);
    } else {
        *relay = (mv2_relay_t){members, plan,
                               .run = {.engine = &context->engine,
                                       .plan = plan,
                                       .peers = members->peers,
                                       .buffers[MV2_DST] = message,
                                       .tag = members->digest,
                                       .cancellable = true}};
        members->users++;
        mv2_run_start(&relay->run, false);
    }
    return relay;
}

bool mv2_relay_test(mv2_relay_t *relay)
{
    while (!mv2_run_ended(&relay->run) && mv2_run_progress(&relay->run)) {
    }
    return mv2_run_ended(&relay->run);
}

void mv2_relay_free(mv2_relay_t *relay)
{
    if (relay != NULL) {
        mv2_run_abandon(&relay->run);
        mv2_member_list_put(relay->members);
        free(relay->plan);
        free(relay);
    }
}
