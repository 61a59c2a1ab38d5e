/* The grammars of docs/tuning.md. Words are in lower case. On error these return false. */
#ifndef MV2_SELECT_PARSE_H
#define MV2_SELECT_PARSE_H

#include "select/lines.h"

#define MV2_COLUMNS_TEXT "collective ppn ranks bytes algorithm"
#define MV2_REMARK_ADVICE "; write # in front of a remark"

enum { MV2_FIRST_KEY_COLUMN = 1, MV2_ALGORITHM_COLUMN = 4, MV2_COLUMN_COUNT = 5 };

/* Each adds the rules that it reads to the layer. */
bool mv2_parse_file(mv2_layer_t *layer, const char *text);
bool mv2_parse_tune(mv2_layer_t *layer, const char *text);
bool mv2_parse_rule(mv2_layer_t *layer, mv2_collective_t collective, const mv2_line_t *line);

/* MV2_COLLECTIVE_COUNT if there is none. */
mv2_collective_t mv2_collective_named(const char *name);

/* An error that lists the collectives, and ends with `advice`. */
bool mv2_reject_collective(const mv2_layer_t *layer, const char *word, const char *advice);

/* Sets the rule's choice to what the name alone means. */
bool mv2_parse_algorithm(const mv2_layer_t *layer, mv2_collective_t collective, const char *name,
                         mv2_rule_t *rule);

/* Warns of each of the layer's rules that no call can reach. */
void mv2_warn_of_dead_rules(mv2_layer_t *layer);

#endif
