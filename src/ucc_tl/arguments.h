/* From UCC's arguments to the core's. */
#ifndef MV2_UCC_TL_ARGUMENTS_H
#define MV2_UCC_TL_ARGUMENTS_H

#include "ucc_tl/team.h"

/* It reads no argument that means nothing on this rank. UCC_ERR_NOT_SUPPORTED declines the call,
 * and UCC_ERR_INVALID_PARAM is the caller's mistake. Either comes with a `*reason`. */
ucc_status_t mv2_translate_arguments(const mv2_tl_team_t *team, mv2_collective_t collective,
                                     const ucc_coll_args_t *args, mv2_arguments_t *arguments,
                                     const char **reason);

#endif
