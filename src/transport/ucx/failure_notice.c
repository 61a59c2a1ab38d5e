#include "transport/ucx/failure_notice.h"

#include <sched.h>

#include "base/clock.h"
#include "base/hash.h"

/* All other tags are random. */
static ucp_tag_t tag(void)
{
    return mv2_hash_text(0, "failure notice");
}

static void on_told(void *request, ucs_status_t status, void *net)
{
    (void)status;
    ((mv2_net_t *)net)->untold--;
    ucp_request_free(request);
}

void mv2_net_tell(mv2_net_t *net, mv2_endpoint_t *endpoint, const mv2_failure_notice_t *word)
{
    const ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                        UCP_OP_ATTR_FIELD_USER_DATA,
                                        .cb.send = on_told,
                                        .user_data = net};
    if (mv2_net_watch(net, endpoint) == UCS_OK) {
        net->untold +=
            UCS_PTR_IS_PTR(ucp_tag_send_nbx(endpoint->handle, word, sizeof *word, tag(), &params));
    }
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
    /* The receive ends at once, unless UCX's settings have made a rendezvous of so few bytes. */
    const ucp_request_param_t params = {.op_attr_mask = 0};
    if (net->hearing == NULL) {
        ucp_tag_recv_info_t info;
        ucp_tag_message_h message = ucp_tag_probe_nb(net->worker, tag(), UINT64_MAX, true, &info);
        if (message == NULL) {
            return false;
        }
        net->hearing = ucp_tag_msg_recv_nbx(net->worker, word, sizeof *word, message, &params);
    }
    ucs_status_t status = UCS_PTR_STATUS(net->hearing);
    if (UCS_PTR_IS_PTR(net->hearing)) {
        if ((status = ucp_request_check_status(net->hearing)) == UCS_INPROGRESS) {
            return false;
        }
        ucp_request_free(net->hearing);
    }
    net->hearing = NULL;
    return status == UCS_OK;
}
