/* Whether a libucc loads mv2, and is told to use it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/ucc_versions.h"
#include "tools/info/findings.h"

#define OWN_PREFIX "UCC_TL_MV2_"

static const char install[] =
    "install mv2 with this UCC's prefix as CMAKE_INSTALL_PREFIX, or start programs with mv2_run";

const char *mv2_setting(const char *settings, const char *name, mv2_text_t *room)
{
    const char *value = getenv(name);
    *room = mv2_value_after(settings, mv2_text("%s=", name).text);
    return value != NULL ? value : room->text;
}

static void check_version(mv2_findings_t *findings, const char *libucc, const char *ucc_info)
{
    char *output = mv2_output_of((const char *[]){ucc_info, "-v", NULL}, NULL);
    const char *version = mv2_line_after(output, "# UCC version=");
    if (version == NULL) {
        mv2_add_finding(findings, MV2_DOUBTFUL, "libucc",
                        "make sure that it is one of UCC " MV2_SUPPORTED_UCC,
                        "no ucc_info tells the version of %s", libucc);
    } else {
        char *rest = NULL;
        const unsigned major = (unsigned)strtoul(version, &rest, 10);
        const unsigned minor = (unsigned)strtoul(rest + (*rest == '.'), NULL, 10);
        mv2_add_finding(findings, mv2_required(mv2_supports_ucc(major, minor)), "libucc",
                        "use UCC " MV2_SUPPORTED_UCC, "%s is UCC %u.%u", libucc, major, minor);
    }
    free(output);
}

/* ucc_info leaves out each table of settings in which a value is invalid, and a job cannot use that
 * table's component either. False if mv2 depends on one of them. */
static bool check_values(mv2_findings_t *findings, const char *settings)
{
    static const char complaint[] = "Invalid value for ";
    const bool needed_are_listed = mv2_line_after(settings, "UCC_CL_BASIC_TLS=") != NULL &&
                                   mv2_line_after(settings, OWN_PREFIX "LOG_LEVEL=") != NULL &&
                                   mv2_line_after(settings, OWN_PREFIX "TUNING=") != NULL;
    bool usable = true;
    for (const char *at = settings; at != NULL && (at = strstr(at, complaint)) != NULL; at++) {
        const mv2_text_t sentence = mv2_text("%.*s", (int)strcspn(at, "\n"), at);
        if (strstr(settings, sentence.text) == at) { /* UCC may read a table more than once. */
            usable = mv2_add_finding(
                findings, needed_are_listed ? MV2_DOUBTFUL : MV2_PROBLEM, "settings",
                "correct or unset the UCC_* setting that ends in this name", "%s", sentence.text);
        }
    }
    return usable;
}

/* `settings` is what ucc_info lists, with the values in force, or NULL. */
static bool check_plug_in(mv2_findings_t *findings, const char *libucc, const char *settings)
{
    const mv2_text_t plug_in = mv2_path_beside(libucc, "ucc/libucc_tl_mv2.so");
    if (plug_in.text[0] == '\0') {
        return mv2_add_finding(findings, MV2_PROBLEM, "plug-in", install,
                               "there is no ucc/libucc_tl_mv2.so beside %s", libucc);
    }
    const bool loads = settings == NULL || mv2_line_after(settings, OWN_PREFIX) != NULL;
    return mv2_add_finding(findings, mv2_required(loads), "plug-in", install, "%s%s", plug_in.text,
                           loads ? "" : " is there, but UCC cannot load it");
}

static void check_names(mv2_findings_t *findings, const char *settings)
{
    for (char **entry = environ; *entry != NULL; entry++) {
        const mv2_text_t name = mv2_text("%.*s", (int)strcspn(*entry, "="), *entry);
        if (mv2_line_after(name.text, OWN_PREFIX) != NULL &&
            mv2_line_after(settings, mv2_text("%s=", name.text).text) == NULL) {
            mv2_add_finding(findings, MV2_DOUBTFUL, "settings",
                            "'ucc_info -caf' lists the real ones",
                            "mv2 has no setting %s, and will ignore it", name.text);
        }
    }
}

/* The first of `names` that is set decides, over the UCC_TLS of the command line. */
static void check_list(mv2_findings_t *findings, const char *const *names, const char *needed,
                       const char *settings)
{
    for (; *names != NULL; names++) {
        mv2_text_t room;
        const char *list = mv2_setting(settings, *names, &room);
        if (!mv2_list_admits(list, needed)) {
            const mv2_text_t remedy = mv2_text("export %s=%s", *names, needed);
            mv2_add_finding(findings, MV2_PROBLEM, "layers", remedy.text,
                            "%s is '%s', which leaves %s out whatever UCC_TLS says", *names, list,
                            needed);
        }
        if (getenv(*names) != NULL) {
            return;
        }
    }
}

static void check_layers(mv2_findings_t *findings, const char *settings)
{
    const unsigned before = findings->problems;
    const char *chosen = getenv("UCC_TLS");
    mv2_text_t room;
    const char *tune = mv2_setting(settings, OWN_PREFIX "TUNE", &room);
    check_list(findings, (const char *[]){"OMPI_UCC_CLS", "UCC_CLS", NULL}, "basic", settings);
    check_list(findings,
               (const char *[]){"OMPI_UCC_CL_BASIC_TLS", "OMPI_UCC_TLS", "UCC_CL_BASIC_TLS", NULL},
               "mv2", settings);
    if (strcmp(tune, "0") == 0) {
        mv2_add_finding(findings, MV2_PROBLEM, "layers", "unset " OWN_PREFIX "TUNE",
                        OWN_PREFIX "TUNE is 0, which switches mv2 off");
    }
    if (chosen != NULL && !mv2_list_admits(chosen, "mv2")) {
        mv2_add_finding(findings, MV2_DOUBTFUL, "layers", "export UCC_TLS=mv2",
                        "UCC_TLS is '%s' now, so a plain mpirun will not use mv2", chosen);
    } else if (findings->problems == before) {
        mv2_add_finding(findings, MV2_FINE, "layers", NULL, "nothing overrides UCC_TLS=mv2");
    }
}

char *mv2_check_ucc(mv2_findings_t *findings, const char *libucc)
{
    const mv2_text_t ucc_info = mv2_path_beside(mv2_real_path(libucc).text, "../bin/ucc_info");
    char *settings = mv2_output_of((const char *[]){ucc_info.text, "-caf", NULL},
                                   (const char *[]){"UCC_TLS", "mv2", NULL});
    check_version(findings, libucc, ucc_info.text);
    const char *whole_list = check_values(findings, settings) ? settings : NULL;
    if (check_plug_in(findings, libucc, whole_list) && whole_list != NULL) {
        check_names(findings, whole_list);
    }
    check_layers(findings, settings);
    return settings;
}
