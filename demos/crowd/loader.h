/* Memory and refusals while a scene is loaded. A refusal jumps straight back to whoever set
 * `escape`, and loader_free then frees everything at once, so no step has to tidy up. */
#ifndef CROWD_LOADER_H
#define CROWD_LOADER_H
#include "demos/common/file.h"
#include <setjmp.h>

typedef struct {
    jmp_buf escape;
    const char *file; /* which a refusal names */
    char message[1024];
    union loader_block *newest;
} loader;

/* Leaves "FILE:LINE: cause" in the message. Line 0 stands for the whole file. */
DEMO_NORETURN void loader_refuse(loader *l, int line, const char *format, ...) DEMO_PRINTF(3);

void *loader_alloc(loader *l, size_t count, size_t size); /* zeroed, and never NULL */
void loader_release(loader *l, void *memory);             /* frees early; NULL is harmless */
void loader_free(loader *l);
#define NEW(l, T, count) ((T *)loader_alloc(l, (size_t)(count), sizeof(T)))

/* An array that grows. It starts as zeros. PUSH may move it, and gives the new index. */
#define LIST(T) \
    struct { \
        T *at; \
        int count, room; \
    }
#define PUSH(l, list, ...) \
    ((list).at = loader_grow(l, (list).at, (list).count, &(list).room, sizeof *(list).at), \
     (list).at[(list).count] = (__VA_ARGS__), (list).count++)
void *loader_grow(loader *l, void *items, int count, int *room, size_t size);

typedef LIST(int) int_list;
#endif
