/* Who shares this node, and the arena and links that they share. An exchange of findings lies
 * between each step and the next. */
#ifndef MV2_CORE_BOOTSTRAP_NODE_H
#define MV2_CORE_BOOTSTRAP_NODE_H

#include "core/bootstrap/meeting.h"

/* Finds the neighbours. The first of them makes the arena, and sends it to the others. */
void mv2_node_offer_arena(mv2_meeting_t *meeting);

void mv2_node_take_arena(mv2_meeting_t *meeting);

/* Gives a link to each member that can have one. */
void mv2_node_link(const mv2_meeting_t *meeting);

#endif
