/* Two AS02MC04 cards on ports 0 and 1 of a U200, each board on an oscillator of its own: one card
 * is 200 ppm faster than the switch, and the other 200 ppm slower. */
#ifndef WEFT_VERIF_VIVADO_RACK_H
#define WEFT_VERIF_VIVADO_RACK_H

#include "rtl_card_rig.h"
#include "rtl_switch_rig.h"
#include "verif/link/line.h"
#include "verif/nic/pair.h"

enum { RACK_SWITCH_ID = 3, RACK_PORTS = 8 }; /* as in weft_switch_rig.sv */

struct rack_card {
    struct rtl_card_rig *rig;
    struct rtl_pcie_nic streams;
    struct line up, down;
    bool unplugged;
    int64_t period_fs, due_fs; /* due: from the switch's latest edge */
};

struct rack {
    struct pair_network network;
    struct pair *pair;
    struct weft_plan *plan;
    struct rtl_switch_rig *hub;
    struct rack_card cards[2];
};

/* Powers the boards, and starts a job once every port has lock. */
struct rack *rack_new(uint64_t seed);
void rack_free(struct rack *rack);
void rack_run(struct rack *rack, uint32_t cycles);

#endif
