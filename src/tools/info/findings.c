#include "tools/info/findings.h"

#include <stdarg.h>
#include <string.h>

bool mv2_add_finding(mv2_findings_t *findings, mv2_grade_t grade, const char *topic,
                     const char *remedy, const char *format, ...)
{
    static const char *const grades[] = {"ok", "warning", "problem"};
    mv2_text_t finding;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.text, sizeof finding.text, format, arguments);
    va_end(arguments);

    const bool passes = grade != MV2_PROBLEM;
    grade = !passes && findings->lenient ? MV2_DOUBTFUL : grade;
    remedy = grade != MV2_FINE ? remedy : NULL;
    findings->problems += grade == MV2_PROBLEM;
    if (findings->json != NULL) {
        mv2_json_object(findings->json, NULL);
        mv2_json_text(findings->json, "topic", topic);
        mv2_json_text(findings->json, "status", grades[grade]);
        mv2_json_text(findings->json, "finding", finding.text);
        mv2_json_text(findings->json, "remedy", remedy);
        mv2_json_end(findings->json);
    } else {
        printf("%-8s %-9s %s\n", grades[grade], topic, finding.text);
        if (remedy != NULL) {
            printf("%18s -> %s\n", "", remedy);
        }
    }
    return passes;
}

bool mv2_list_admits(const char *list, const char *name)
{
    if (*list == '\0' || strcmp(list, "all") == 0) {
        return true;
    }
    const bool negated = *list == '^';
    const mv2_text_t items = mv2_text(",%s,", list + negated);
    return (strstr(items.text, mv2_text(",%s,", name).text) != NULL) != negated;
}
