#include "gen_model/eu/operand.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#define HALF_MIN 0x1p-14
#define HALF_MAX 65504.0
#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00

/* An address outside the registers wraps: lanes that are off may hold any. */
static int indirect_offset(const struct thread *thread, const struct operand *operand,
                           unsigned lane)
{
    size_t index = (operand->address_register + lane / operand->lanes_per_address) % 16;
    uint16_t address;

    memcpy(&address, thread->registers + ADDRESS_REGISTER + index * sizeof(address),
           sizeof(address));
    return (address + operand->offsets[lane]) & (GRF_FILE_BYTES - 1);
}

static int lane_offset(const struct thread *thread, const struct operand *operand, unsigned lane)
{
    return operand->kind == OPERAND_INDIRECT ? indirect_offset(thread, operand, lane)
                                             : operand->offsets[lane];
}

/* memcpy, with sizes that the compiler can turn into one move. */
static inline void copy_element(void *to, const void *from, unsigned size)
{
    if (size == 4)
        memcpy(to, from, 4);
    else if (size == 8)
        memcpy(to, from, 8);
    else if (size == 2)
        memcpy(to, from, 2);
    else
        memcpy(to, from, 1);
}

void operand_load(const struct thread *thread, const struct operand *operand, unsigned count,
                  uint64_t *elements)
{
    const uint8_t *bytes =
        operand->kind >= OPERAND_IMMEDIATE ? operand->immediate : thread->registers;
    unsigned size = type_size(operand->type);

    for (unsigned lane = 0; lane < count; lane++) {
        uint64_t element = 0;

        copy_element(&element, bytes + lane_offset(thread, operand, lane), size);
        elements[lane] = element;
    }
}

void operand_store(struct thread *thread, const struct operand *operand, uint32_t lanes,
                   const uint64_t *elements)
{
    unsigned size = type_size(operand->type), lane;

    if (operand->kind == OPERAND_NULL)
        return;
    if (operand->offsets[0] == PAUSE_COUNTER && lanes)
        thread->time += elements[0] & 0x3e0;
    else if (operand->offsets[0] >= TIME_REGISTER)
        thread_fault(thread, "a write to this register is not implemented");
    for_each_lane(lane, lanes)
        copy_element(thread->registers + lane_offset(thread, operand, lane), &elements[lane], size);
}

uint32_t operand_dword(const struct thread *thread, const struct operand *operand)
{
    uint64_t element;

    operand_load(thread, operand, 1, &element);
    return (uint32_t)element;
}

void operand_integers(const struct thread *thread, const struct operand *operand, unsigned count,
                      integer *values)
{
    uint64_t elements[MAX_LANES];

    operand_load(thread, operand, count, elements);
    for (unsigned lane = 0; lane < count; lane++)
        values[lane] = integer_of(operand->type, elements[lane]);
    if (!operand->absolute && !operand->negate && !operand->invert)
        return;
    for (unsigned lane = 0; lane < count; lane++) {
        integer value = operand->absolute && values[lane] < 0 ? -values[lane] : values[lane];

        values[lane] = operand->negate ? -value : operand->invert ? ~value : value;
    }
}

void operand_reals(const struct thread *thread, const struct operand *operand, unsigned count,
                   double *values)
{
    uint64_t elements[MAX_LANES];

    if (!type_is_float(operand->type))
        thread_fault(thread, "mixing integer and floating-point sources is not implemented");
    operand_load(thread, operand, count, elements);
    for (unsigned lane = 0; lane < count; lane++) {
        double value = real_of(thread, operand->type, elements[lane]);

        value = operand->absolute ? fabs(value) : value;
        values[lane] = operand->negate ? -value : value;
    }
}

integer integer_clamp(enum type type, integer value)
{
    integer span = (integer)1 << 8 * type_size(type);
    integer lowest = type_is_signed(type) ? -span / 2 : 0, highest = lowest + span - 1;

    return value < lowest ? lowest : value > highest ? highest : value;
}

static double half_value(uint64_t element)
{
    int exponent = (int)(element >> 10 & 31), fraction = (int)(element & 0x3ff);
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction + 0x400, exponent - 25);

    return element & HALF_SIGN ? -magnitude : magnitude;
}

static uint64_t half_element(double value)
{
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;

    if (!isfinite(value))
        return sign | (isnan(value) ? HALF_NAN : HALF_INFINITY);
    int exponent = ilogb(fmax(fabs(value), HALF_MIN));
    double steps = fabs(nearbyint(ldexp(value, 10 - exponent)));
    if (ldexp(steps, exponent - 10) <= HALF_MAX) /* a carry out of the fraction is right too */
        return sign | (((uint64_t)(exponent + 14) << 10) + (uint64_t)steps);
    int mode = fegetround();
    bool overflows = mode == FE_TONEAREST || mode == (sign ? FE_DOWNWARD : FE_UPWARD);
    return sign | (overflows ? HALF_INFINITY : HALF_INFINITY - 1);
}

static double flush_denormal(const struct thread *thread, enum type type, double value)
{
    static const struct {
        double smallest_normal;
        uint32_t keep_bit; /* in cr0.0 */
    } formats[] = {
        [TYPE_HF] = { HALF_MIN, 1 << 10 },
        [TYPE_F] = { FLT_MIN, 1 << 7 },
        [TYPE_DF] = { DBL_MIN, 1 << 6 },
    };

    if (thread_dword(thread, CONTROL_REGISTER) & formats[type].keep_bit)
        return value;
    return fabs(value) < formats[type].smallest_normal ? copysign(0, value) : value;
}

union real_bits {
    uint64_t element;
    float single;
    double wide;
};

double real_of(const struct thread *thread, enum type type, uint64_t element)
{
    union real_bits real = { element };
    double value = type == TYPE_F ? real.single : type == TYPE_DF ? real.wide : half_value(element);

    return flush_denormal(thread, type, value);
}

uint64_t real_element(const struct thread *thread, enum type type, double value)
{
    union real_bits real = { 0 };

    value = flush_denormal(thread, type, value);
    if (type == TYPE_F)
        real.single = (float)value;
    else if (type == TYPE_DF)
        real.wide = value;
    else
        real.element = half_element(value);
    return real.element;
}
