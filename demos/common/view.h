/* The live view: a canvas in the terminal, two pixels a character, above one line of status. */
#ifndef VIEW_H
#define VIEW_H
#include "demos/common/canvas.h"

typedef struct view view;

view *view_open(void); /* takes over the screen; NULL without memory */

/* A cleared canvas for a picture of this size, fitted to the window; NULL without memory. */
canvas *view_canvas(view *v, int width, int height);
int view_is_stale(view *v); /* whether the window has changed since view_canvas */
void view_present(view *v, const char *status); /* sends what differs from the screen */

/* Gives the screen back, prints the last picture where it stays, and frees the view. */
void view_close(view *v);
#endif
