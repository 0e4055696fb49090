/* qemu-cards N COMMAND [ARG]...
 *
 * Serves N Verilated NICs and their switch to a QEMU that the command starts, and ends with the
 * command's status. The command finds QEMU's arguments for them in WEFT_QEMU_ARGS. The guest's RAM
 * must be one shared memory-backend-memfd, and it must have one processor. */
#include "sim/qemu/proxy.h"
#include "util/error.h"
#include "weft.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The last pair of sockets is for qtest. */
static int start(uint32_t count, char **command, int *ours, pid_t *child)
{
    int theirs[SIM_MOST_CARDS + 1];
    char arguments[1024];
    size_t length = 0;

    for (uint32_t i = 0; i <= count; i++) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC))
            return weft_fail(errno, "cannot make a socket: %m");
        ours[i] = ends[0];
        theirs[i] = ends[1];
    }
    for (uint32_t i = 0; i < count; i++)
        length += (size_t)snprintf(arguments + length, sizeof arguments - length,
                                   "-device x-pci-proxy-dev,id=card%u,addr=%x,fd=%d ", i,
                                   SIM_FIRST_SLOT + i, theirs[i]);
    snprintf(arguments + length, sizeof arguments - length,
             "-chardev socket,id=tables,fd=%d -object qtest,id=qtest,chardev=tables,log=none",
             theirs[count]);
    if (setenv("WEFT_QEMU_ARGS", arguments, 1))
        return weft_fail(ENOMEM, "out of memory");
    signal(SIGCHLD, SIG_DFL); /* ignored, it would take the command's status with it */
    errno = posix_spawnp(child, command[0], NULL, NULL, command, environ);
    if (errno)
        return weft_fail(errno, "cannot start %s: %m", command[0]);
    for (uint32_t i = 0; i <= count; i++)
        close(theirs[i]);
    return 0;
}

static int serve(struct sim *sim, uint32_t count, const int *sockets)
{
    struct pollfd waiting[SIM_MOST_CARDS];
    int error = 0;

    for (uint32_t card = 0; card < count; card++)
        waiting[card] = (struct pollfd){.fd = sockets[card], .events = POLLIN};
    while (!error) {
        if (poll(waiting, count, sim_cards_are_busy(sim) ? 0 : -1) <= 0) {
            error = sim_cards_run(sim);
            continue;
        }
        for (uint32_t card = 0; card < count && !error; card++)
            if (waiting[card].revents)
                error = sim_proxy_serve(sim, card, sockets[card]);
    }
    return error == -EPIPE ? 0 : error;
}

int main(int argc, char **argv)
{
    static struct sim sim;
    uint32_t count = argc > 2 ? (uint32_t)strtoul(argv[1], NULL, 10) : 0;
    int sockets[SIM_MOST_CARDS + 1] = {0}, status = 0;
    pid_t child = 0;

    if (count < 1 || count > SIM_MOST_CARDS) {
        fprintf(stderr, "usage: qemu-cards N COMMAND [ARG]..., for N from 1 to %d\n",
                SIM_MOST_CARDS);
        return 2;
    }
    int error = sim_cards_open(&sim, count);
    if (!error && !(error = start(count, argv + 2, sockets, &child))) {
        sim.memory.qtest = fdopen(sockets[count], "r");
        error = sim.memory.qtest ? serve(&sim, count, sockets) : weft_fail(ENOMEM, "out of memory");
        for (uint32_t card = 0; card < count; card++)
            close(sockets[card]);
    }
    if (error)
        fprintf(stderr, "qemu-cards: %s\n", weft_last_error());
    if (child)
        waitpid(child, &status, 0);
    sim_cards_close(&sim);
    return error || !WIFEXITED(status) ? 1 : WEXITSTATUS(status);
}
