/* UCC's convention for a team layer's TUNE variable: tokens between '#', each of qualifiers between
 * ':'. UCC reads the same text for its scores, so whatever it would refuse is refused here. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "select/parse.h"
#include "select/words.h"

enum { MAX_TOKENS = 128, MAX_RANGES = 16, HOST_MEMORY = 1 << 0 };

typedef struct ranges {
    mv2_interval_t items[MAX_RANGES];
    size_t count;
} ranges_t;

typedef struct token {
    unsigned collectives, memories; /* sets of bits */
    ranges_t sizes, teams;
    bool scored, declines;
    const char *algorithm;
} token_t;

typedef enum qualifier { COLLECTIVES, MEMORIES, SCORE, SIZES, TEAMS, ALGORITHM } qualifier_t;

static const char *const qualifier_names[] = {
    "list of collectives", "list of memory types", "score",
    "list of sizes",       "list of team sizes",   "algorithm"};

/* Its bit, or 0 if `word` is none. */
static unsigned memory_type(const char *word)
{
    static const char *const names[][2] = {{"host", "host"},
                                           {"cuda", "cuda"},
                                           {"cuda_managed", "cudamanaged"},
                                           {"rocm", "rocm"},
                                           {"rocm_managed", "rocmmanaged"}};
    for (unsigned index = 0; index < MV2_COUNT_OF(names); index++) {
        if (strcmp(word, names[index][0]) == 0 || strcmp(word, names[index][1]) == 0) {
            return 1U << index;
        }
    }
    return 0;
}

static bool is_number_or_inf(const char *word)
{
    return mv2_is_digits(word) || strcmp(word, "inf") == 0;
}

/* By the first item of its list. */
static qualifier_t classify(const char *item)
{
    if (item[0] == '@' || item[0] == '[') {
        return item[0] == '@' ? ALGORITHM : TEAMS;
    }
    if (is_number_or_inf(item)) {
        return SCORE;
    }
    if (item[0] >= '0' && item[0] <= '9') {
        return SIZES;
    }
    return memory_type(item) != 0 ? MEMORIES : COLLECTIVES;
}

/* LOW-HIGH, LOW-inf, or one number. Units are those of mv2_scan_size(). */
static bool add_range(ranges_t *ranges, const char *item)
{
    mv2_interval_t range = {.high = UINT64_MAX};
    if (ranges->count == MAX_RANGES || !mv2_scan_size(&item, &range.low)) {
        return false;
    }
    if (*item == '\0') {
        range.high = range.low;
    } else if (*item != '-' ||
               (strcmp(item, "-inf") != 0 && !mv2_parse_size(item + 1, &range.high))) {
        return false;
    }
    ranges->items[ranges->count++] = range;
    return range.low <= range.high;
}

static bool add_sizes(const mv2_layer_t *layer, ranges_t *sizes, const char *item)
{
    if (strstr(item, "ib") == NULL && add_range(sizes, item)) {
        /* UCC gives the size at which two ranges meet to the upper one. */
        mv2_interval_t *range = &sizes->items[sizes->count - 1];
        if (range->low < range->high) {
            range->high -= range->high != UINT64_MAX;
            return true;
        }
    }
    return mv2_reject(layer, "bad sizes '%.40s'; write up to %d rising ranges, as in 0-4k,1m-inf",
                      item, MAX_RANGES);
}

static bool add_teams(const mv2_layer_t *layer, ranges_t *teams, char *item, bool is_last)
{
    item += teams->count == 0; /* the opening bracket */
    const size_t length = strcspn(item, "]");
    const bool closes = strcmp(item + length, "]") == 0;
    if (closes) {
        item[length] = '\0';
    }
    return (closes == is_last && strpbrk(item, "bkmgt") == NULL && add_range(teams, item)) ||
           mv2_reject(layer, "bad team sizes '%.40s'; write up to %d, as in [2,8-16,64-inf]", item,
                      MAX_RANGES);
}

static bool add_item(const mv2_layer_t *layer, token_t *token, qualifier_t qualifier, char *item,
                     bool is_last)
{
    switch (qualifier) {
    case COLLECTIVES:
        token->collectives |= 1U << mv2_collective_named(item);
        return mv2_collective_named(item) != MV2_COLLECTIVE_COUNT ||
               mv2_reject_collective(layer, item, "; write @ in front of an algorithm");
    case MEMORIES:
        token->memories |= memory_type(item);
        return memory_type(item) != 0 ||
               mv2_reject(layer,
                          "'%.40s' is no memory type; choose from host, cuda, cuda_managed, rocm, "
                          "rocm_managed",
                          item);
    case SIZES:
        return add_sizes(layer, &token->sizes, item);
    case TEAMS:
        return add_teams(layer, &token->teams, item, is_last);
    case SCORE:
        token->scored = true;
        token->declines = item[strspn(item, "0")] == '\0';
        break;
    case ALGORITHM:
        token->algorithm = item + 1;
    }
    return true;
}

/* Like UCC, it passes over empty pieces. NULL after the last. */
static char *next_piece(char **text, const char *separator)
{
    char *piece;
    do {
        piece = strsep(text, separator);
    } while (piece != NULL && *piece == '\0');
    return piece;
}

/* `*seen` is the set of qualifiers that the token has. */
static bool parse_qualifier(const mv2_layer_t *layer, char *text, token_t *token, unsigned *seen)
{
    const bool is_list = strchr(text, ',') != NULL;
    char *item = next_piece(&text, ",");
    if (item == NULL) {
        return mv2_reject(layer, "a list has nothing but commas");
    }
    const qualifier_t qualifier = classify(item);
    if (is_list && (qualifier == SCORE || qualifier == ALGORITHM)) {
        return mv2_reject(layer, "'%.40s' cannot be in a list; put # between tokens", item);
    }
    while (item != NULL) {
        char *next = next_piece(&text, ",");
        if (!add_item(layer, token, qualifier, item, next == NULL)) {
            return false;
        }
        item = next;
    }
    if (*seen & 1U << qualifier) {
        return mv2_reject(layer, "more than one %s; put # between tokens",
                          qualifier_names[qualifier]);
    }
    *seen |= 1U << qualifier;
    return true;
}

static void default_to_all(ranges_t *ranges)
{
    if (ranges->count == 0) {
        ranges->items[ranges->count++] = (mv2_interval_t){0, UINT64_MAX};
    }
}

static bool parse_token(const mv2_layer_t *layer, char *text, token_t *token)
{
    unsigned seen = 0;
    for (char *qualifier; (qualifier = next_piece(&text, ":")) != NULL;) {
        if (!parse_qualifier(layer, qualifier, token, &seen)) {
            return false;
        }
    }
    token->collectives = token->collectives ? token->collectives : ~0U;
    token->memories = token->memories ? token->memories : ~0U;
    default_to_all(&token->sizes);
    default_to_all(&token->teams);
    return true;
}

/* The pairs of a range from each list that overlap. */
static size_t count_overlaps(const ranges_t *a, const ranges_t *b)
{
    size_t count = 0;
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = 0; j < b->count; j++) {
            count += mv2_intervals_overlap(a->items[i], b->items[j]);
        }
    }
    return count;
}

static bool has_effect(const token_t *token)
{
    return token->scored || token->algorithm != NULL;
}

/* UCC lets no two ranges claim one call, whether they set a score or an algorithm. */
static bool check_overlaps(const mv2_layer_t *layer, const token_t *tokens, const token_t *token)
{
    if (!has_effect(token)) {
        return true;
    }
    if (count_overlaps(&token->sizes, &token->sizes) > token->sizes.count) {
        return mv2_reject(layer, "its sizes overlap, which UCC does not allow");
    }
    for (const token_t *other = tokens; other < token; other++) {
        if (has_effect(other) && (other->collectives & token->collectives) &&
            (other->memories & token->memories) && count_overlaps(&other->sizes, &token->sizes) &&
            count_overlaps(&other->teams, &token->teams)) {
            return mv2_reject(layer,
                              "it overlaps token %td, which UCC does not allow; give each token "
                              "its own collectives or sizes",
                              other - tokens + 1);
        }
    }
    return true;
}

/* A number counts from 0, in the order of `ucc_info -A`. Any other word stays as it is. */
static const char *algorithm_name(mv2_collective_t collective, const char *word)
{
    uint64_t index;
    if (mv2_is_digits(word) && mv2_parse_size(word, &index) &&
        index < mv2_algorithm_count(collective)) {
        return mv2_algorithm_at(collective, index)->name;
    }
    return word;
}

static bool add_rules(mv2_layer_t *layer, const token_t *token, mv2_collective_t collective)
{
    mv2_rule_t rule = {.calls = mv2_all_calls()};
    if (token->algorithm != NULL &&
        !mv2_parse_algorithm(layer, collective, algorithm_name(collective, token->algorithm),
                             &rule)) {
        return false;
    }
    if (!(token->memories & HOST_MEMORY)) {
        return true;
    }
    for (size_t team = 0; team < token->teams.count; team++) {
        for (size_t size = 0; size < token->sizes.count; size++) {
            rule.calls.of[MV2_KEY_RANKS] = token->teams.items[team];
            rule.calls.of[MV2_KEY_UCC_BYTES] = token->sizes.items[size];
            if ((token->algorithm != NULL && !mv2_layer_add(layer, collective, &rule)) ||
                (token->declines && !mv2_layer_decline(layer, collective, &rule.calls))) {
                return false;
            }
        }
    }
    return true;
}

static void warn_if_idle(const mv2_layer_t *layer, const token_t *token)
{
    if (!has_effect(token)) {
        mv2_warn(layer, "the token has no effect: it has neither an @algorithm nor a score");
    } else if (token->algorithm != NULL && !(token->memories & HOST_MEMORY)) {
        mv2_warn(layer, "the token can never match: mv2 serves host memory only");
    }
}

static bool parse_tokens(mv2_layer_t *layer, char *text, token_t *tokens)
{
    for (char *piece; (piece = next_piece(&text, "#")) != NULL;) {
        if (layer->line == MAX_TOKENS) {
            return mv2_reject(layer, "more than %d tokens", MAX_TOKENS);
        }
        token_t *token = &tokens[layer->line++];
        if (!parse_token(layer, piece, token) || !check_overlaps(layer, tokens, token)) {
            return false;
        }
        warn_if_idle(layer, token);
        for (mv2_collective_t collective = 0; collective < MV2_COLLECTIVE_COUNT; collective++) {
            const bool applies = (token->algorithm != NULL || token->declines) &&
                                 (token->collectives & 1U << collective);
            if (applies && !add_rules(layer, token, collective)) {
                return false;
            }
        }
    }
    return true;
}

bool mv2_parse_tune(mv2_layer_t *layer, const char *text)
{
    char lowered[MV2_MAX_TUNE_BYTES + 1] = "";
    for (size_t index = 0; text[index] != '\0'; index++) {
        if (index == MV2_MAX_TUNE_BYTES) {
            return mv2_reject(layer, "longer than the limit of %d bytes; use a tuning file",
                              MV2_MAX_TUNE_BYTES);
        }
        lowered[index] = mv2_lower(text[index]);
    }
    token_t *tokens = calloc(MAX_TOKENS, sizeof *tokens);
    const bool valid =
        tokens != NULL ? parse_tokens(layer, lowered, tokens) : mv2_reject(layer, "out of memory");
    free(tokens);
    return valid;
}
