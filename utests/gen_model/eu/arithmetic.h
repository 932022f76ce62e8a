/* What each arithmetic mnemonic computes, apart from where its values come from and go. */
#ifndef CLSTAMP_GEN_MODEL_EU_ARITHMETIC_H
#define CLSTAMP_GEN_MODEL_EU_ARITHMETIC_H

#include "gen_model/eu/operand.h"

enum arithmetic {
    OP_MOV,
    OP_SEL,
    OP_CSEL,
    OP_CMP,
    OP_ADD,
    OP_MUL,
    OP_MAC,
    /* Integers only */
    OP_NOT,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SHL,
    OP_SHR,
    OP_ASR,
    OP_AVG,
    OP_ADDC,
    OP_SUBB,
    OP_MACH,
    OP_BFREV,
    OP_BFE,
    OP_BFI1,
    OP_BFI2,
    OP_CBIT,
    OP_FBH,
    OP_FBL,
    OP_LZD,
    OP_QUOTIENT,
    OP_REMAINDER,
    /* Floating point only */
    OP_MAD,
    OP_FRC,
    OP_RNDD,
    OP_RNDE,
    OP_RNDU,
    OP_RNDZ,
    OP_INV,
    OP_LOG,
    OP_EXP,
    OP_SQRT,
    OP_RSQRT,
    OP_SIN,
    OP_COS,
    OP_POW,
    OP_DIVIDE,
};

/* One lane's result from its sources. For mac, `c` is the accumulator. */
integer integer_result(const struct thread *thread, integer a, integer b, integer c);
double real_result(const struct thread *thread, double a, double b, double c);

/* How one value stands to another. */
enum order {
    ORDER_LESS,
    ORDER_EQUAL,
    ORDER_GREATER,
    ORDER_NONE,
};

#define ORDER_OF(a, b) \
    ((a) < (b) ? ORDER_LESS : (a) == (b) ? ORDER_EQUAL : (a) > (b) ? ORDER_GREATER : ORDER_NONE)

static inline bool condition_holds(enum condition condition, enum order order)
{
    static const uint8_t orders[] = {
        [CONDITION_EQ] = 1 << ORDER_EQUAL,
        [CONDITION_NE] = 1 << ORDER_LESS | 1 << ORDER_GREATER | 1 << ORDER_NONE,
        [CONDITION_GT] = 1 << ORDER_GREATER,
        [CONDITION_GE] = 1 << ORDER_GREATER | 1 << ORDER_EQUAL,
        [CONDITION_LT] = 1 << ORDER_LESS,
        [CONDITION_LE] = 1 << ORDER_LESS | 1 << ORDER_EQUAL,
        [CONDITION_UNORDERED] = 1 << ORDER_NONE,
        /* invm and rsqtm give their final result at once, so no lane needs refining. */
        [CONDITION_EARLY_OUT] = 0xf,
    };

    return orders[condition] >> order & 1;
}

#endif
