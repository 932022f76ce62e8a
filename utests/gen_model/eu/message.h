/* A message from a thread to a shared function, and the memory that it can address. */
#ifndef CLSTAMP_GEN_MODEL_EU_MESSAGE_H
#define CLSTAMP_GEN_MODEL_EU_MESSAGE_H

#include "gen_model/eu/thread.h"

#define MAX_PAYLOAD_GRFS 32

struct message {
    struct thread *thread;
    uint32_t descriptor;
    uint32_t lanes;
    uint32_t header[8];                            /* zeros if it has none */
    uint8_t payload[MAX_PAYLOAD_GRFS * GRF_BYTES]; /* both parts of a split send, less the header */
    uint8_t *response;                             /* in the thread's registers; NULL for none */
    size_t response_size;
};

enum data_port {
    CONSTANT_PORT = 9,
    DATA_PORT_0 = 10,
    DATA_PORT_1 = 12,
};

void data_port_serve(enum data_port port, struct message *message);

/* What a message's addresses count from. */
struct surface {
    enum {
        SURFACE_FLAT,
        SURFACE_BUFFER,
        SURFACE_LOCAL
    } kind;
    uint64_t base, size;
};

/* The surface that a message with 32-bit addresses names. */
struct surface surface_of(const struct message *message);

/* Where `size` bytes of a surface lie in the process. NULL past the end of a buffer or of local
 * memory, where hardware reads zeros and drops writes. Stops at an address that nothing backs. */
uint8_t *surface_bytes(const struct thread *thread, const struct surface *surface, uint64_t offset,
                       unsigned size);

#endif
