#include "support/kernels.h"

#include <sys/stat.h>
#include <unistd.h>

cl_program app_source(const struct app *app, const char *source)
{
    return MAKE(clCreateProgramWithSource, app->context, 1, &source, NULL);
}

cl_program app_build(const struct app *app, const char *source, const char *options)
{
    cl_program program = app_source(app, source);

    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

int app_run(const struct app *app, cl_program program, const char *name)
{
    struct app own = *app;

    own.kernel = MAKE(clCreateKernel, program, name);
    CHECK(clSetKernelArg(own.kernel, 0, sizeof(cl_mem), &own.counters));
    app_bump(&own, own.queue, NULL);
    CHECK(clReleaseKernel(own.kernel));
    return app_count(&own);
}

unsigned char *app_read(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    struct stat status;

    REQUIRE(file && !fstat(fileno(file), &status));
    *size = (size_t)status.st_size;

    unsigned char *data = malloc(*size);
    REQUIRE(data && fread(data, 1, *size, file) == *size && !fclose(file));
    return data;
}

void app_write(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");

    REQUIRE(file && fwrite(data, 1, size, file) == size && !fclose(file));
}

long app_resident_kib(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char text[128], *rest;

    REQUIRE(file && fgets(text, sizeof(text), file) && !fclose(file));
    strtol(text, &rest, 10);

    long resident = strtol(rest, &rest, 10), of_files = strtol(rest, NULL, 10);
    return (resident - of_files) * (sysconf(_SC_PAGESIZE) / 1024);
}
