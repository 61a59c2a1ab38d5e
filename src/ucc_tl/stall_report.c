#include "ucc_tl/stall_report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "engine/run_inspect.h"
#include "select/words.h"
#include "ucc_tl/fate.h"
#include "ucc_tl/naming.h"

/* Beyond so many, ranks are listed without their processes. */
enum { PROCESSES_NAMED = 4 };

static const char in_this_call[] = "in this call";

/* Ranks with the same standing share a line. */
typedef struct survey {
    const mv2_team_t *team;
    const mv2_notice_t *own;
    uint64_t halfway;       /* through the wait */
    bool *awaited;          /* by rank: some rank of the node waits for it in this call */
    mv2_phrase_t *standing; /* by place in the node */
    const char *line;       /* the standing that is being listed */
} survey_t;

static void mark_awaited(void *survey, mv2_rank_t rank)
{
    ((survey_t *)survey)->awaited[rank] = true;
}

/* The notice that best tells why its owner is not in this call, unless it is. */
static const mv2_notice_t *most_telling(const mv2_notice_t *own, const mv2_notice_t *notices,
                                        uint32_t count)
{
    const mv2_notice_t *best = NULL;
    int best_likeness = 0;
    for (const mv2_notice_t *notice = notices; notice < notices + count; notice++) {
        const int likeness = mv2_same_team(&notice->team, &own->team) + mv2_same_call(notice, own);
        if (best == NULL || likeness > best_likeness ||
            (likeness == best_likeness && notice->renewed_at > best->renewed_at)) {
            best = notice;
            best_likeness = likeness;
        }
    }
    return best;
}

/* Empty for a rank that shows nothing. */
static mv2_phrase_t read_board(survey_t *survey, const mv2_board_t *board)
{
    const mv2_notice_t *own = survey->own;
    mv2_notice_t notices[MV2_NOTICES];
    const mv2_notice_t *notice = most_telling(own, notices, mv2_board_read(board, notices));
    mv2_phrase_t standing = {""};

    if (notice == NULL) {
        return standing;
    }
    if (mv2_same_call(notice, own) &&
        memcmp(&notice->outline, &own->outline, sizeof own->outline) == 0) {
        for (uint64_t index = 0; index < notice->awaited_count; index++) {
            mark_awaited(survey, notice->awaited[index]);
        }
        mv2_append(standing.text, sizeof standing.text, in_this_call);
        return standing;
    }
    char team[32] = "this team";
    if (!mv2_same_team(&notice->team, &own->team)) {
        snprintf(team, sizeof team, "another team, %u", notice->team_id);
    }
    mv2_append(standing.text, sizeof standing.text, "in a different call (%s; %s of %s)",
               mv2_name_outline(&notice->outline).text, mv2_name_number(notice->number).text, team);
    return standing;
}

/* For a rank that has a board, but no notice on it. */
static const char *explain_silence(const survey_t *survey, mv2_rank_t rank)
{
    mv2_peer_t *peer = survey->team->roster->peers[rank];
    const mv2_fate_t fate = mv2_fate_of(peer);
    if (fate != MV2_PRESENT) {
        return fate == MV2_FINISHED ? "finished" : "dead";
    }
    if (!survey->awaited[rank]) {
        return "done, or not arrived";
    }
    return mv2_board_shows_polls(mv2_link_board(peer->link), survey->halfway)
               ? "not arrived, and waiting outside mv2"
               : "not arrived";
}

static void survey_node(survey_t *survey, const mv2_group_t *node)
{
    mv2_peer_t *const *peers = survey->team->roster->peers;
    for (mv2_rank_t place = 0; place < node->size; place++) {
        const mv2_link_t *link = peers[mv2_member(node, place)]->link;
        if (link != NULL) {
            survey->standing[place] = read_board(survey, mv2_link_board(link));
        }
    }
    memcpy(survey->standing[node->rank].text, in_this_call, sizeof in_this_call);
    for (mv2_rank_t place = 0; place < node->size; place++) {
        const mv2_rank_t rank = mv2_member(node, place);
        char *text = survey->standing[place].text;
        if (text[0] == '\0' && peers[rank]->link != NULL) {
            mv2_append(text, sizeof(mv2_phrase_t), "%s", explain_silence(survey, rank));
        }
    }
}

static bool is_on_line(const void *argument, mv2_rank_t rank)
{
    const survey_t *survey = argument;
    const mv2_topology_t *topology = survey->team->roster->topology;
    return topology->node_of[rank] == topology->node_of[survey->team->roster->rank] &&
           strcmp(survey->standing[topology->local_rank[rank]].text, survey->line) == 0;
}

static bool is_awaited_over_ucx(const void *argument, mv2_rank_t rank)
{
    const survey_t *survey = argument;
    const mv2_roster_t *roster = survey->team->roster;
    return survey->awaited[rank] && rank != roster->rank && roster->peers[rank]->link == NULL;
}

static void write_line(FILE *out, const survey_t *survey, bool (*chosen)(const void *, mv2_rank_t))
{
    const mv2_roster_t *roster = survey->team->roster;
    mv2_rank_t count = 0;
    for (mv2_rank_t rank = 0; rank < roster->size; rank++) {
        count += chosen(survey, rank);
    }
    if (count == 0) {
        return;
    }
    fprintf(out, "mv2:   %s:", survey->line);
    if (count > PROCESSES_NAMED || strcmp(survey->line, in_this_call) == 0) {
        fprintf(out, " %s\n", mv2_name_ranks(survey->team, chosen, survey).text);
        return;
    }
    for (mv2_rank_t rank = 0; rank < roster->size; rank++) {
        if (chosen(survey, rank)) {
            fprintf(out, " %s%c", mv2_name_peer(survey->team, roster->peers[rank]).text,
                    --count > 0 ? ',' : '\n');
        }
    }
}

static void write_ranks(FILE *out, survey_t *survey, const mv2_group_t *node)
{
    for (mv2_rank_t place = 0; place < node->size; place++) {
        survey->line = survey->standing[place].text;
        mv2_rank_t first = 0;
        while (!is_on_line(survey, mv2_member(node, first))) {
            first++;
        }
        if (first == place && survey->line[0] != '\0') {
            write_line(out, survey, is_on_line);
        }
    }
    survey->line = "awaited over UCX";
    write_line(out, survey, is_awaited_over_ucx);
}

static void write_call(FILE *out, const mv2_stall_t *stall, const mv2_notice_t *notice,
                       uint64_t waited)
{
    const mv2_team_t *team = stall->team;
    const mv2_roster_t *roster = team->roster;
    const mv2_call_t call = mv2_team_call(team, stall->request);
    mv2_decision_t decision;
    mv2_phrase_t algorithm;

    mv2_select(mv2_context_of(team)->tuning, roster->topology, &call, &decision);
    mv2_choice_describe(&decision.choice, algorithm.text, sizeof algorithm.text);
    fprintf(out, "mv2: watchdog: %s has waited %.1f s in %s of team %u, which has %u ranks\n",
            mv2_name_peer(team, roster->peers[roster->rank]).text, (double)waited / MV2_SECOND,
            mv2_name_number(notice->number).text, notice->team_id, roster->size);
    fprintf(out, "mv2:   the call: %s, by %s", mv2_name_outline(&notice->outline).text,
            algorithm.text);
    if (stall->prelude != NULL) {
        fprintf(out, "; it starts after %s", stall->prelude);
    }
    fputc('\n', out);
}

void mv2_stall_report(const mv2_stall_t *stall, const mv2_notice_t *notice, uint64_t waited)
{
    const mv2_roster_t *roster = stall->team->roster;
    const mv2_group_t node = mv2_node_group(roster->topology, roster->rank);
    survey_t survey = {.team = stall->team,
                       .own = notice,
                       .halfway = notice->renewed_at - waited / 2,
                       .awaited = calloc(roster->size, sizeof(bool)),
                       .standing = calloc(node.size, sizeof(mv2_phrase_t))};
    mv2_paragraph_t report;
    FILE *out = mv2_paragraph_begin(&report);

    write_call(out, stall, notice, waited);
    if (survey.awaited != NULL && survey.standing != NULL) {
        mv2_run_visit_awaited(stall->run, mark_awaited, &survey);
        survey_node(&survey, &node);
        write_ranks(out, &survey, &node);
    }
    mv2_paragraph_end(&report);
    free(survey.awaited);
    free(survey.standing);
}
