/* mv2_info check: will `UCC_TLS=mv2 mpirun` use mv2? If not, Open MPI falls back in silence. */
#include <stdlib.h>

#include "tools/info/findings.h"
#include "tools/info/info.h"

static void check_tuning(mv2_findings_t *findings, const char *settings)
{
    static const char remedy[] = "correct it, or unset UCC_TL_MV2_TUNING and UCC_TL_MV2_TUNE";
    mv2_error_t error = {0};
    mv2_text_t source, overrides;
    mv2_tuning_t *tuning =
        mv2_tuning_load_for_job(mv2_setting(settings, "UCC_TL_MV2_TUNING", &source),
                                mv2_setting(settings, "UCC_TL_MV2_TUNE", &overrides), &error);
    mv2_add_finding(findings, mv2_required(tuning != NULL), "tuning", remedy, "%s",
                    tuning != NULL ? "the rules load" : error.text);
    for (size_t index = 0; tuning != NULL && mv2_tuning_warning(tuning, index) != NULL; index++) {
        mv2_add_finding(findings, MV2_DOUBTFUL, "tuning", NULL, "%s",
                        mv2_tuning_warning(tuning, index));
    }
    mv2_tuning_free(tuning);
}

mv2_exit_t mv2_info_check(const mv2_options_t *options, mv2_json_t *json, mv2_error_t *error)
{
    (void)options;
    (void)error;
    mv2_findings_t findings = {.json = json};
    if (json != NULL) {
        mv2_json_object(json, NULL);
        mv2_json_array(json, "checks");
    }
    const mv2_text_t libucc = mv2_check_open_mpi(&findings);
    char *settings = libucc.text[0] != '\0' ? mv2_check_ucc(&findings, libucc.text) : NULL;
    check_tuning(&findings, settings);
    free(settings);

    const bool ready = findings.problems == 0;
    if (json != NULL) {
        mv2_json_end(json);
        mv2_json_bool(json, "ready", ready);
        mv2_json_end(json);
    } else {
        printf("\n%s use mv2 here.\n",
               ready ? "Yes: 'UCC_TLS=mv2 mpirun' will" : "No: 'UCC_TLS=mv2 mpirun' will not");
    }
    return ready ? MV2_EXIT_YES : MV2_EXIT_NO;
}
