/* A chip made from the very netlist that nextpnr reads. Yosys has no model of the block RAM, and
 * Verilator takes minutes over this many cells, so they are interpreted: see circuit.h. */
#include "sim/board/chip.h"
#include "sim/board/circuit.h"
#include "util/error.h"
#include "util/macros.h"
#include "weft.h"
#include "weft_spec.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { LEDS = 8, LUTS_PER_CELL = 8 };
enum { VCO_HZ = 600000000 }; /* as in weft_ecp5_pll.sv */
/* Truth tables of inputs a, b and c. */
enum { TABLE_A = 0xaaaa, TABLE_XOR = 0x6666, TABLE_C_PICKS_B = 0xcaca };

struct netlist_chip {
    struct chip chip;
    struct circuit circuit;
    uint32_t button, rx, tx, leds[LEDS];
    bool button_is_low, leds_are_low;
    uint32_t clock, stuck; /* nets; NET_LOW for none */
    const char *unknown;   /* a setting that circuit.h does not model */
};

static uint32_t net_at(const json_t *bits, size_t index)
{
    const json_t *bit = json_array_get(bits, index);

    if (json_is_integer(bit))
        return (uint32_t)json_integer_value(bit);
    return json_is_string(bit) && *json_string_value(bit) == '1' ? NET_HIGH : NET_LOW;
}

static uint32_t pin_bit(const json_t *cell, const char *name, size_t index)
{
    return net_at(json_object_get(json_object_get(cell, "connections"), name), index);
}

/* A pin whose name is `stem`, a side or half, and a number unless that is negative. */
static uint32_t pin_of(const json_t *cell, const char *stem, char side, int number)
{
    char name[32];

    snprintf(name, sizeof name, number < 0 ? "%s%c" : "%s%c%d", stem, side, number);
    return pin_bit(cell, name, 0);
}

static uint32_t pin(const json_t *cell, const char *name)
{
    return pin_bit(cell, name, 0);
}

/* An output that is unused, or whose net is stuck, drives a net of its own. */
static uint32_t driven(struct netlist_chip *self, uint32_t net)
{
    return net <= NET_HIGH || net == self->stuck ? self->circuit.net_count++ : net;
}

static const char *setting(const json_t *cell, const char *name)
{
    const char *text =
        json_string_value(json_object_get(json_object_get(cell, "parameters"), name));

    return text ? text : "";
}

static bool is_set_to(const json_t *cell, const char *name, const char *start)
{
    return strncmp(setting(cell, name), start, strlen(start)) == 0;
}

/* Undefined bits are 0 in a bitstream. */
static uint32_t number(const json_t *cell, const char *name)
{
    uint32_t value = 0;

    for (const char *digit = setting(cell, name); *digit; digit++)
        value = value << 1 | (*digit == '1');
    return value;
}

static uint32_t add_lut(struct netlist_chip *self, uint32_t table, const uint32_t in[4],
                        uint32_t out)
{
    struct lut *lut = &self->circuit.luts[self->circuit.lut_count++];

    *lut = (struct lut){{in[0], in[1], in[2], in[3]}, driven(self, out), (uint16_t)table};
    return lut->out;
}

static void check_clock(struct netlist_chip *self, uint32_t net)
{
    if (net != self->clock && net > NET_HIGH)
        self->unknown = "a second clock";
}

static void add_lut4(struct netlist_chip *self, const json_t *cell)
{
    add_lut(self, number(cell, "INIT"),
            (uint32_t[]){pin(cell, "A"), pin(cell, "B"), pin(cell, "C"), pin(cell, "D")},
            pin(cell, "Z"));
}

/* Each half passes the carry on where its LUT gives 1, and else makes one from A and B. */
static void add_carry(struct netlist_chip *self, const json_t *cell)
{
    uint32_t carry = pin(cell, "CIN");

    for (int half = 0; half < 2; half++) {
        char digit = (char)('0' + half);
        uint32_t table = number(cell, half ? "INIT1" : "INIT0"), in[4];
        bool adds = is_set_to(cell, half ? "INJECT1_1" : "INJECT1_0", "NO");

        for (int i = 0; i < 4; i++)
            in[i] = pin_of(cell, (char[]){(char)('A' + i), 0}, digit, -1);
        uint32_t passes = add_lut(self, table, in, NET_LOW);
        uint32_t makes = add_lut(self, adds ? table : 0, (uint32_t[4]){in[0], in[1]}, NET_LOW);
        add_lut(self, adds ? TABLE_XOR : TABLE_A, (uint32_t[4]){passes, carry},
                pin_of(cell, "S", digit, -1));
        carry = add_lut(self, TABLE_C_PICKS_B, (uint32_t[4]){makes, carry, passes},
                        half ? pin(cell, "COUT") : NET_LOW);
    }
}

static void add_flip_flop(struct netlist_chip *self, const json_t *cell)
{
    bool always = !is_set_to(cell, "CEMUX", "CE") && !is_set_to(cell, "CEMUX", "INV");
    bool sets = is_set_to(cell, "REGSET", "SET");
    struct flip_flop added = {.data = pin(cell, "DI"),
                              .enable = always ? NET_HIGH : pin(cell, "CE"),
                              .reset = pin(cell, "LSR"),
                              .out = driven(self, pin(cell, "Q")),
                              .enabled_by = !is_set_to(cell, "CEMUX", "INV"),
                              .reset_by = !is_set_to(cell, "LSRMUX", "INV"),
                              .reset_to = sets,
                              .next = sets};

    check_clock(self, pin(cell, "CLK"));
    if (is_set_to(cell, "SRMODE", "ASYNC") || is_set_to(cell, "CLKMUX", "INV"))
        self->unknown = "an asynchronous reset or a falling edge";
    self->circuit.nets[added.out] = sets;
    self->circuit.flip_flops[self->circuit.flip_flop_count++] = added;
}

static void add_lut_ram(struct netlist_chip *self, const json_t *cell)
{
    struct circuit *circuit = &self->circuit;

    check_clock(self, pin(cell, "WCK"));
    if (strchr(setting(cell, "INITVAL"), '1') || is_set_to(cell, "WREMUX", "INV"))
        self->unknown = "a distributed RAM with contents or an inverted enable";
    for (size_t bit = 0; bit < 4; bit++) {
        struct lut_writer writer = {.data = pin_bit(cell, "DI", bit),
                                    .enable = pin(cell, "WRE"),
                                    .lut = circuit->lut_count};
        uint32_t in[4];

        for (size_t i = 0; i < 4; i++) {
            in[i] = pin_bit(cell, "RAD", i);
            writer.address[i] = pin_bit(cell, "WAD", i);
        }
        add_lut(self, 0, in, pin_bit(cell, "DO", bit));
        circuit->writers[circuit->writer_count++] = writer;
    }
}

/* At 36 bits, A writes and B reads, each through the data pins of both. */
static void add_block_ram(struct netlist_chip *self, const json_t *cell)
{
    struct block_ram *ram = &self->circuit.rams[self->circuit.ram_count++];
    uint32_t widths[] = {number(cell, "DATA_WIDTH_A"), number(cell, "DATA_WIDTH_B")};

    if (is_set_to(cell, "REGMODE_A", "OUTREG") || is_set_to(cell, "REGMODE_B", "OUTREG") ||
        !MIN(widths[0], widths[1]) || MAX(widths[0], widths[1]) > BLOCK_RAM_WIDEST) {
        self->unknown = "a block RAM with an output register or an odd width";
        return;
    }
    for (int index = 0; index < 2; index++) {
        struct ram_port *port = &ram->ports[index];
        char side = (char)('A' + index);

        check_clock(self, pin_of(cell, "CLK", side, -1));
        *port = (struct ram_port){.width = widths[index],
                                  .enable = pin_of(cell, "CE", side, -1),
                                  .write = pin_of(cell, "WE", side, -1),
                                  .reset = pin_of(cell, "RST", side, -1),
                                  .reads = index || MAX(widths[0], widths[1]) < BLOCK_RAM_WIDEST};
        for (int i = 0; i < BLOCK_RAM_ADDRESS_BITS; i++)
            port->address[i] = pin_of(cell, "AD", side, i);
        for (int i = 0; i < (int)port->width; i++) {
            char half = (char)('A' + (port->width == BLOCK_RAM_WIDEST ? i / 18 : index));

            port->in[i] = pin_of(cell, "DI", half, i % 18);
            port->out[i] = port->reads ? driven(self, pin_of(cell, "DO", half, i % 18)) : NET_LOW;
        }
    }
}

static const char *type_of(const json_t *cell)
{
    const char *type = json_string_value(json_object_get(cell, "type"));

    return type ? type : "";
}

static int add_cell(struct netlist_chip *self, const json_t *cell)
{
    static const struct {
        const char *type;
        void (*add)(struct netlist_chip *self, const json_t *cell);
    } kinds[] = {{"LUT4", add_lut4},        {"TRELLIS_FF", add_flip_flop},
                 {"CCU2C", add_carry},      {"TRELLIS_DPR16X4", add_lut_ram},
                 {"DP16KD", add_block_ram}, {"EHXPLLL", NULL},
                 {"$scopeinfo", NULL}};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(type_of(cell), kinds[i].type) == 0) {
            if (kinds[i].add)
                kinds[i].add(self, cell);
            return self->unknown ? weft_fail(ENOTSUP, "cannot simulate %s", self->unknown) : 0;
        }
    }
    return weft_fail(ENOTSUP, "cannot simulate a cell of type '%s'", type_of(cell));
}

static uint32_t highest_net(json_t *cell)
{
    uint32_t highest = NET_HIGH;
    const char *name;
    json_t *bits;

    json_object_foreach (json_object_get(cell, "connections"), name, bits)
        for (size_t i = 0; i < json_array_size(bits); i++)
            highest = MAX(highest, net_at(bits, i));
    return highest;
}

/* Makes room for the worst case, and takes the clock from the PLL, which is always locked. */
static int prepare(struct netlist_chip *self, json_t *cells)
{
    struct circuit *circuit = &self->circuit;
    size_t count = json_object_size(cells), rams = 0;
    const json_t *pll = NULL;
    const char *name;
    json_t *cell;

    json_object_foreach (cells, name, cell) {
        circuit->net_count = MAX(circuit->net_count, highest_net(cell) + 1);
        rams += strcmp(type_of(cell), "DP16KD") == 0;
        if (strcmp(type_of(cell), "EHXPLLL") == 0)
            pll = cell;
    }
    uint32_t divisor = number(pll, "CLKOS_DIV");
    if (!count || !divisor)
        return weft_fail(EINVAL, "it is not the netlist of a cluster: it has no PLL");

    circuit->nets = calloc(circuit->net_count + count * 2 * BLOCK_RAM_WIDEST, 1);
    circuit->luts = calloc(count * LUTS_PER_CELL, sizeof *circuit->luts);
    circuit->order = calloc(count * LUTS_PER_CELL, sizeof *circuit->order);
    circuit->flip_flops = calloc(count, sizeof *circuit->flip_flops);
    circuit->writers = calloc(count * 4, sizeof *circuit->writers);
    circuit->rams = calloc(rams + 1, sizeof *circuit->rams);
    if (!circuit->nets || !circuit->luts || !circuit->order || !circuit->flip_flops ||
        !circuit->writers || !circuit->rams)
        return weft_fail(ENOMEM, "out of memory");

    uint32_t clock_hz = VCO_HZ / divisor;
    self->chip.bit_cycles = (clock_hz + WEFT_SERIAL_BAUD / 2) / WEFT_SERIAL_BAUD;
    self->clock = pin(pll, "CLKOS");
    circuit->nets[NET_HIGH] = circuit->nets[driven(self, pin(pll, "LOCK"))] = 1;
    return 0;
}

static const json_t *bits_of(const json_t *module, const char *table, const char *name)
{
    return json_object_get(json_object_get(json_object_get(module, table), name), "bits");
}

static int stick(struct netlist_chip *self, const json_t *module, const char *stuck)
{
    char name[256], index[8], level[2], extra;

    if (sscanf(stuck, "%255[^:]:%7[0-9]=%1[01]%c", name, index, level, &extra) != 3)
        return weft_fail(EINVAL, "'%s' is not of the form NET:BIT=0 or NET:BIT=1", stuck);
    self->stuck = net_at(bits_of(module, "netnames", name), strtoul(index, NULL, 10));
    if (self->stuck <= NET_HIGH || self->stuck >= self->circuit.net_count)
        return weft_fail(ENOENT, "no net '%s' has a bit %s that can change", name, index);
    self->circuit.nets[self->stuck] = *level == '1';
    return 0;
}

/* A board's button and LEDs may be active low, and are then named so. */
static void find_pins(struct netlist_chip *self, const json_t *module)
{
    self->button_is_low = bits_of(module, "ports", "button_ni");
    self->leds_are_low = bits_of(module, "ports", "led_no");
    self->button = driven(
        self, net_at(bits_of(module, "ports", self->button_is_low ? "button_ni" : "button_i"), 0));
    self->rx = driven(self, net_at(bits_of(module, "ports", "rx_i"), 0));
    self->tx = net_at(bits_of(module, "ports", "tx_o"), 0);
    for (size_t i = 0; i < LEDS; i++)
        self->leds[i] =
            net_at(bits_of(module, "ports", self->leds_are_low ? "led_no" : "led_o"), i);
}

static int build(struct netlist_chip *self, json_t *design, const char *stuck)
{
    json_t *top = NULL, *module, *cell;
    const char *name;

    json_object_foreach (json_object_get(design, "modules"), name, module)
        if (json_object_get(json_object_get(module, "attributes"), "top"))
            top = module;

    int error = prepare(self, json_object_get(top, "cells"));
    if (error || (stuck && (error = stick(self, top, stuck))))
        return error;
    json_object_foreach (json_object_get(top, "cells"), name, cell)
        if ((error = add_cell(self, cell)))
            return error;
    find_pins(self, top);
    return circuit_sort(&self->circuit);
}

static void tick(struct chip *chip)
{
    struct netlist_chip *self = CONTAINER_OF(chip, struct netlist_chip, chip);
    uint8_t *nets = self->circuit.nets;

    nets[self->button] = chip->button != self->button_is_low;
    nets[self->rx] = chip->rx;
    circuit_tick(&self->circuit);
    chip->tx = nets[self->tx];
    chip->leds = 0;
    for (int i = 0; i < LEDS; i++)
        chip->leds |= (uint8_t)((nets[self->leds[i]] != self->leds_are_low) << i);
}

static void close_chip(struct chip *chip)
{
    struct circuit *circuit = &CONTAINER_OF(chip, struct netlist_chip, chip)->circuit;

    free(circuit->nets);
    free(circuit->luts);
    free(circuit->order);
    free(circuit->flip_flops);
    free(circuit->writers);
    free(circuit->rams);
}

struct chip *netlist_chip_open(const char *path, const char *stuck)
{
    static struct netlist_chip self = {.chip = {.tick = tick, .close = close_chip}};
    json_error_t problem;
    json_t *design = json_load_file(path, 0, &problem);
    int error = design ? build(&self, design, stuck) : weft_fail(EINVAL, "%s", problem.text);

    json_decref(design);
    if (!error)
        return &self.chip;
    close_chip(&self.chip);
    weft_set_error("%s: %s", path, weft_last_error());
    return NULL;
}
