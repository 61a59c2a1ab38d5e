#include "transport/ucx/net.h"

#include "base/numbers.h"
#include "transport/ucx/datatype.h"
#include "transport/ucx/descriptors.h"

/* UCX keeps whatever comes before its receive, without limit. So once a peer may be holding this
 * much, sends to it wait for their receives, as any send of a plan may. */
#define BACKLOG_LIMIT MV2_MIB

/* What UCX spends on holding a message, beside its bytes. */
#define MESSAGE_OVERHEAD (4 * MV2_KIB)

__attribute__((cold)) static bool blame_ucx(ucs_status_t status, const char *action,
                                            mv2_error_t *error)
{
    mv2_error_t shortage = {0};
    const bool has_spare = mv2_failed(error) || mv2_has_spare_descriptors(&shortage);
    return mv2_fail(error, "UCX cannot %s: %s%s%s", action, ucs_status_string(status),
                    has_spare ? "" : "; ", shortage.text);
}

bool mv2_ucx_succeeded(ucs_status_t status, const char *action, mv2_error_t *error)
{
    return status == UCS_OK || blame_ucx(status, action, error);
}

bool mv2_net_succeeded(mv2_net_t *net, const mv2_endpoint_t *endpoint, ucs_status_t status,
                       const char *action)
{
    if (status != UCS_OK && !mv2_failed(net->failure)) {
        net->culprit = endpoint;
    }
    return mv2_ucx_succeeded(status, action, net->failure);
}

/* A peer that has finished may leave first, so only a transfer that fails is a fault. */
static void note_departure(void *endpoint, ucp_ep_h handle, ucs_status_t status)
{
    (void)handle;
    ((mv2_endpoint_t *)endpoint)->loss = status;
}

ucs_status_t mv2_net_watch(mv2_net_t *net, mv2_endpoint_t *endpoint)
{
    if (endpoint->handle != NULL || endpoint->loss != UCS_OK) {
        return endpoint->loss;
    }
    /* Asking for peers' failures to be reported rules out UCX's own shared memory. That is wanted
     * between the namespaces of one machine too, where UCX would try it and crash. */
    const ucp_ep_params_t params = {
        .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                      UCP_EP_PARAM_FIELD_ERR_HANDLER,
        .address = endpoint->address,
        .err_mode = endpoint->same_node ? UCP_ERR_HANDLING_MODE_NONE : UCP_ERR_HANDLING_MODE_PEER,
        .err_handler = {note_departure, endpoint},
    };
    const ucs_status_t status = ucp_ep_create(net->worker, &params, &endpoint->handle);
    if (status != UCS_OK) {
        endpoint->handle = NULL;
        return endpoint->loss = status;
    }
    endpoint->next = net->connected;
    net->connected = endpoint;
    net->counts.endpoints++;
    if (net->watcher.show != NULL && !endpoint->same_node) {
        net->watcher.show(net->watcher.argument, endpoint->handle);
        net->watcher.show = NULL;
    }
    return UCS_OK;
}

bool mv2_net_connect(mv2_net_t *net, mv2_endpoint_t *endpoint)
{
    return endpoint->handle != NULL ||
           mv2_net_succeeded(net, endpoint, mv2_net_watch(net, endpoint), "reach a peer");
}

static void end_transfer(mv2_transfer_t *transfer, ucs_status_t status, size_t length)
{
    mv2_net_t *net = transfer->net;
    net->outstanding--;
    transfer->request = NULL;
    transfer->mismatched |= status == UCS_ERR_MESSAGE_TRUNCATED;
    if (!transfer->mismatched &&
        !mv2_net_succeeded(net, transfer->endpoint, status, "deliver a message")) {
        return;
    }
    if (transfer->then != NULL) {
        transfer->then(transfer);
    } else if (transfer->mismatched || length != transfer->length) {
        transfer->mismatched = true;
    } else {
        mv2_net_count_down(net, transfer);
    }
}

static void on_sent(void *request, ucs_status_t status, void *argument)
{
    mv2_transfer_t *transfer = argument;
    ucp_request_free(request);
    end_transfer(transfer, status, transfer->length);
}

static void on_matched(void *request, ucs_status_t status, void *argument)
{
    const mv2_transfer_t *transfer = argument;
    transfer->endpoint->taken = mv2_max(transfer->endpoint->taken, transfer->position);
    on_sent(request, status, argument);
}

static void on_received(void *request, ucs_status_t status, const ucp_tag_recv_info_t *info,
                        void *argument)
{
    mv2_transfer_t *transfer = argument;
    if (status != UCS_ERR_CANCELED || transfer->mismatched) {
        end_transfer(transfer, status, status == UCS_OK ? info->length : 0);
        ucp_request_free(request);
    }
}

static ucp_request_param_t begin_transfer(mv2_net_t *net, mv2_transfer_t *transfer)
{
    net->used = true;
    net->outstanding++;
    transfer->net = net;
    transfer->request = NULL;
    return (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                 UCP_OP_ATTR_FIELD_USER_DATA |
                                                 UCP_OP_ATTR_FIELD_MEMORY_TYPE,
                                 .user_data = transfer,
                                 .memory_type = UCS_MEMORY_TYPE_HOST};
}

/* What UCX takes for a transfer's buffer and count. */
typedef struct operand {
    void *buffer;
    size_t count;
} operand_t;

static bool describe(mv2_net_t *net, mv2_transfer_t *transfer, ucp_request_param_t *params,
                     operand_t *operand)
{
    if (transfer->layout == NULL) {
        *operand = (operand_t){transfer->data, transfer->length};
        return true;
    }
    *operand = (operand_t){transfer, 1};
    params->op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    return mv2_ucx_succeeded(mv2_transfer_datatype(&params->datatype), "make a datatype",
                             net->failure);
}

void mv2_net_send(mv2_net_t *net, mv2_endpoint_t *endpoint, mv2_transfer_t *transfer)
{
    ucp_request_param_t params = begin_transfer(net, transfer);
    operand_t source;
    if (!mv2_net_connect(net, endpoint) || !describe(net, transfer, &params, &source)) {
        return;
    }
    net->counts.sent += transfer->then == NULL ? transfer->length : 0;
    transfer->endpoint = endpoint;
    transfer->position = endpoint->given += transfer->length + MESSAGE_OVERHEAD;

    const bool waits = endpoint->given - endpoint->taken > BACKLOG_LIMIT;
    params.cb.send = waits ? on_matched : on_sent;
    ucs_status_ptr_t request = (waits ? ucp_tag_send_sync_nbx : ucp_tag_send_nbx)(
        endpoint->handle, source.buffer, source.count, transfer->tag, &params);
    if (UCS_PTR_IS_PTR(request)) {
        transfer->request = request;
    } else {
        end_transfer(transfer, UCS_PTR_STATUS(request), transfer->length);
    }
}

void mv2_net_receive(mv2_net_t *net, mv2_transfer_t *transfer)
{
    /* Only the callback reports the length reliably. It may run before UCX returns. */
    ucp_request_param_t params = begin_transfer(net, transfer);
    operand_t target;
    if (!describe(net, transfer, &params, &target)) {
        return;
    }
    params.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    params.cb.recv = on_received;
    net->counts.received += transfer->then == NULL ? transfer->length : 0;
    transfer->request = transfer; /* Until the callback clears it. */
    ucs_status_ptr_t request = ucp_tag_recv_nbx(net->worker, target.buffer, target.count,
                                                transfer->tag, UINT64_MAX, &params);
    if (!UCS_PTR_IS_PTR(request)) {
        end_transfer(transfer, UCS_PTR_STATUS(request), transfer->length);
    } else if (transfer->request != NULL) {
        transfer->request = request;
    }
}

void mv2_net_stop(mv2_net_t *net, mv2_transfer_t *transfer)
{
    transfer->mismatched = true;
    if (transfer->control != NULL) {
        mv2_net_stop(net, transfer->control);
    }
    if (transfer->request != NULL) {
        ucp_request_cancel(net->worker, transfer->request);
    }
}

bool mv2_net_abandon(mv2_net_t *net, mv2_transfer_t *transfer)
{
    bool released = transfer->control == NULL;
    if (transfer->control != NULL) {
        mv2_net_abandon(net, transfer->control);
    }
    void *request = transfer->request;
    if (request != NULL) {
        ucp_request_cancel(net->worker, request);
        released &= ucp_request_check_status(request) != UCS_INPROGRESS;
        ucp_request_free(request);
        transfer->request = NULL;
        net->outstanding--;
    }
    return released;
}
