/* Reading and writing the lanes of an operand. */
#ifndef CLSTAMP_GEN_MODEL_EU_OPERAND_H
#define CLSTAMP_GEN_MODEL_EU_OPERAND_H

#include "gen_model/eu/thread.h"

/* Holds any source, signed or not, and any result before it is cut down or saturated. */
typedef __int128 integer;

/* Each lane's element as it is stored, zero-extended. */
void operand_load(const struct thread *thread, const struct operand *operand, unsigned count,
                  uint64_t *elements);
void operand_store(struct thread *thread, const struct operand *operand, uint32_t lanes,
                   const uint64_t *elements);

/* The low half of the first lane's element. */
uint32_t operand_dword(const struct thread *thread, const struct operand *operand);

/* Each lane's value, with the source modifiers applied. */
void operand_integers(const struct thread *thread, const struct operand *operand, unsigned count,
                      integer *values);
void operand_reals(const struct thread *thread, const struct operand *operand, unsigned count,
                   double *values);

static inline integer integer_of(enum type type, uint64_t element)
{
    unsigned spare = 64 - 8 * type_size(type);

    if (type_is_signed(type))
        return (int64_t)(element << spare) >> spare;
    return element << spare >> spare;
}

/* The nearest value that an integer type holds. */
integer integer_clamp(enum type type, integer value);

/* Between the elements of a floating-point type and their values. They round as the host is set
 * to, and flush denormals where the thread's cr0 says so. */
double real_of(const struct thread *thread, enum type type, uint64_t element);
uint64_t real_element(const struct thread *thread, enum type type, double value);

#endif
