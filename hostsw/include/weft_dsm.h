/* A region of memory that all nodes load and store, kept coherent a page at a time. See
 * docs/dsm.md.
 *
 * A store becomes visible to a node that synchronizes after it, by a barrier or by any chain of
 * locks. A call returns 0 or a negative errno, and weft_last_error() then says why. Any thread may
 * touch the region; one thread at a time makes these calls. */
#ifndef WEFT_DSM_H
#define WEFT_DSM_H

#include "weft.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_DSM_MAX_BYTES ((size_t)32 << 30)
enum { WEFT_DSM_LOCKS = 1024 };

/* The node that keeps the master copy of the page at this offset. It must give the same answers on
 * every node. */
typedef uint32_t weft_dsm_home(size_t offset, void *arg);

/* Job-wide. Makes the process's one region: zeroed, and at the same address on every node. With
 * NULL for `home`, each node is home to an equal run of pages. */
int weft_dsm_init(size_t bytes, weft_dsm_home *home, void *arg, void **region);
/* Job-wide. */
int weft_dsm_finalize(void);

int weft_dsm_lock(uint32_t lock);
int weft_dsm_unlock(uint32_t lock);
/* Every node calls it. */
int weft_dsm_barrier(void);

/* Brings these bytes in, so that a system call can use them until the next lock, unlock or barrier.
 */
int weft_dsm_touch(const void *address, size_t bytes, enum weft_access access);

/* Since weft_dsm_init, on this node. */
struct weft_dsm_counts {
    uint64_t fetches;       /* pages brought up to date from their master copies */
    uint64_t diffs;         /* pages whose changes went to their home */
    uint64_t invalidations; /* copies dropped because another node changed the page */
};
struct weft_dsm_counts weft_dsm_counts(void);

#ifdef __cplusplus
}
#endif

#endif
