/* Makes the plug-in take ranks for being on different nodes, by showing each a boot id of its
 * node's. A team then mixes shared memory and UCX, and two-level algorithms have two levels. */
#ifndef MV2_TEST_UCC_NODES_H
#define MV2_TEST_UCC_NODES_H

#include <stdint.h>

/* For a rank, before it makes a context. `layout` has a letter for each rank's node. */
void nodes_pretend(const char *layout);

/* Equal for ranks on the same node. */
uint64_t node_of(unsigned rank);

#endif
