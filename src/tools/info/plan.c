/* mv2_info plan: the steps of one call. Its totals and its messages' rounds come from a proof. */
#include <inttypes.h>

#include "prover/array.h"
#include "tools/info/answer.h"
#include "tools/info/listing.h"

enum { MAX_LISTED_STEPS = 1 << 22 };

typedef struct survey {
    mv2_answer_t answer;
    mv2_rank_t first, count; /* the ranks to list */
    mv2_plan_t **plans;      /* theirs */
    bool has_totals;
    mv2_cost_t totals;
    MV2_ARRAY(mv2_message_t) messages; /* from or to them */
    bool lost_messages;
} survey_t;

static bool build_plans(survey_t *survey, mv2_error_t *error)
{
    survey->plans = calloc(survey->count + 1, sizeof(mv2_plan_t *));
    if (survey->plans == NULL) {
        return mv2_fail(error, "out of memory");
    }
    double steps = 0;
    for (mv2_rank_t index = 0; index < survey->count; index++) {
        survey->plans[index] = mv2_trial_plan(&survey->answer.trial, survey->first + index, error);
        if (survey->plans[index] == NULL) {
            return false;
        }
        steps += mv2_plan_length(survey->plans[index]);
        if (steps > MAX_LISTED_STEPS) {
            return mv2_fail(error, "there are more than %d steps to list; try %s", MAX_LISTED_STEPS,
                            survey->count > 1 ? "--rank or --totals" : "a smaller call");
        }
    }
    return true;
}

static void keep_message(void *context, const mv2_message_t *message)
{
    survey_t *survey = context;
    if (message->sender - survey->first >= survey->count &&
        message->receiver - survey->first >= survey->count) {
        return;
    }
    if (MV2_RESERVE(&survey->messages, 1)) {
        survey->messages.items[survey->messages.count++] = *message;
    } else {
        survey->lost_messages = true;
    }
}

static bool add_up(survey_t *survey, mv2_error_t *error)
{
    survey->has_totals = mv2_trial_is_provable(&survey->answer.trial);
    if (!survey->has_totals) {
        return survey->count > 0 || mv2_fail(error, "the plans are too large to add up");
    }
    const mv2_conjecture_t conjecture = mv2_trial_conjecture(&survey->answer.trial);
    const mv2_observer_t observer = {keep_message, survey};
    return mv2_prove_observed(&conjecture, &observer, &survey->totals, error) &&
           (!survey->lost_messages || mv2_fail(error, "out of memory"));
}

static int compare_messages(const void *left, const void *right)
{
    const mv2_message_t *a = left;
    const mv2_message_t *b = right;
    if (a->round != b->round) {
        return a->round < b->round ? -1 : 1;
    }
    return a->sender != b->sender ? (int)a->sender - (int)b->sender
                                  : (int)a->receiver - (int)b->receiver;
}

static void json_traffic(survey_t *survey, mv2_json_t *json)
{
    const mv2_cost_t *totals = &survey->totals;
    if (!survey->has_totals) {
        mv2_json_text(json, "totals", NULL);
        mv2_json_text(json, "messages", NULL);
        return;
    }
    mv2_json_object(json, "totals");
    mv2_json_number(json, "rounds", totals->rounds);
    mv2_json_number(json, "messages", totals->messages);
    mv2_json_number(json, "bytes", totals->bytes);
    mv2_json_number(json, "network_messages", totals->network_messages);
    mv2_json_number(json, "network_bytes", totals->network_bytes);
    mv2_json_number(json, "scratch_bytes", totals->scratch_bytes);
    mv2_json_end(json);

    if (survey->messages.count > 0) {
        qsort(survey->messages.items, survey->messages.count, sizeof(mv2_message_t),
              compare_messages);
    }
    mv2_json_array(json, "messages");
    for (size_t index = 0; index < survey->messages.count; index++) {
        const mv2_message_t *message = &survey->messages.items[index];
        mv2_json_object(json, NULL);
        mv2_json_number(json, "round", message->round);
        mv2_json_number(json, "from", message->sender);
        mv2_json_number(json, "to", message->receiver);
        mv2_json_number(json, "lane", message->lane);
        mv2_json_number(json, "bytes", message->bytes);
        mv2_json_end(json);
    }
    mv2_json_end(json);
}

static void print_totals(const survey_t *survey)
{
    const mv2_cost_t *totals = &survey->totals;
    if (!survey->has_totals) {
        puts("totals:  unknown, as the plans are too large to add up");
        return;
    }
    printf("totals:  %" PRIu64 " round%s, %" PRIu64 " message%s, %" PRIu64 " bytes\n",
           totals->rounds, mv2_plural(totals->rounds), totals->messages,
           mv2_plural(totals->messages), totals->bytes);
    printf("network: %" PRIu64 " message%s, %" PRIu64 " bytes\n", totals->network_messages,
           mv2_plural(totals->network_messages), totals->network_bytes);
    printf("scratch: at most %" PRIu64 " bytes on a rank\n", totals->scratch_bytes);
}

static void list_plans(const survey_t *survey, mv2_json_t *json)
{
    for (mv2_rank_t index = 0; index < survey->count; index++) {
        mv2_list_plan(survey->plans[index], survey->answer.topology, survey->first + index, json);
    }
}

static void write_survey(survey_t *survey, mv2_json_t *json)
{
    if (json == NULL) {
        mv2_answer_write(&survey->answer, NULL);
        print_totals(survey);
        list_plans(survey, NULL);
        return;
    }
    mv2_json_object(json, NULL);
    mv2_answer_write(&survey->answer, json);
    json_traffic(survey, json);
    mv2_json_array(json, "plans");
    list_plans(survey, json);
    mv2_json_end(json);
    mv2_json_end(json);
}

mv2_exit_t mv2_info_plan(const mv2_options_t *options, mv2_json_t *json, mv2_error_t *error)
{
    survey_t survey = {.first = options->rank, .count = options->ranks};
    if (options->given & (MV2_OPTION(RANK) | MV2_OPTION(TOTALS))) {
        survey.count = !(options->given & MV2_OPTION(TOTALS));
    }
    if (survey.count != 1 && options->ranks > MV2_MAX_PROOF_RANKS) {
        mv2_fail(error, "beyond %d ranks, plan shows one --rank and no totals",
                 MV2_MAX_PROOF_RANKS);
        return MV2_EXIT_USAGE;
    }
    mv2_exit_t status = mv2_answer_find(&survey.answer, options, error);
    if (status == MV2_EXIT_YES && !(build_plans(&survey, error) && add_up(&survey, error))) {
        status = MV2_EXIT_NO;
    }
    if (status == MV2_EXIT_YES) {
        write_survey(&survey, json);
    }
    for (mv2_rank_t index = 0; survey.plans != NULL && index < survey.count; index++) {
        free(survey.plans[index]);
    }
    free(survey.plans);
    free(survey.messages.items);
    mv2_answer_release(&survey.answer);
    return status;
}
