/* The call that the arguments describe, and what the selector makes of it. */
#ifndef MV2_TOOLS_INFO_ANSWER_H
#define MV2_TOOLS_INFO_ANSWER_H

#include "tools/info/info.h"
#include "tools/trial.h"

typedef struct mv2_answer {
    mv2_trial_t trial;
    mv2_decision_t decision; /* without a file if the algorithm was named */
    bool skipped;            /* nothing runs */
    mv2_topology_t *topology;
    mv2_tuning_t *tuning;
} mv2_answer_t;

/* Prints the tuning's warnings. Release the answer whatever the result. */
mv2_exit_t mv2_answer_find(mv2_answer_t *answer, const mv2_options_t *options, mv2_error_t *error);
void mv2_answer_release(mv2_answer_t *answer);

/* As lines of text, or as members of an open object. */
void mv2_answer_write(const mv2_answer_t *answer, mv2_json_t *json);

/* The lines of that text which describe the call and its team. */
void mv2_print_call(const mv2_trial_t *trial);

const char *mv2_layout_name(const mv2_topology_t *topology);

/* The members that name a choice. One without an algorithm is "none". */
void mv2_json_choice(mv2_json_t *json, const mv2_choice_t *choice);

#endif
