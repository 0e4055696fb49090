/* A USB serial adapter: a pseudo-terminal on one side, and a chip's two pins on the other. */
#ifndef WEFT_SIM_BOARD_ADAPTER_H
#define WEFT_SIM_BOARD_ADAPTER_H

#include "sim/board/chip.h"

#include <stddef.h>

enum { ADAPTER_BUFFER_BYTES = 1024 };

/* Starts zeroed, but for the first three. */
struct adapter {
    double drop_rate, damage_rate; /* for each byte, each way */
    uint64_t random;

    int master, slave;
    uint64_t bytes, dropped, damaged;
    size_t in_first, in_end, out_end;
    uint8_t in[ADAPTER_BUFFER_BYTES], out[ADAPTER_BUFFER_BYTES];
    struct shifter {
        uint32_t bits, left, wait_cycles;
    } to_chip, from_chip;
};

/* Sets WEFT_SERIAL to the pseudo-terminal's path. */
int adapter_open(struct adapter *adapter);
void adapter_close(struct adapter *adapter);
/* Call it before each tick. Returns whether either line is busy. */
bool adapter_drive(struct adapter *adapter, struct chip *chip);
/* Trades bytes with the pseudo-terminal, waiting this long for some. Call it at least once in
 * ADAPTER_BUFFER_BYTES bytes' time. */
void adapter_trade(struct adapter *adapter, int wait_ms);

#endif
