/* Stands on both sides of the layer, to tell the calls that it passes on from its own. */
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fault.h"

#define EXPORTED __attribute__((visibility("default")))
#define INDEX(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))
#define ENTRY_COUNT (sizeof(cl_icd_dispatch) / sizeof(void *))
#define ROOM 160 /* as many entries as ALL() makes */

/* All OpenCL arguments are words, and no call has more than 14. Those past its own are ignored. */
typedef uintptr_t word;
#define WORDS                                                                               \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
        word l, word m, word n
typedef word (*entry)(WORDS);

/* Calls that return an object have the place of their status argument here, from 1. */
static const int status_places[ROOM] = {
    [INDEX(clCreateContext)] = 6,
    [INDEX(clCreateCommandQueue)] = 4,
    [INDEX(clCreateCommandQueueWithProperties)] = 4,
    [INDEX(clCreateBuffer)] = 5,
    [INDEX(clCreateSubBuffer)] = 5,
    [INDEX(clCreateProgramWithSource)] = 5,
    [INDEX(clCreateProgramWithBinary)] = 7,
    [INDEX(clCreateProgramWithIL)] = 4,
    [INDEX(clLinkProgram)] = 9,
    [INDEX(clCreateKernel)] = 3,
    [INDEX(clCloneKernel)] = 2,
    [INDEX(clCreateUserEvent)] = 2,
    [INDEX(clEnqueueMapBuffer)] = 10,
    [INDEX(clSVMAlloc)] = -1,
    [INDEX(clGetExtensionFunctionAddressForPlatform)] = -1,
};

/* A call is passed on if its first argument is the application's, and so many more. */
static const size_t more_compared[ROOM] = {
    [INDEX(clEnqueueNDRangeKernel)] = 1,
    [INDEX(clEnqueueTask)] = 1,
    [INDEX(clCreateCommandQueue)] = 2,
    [INDEX(clCreateCommandQueueWithProperties)] = 2,
};

/* Nobody can mend a release that fails, so these do their work and only report failure. */
static const bool is_release[ROOM] = {
    [INDEX(clReleaseContext)] = true,   [INDEX(clReleaseCommandQueue)] = true,
    [INDEX(clReleaseMemObject)] = true, [INDEX(clReleaseProgram)] = true,
    [INDEX(clReleaseKernel)] = true,    [INDEX(clReleaseEvent)] = true,
    [INDEX(clSVMFree)] = true,
};

struct call {
    size_t index;
    word words[14];
};

static entry driver[ROOM], layer[ROOM];
static _Thread_local const struct call *application_call;
static atomic_long countdown;

bool fault_strikes(atomic_long *left, const char *what)
{
    return --*left == 0 && dprintf(STDERR_FILENO, "fault: %s\n", what);
}

static word make_call(const entry *table, const struct call *call)
{
    const word *w = call->words;

    return table[call->index](w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                              w[11], w[12], w[13]);
}

static word from_application(const struct call *call)
{
    const struct call *outer = application_call;

    application_call = call;

    word result = make_call(layer[call->index] ? layer : driver, call);

    application_call = outer;
    return result;
}

static bool is_passed_on(const struct call *call)
{
    const struct call *given = application_call;

    /* An argument of 32 bits leaves the rest of its word undefined. */
    return given && given->index == call->index &&
           (uint32_t)given->words[0] == (uint32_t)call->words[0] &&
           !memcmp(given->words + 1, call->words + 1, more_compared[call->index] * sizeof(word));
}

static word from_layer(const struct call *call)
{
    int place = status_places[call->index];
    char what[32];

    snprintf(what, sizeof(what), "dispatch entry %zu", call->index);
    if (is_passed_on(call) || !fault_strikes(&countdown, what))
        return make_call(driver, call);
    if (is_release[call->index])
        make_call(driver, call);
    if (place > 0 && call->words[place - 1])
        *(cl_int *)call->words[place - 1] = CL_OUT_OF_RESOURCES;
    return place ? 0 : (word)CL_OUT_OF_RESOURCES;
}

/* clang-format off */
#define TEN(F, tens)                                                                    \
    F(tens, 0) F(tens, 1) F(tens, 2) F(tens, 3) F(tens, 4) F(tens, 5) F(tens, 6) F(tens, 7) \
    F(tens, 8) F(tens, 9)
#define ALL(F)                                                                          \
    TEN(F, 0) TEN(F, 1) TEN(F, 2) TEN(F, 3) TEN(F, 4) TEN(F, 5) TEN(F, 6) TEN(F, 7) TEN(F, 8) \
    TEN(F, 9) TEN(F, 10) TEN(F, 11) TEN(F, 12) TEN(F, 13) TEN(F, 14) TEN(F, 15)
/* clang-format on */

#define DEFINE(side, tens, ones)                                                                   \
    static word side##_##tens##ones(WORDS)                                                         \
    {                                                                                              \
        return side(                                                                               \
            &(struct call){ 10 * (tens) + (ones), { a, b, c, d, e, f, g, h, i, j, k, l, m, n } }); \
    }
#define DEFINE_BOTH(tens, ones) DEFINE(from_application, tens, ones) DEFINE(from_layer, tens, ones)
#define LIST_ABOVE(tens, ones) from_application_##tens##ones,
#define LIST_BELOW(tens, ones) from_layer_##tens##ones,

ALL(DEFINE_BOTH)
static const entry above[] = { ALL(LIST_ABOVE) }, below[] = { ALL(LIST_BELOW) };

static long number_in(const char *variable, long otherwise)
{
    const char *text = getenv(variable);

    return text ? strtol(text, NULL, 10) : otherwise;
}

static const cl_icd_dispatch *table_before_guard(cl_uint count)
{
    size_t page = (size_t)getpagesize(), size = count * sizeof(entry);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED || mprotect(memory + page, page, PROT_NONE))
        abort();
    return memcpy(memory + page - size, below, size);
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    (void)param_value_size, (void)param_value_size_ret;
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    void *library = dlopen(CLSTAMP_LAYER, RTLD_NOW);
    cl_uint offered = (cl_uint)number_in("FAULT_ENTRIES", ENTRY_COUNT), taken;
    const cl_icd_dispatch *table;

    if (!library || num_entries < ENTRY_COUNT)
        abort();
    memcpy(driver, target_dispatch, sizeof(cl_icd_dispatch));
    countdown = number_in("FAULT_CALL", 0);
    fail_allocation(library, number_in("FAULT_ALLOCATION", 0));

    pfn_clInitLayer init = (pfn_clInitLayer)dlsym(library, "clInitLayer");

    if (init(offered, table_before_guard(offered), &taken, &table) || taken > offered)
        abort();
    memcpy(layer, table, taken * sizeof(entry));
    *num_entries_ret = ENTRY_COUNT;
    *layer_dispatch_ret = (const cl_icd_dispatch *)above;
    return CL_SUCCESS;
}
