/* Everything that a rule may call, with its contract. The other files hold the workings.
 *
 * ABM_TYPE(T, ...) adds three functions for each type:
 *
 *     T T_at(abm_view grid, int dx, int dy);            the place at an offset from mine
 *     T T_at3(abm_view grid, int dx, int dy, int dz);
 *     T T_get(abm_view table, abm_u64 key);             the member with that key
 *
 * Both give zeros where there is nothing: beyond a fixed edge, or for a key that the table lacks.
 * A place rule may look no farther than its grid's reach.
 *
 * These are macros. Each request needs its clause, and abm_manage_all settles it:
 *
 *     abm_die(here);                 ABM_DIES
 *     abm_jump(here);                ABM_JUMPS: asks for a random empty place
 *     abm_spawn(here, children);     ABM_SPAWNS
 *     abm_parent_id(here)            ABM_PARENT: the id of the newborn's parent
 *     abm_claim_share(shares, key, amount, priority);
 *                                    ABM_SHARES. My last claim before managing counts
 *     abm_link(links, id);           ABM_RELINKS: asks for a link from me to that agent
 *     abm_unlink(links, id);         ABM_RELINKS: asks to cut my oldest link to it
 *     abm_relink(links, old, id);    ABM_RELINKS: asks to move that link's far end, or do nothing
 *     abm_add(adds, key, amount);    ABM_ADDS: adds to that member's field when the rule ends
 *     abm_put(T, puts, key, value);  ABM_PUTS: in turns, gives that member a new value, a struct T
 *     ABM_EACH(T, name, list) ...    runs once for each member of a list
 *
 * The amounts for one member are summed exactly, so their order does not matter:
 *
 *     field     amounts are cut to     an amount is below    the total
 *     integer   whole numbers                                wraps, as unsigned numbers do
 *     float     multiples of 2^-32     2^31                  is rounded once, then added
 *     double    multiples of 2^-144    2^80                  is rounded once, then added
 *
 * A larger amount, or a NaN, is left out, and the call fails with ABM_RULE_FAULT. So that a step
 * need not wait, one OpenCL device says so later: in the next abm_finish, abm_read, abm_reduce,
 * abm_hash or abm_save. Only abm_finish then fails; the others set abm_error, and do their work. */

typedef struct abm_view abm_view; /* `here`, or a clause's name: a table as I see it */
typedef struct abm_list abm_list; /* some members of a table, for ABM_EACH */

#define ABM_NOBODY (~(abm_u64)0) /* the key of no agent, row or place */
#define ABM_PI 3.14159265f

/* -- Who I am -- */

/* My key: an agent's id, a row's number or a place's row-major index. */
ABM__FN abm_u64 abm_id(abm_view here);

/* My position in what abm_read gives. For an agent it changes as others die. */
ABM__FN abm_i64 abm_index(abm_view here);

/* How many times this rule has run on this table before. */
ABM__FN abm_u64 abm_step(abm_view here);

/* A place's coordinates. In a grid of bits, abm_bit_x gives x for one of my 64 places, and those
 * at or past the width are padding, which may hold anything. */
ABM__FN int abm_x(abm_view here);
ABM__FN int abm_y(abm_view here);
ABM__FN int abm_z(abm_view here);
ABM__FN int abm_bit_x(abm_view here, int bit);

/* What the last abm_manage_all made of an agent's requests. */
ABM__FN int abm_moved(abm_view here);
ABM__FN int abm_won(abm_view here);
ABM__FN int abm_children(abm_view here);

/* -- Tables and grids -- */

/* The places, agents or rows in the view's table. */
ABM__FN abm_i64 abm_total(abm_view view);

/* Whether the table has the key. For one that it lacks, T_get gives zeros, and abm_add and
 * abm_claim do nothing; checked mode reports that, unless the key is ABM_NOBODY. */
ABM__FN int abm_has(abm_view view, abm_u64 key);

/* The places along axis 0, 1 or 2 of a grid, or of the grid that agents are on. */
ABM__FN int abm_size(abm_view view, int axis);

/* The key of the place at an offset from mine, or ABM_NOBODY beyond a fixed edge. */
ABM__FN abm_u64 abm_place(abm_view grid, int dx, int dy);
ABM__FN abm_u64 abm_place3(abm_view grid, int dx, int dy, int dz);

/* Asks for the amount that `key` holds; see ABM_CLAIMS. My last claim before managing counts. */
ABM__FN void abm_claim(abm_view claims, abm_u64 key);

/* In turns, makes an agent die at once. Needs ABM_PUTS. With my own id it is abm_die. */
ABM__FN void abm_kill(abm_view puts, abm_u64 id);

/* Gives `index`. Checked mode reports it, and gives 0, unless it is from 0 to below `bound`. */
ABM__FN abm_i64 abm_within(abm_view here, abm_i64 index, abm_i64 bound);

/* -- Lists -- */

/* Every member of a clause's table, myself included, in the order of abm_read. */
ABM__FN abm_list abm_all(abm_view view);

/* Those whose field has this value, myself included. Needs ABM_GROUP. */
ABM__FN abm_list abm_group(abm_view group, abm_u64 value);

/* The agents on the place at an offset from mine, myself included. Needs ABM_NEAR. */
ABM__FN abm_list abm_on(abm_view agents, int dx, int dy);
ABM__FN abm_list abm_on3(abm_view agents, int dx, int dy, int dz);

/* The other agents within the call's radius, or the nearest of them. Needs ABM_NEAR. */
ABM__FN abm_list abm_near(abm_view agents);

/* The places in the grid's neighbourhood of mine: none twice, never mine, none beyond an edge that
 * does not wrap. `grid` is `here` in a place rule, or comes from ABM_GRID. */
ABM__FN abm_list abm_neighbours(abm_view grid);

/* The agents at the far ends of my links, in id order, once for each link. Needs ABM_LINKS. Within
 * ABM_EACH(T, other, ...), abm_link_key(other_at) is the link's own key, if its type has fields
 * besides `from` and `to`. */
ABM__FN abm_list abm_linked(abm_view links);

/* How many members a list has. Only abm_near and abm_neighbours take time to count. */
ABM__FN int abm_length(abm_list list);

/* The key of a random member, or ABM_NOBODY if there is none. */
ABM__FN abm_u64 abm_pick(abm_list list, int draw);

/* -- Draws. Each draw in a rule needs a number of its own -- */

/* 64 random bits. */
ABM__FN abm_u64 abm_random(abm_view here, int draw);

/* From 0 to below 1, in steps of 2^-24. */
ABM__FN float abm_uniform(abm_view here, int draw);

/* 1 with the chance p, to within 2^-64, and else 0. Use it where p may be below about 1e-5. */
ABM__FN int abm_chance(abm_view here, int draw, float p);

/* From 0 to n - 1, each with a chance within 2^-64 of 1/n. Gives 0 if n is below 1. */
ABM__FN int abm_below(abm_view here, int draw, int n);

/* Mean 0 and deviation 1. */
ABM__FN float abm_normal(abm_view here, int draw);

/* Mean 1. */
ABM__FN float abm_exponential(abm_view here, int draw);

/* Successes in n trials of chance p. Its time grows as log n. */
ABM__FN int abm_binomial(abm_view here, int draw, int n, float p);

/* A count with the given mean, up to 1e9. Its time grows as the logarithm of the mean. */
ABM__FN int abm_poisson(abm_view here, int draw, float mean);

/* -- Floats. A double that is passed to these is first rounded to a float -- */

/* Exact. Where neither is less, as for NaNs and signed zeros, these give their first argument. */
ABM__FN float abm_min(float a, float b);
ABM__FN float abm_max(float a, float b);
ABM__FN float abm_clamp(float x, float low, float high);

/* Exact. */
ABM__FN float abm_abs(float x);
ABM__FN float abm_floor(float x);

/* Correctly rounded. */
ABM__FN float abm_sqrt(float x);

/* Within 1.2e-7 of the true value for |x| <= 8192. Within 1e-7 |x| up to 6e6, and noise beyond. */
ABM__FN float abm_sin(float x);
ABM__FN float abm_cos(float x);

/* Within 4 ulp, with the special cases of C's atan2. */
ABM__FN float abm_atan2(float y, float x);

/* Within 2 ulp. */
ABM__FN float abm_exp(float x);
ABM__FN float abm_log(float x);

/* Within 3 + |y| ulp, with the special cases of C's pow. */
ABM__FN float abm_pow(float x, float y);

/* -- Doubles, on devices that have them. What is not said is as for floats -- */
#if ABM__DOUBLES
#define ABM_DPI 3.141592653589793

/* A draw from 0 to below 1, in steps of 2^-53. */
ABM__FN double abm_duniform(abm_view here, int draw);

/* Exact, or correctly rounded. */
ABM__FN double abm_dmin(double a, double b);
ABM__FN double abm_dmax(double a, double b);
ABM__FN double abm_dclamp(double x, double low, double high);
ABM__FN double abm_dabs(double x);
ABM__FN double abm_dfloor(double x);
ABM__FN double abm_dsqrt(double x);

/* Within 2.3e-16 of the true value for |x| <= 1e9. Beyond that, only from -1 to 1. */
ABM__FN double abm_dsin(double x);
ABM__FN double abm_dcos(double x);

/* Within 4 ulp. */
ABM__FN double abm_datan2(double y, double x);

/* Within 2 ulp. */
ABM__FN double abm_dexp(double x);
ABM__FN double abm_dlog(double x);

/* Within 3 ulp, whatever y is. */
ABM__FN double abm_dpow(double x, double y);
#endif

/* -- Integers -- */

ABM__FN int abm_imin(int a, int b);
ABM__FN int abm_imax(int a, int b);
ABM__FN int abm_iabs(int x);

/* The number of set bits. */
ABM__FN int abm_popcount(abm_u64 x);
