/* Fetching instructions, with IGA as the decoder. */
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "gen_model/eu/instruction.h"
#include "gen_model/memory.h"
#include "gen_model/settings.h"

/* Debian ships libiga64 without its header. */
struct iga_context_options {
    size_t size;
    int generation;
};
struct iga_disassemble_options {
    uint32_t size, formatting, unused[4];
};
int iga_context_create(const struct iga_context_options *options, void **context);
int iga_context_disassemble_instruction(void *context,
                                        const struct iga_disassemble_options *options,
                                        const void *encoding, void *label_namer, void *label_data,
                                        char **text);
enum {
    IGA_GEN9 = 9 << 16,
    IGA_NUMERIC_LABELS = 1,
    IGA_HEX_FLOATS = 4,
};

#define COMPACT_BYTES 8
#define FULL_BYTES 16

/* Labels are relative, so an encoding means the same wherever it stands. Never freed. */
static struct decoded {
    struct instruction instruction;
    UT_hash_handle hh;
} * by_encoding;

static struct {
    uint32_t pc, epoch;
    const struct instruction *instruction;
} by_address[1 << 15];
static uint32_t epoch = 1;

static char *disassemble(const uint32_t *encoding)
{
    static const struct iga_context_options gen9 = { sizeof(gen9), IGA_GEN9 };
    static const struct iga_disassemble_options options = {
        .size = sizeof(options),
        .formatting = IGA_NUMERIC_LABELS | IGA_HEX_FLOATS,
    };
    static void *context;
    char *text;

    if (!context && iga_context_create(&gen9, &context))
        stop("IGA does not know Gen9");
    if (iga_context_disassemble_instruction(context, &options, encoding, NULL, NULL, &text))
        stop("IGA cannot decode %08x %08x %08x %08x", encoding[0], encoding[1], encoding[2],
             encoding[3]);
    return strndup(text, strcspn(text, "\n"));
}

static const struct instruction *decode(uint64_t address)
{
    bool is_compact = bits(*memory_dwords(address, 1, "an instruction"), 29, 29);
    struct instruction fetched = { .size = is_compact ? COMPACT_BYTES : FULL_BYTES };
    struct decoded *decoded;

    memcpy(fetched.encoding, memory_dwords(address, fetched.size / 4, "an instruction"),
           fetched.size);
    HASH_FIND(hh, by_encoding, fetched.encoding, FULL_BYTES, decoded);
    if (decoded)
        return &decoded->instruction;

    decoded = malloc(sizeof(*decoded));
    fetched.text = disassemble(fetched.encoding);
    if (!decoded || !fetched.text)
        stop("out of memory");
    if (!instruction_parse(&fetched))
        stop("this instruction is not implemented: %s", fetched.text);
    decoded->instruction = fetched;
    HASH_ADD(hh, by_encoding, instruction.encoding, FULL_BYTES, decoded);
    return &decoded->instruction;
}

const struct instruction *code_fetch(uint64_t base, uint32_t pc)
{
    __typeof__(*by_address) *entry = &by_address[pc / COMPACT_BYTES % ARRAY_SIZE(by_address)];

    if (entry->pc != pc || entry->epoch != epoch) {
        entry->instruction = decode(base + pc);
        entry->pc = pc;
        entry->epoch = epoch;
    }
    return entry->instruction;
}

void code_forget_addresses(void)
{
    epoch++;
}
