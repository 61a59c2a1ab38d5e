/* Puts the tuner's rules into a file that may hold others.
 *
 * A section is the rules for one collective on one layout. Its first line is MV2_SECTION_MARK, a
 * key and a colon. The lines from there to the next section belong to it only if they have
 * MV2_RULE_MARK: all others are the user's. Both marks are permanent. */
#ifndef MV2_TOOLS_TUNE_MERGE_H
#define MV2_TOOLS_TUNE_MERGE_H

#define MV2_SECTION_MARK "# mv2_tune "
#define MV2_RULE_MARK "# tuned:"

/* What a key ends with, before "yes" or "no". A key without it stands for both, as the rules of its
 * section would hide those of either. */
#define MV2_CROWDING " crowded="

/* The section takes the place of one with its key. Otherwise it goes behind the last section, or
 * before the first rule if there is none. `text` is valid, or empty. Release with free(). */
char *mv2_merge_section(const char *text, const char *section);

#endif
