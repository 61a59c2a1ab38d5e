#include "transport/net.h"

#include <sched.h>
#include <stdlib.h>
#include <ucs/debug/log_def.h>

#include "base/clock.h"

#define CLOSE_PATIENCE (2 * MV2_SECOND)

bool mv2_ucx_succeeded(ucs_status_t status, const char *action, mv2_error_t *error)
{
    return status == UCS_OK ||
           mv2_fail(error, "UCX cannot %s: %s", action, ucs_status_string(status));
}

static bool open_context(mv2_net_t *net, size_t peers, size_t ppn, mv2_error_t *error)
{
    ucp_params_t params = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_NAME |
                      (peers > 0 ? UCP_PARAM_FIELD_ESTIMATED_NUM_EPS : 0) |
                      (ppn > 0 ? UCP_PARAM_FIELD_ESTIMATED_NUM_PPN : 0),
        .features = UCP_FEATURE_TAG | UCP_FEATURE_RMA,
        .name = "mv2",
        .estimated_num_eps = peers,
        .estimated_num_ppn = ppn,
    };
    ucp_config_t *config;
    if (!mv2_ucx_succeeded(ucp_config_read("MV2", NULL, &config), "read its settings", error)) {
        return false;
    }
    ucs_status_t status = ucp_init(&params, config, &net->context);
    net->can_put = status == UCS_OK;
    if (!net->can_put) {
        params.features = UCP_FEATURE_TAG;
        status = ucp_init(&params, config, &net->context);
    }
    ucp_config_release(config);
    return mv2_ucx_succeeded(status, "start", error);
}

bool mv2_net_open(mv2_net_t *net, size_t peers, size_t ppn, mv2_error_t *failure,
                  mv2_error_t *error)
{
    /* Even without UCC_THREAD_MULTIPLE, successive calls may come from different threads. */
    const ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                        .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucp_worker_attr_t attributes = {.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS};

    *net = (mv2_net_t){.failure = failure};
    if (!open_context(net, peers, ppn, error) ||
        !mv2_ucx_succeeded(ucp_worker_create(net->context, &params, &net->worker), "make a worker",
                           error) ||
        !mv2_ucx_succeeded(ucp_worker_query(net->worker, &attributes), "give its address", error)) {
        mv2_net_close(net);
        return false;
    }
    net->address = attributes.address;
    net->address_length = attributes.address_length;
    return true;
}

static bool still_closing(const mv2_endpoint_t *endpoint)
{
    return UCS_PTR_IS_PTR(endpoint->closing) &&
           ucp_request_check_status(endpoint->closing) == UCS_INPROGRESS;
}

static _Thread_local bool is_closing;

/* UCX logs an error when it flushes to a peer that has left. But a peer leaves only when it has all
 * that it needs, and the barrier that would prevent it could hang. */
static ucs_log_func_rc_t hush_departures(const char *file, unsigned line, const char *function,
                                         ucs_log_level_t level,
                                         const ucs_log_component_config_t *component,
                                         const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)component, (void)format, (void)arguments;
    return is_closing && level == UCS_LOG_LEVEL_ERROR ? UCS_LOG_FUNC_RC_STOP
                                                      : UCS_LOG_FUNC_RC_CONTINUE;
}

static void close_endpoints(mv2_net_t *net)
{
    const ucp_request_param_t after_flush = {.op_attr_mask = 0};
    const uint64_t deadline = mv2_nanoseconds() + CLOSE_PATIENCE;

    for (mv2_endpoint_t *endpoint = net->connected; endpoint != NULL; endpoint = endpoint->next) {
        if (endpoint->key != NULL) {
            ucp_rkey_destroy(endpoint->key);
        }
        endpoint->closing = ucp_ep_close_nbx(endpoint->handle, &after_flush);
    }
    for (mv2_endpoint_t *endpoint = net->connected; endpoint != NULL; endpoint = endpoint->next) {
        while (still_closing(endpoint) && mv2_nanoseconds() < deadline) {
            if (!mv2_net_progress(net)) {
                sched_yield();
            }
        }
        if (UCS_PTR_IS_PTR(endpoint->closing)) {
            ucp_request_free(endpoint->closing);
        }
    }
}

void mv2_net_close(mv2_net_t *net)
{
    if (net->connected != NULL) {
        is_closing = true;
        ucs_log_push_handler(hush_departures);
        close_endpoints(net);
        ucs_log_pop_handler();
        is_closing = false;
    }
    if (net->worker != NULL) {
        if (net->address != NULL) {
            ucp_worker_release_address(net->worker, net->address);
        }
        ucp_worker_destroy(net->worker);
    }
    while (net->errands != NULL) {
        mv2_transfer_t *errand = net->errands;
        net->errands = errand->next;
        free(errand);
    }
    if (net->window.handle != NULL) {
        ucp_mem_unmap(net->context, net->window.handle);
    }
    if (net->context != NULL) {
        ucp_cleanup(net->context);
    }
    *net = (mv2_net_t){0};
}

/* A peer that has finished may leave first, so only a transfer that fails is a fault. */
static void ignore_departure(void *argument, ucp_ep_h handle, ucs_status_t status)
{
    (void)argument, (void)handle, (void)status;
}

bool mv2_net_connect(mv2_net_t *net, mv2_endpoint_t *endpoint)
{
    if (endpoint->handle != NULL) {
        return true;
    }
    /* Asking for peers' failures to be reported rules out UCX's own shared memory. That is wanted
     * between the namespaces of one machine too, where UCX would try it and crash. */
    const ucp_ep_params_t params = {
        .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                      UCP_EP_PARAM_FIELD_ERR_HANDLER,
        .address = endpoint->address,
        .err_mode = endpoint->same_node ? UCP_ERR_HANDLING_MODE_NONE : UCP_ERR_HANDLING_MODE_PEER,
        .err_handler.cb = ignore_departure,
    };
    if (!mv2_ucx_succeeded(ucp_ep_create(net->worker, &params, &endpoint->handle), "reach a peer",
                           net->failure)) {
        return false;
    }
    endpoint->next = net->connected;
    net->connected = endpoint;
    net->counts.endpoints++;
    if (net->watcher.show != NULL && !endpoint->same_node) {
        net->watcher.show(net->watcher.argument, endpoint->handle);
        net->watcher.show = NULL;
    }
    return true;
}

static void end_transfer(mv2_transfer_t *transfer, ucs_status_t status, size_t length)
{
    mv2_net_t *net = transfer->net;
    net->outstanding--;
    transfer->request = NULL;
    if (status == UCS_ERR_MESSAGE_TRUNCATED) {
        mv2_fail_on_length(net->failure, UINT64_MAX, transfer->length);
    } else if (!mv2_ucx_succeeded(status, "deliver a message", net->failure)) {
        return;
    } else if (transfer->then != NULL) {
        transfer->then(transfer);
    } else if (length != transfer->length) {
        mv2_fail_on_length(net->failure, length, transfer->length);
    } else {
        --*transfer->pending;
    }
}

static void on_sent(void *request, ucs_status_t status, void *argument)
{
    mv2_transfer_t *transfer = argument;
    ucp_request_free(request);
    end_transfer(transfer, status, transfer->length);
}

static void on_received(void *request, ucs_status_t status, const ucp_tag_recv_info_t *info,
                        void *argument)
{
    if (status != UCS_ERR_CANCELED) {
        end_transfer(argument, status, info->length);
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

void mv2_net_send(mv2_net_t *net, mv2_endpoint_t *endpoint, mv2_transfer_t *transfer)
{
    ucp_request_param_t params = begin_transfer(net, transfer);
    params.cb.send = on_sent;
    if (!mv2_net_connect(net, endpoint)) {
        return;
    }
    net->counts.sent += transfer->then == NULL ? transfer->length : 0;
    ucs_status_ptr_t request = ucp_tag_send_nbx(endpoint->handle, transfer->data, transfer->length,
                                                transfer->tag, &params);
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
    params.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    params.cb.recv = on_received;
    net->counts.received += transfer->then == NULL ? transfer->length : 0;
    transfer->request = transfer; /* Until the callback clears it. */
    ucs_status_ptr_t request = ucp_tag_recv_nbx(net->worker, transfer->data, transfer->length,
                                                transfer->tag, UINT64_MAX, &params);
    if (!UCS_PTR_IS_PTR(request)) {
        end_transfer(transfer, UCS_PTR_STATUS(request), transfer->length);
    } else if (transfer->request != NULL) {
        transfer->request = request;
    }
}

bool mv2_net_abandon(mv2_net_t *net, mv2_transfer_t *transfer)
{
    bool released = transfer->errand == NULL;
    if (transfer->errand != NULL) {
        mv2_net_abandon(net, transfer->errand);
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
