/* A serial line whose delay can change by single bits: 66 at a time, the top one first. */
#ifndef WEFT_VERIF_LINK_LINE_H
#define WEFT_VERIF_LINK_LINE_H

#include <stdint.h>
#include <string.h>

enum { LINE_BITS = 66, LINE_PORT_BYTES = 12 };
typedef unsigned __int128 line_word;

struct line {
    line_word earlier;
    uint32_t delay_bits; /* below LINE_BITS */
};

/* Ports of a model that are 66 bits wide. */
static inline line_word line_load(const uint32_t *port)
{
    line_word word = 0;

    memcpy(&word, port, LINE_PORT_BYTES);
    return word;
}

static inline void line_store(uint32_t *port, line_word word)
{
    memcpy(port, &word, LINE_PORT_BYTES);
}

static inline line_word line_carry(struct line *line, line_word sent)
{
    line_word late = line->earlier << (LINE_BITS - line->delay_bits) | sent >> line->delay_bits;

    line->earlier = sent;
    return late & (((line_word)1 << LINE_BITS) - 1);
}

#endif
