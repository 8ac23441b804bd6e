/* Polygons in well-known text, as GIS and CAD programs export them. */
#ifndef CROWD_WKT_H
#define CROWD_WKT_H
#include "demos/crowd/geometry.h"
#include "demos/crowd/words.h"

enum { MOST_CORNERS = 10000 };
#define FARTHEST_COORDINATE 1e9

int wkt_follows(words *in);

/* Reads a POLYGON, MULTIPOLYGON or GEOMETRYCOLLECTION, over any number of lines. Heights, measures
 * and a leading SRID are passed over. The shape has yet to be settled. */
shape wkt_read(words *in);
#endif
