#include "sim/board/adapter.h"
#include "util/error.h"
#include "util/random.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <stdlib.h>
#include <unistd.h>

/* The slave stays open here, or the master would report a hang-up between jobs. */
int adapter_open(struct adapter *adapter)
{
    struct termios raw = {0};
    char path[64];

    cfmakeraw(&raw);
    if (openpty(&adapter->master, &adapter->slave, NULL, &raw, NULL) ||
        fcntl(adapter->master, F_SETFL, O_NONBLOCK) ||
        fcntl(adapter->master, F_SETFD, FD_CLOEXEC) || fcntl(adapter->slave, F_SETFD, FD_CLOEXEC) ||
        (errno = ttyname_r(adapter->slave, path, sizeof path)))
        return weft_fail(errno, "cannot make a pseudo-terminal: %m");
    return setenv("WEFT_SERIAL", path, 1) ? weft_fail(ENOMEM, "out of memory") : 0;
}

void adapter_close(struct adapter *adapter)
{
    close(adapter->master);
    close(adapter->slave);
}

/* Returns whether the byte gets through at all. */
static bool carry(struct adapter *adapter, uint8_t *byte)
{
    adapter->bytes++;
    if (weft_random_chance(&adapter->random, adapter->drop_rate)) {
        adapter->dropped++;
        return false;
    }
    if (weft_random_chance(&adapter->random, adapter->damage_rate)) {
        adapter->damaged++;
        *byte ^= (uint8_t)(1 + weft_random_below(&adapter->random, UINT8_MAX));
    }
    return true;
}

static bool send_bit(struct adapter *adapter, struct chip *chip)
{
    struct shifter *shifter = &adapter->to_chip;

    if (shifter->wait_cycles) {
        shifter->wait_cycles--;
        return true;
    }
    while (!shifter->left && adapter->in_first < adapter->in_end) {
        uint8_t byte = adapter->in[adapter->in_first++];
        if (carry(adapter, &byte))
            *shifter = (struct shifter){.bits = 1U << 9 | (uint32_t)byte << 1, .left = 10};
    }
    chip->rx = !shifter->left || shifter->bits & 1;
    if (!shifter->left)
        return false;
    *shifter = (struct shifter){shifter->bits >> 1, shifter->left - 1, chip->bit_cycles - 1};
    return true;
}

static bool receive_bit(struct adapter *adapter, const struct chip *chip)
{
    struct shifter *shifter = &adapter->from_chip;

    if (!shifter->left) {
        if (!chip->tx)
            *shifter = (struct shifter){0, 9, chip->bit_cycles + chip->bit_cycles / 2 - 1};
        return !chip->tx;
    }
    if (shifter->wait_cycles) {
        shifter->wait_cycles--;
        return true;
    }
    *shifter = (struct shifter){shifter->bits >> 1 | (uint32_t)chip->tx << 8, shifter->left - 1,
                                chip->bit_cycles - 1};

    uint8_t byte = (uint8_t)shifter->bits;
    if (!shifter->left && chip->tx && carry(adapter, &byte))
        adapter->out[adapter->out_end++] = byte;
    return true;
}

bool adapter_drive(struct adapter *adapter, struct chip *chip)
{
    bool is_sending = send_bit(adapter, chip);

    return receive_bit(adapter, chip) || is_sending;
}

/* What the host leaves unread is lost, as it is in a real adapter. */
void adapter_trade(struct adapter *adapter, int wait_ms)
{
    struct pollfd master = {adapter->master, POLLIN, 0};

    if (adapter->out_end) {
        ssize_t taken = write(adapter->master, adapter->out, adapter->out_end);
        adapter->dropped += adapter->out_end - (taken > 0 ? (size_t)taken : 0);
        adapter->out_end = 0;
    }
    if (adapter->in_first < adapter->in_end || poll(&master, 1, wait_ms) <= 0)
        return;

    ssize_t count = read(adapter->master, adapter->in, sizeof adapter->in);
    adapter->in_first = 0;
    adapter->in_end = count > 0 ? (size_t)count : 0;
}
