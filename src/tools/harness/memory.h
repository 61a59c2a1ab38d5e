/* Small allocations. A rank that cannot have one exits, and the launcher ends the job. */
#ifndef MV2_TOOLS_HARNESS_MEMORY_H
#define MV2_TOOLS_HARNESS_MEMORY_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static inline void *mv2_needed(void *allocated)
{
    if (allocated == NULL) {
        fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        _Exit(EXIT_FAILURE);
    }
    return allocated;
}

/* Zeroed. */
#define MV2_NEW(type, count) ((type *)mv2_needed(calloc((size_t)(count) + 1, sizeof(type))))

/* A string that is written as a file. It must stay where it is until it is finished. */
typedef struct mv2_draft {
    FILE *file;
    char *text;
    size_t length;
} mv2_draft_t;

static inline FILE *mv2_draft_start(mv2_draft_t *draft)
{
    return draft->file = mv2_needed(open_memstream(&draft->text, &draft->length));
}

/* Release with free(). */
static inline char *mv2_draft_finish(mv2_draft_t *draft)
{
    return mv2_needed(fclose(draft->file) == 0 ? draft->text : NULL);
}

#endif
