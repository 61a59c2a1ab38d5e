/* With --platform, the work is mv2_sim's. It is a program apart, since SimGrid is optional. */
#ifndef MV2_TOOLS_TUNE_BY_SIMULATION_H
#define MV2_TOOLS_TUNE_BY_SIMULATION_H

#include "tools/arguments.h"

bool mv2_names_a_platform(char **words);

/* Becomes the mv2_sim beside this program. Returns only if it cannot, and has then said why. */
mv2_exit_t mv2_tune_by_simulation(char **words);

#endif
