#include "transport/ucx/failure_notice.h"

#include <sched.h>

#include "base/clock.h"
#include "transport/ucx/notice.h"

static const char topic[] = "failure notice";

void mv2_net_tell(mv2_net_t *net, mv2_endpoint_t *endpoint, const mv2_failure_notice_t *word)
{
    mv2_notice_send(net, endpoint, topic, word, sizeof *word);
}

void mv2_net_finish_telling(mv2_net_t *net)
{
    const uint64_t deadline = mv2_nanoseconds() + MV2_SECOND;
    while (net->untold > 0 && mv2_nanoseconds() < deadline) {
        if (!mv2_net_progress(net)) {
            sched_yield();
        }
    }
}

bool mv2_net_hear(mv2_net_t *net, mv2_failure_notice_t *word)
{
    return mv2_notice_receive(net, topic, &net->hearing, word, sizeof *word);
}
