/* Branches. A thread has one instruction pointer; channels that go another way are parked at the
 * place where they rejoin. A branch's first label (JIP) is where to go when no channel is left,
 * and its second (UIP) is where its channels are bound. */
#include "gen_model/eu/operand.h"

static uint32_t label(const struct thread *thread, const struct instruction *branch, unsigned index)
{
    if (branch->sources[index].kind != OPERAND_LABEL)
        thread_fault(thread, "a branch through a register is not implemented");
    return thread->pc + (uint32_t)branch->sources[index].label;
}

static void park_channels(struct thread *thread, uint32_t channels, uint32_t pc)
{
    unsigned channel;

    channels &= thread->active;
    for_each_lane(channel, channels)
        thread->resume_pc[channel] = pc;
    thread->active &= ~channels;
    thread->parked |= channels;
}

static void park(struct thread *thread, const struct instruction *branch, uint32_t lanes,
                 uint32_t pc)
{
    if (branch->ignores_mask)
        thread_fault(thread, "a divergent branch that ignores the mask is not implemented");
    park_channels(thread, (lanes & lane_mask(branch->lane_count)) << branch->first_channel, pc);
}

static void skip_if_idle(struct thread *thread, const struct instruction *branch)
{
    thread_resume_channels(thread, thread->next_pc);
    if (!thread_lanes(thread, branch))
        thread->next_pc = label(thread, branch, 0);
}

/* `if` and a forward `goto` keep the lanes whose predicate holds. The variant is the label at
 * which the others wait. */
static void keep_lanes(struct thread *thread, const struct instruction *branch, uint32_t lanes)
{
    park(thread, branch, ~lanes, label(thread, branch, (unsigned)branch->operation->variant));
    skip_if_idle(thread, branch);
}

/* `else` and `cont` send their lanes on to the label that the variant names. */
static void defer_lanes(struct thread *thread, const struct instruction *branch, uint32_t lanes)
{
    keep_lanes(thread, branch, ~lanes);
}

/* UIP names the loop's `while`; the lanes wait after it. */
static void break_loop(struct thread *thread, const struct instruction *branch, uint32_t lanes)
{
    uint32_t end = label(thread, branch, 1);

    park(thread, branch, lanes,
         end + code_fetch(thread->group->pipeline->instruction_base, end)->size);
    skip_if_idle(thread, branch);
}

/* `while` and a backward `goto` take their lanes to the label that the variant names. */
static void repeat(struct thread *thread, const struct instruction *branch, uint32_t lanes)
{
    park(thread, branch, ~lanes, thread->next_pc);
    if (lanes)
        thread->next_pc = label(thread, branch, (unsigned)branch->operation->variant);
}

static void join(struct thread *thread, const struct instruction *branch, uint32_t lanes)
{
    (void)lanes;
    skip_if_idle(thread, branch);
}

/* A register holds a distance from the next instruction. */
static void jump(struct thread *thread, const struct instruction *branch, uint32_t lanes)
{
    if (!lanes)
        return;
    if (branch->sources[0].kind == OPERAND_LABEL)
        thread->next_pc = label(thread, branch, 0);
    else
        thread->next_pc += operand_dword(thread, &branch->sources[0]);
}

/* A call or return of one or two lanes acts for the whole thread. */
static uint32_t calling_channels(const struct thread *thread, const struct instruction *branch,
                                 uint32_t lanes)
{
    if (branch->lane_count <= 2 || branch->ignores_mask)
        return lanes ? thread->active : 0;
    return lanes << branch->first_channel;
}

/* The variant is whether the target counts from the instruction base. */
static void call(struct thread *thread, const struct instruction *branch, uint32_t lanes)
{
    uint32_t channels = calling_channels(thread, branch, lanes);
    uint32_t target = operand_dword(thread, &branch->sources[0]);

    if (!channels)
        return;
    park_channels(thread, ~channels, thread->next_pc);
    thread_set_dword(thread, branch->destination.offsets[0], thread->next_pc);
    thread_set_dword(thread, branch->destination.offsets[0] + 4, thread->call_mask);
    thread->call_mask = channels;
    thread->next_pc = branch->operation->variant ? target : thread->pc + target;
}

static void leave(struct thread *thread, const struct instruction *branch, uint32_t lanes)
{
    uint32_t channels = calling_channels(thread, branch, lanes);
    int link = branch->sources[0].offsets[0];

    park_channels(thread, channels, thread_dword(thread, link));
    thread->call_mask &= ~channels;
    if (!thread->call_mask) {
        thread->next_pc = thread_dword(thread, link);
        thread->call_mask = thread_dword(thread, link + 4);
    }
}

static void wait_at_barrier(struct thread *thread, const struct instruction *wait, uint32_t lanes)
{
    (void)lanes;
    if (wait->sources[0].offsets[0] != NOTIFICATION_REGISTER || !thread->signalled_barrier)
        thread_fault(thread, "a wait for anything but a barrier is not implemented");
    thread->signalled_barrier = false;
    thread->state = THREAD_WAITING;
}

static void do_nothing(struct thread *thread, const struct instruction *nop, uint32_t lanes)
{
    (void)thread, (void)nop, (void)lanes;
}

const struct operation flow_operations[] = {
    { "if", keep_lanes, PLAIN_TICKS, false, 0 },
    { "else", defer_lanes, PLAIN_TICKS, false, 0 },
    { "endif", join, PLAIN_TICKS, false, 0 },
    { "while", repeat, PLAIN_TICKS, false, 0 },
    { "break", break_loop, PLAIN_TICKS, false, 0 },
    { "cont", defer_lanes, PLAIN_TICKS, false, 1 },
    { "goto", keep_lanes, PLAIN_TICKS, false, 1 },
    { "goto.b", repeat, PLAIN_TICKS, false, 1 },
    { "join", join, PLAIN_TICKS, false, 0 },
    { "jmpi", jump, PLAIN_TICKS, false, 0 },
    { "call", call, PLAIN_TICKS, true, false },
    { "calla", call, PLAIN_TICKS, true, true },
    { "ret", leave, PLAIN_TICKS, false, 0 },
    { "wait", wait_at_barrier, PLAIN_TICKS, false, 0 },
    { "nop", do_nothing, PLAIN_TICKS, false, 0 },
    { 0 },
};
