/* Whether the Open MPI behind `mpirun` hands its collectives to UCC, and to which. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "tools/info/findings.h"

enum { USUAL_PRIORITY = 100 };

static const char get_open_mpi[] =
    "activate the environment that mv2 is installed in, or put an Open MPI with UCC first on PATH";

/* The value in force, from wherever it was set. `report` is what ompi_info printed. */
static mv2_text_t parameter(const char *report, const char *component, const char *name)
{
    return mv2_value_after(
        report, mv2_text("mca:coll:%s:param:coll_%s_%s:value:", component, component, name).text);
}

static long number_in(mv2_text_t value)
{
    return strtol(value.text, NULL, 10);
}

static void check_priority(mv2_findings_t *findings, const char *report, const char *components)
{
    /* Others, such as self and inter, serve only communicators that UCC does not. */
    static const char *const rivals[] = {"tuned", "han",   "adapt", "basic", "libnbc",
                                         "sm",    "hcoll", "acoll", "xhc"};
    const char *strongest = "none";
    long highest = -1;
    for (size_t index = 0; index < MV2_COUNT_OF(rivals); index++) {
        const mv2_text_t priority = parameter(report, rivals[index], "priority");
        if (priority.text[0] != '\0' && number_in(priority) > highest &&
            mv2_list_admits(components, rivals[index])) {
            strongest = rivals[index];
            highest = number_in(priority);
        }
    }
    const long own = number_in(parameter(report, "ucc", "priority"));
    const long enough = highest < USUAL_PRIORITY ? USUAL_PRIORITY : highest + 1;
    mv2_add_finding(findings, mv2_required(own > highest), "priority",
                    mv2_text("export OMPI_MCA_coll_ucc_priority=%ld", enough).text,
                    "coll/ucc has priority %ld; its strongest rival, %s, has %ld", own, strongest,
                    highest);
}

static void check_coll_ucc(mv2_findings_t *findings, const char *report)
{
    const mv2_text_t components = mv2_value_after(report, "mca:coll:base:param:coll:value:");
    if (!mv2_list_admits(components.text, "ucc")) {
        mv2_add_finding(findings, MV2_PROBLEM, "coll/ucc",
                        "unset OMPI_MCA_coll, or let it include ucc",
                        "the parameter coll is '%s', which leaves ucc out", components.text);
    }
    const bool enabled = number_in(parameter(report, "ucc", "enable")) != 0;
    mv2_add_finding(findings, mv2_required(enabled), "coll/ucc",
                    "export OMPI_MCA_coll_ucc_enable=1", "it is %s",
                    enabled ? "enabled" : "disabled");
    check_priority(findings, report, components.text);

    const mv2_text_t layers = parameter(report, "ucc", "cls");
    if (!mv2_list_admits(layers.text, "basic")) {
        mv2_add_finding(findings, MV2_PROBLEM, "layers", "export OMPI_MCA_coll_ucc_cls=basic",
                        "coll_ucc_cls is '%s', but mv2 runs under basic", layers.text);
    }
}

/* The path in a line of the loader's, which is "\tNAME => PATH (ADDRESS)" or "\tPATH (ADDRESS)". */
static mv2_text_t traced_path(const char *trace, const char *file)
{
    const char *found = trace != NULL ? strstr(trace, file) : NULL;
    const char *end = found != NULL ? strstr(found, " (0x") : NULL;
    if (end == NULL) {
        return (mv2_text_t){0};
    }
    while (found > trace && found[-1] != '\t' && found[-1] != '>') {
        found--;
    }
    found += *found == ' ';
    return mv2_text("%.*s", (int)(end - found), found);
}

/* The loader knows best, since run paths, LD_LIBRARY_PATH and LD_PRELOAD all have a say. */
static mv2_text_t find_libucc(const char *ompi_info, const char *report)
{
    /* Where coll/ucc is a module of its own, only that module names libucc. */
    const mv2_text_t modules = mv2_text("%s/", mv2_value_after(report, "path:pkglibdir:").text);
    const char *preloaded = getenv("LD_PRELOAD");
    const mv2_text_t preload = mv2_text("%s:%s", preloaded != NULL ? preloaded : "",
                                        mv2_path_beside(modules.text, "mca_coll_ucc.so").text);
    char *trace = mv2_output_of(
        (const char *[]){ompi_info, NULL},
        (const char *[]){"LD_TRACE_LOADED_OBJECTS", "1", "LD_PRELOAD", preload.text, NULL});
    const mv2_text_t traced = traced_path(trace, "/libucc.so");
    free(trace);
    if (traced.text[0] != '\0') {
        return traced;
    }
    const mv2_text_t libraries = mv2_text("%s/", mv2_value_after(report, "path:libdir:").text);
    return mv2_path_beside(libraries.text, "libucc.so.1");
}

static mv2_text_t check_report(mv2_findings_t *findings, const char *mpirun, const char *ompi_info,
                               const char *report)
{
    const mv2_text_t version = mv2_value_after(report, "ompi:version:full:");
    if (version.text[0] == '\0') {
        mv2_add_finding(findings, MV2_PROBLEM, "mpirun", get_open_mpi,
                        "%s has no working ompi_info beside it, so it is not Open MPI's", mpirun);
        return (mv2_text_t){0};
    }
    mv2_add_finding(findings, MV2_FINE, "mpirun", NULL, "%s is Open MPI %s", mpirun, version.text);
    if (mv2_line_after(report, "mca:coll:ucc:") == NULL) {
        mv2_add_finding(findings, MV2_PROBLEM, "coll/ucc", get_open_mpi, "this Open MPI lacks it");
        return (mv2_text_t){0};
    }
    check_coll_ucc(findings, report);
    const mv2_text_t libucc = find_libucc(ompi_info, report);
    if (libucc.text[0] == '\0') {
        mv2_add_finding(findings, MV2_PROBLEM, "libucc", "add its directory to LD_LIBRARY_PATH",
                        "Open MPI does not find libucc.so.1");
    }
    return libucc;
}

mv2_text_t mv2_check_open_mpi(mv2_findings_t *findings)
{
    const mv2_text_t mpirun = mv2_find_program("mpirun");
    if (mpirun.text[0] == '\0') {
        mv2_add_finding(findings, MV2_PROBLEM, "mpirun", get_open_mpi, "there is none on PATH");
        return mpirun;
    }
    const mv2_text_t ompi_info = mv2_path_beside(mv2_real_path(mpirun.text).text, "ompi_info");
    char *report =
        mv2_output_of((const char *[]){ompi_info.text, "--parsable", "--all", NULL}, NULL);
    const mv2_text_t libucc = check_report(findings, mpirun.text, ompi_info.text, report);
    free(report);
    return libucc;
}
