/* Short ways to build a program and to run its kernel on the application's counters. */
#ifndef CLSTAMP_UTESTS_KERNELS_H
#define CLSTAMP_UTESTS_KERNELS_H

#include "support/app.h"

cl_program app_source(const struct app *app, const char *source);
cl_program app_build(const struct app *app, const char *source, const char *options);

/* Runs one work-item of the kernel with the counters as its only argument, and reads the first. */
int app_run(const struct app *app, cl_program program, const char *name);

/* The whole of a file, in malloc'ed memory. */
unsigned char *app_read(const char *path, size_t *size);
void app_write(const char *path, const void *data, size_t size);

/* Without the pages of mapped files, which the kernel can drop at any time. */
long app_resident_kib(void);

#endif
