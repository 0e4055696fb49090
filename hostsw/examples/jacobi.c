/* Jacobi sweeps over a grid in shared memory. Each node updates its own rows and simply loads its
 * neighbours'. The result must equal that of one node working alone.
 *
 *   weft run -n 4 build/examples/jacobi */
#include <err.h>
#include <stdio.h>
#include <weft_dsm.h>

enum { SIDE = 96, SWEEPS = 20 };

struct grids {
    double cells[2][SIDE][SIDE];
};

/* Heat comes in from the left edge. */
static void sweep(struct grids *grids, int number, uint32_t first_row, uint32_t end_row)
{
    double(*from)[SIDE] = grids->cells[number % 2], (*to)[SIDE] = grids->cells[1 - number % 2];

    for (uint32_t i = first_row; i < end_row; i++) {
        to[i][0] = i;
        for (uint32_t j = 1; j < SIDE - 1; j++)
            to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 4;
    }
}

static int sweep_own_rows(struct grids *grids)
{
    uint32_t me = weft_node(), nodes = weft_nodes();
    int error = 0;

    for (int number = 0; number < SWEEPS && !error; number++) {
        sweep(grids, number, 1 + (SIDE - 2) * me / nodes, 1 + (SIDE - 2) * (me + 1) / nodes);
        error = weft_dsm_barrier();
    }
    return error;
}

/* A page is at home on the node that writes most of it. */
static uint32_t home_of(size_t offset, void *arg)
{
    (void)arg;
    return (uint32_t)(offset / sizeof(double[SIDE]) % SIDE * weft_nodes() / SIDE);
}

int main(void)
{
    static struct grids alone;
    struct grids *shared;
    int wrong = 0;

    if (weft_dsm_init(sizeof *shared, home_of, NULL, (void **)&shared) || sweep_own_rows(shared))
        errx(1, "%s", weft_last_error());

    if (weft_node() == 0) {
        for (int number = 0; number < SWEEPS; number++)
            sweep(&alone, number, 1, SIDE - 1);
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                wrong += shared->cells[SWEEPS % 2][i][j] != alone.cells[SWEEPS % 2][i][j];
        printf("%d sweeps on %u nodes: %d cells differ from one node's\n", SWEEPS, weft_nodes(),
               wrong);
    }
    return weft_dsm_finalize() != 0 || wrong != 0;
}
