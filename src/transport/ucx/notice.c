#include "transport/ucx/notice.h"

#include "base/hash.h"

/* All other tags are random. */
static ucp_tag_t tag_of(const char *topic)
{
    return mv2_hash_text(0, topic);
}

static void on_told(void *request, ucs_status_t status, void *net)
{
    (void)status;
    ((mv2_net_t *)net)->untold--;
    ucp_request_free(request);
}

void mv2_notice_send(mv2_net_t *net, mv2_endpoint_t *endpoint, const char *topic,
                     const void *notice, size_t length)
{
    const ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                        UCP_OP_ATTR_FIELD_USER_DATA,
                                        .cb.send = on_told,
                                        .user_data = net};
    if (mv2_net_watch(net, endpoint) == UCS_OK) {
        net->untold += UCS_PTR_IS_PTR(
            ucp_tag_send_nbx(endpoint->handle, notice, length, tag_of(topic), &params));
    }
}

bool mv2_notice_receive(mv2_net_t *net, const char *topic, ucs_status_ptr_t *request, void *notice,
                        size_t length)
{
    /* The receive ends at once, unless UCX's settings have made a rendezvous of so few bytes. */
    const ucp_request_param_t params = {.op_attr_mask = 0};
    if (*request == NULL) {
        ucp_tag_recv_info_t info;
        ucp_tag_message_h message =
            ucp_tag_probe_nb(net->worker, tag_of(topic), UINT64_MAX, true, &info);
        if (message == NULL) {
            return false;
        }
        *request = ucp_tag_msg_recv_nbx(net->worker, notice, length, message, &params);
    }
    ucs_status_t status = UCS_PTR_STATUS(*request);
    if (UCS_PTR_IS_PTR(*request)) {
        if ((status = ucp_request_check_status(*request)) == UCS_INPROGRESS) {
            return false;
        }
        ucp_request_free(*request);
    }
    *request = NULL;
    return status == UCS_OK;
}
