#include "gen_model/walker.h"

#include <string.h>

#include "gen_model/eu/thread.h"
#include "gen_model/memory.h"
#include "gen_model/record.h"
#include "gen_model/settings.h"

#define MAX_SUBSLICES 6
#define MAX_SLOTS (8 * THREADS_PER_EU) /* hardware threads in a subslice */
#define GPGPU_FUNCTION_ID 7
#define DISPATCH_TICKS 4       /* between the starts of two threads */
#define TURN_INSTRUCTIONS 4096 /* so that a thread that polls lets the others run */
#define UNWRITTEN_BYTE 0xa5    /* fills registers and local memory, to expose reads of them */

struct subslice {
    unsigned next_slot;
    uint64_t free_at[MAX_SLOTS]; /* tm0 when each slot's last thread ended */
};

struct launch {
    const struct device *device;
    struct group group;
    unsigned simd, thread_count;
    uint32_t last_thread_mask;
    const uint8_t *shared_payload; /* then each thread's own */
    size_t shared_size, own_size;
    uint64_t groups_started;
    uint64_t dispatch_time, end_time;
    struct subslice subslices[MAX_SUBSLICES];
};

static struct thread threads[MAX_SLOTS];

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static unsigned slots_per_subslice(const struct device *device)
{
    return device->eus_per_subslice * THREADS_PER_EU;
}

static void load_payload(const struct launch *launch, struct thread *thread, unsigned hardware_id)
{
    const struct group *group = &launch->group;
    uint32_t scratch_log2 = bits(group->pipeline->scratch, 3, 0);
    uint32_t scratch = (group->pipeline->scratch & ~0x3ffU) + (hardware_id << (10 + scratch_log2));
    uint32_t r0[8] = {
        [1] = group->id[0],          [3] = scratch_log2, [4] = group->binding_table,
        [5] = scratch | hardware_id, [6] = group->id[1], [7] = group->id[2],
    };
    const uint8_t *own =
        launch->shared_payload + launch->shared_size + thread->index * launch->own_size;

    memcpy(thread->registers, r0, sizeof(r0));
    memcpy(thread->registers + GRF_BYTES, own, launch->own_size);
    memcpy(thread->registers + GRF_BYTES + launch->own_size, launch->shared_payload,
           launch->shared_size);
}

/* Gives thread `index` of the group the subslice's next slot. */
static void start_thread(struct launch *launch, unsigned index, unsigned subslice_number)
{
    const struct device *device = launch->device;
    struct subslice *subslice = &launch->subslices[subslice_number];
    unsigned slot = subslice->next_slot++ % slots_per_subslice(device);
    struct thread *thread = &threads[index];
    uint32_t mask = lane_mask(launch->simd);
    bool is_first = launch->groups_started == 0 && index == 0;

    if (index == launch->thread_count - 1)
        mask &= launch->last_thread_mask;
    launch->dispatch_time = later(launch->dispatch_time + DISPATCH_TICKS, subslice->free_at[slot]);
    *thread = (struct thread){
        .group = &launch->group,
        .index = index,
        .place = { .slice = subslice_number / device->subslices_per_slice,
                   .subslice = subslice_number % device->subslices_per_slice,
                   .eu = slot % device->eus_per_subslice,
                   .thread = slot / device->eus_per_subslice },
        .pc = launch->group.entry,
        .dispatch_mask = mask,
        .active = mask,
        .call_mask = mask,
        .start_time = launch->dispatch_time,
        .time = launch->dispatch_time,
        .disturbed_after = is_first ? settings_get()->disturbed_after : UINT64_MAX,
    };

    const struct place *place = &thread->place;
    memset(thread->registers, UNWRITTEN_BYTE, STATE_REGISTER);
    thread_set_dword(thread, STATE_REGISTER,
                     GPGPU_FUNCTION_ID << 24 | place->slice << 14 | place->subslice << 12 |
                         place->eu << 8 | place->thread);
    thread_set_dword(thread, STATE_REGISTER + 8, mask);
    load_payload(launch, thread, subslice_number * slots_per_subslice(device) + slot);
}

/* Every thread that has not ended is at the barrier. They leave when the last arrived. */
static void open_barrier(unsigned thread_count)
{
    uint64_t last_arrival = 0;

    for (unsigned i = 0; i < thread_count; i++) {
        if (threads[i].state == THREAD_ENDED)
            stop("a thread ended while others of its work-group wait at a barrier");
        last_arrival = later(last_arrival, threads[i].time);
    }
    for (unsigned i = 0; i < thread_count; i++) {
        threads[i].barrier_ticks += last_arrival - threads[i].time;
        threads[i].time = last_arrival;
        threads[i].state = THREAD_RUNNING;
    }
}

static void run_threads(unsigned count)
{
    for (;;) {
        unsigned ended = 0, waiting = 0;

        for (unsigned i = 0; i < count; i++) {
            thread_run(&threads[i], TURN_INSTRUCTIONS);
            ended += threads[i].state == THREAD_ENDED;
            waiting += threads[i].state == THREAD_WAITING;
        }
        if (ended == count)
            return;
        if (ended + waiting == count)
            open_barrier(count);
    }
}

static void run_group(struct launch *launch)
{
    const struct device *device = launch->device;
    unsigned subslices = device->slices * device->subslices_per_slice;
    unsigned subslice = (unsigned)(launch->groups_started % subslices);

    memset(launch->group.local_memory, UNWRITTEN_BYTE, launch->group.local_size);
    for (unsigned i = 0; i < launch->thread_count; i++)
        start_thread(launch, i, subslice);
    launch->groups_started++;
    run_threads(launch->thread_count);

    for (struct thread *thread = threads; thread < threads + launch->thread_count; thread++) {
        unsigned slot = thread->place.thread * device->eus_per_subslice + thread->place.eu;

        launch->subslices[subslice].free_at[slot] = thread->time;
        launch->end_time = later(launch->end_time, thread->time);
        record_thread(thread);
        vec_free(&thread->clock_reads);
    }
}

static void read_descriptor(struct launch *launch, const uint32_t *command)
{
    static uint8_t local_memory[LOCAL_MEMORY_BYTES];
    const struct pipeline *pipeline = launch->group.pipeline;
    uint64_t offset = pipeline->descriptors + 32 * bits(command[1], 5, 0);
    const uint32_t *descriptor =
        memory_dwords(pipeline->dynamic_base + offset, 8, "an interface descriptor");
    uint32_t local_log2 = bits(descriptor[6], 20, 16);

    launch->group.entry = descriptor[0] & ~0x3fU;
    launch->group.binding_table = descriptor[4] & 0xffe0;
    launch->group.local_memory = local_memory;
    launch->group.local_size = local_log2 ? 512U << local_log2 : 0;
    launch->own_size = (size_t)bits(descriptor[5], 31, 16) * GRF_BYTES;
    launch->shared_size = (size_t)bits(descriptor[7], 7, 0) * GRF_BYTES;
    if (launch->thread_count > slots_per_subslice(launch->device) ||
        launch->group.local_size > sizeof(local_memory) ||
        launch->own_size + launch->shared_size >= GRF_FILE_BYTES)
        stop("a work-group does not fit a subslice");

    size_t payload_size = launch->shared_size + launch->thread_count * launch->own_size;
    launch->shared_payload = (const uint8_t *)memory_dwords(pipeline->indirect_base + command[3],
                                                            payload_size / 4, "a kernel's payload");
}

void walker_run(const struct pipeline *pipeline, const uint32_t *command)
{
    static uint64_t elapsed; /* tm0 stands still between launches */
    uint64_t start_time = settings_get()->clock_start + elapsed;
    struct launch launch = {
        .device = settings_get()->device,
        .group.pipeline = pipeline,
        .simd = 8U << bits(command[4], 31, 30),
        .thread_count = bits(command[4], 5, 0) + 1,
        .last_thread_mask = command[13],
        .dispatch_time = start_time,
        .end_time = start_time,
    };
    uint32_t *id = launch.group.id;

    if (bits(command[0], 10, 8) || bits(command[4], 21, 8))
        stop("indirect, predicated and many-dimensional walkers are not implemented");
    read_descriptor(&launch, command);
    code_forget_addresses();
    record_begin_launch(launch.simd);
    for (id[2] = command[11]; id[2] < command[12]; id[2]++)
        for (id[1] = command[8]; id[1] < command[10]; id[1]++)
            for (id[0] = command[5]; id[0] < command[7]; id[0]++)
                run_group(&launch);
    record_end_launch();
    elapsed += launch.end_time - start_time;
}
