/* The matcher finds the true pairs, however the ranks' events interleave. */
#include "replay/matcher.h"
#include "support/checks.h"
#include "support/random.h"

enum { SENDERS = 3, RECEIVER = SENDERS, MESSAGES = 300, SEEDS = 40, MOST_OPEN = 6 };

/* An event's cookie is the number of its message. */
typedef struct {
    trf_event events[4 * MESSAGES];
    uint64_t cookies[4 * MESSAGES];
    size_t count;
} script;

typedef struct {
    uint64_t seed;
    script ranks[SENDERS + 1];
    trf_event receives[MESSAGES];
} exchange;

static void add(exchange *job, trf_event event, uint64_t cookie)
{
    script *rank = &job->ranks[event.location];
    event.time = (int64_t)rank->count;
    rank->events[rank->count] = event;
    rank->cookies[rank->count++] = cookie;
}

/* Adds the send, and keeps the receive for the test to place. */
static void send_message(exchange *job, uint32_t number, uint16_t flags)
{
    trf_event send = {
        .kind = TRF_SEND, .peer = RECEIVER, .value = number, .link = number, .flags = flags};
    send.location = random_below(&job->seed, SENDERS);
    send.tag = (int32_t)random_below(&job->seed, 2);
    send.ref = random_below(&job->seed, 2) ? 0 : TRF_NONE;
    add(job, send, number);
    job->receives[number] = send;
    job->receives[number].kind = TRF_RECEIVE;
    job->receives[number].location = RECEIVER;
    job->receives[number].peer = (int32_t)send.location;
}

static void check_pairs(trf_matcher *matcher, size_t *whole)
{
    for (size_t i = 0; i < matcher->pairs.count; i++) {
        const trf_pair *pair = &matcher->pairs.items[i];
        if (trf_is_whole(pair)) {
            assert_int_equal(pair->from.event.kind, TRF_SEND);
            assert_int_equal(pair->from.cookie, pair->to.cookie);
            assert_int_equal(pair->from.cookie, pair->to.posting_cookie);
            ++*whole;
        }
    }
    matcher->pairs.count = 0;
}

/* Ranks take turns at random, so receives often come first. With `senders_first` they never do. */
static void play(exchange *job, bool senders_first, size_t lone_sends)
{
    trf_trace *trace = trace_of_ranks(SENDERS + 1);
    trf_matcher matcher;
    size_t next[SENDERS + 1] = {0};
    size_t left = 0;
    size_t whole = 0;
    assert_true(trf_matcher_init(&matcher, trace));
    for (uint32_t rank = 0; rank <= RECEIVER; rank++)
        left += job->ranks[rank].count;
    while (left) {
        bool holds_back = senders_first && left > job->ranks[RECEIVER].count;
        uint32_t rank = random_below(&job->seed, holds_back ? SENDERS : SENDERS + 1);
        const script *own = &job->ranks[rank];
        for (uint32_t burst = random_below(&job->seed, 30); burst-- && next[rank] < own->count;
             left--, next[rank]++)
            trf_match(&matcher, &own->events[next[rank]], own->cookies[next[rank]]);
        check_pairs(&matcher, &whole);
    }
    while (trf_matcher_drain(&matcher))
        check_pairs(&matcher, &whole);
    assert_int_equal(whole, MESSAGES - lone_sends);
    assert_int_equal(matcher.lone_sends, lone_sends);
    assert_int_equal(matcher.lone_receives, 0);
    trf_matcher_free(&matcher);
    trf_trace_free(trace);
}

static void each_seed(void (*property)(exchange *job))
{
    static exchange job;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        memset(&job, 0, sizeof job);
        job.seed = seed;
        property(&job);
    }
}

static void receive_in_order(exchange *job)
{
    uint32_t lost = random_below(&job->seed, 10);
    for (uint32_t number = 0; number < MESSAGES; number++) {
        send_message(job, number, 0);
        if (number < MESSAGES - lost)
            add(job, job->receives[number], number);
    }
    play(job, false, lost);
}

static void complete(exchange *job, uint32_t request, uint32_t *open)
{
    if (open[request] == TRF_NONE)
        return;
    trf_event event = {.kind = TRF_CANCELLED, .location = RECEIVER};
    if (open[request] < MESSAGES)
        event = job->receives[open[request]];
    event.link = request;
    event.flags = TRF_REQUEST;
    add(job, event, open[request]);
    open[request] = TRF_NONE;
}

static void post(exchange *job, uint32_t number, uint32_t *open)
{
    uint32_t request = random_below(&job->seed, MOST_OPEN);
    complete(job, request, open);
    add(job,
        (trf_event){.kind = TRF_RECEIVE_POSTED,
                    .location = RECEIVER,
                    .link = request,
                    .flags = TRF_REQUEST},
        number);
    open[request] = number;
}

/* Requests are reused, complete in any order or are cancelled, among blocking receives. */
static void receive_by_requests(exchange *job)
{
    uint32_t open[MOST_OPEN];
    memset(open, 0xFF, sizeof open);
    for (uint32_t number = 0; number < MESSAGES; number++) {
        send_message(job, number, 0);
        if (!random_below(&job->seed, 5))
            post(job, MESSAGES, open);
        if (random_below(&job->seed, 4))
            post(job, number, open);
        else
            add(job, job->receives[number], number);
    }
    for (uint32_t request = 0; request < MOST_OPEN; request++)
        if (open[request] != MESSAGES) /* one that never completes holds nothing back for good */
            complete(job, request, open);
    play(job, false, 0);
}

static void cancel_some_sends(exchange *job)
{
    for (uint32_t number = 0; number < MESSAGES; number++) {
        trf_event doomed = {
            .kind = TRF_SEND, .peer = RECEIVER, .flags = TRF_REQUEST, .link = MESSAGES};
        bool cancels = !random_below(&job->seed, 3);
        if (cancels)
            add(job, doomed, MESSAGES);
        send_message(job, number, TRF_REQUEST);
        doomed.kind = TRF_CANCELLED;
        doomed.flags |= TRF_OF_SEND;
        if (cancels)
            add(job, doomed, MESSAGES);
        job->receives[number].flags = 0;
        add(job, job->receives[number], number);
    }
    play(job, true, 0);
}

static void receive_shuffled(exchange *job, uint16_t flags)
{
    uint32_t order[MESSAGES] = {0};
    for (uint32_t number = 0; number < MESSAGES; number++) {
        uint32_t other = random_below(&job->seed, number + 1);
        send_message(job, number, flags);
        order[number] = order[other];
        order[other] = number;
    }
    /* A truncated receive has a size of its own, and takes the send that is left. */
    job->receives[order[0]].value = MESSAGES;
    for (uint32_t i = 0; i < MESSAGES; i++)
        add(job, job->receives[order[i]], order[i]);
    play(job, false, 0);
}

static void receive_by_size(exchange *job)
{
    receive_shuffled(job, TRF_EXACT_SIZE);
}

static void receive_by_link(exchange *job)
{
    receive_shuffled(job, TRF_PAIRED);
}

static void a_long_backlog_keeps_its_order_in_little_memory(void **state)
{
    (void)state;
    enum { SENT = 600000, RECEIVED = 400000 };
    trf_trace *trace = trace_of_ranks(2);
    trf_matcher matcher;
    size_t whole = 0;
    assert_true(trf_matcher_init(&matcher, trace));
    for (int32_t i = 0; i < SENT + RECEIVED; i++) {
        int32_t number = i % SENT;
        trf_event event = {.kind = i < SENT ? TRF_SEND : TRF_RECEIVE, .tag = number % 3};
        event.location = i >= SENT;
        event.peer = i < SENT;
        trf_match(&matcher, &event, (uint64_t)number);
        check_pairs(&matcher, &whole);
    }
    assert_in_range(matcher.nodes.count, 1, SENT / 4);
    uint64_t lone_numbers = 0;
    for (; trf_matcher_drain(&matcher); matcher.pairs.count = 0)
        for (size_t i = 0; i < matcher.pairs.count; i++)
            lone_numbers += matcher.pairs.items[i].from.cookie;
    assert_int_equal(whole, RECEIVED);
    assert_int_equal(lone_numbers, (uint64_t)(SENT - RECEIVED) * (RECEIVED + SENT - 1) / 2);
    trf_matcher_free(&matcher);
    trf_trace_free(trace);
}

#define PROPERTY(name, property)   \
    static void name(void **state) \
    {                              \
        (void)state;               \
        each_seed(property);       \
    }

PROPERTY(channels_are_first_in_first_out, receive_in_order)
PROPERTY(receives_pair_in_posting_order, receive_by_requests)
PROPERTY(cancelled_sends_take_no_part, cancel_some_sends)
PROPERTY(exact_sizes_beat_order, receive_by_size)
PROPERTY(a_readers_pairing_beats_order, receive_by_link)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(channels_are_first_in_first_out),
        cmocka_unit_test(receives_pair_in_posting_order),
        cmocka_unit_test(cancelled_sends_take_no_part),
        cmocka_unit_test(exact_sizes_beat_order),
        cmocka_unit_test(a_long_backlog_keeps_its_order_in_little_memory),
        cmocka_unit_test(a_readers_pairing_beats_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
