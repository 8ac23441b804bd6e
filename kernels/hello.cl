/* Conway's Life. Each cell reads the old generation and writes only itself. */
ABM_BEGIN
#define CELL(F) F(abm_u8, alive)
ABM_TYPE(cell, CELL)

ABM_PLACE_RULE(live, cell) {
    abm_u8 block = 0; /* live cells among these nine */
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) block += cell_at(here, dx, dy).alive;
    me->alive = (block == 3) | ((block == 4) & me->alive);
}
ABM_END
