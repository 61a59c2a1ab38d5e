/* From a file to lines of words. All the ways in which editors and spreadsheets differ end here. */
#ifndef MV2_SELECT_LINES_H
#define MV2_SELECT_LINES_H

#include "select/layer.h"

/* The text of the layer's file, to be released with free(). NULL on error. */
char *mv2_read_text(const mv2_layer_t *layer);

/* A line's words in lower case, without its comment. "key = value" is one word. */
typedef struct mv2_line {
    char *words[MV2_MAX_LINE_BYTES / 2];
    size_t count;
    char letters[MV2_MAX_LINE_BYTES + 1];
} mv2_line_t;

/* Reads the line at `*text`, moves on to the next, and counts it in the layer. */
bool mv2_split_line(mv2_layer_t *layer, const char **text, mv2_line_t *line);

#endif
