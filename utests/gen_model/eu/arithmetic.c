#include "gen_model/eu/arithmetic.h"

#include <math.h>

static uint32_t leading_zeros(uint32_t value)
{
    return value ? (uint32_t)__builtin_clz(value) : 32;
}

static uint32_t reverse_bits(uint32_t value)
{
    uint32_t reversed = 0;

    for (unsigned bit = 0; bit < 32; bit++)
        reversed |= (value >> bit & 1) << (31 - bit);
    return reversed;
}

static integer extract_field(enum type type, unsigned width, unsigned offset, uint32_t value)
{
    if (!width)
        return 0;
    if (width + offset > 32)
        width = 32 - offset;
    return integer_of(type, value << (32 - width - offset)) >> (32 - width);
}

static uint32_t insert_field(uint32_t mask, uint32_t field, uint32_t rest)
{
    return mask ? (field << __builtin_ctz(mask) & mask) | (rest & ~mask) : rest;
}

static unsigned shift_count(const struct instruction *instruction, integer count)
{
    bool is_wide = type_size(instruction->sources[0].type) == 8 ||
                   type_size(instruction->destination.type) == 8;

    return (unsigned)count & (is_wide ? 63 : 31);
}

static integer bit_result(const struct thread *thread, integer a, integer b, integer c)
{
    const struct instruction *instruction = thread->instruction;
    uint32_t low = (uint32_t)a;

    switch (instruction->operation->variant) {
    case OP_BFREV:
        return reverse_bits(low);
    case OP_BFE:
        return extract_field(instruction->destination.type, low & 31, (unsigned)b & 31,
                             (uint32_t)c);
    case OP_BFI1:
        return lane_mask(low & 31) << (b & 31);
    case OP_BFI2:
        return insert_field(low, (uint32_t)b, (uint32_t)c);
    case OP_CBIT:
        return __builtin_popcount(low);
    case OP_FBH:
        low = a < 0 ? ~low : low;
        return low ? leading_zeros(low) : UINT32_MAX;
    case OP_FBL:
        return low ? (uint32_t)__builtin_ctz(low) : UINT32_MAX;
    case OP_LZD:
        return leading_zeros(low);
    default:
        thread_fault(thread, "this operation is not implemented for integers");
    }
}

integer integer_result(const struct thread *thread, integer a, integer b, integer c)
{
    const struct instruction *instruction = thread->instruction;
    bool is_wide = type_size(instruction->sources[0].type) == 8;

    switch (instruction->operation->variant) {
    case OP_MOV:
        return a;
    case OP_SEL:
        return condition_holds(instruction->condition, ORDER_OF(a, b)) ? a : b;
    case OP_ADD:
    case OP_ADDC:
        return a + b;
    case OP_SUBB:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_MAC:
        return a * b + c;
    case OP_MACH: /* the mul before it left a part of this product in the accumulator */
        return a * b >> 32;
    case OP_AVG:
        return (a + b + 1) >> 1;
    case OP_NOT:
        return ~a;
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_SHL:
        return a * ((integer)1 << shift_count(instruction, b));
    case OP_SHR:
        return (is_wide ? (uint64_t)a : (uint32_t)a) >> shift_count(instruction, b);
    case OP_ASR:
        return (is_wide ? (int64_t)a : (int32_t)a) >> shift_count(instruction, b);
    case OP_QUOTIENT: /* OpenCL leaves division by zero undefined */
        return b ? a / b : -1;
    case OP_REMAINDER:
        return b ? a % b : -1;
    default:
        return bit_result(thread, a, b, c);
    }
}

/* One rounding, to the destination's precision. */
static double multiply_add(enum type type, double a, double b, double addend)
{
    return type == TYPE_F ? fmaf((float)a, (float)b, (float)addend) : fma(a, b, addend);
}

/* Minimum and maximum prefer a number to a NaN, and count -0 as less than +0. */
static double select_real(enum condition condition, double a, double b)
{
    enum order order = a == b ? ORDER_OF(copysign(1, a), copysign(1, b)) : ORDER_OF(a, b);

    return isnan(b) || condition_holds(condition, order) ? a : b;
}

double real_result(const struct thread *thread, double a, double b, double c)
{
    const struct instruction *instruction = thread->instruction;

    switch (instruction->operation->variant) {
    case OP_MOV:
        return a;
    case OP_SEL:
        return select_real(instruction->condition, a, b);
    case OP_CSEL:
        return condition_holds(instruction->condition, ORDER_OF(c, 0)) ? a : b;
    case OP_ADD:
        return a + b;
    case OP_MUL:
        return a * b;
    case OP_MAC:
        return multiply_add(instruction->destination.type, a, b, c);
    case OP_MAD:
        return multiply_add(instruction->destination.type, b, c, a);
    case OP_FRC:
        return a - floor(a);
    case OP_RNDD:
        return floor(a);
    case OP_RNDE:
        return roundeven(a);
    case OP_RNDU:
        return ceil(a);
    case OP_RNDZ:
        return trunc(a);
    case OP_INV:
        return 1 / a;
    case OP_LOG:
        return log2(a);
    case OP_EXP:
        return exp2(a);
    case OP_SQRT:
        return sqrt(a);
    case OP_RSQRT:
        return 1 / sqrt(a);
    case OP_SIN:
        return sin(a);
    case OP_COS:
        return cos(a);
    case OP_POW:
        return pow(fabs(a), b);
    case OP_DIVIDE:
        return a / b;
    default:
        thread_fault(thread, "this operation is not implemented for floating point");
    }
}
