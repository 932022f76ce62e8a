/* Applications that would notice a child process which they did not start. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/kernels.h"

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

static void bump_once(struct app *app)
{
    app_bump(app, app->queue, NULL);
    REQUIRE(app_count(app) == 1);
    app_close(app);
}

static void plain(void)
{
    struct app app = app_open(0, 0);

    bump_once(&app);
}

static int count_descriptors(void)
{
    int count = 0;

    for (int fd = 0; fd < 1024; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

/* The driver's own cache must be warm, or it starts a linker. */
static void watchful(void)
{
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = count_signal }, NULL);

    struct app app = app_open(0, 0);
    REQUIRE(wait(NULL) < 0 && errno == ECHILD);
    bump_once(&app);
    REQUIRE(wait(NULL) < 0 && errno == ECHILD);
    REQUIRE(signals == 0);

    int descriptors = count_descriptors();
    app = app_open(0, 0);
    bump_once(&app);
    REQUIRE(count_descriptors() == descriptors);
}

#define SHOW_ERRNO(call) (errno = EDOM, (call), printf("%s: %d\n", #call, errno))

static void errnos(void)
{
    struct app app = app_open(0, 0);
    cl_program program = app_source(&app, "kernel void bump(global int *n) { ++*n; }");

    CHECK(clReleaseKernel(app.kernel));
    SHOW_ERRNO(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    SHOW_ERRNO(app.kernel = clCreateKernel(program, "bump", NULL));
    SHOW_ERRNO(clSetKernelArg(app.kernel, 0, sizeof(cl_mem), &app.counters));
    SHOW_ERRNO(app_bump(&app, app.queue, NULL));
    REQUIRE(app_count(&app) == 1);
    SHOW_ERRNO(clReleaseProgram(program));
    app_close(&app);
}

static void ignoring_children(void)
{
    signal(SIGCHLD, SIG_IGN);
    plain();
}

static void without_standard_streams(void)
{
    for (int fd = 0; fd < 3; fd++)
        close(fd);
    plain();
}

/* Waits until the file `started` appears, closes a pipe, and ends with no launch. */
static void leaving_early(void)
{
    int ends[2];

    REQUIRE(!pipe(ends));

    struct app app = app_open(0, 0);
    while (access("started", F_OK))
        app_sleep_ms(5);
    close(ends[1]);

    struct pollfd reader = { .fd = ends[0] };
    REQUIRE(poll(&reader, 1, 0) == 1 && reader.revents & POLLHUP);
    app_close(&app);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        { "plain", plain },
        { "watchful", watchful },
        { "errno", errnos },
        { "ignoring-children", ignoring_children },
        { "without-standard-streams", without_standard_streams },
        { "leaving-early", leaving_early },
        { 0 },
    };

    return app_main(argc, argv, scenarios);
}
