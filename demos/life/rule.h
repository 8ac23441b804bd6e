/* The names of Life-like rules, such as B3/S23 or 23/3:T64,48. */
#ifndef LIFE_RULE_H
#define LIFE_RULE_H
#include <stddef.h>
#include <stdint.h>

enum { LIFE_MOST_SIDE = 1 << 30, LIFE_RULE_NAME = 64 };

typedef struct {
    int birth, survival; /* bit n: with n live neighbours */
    int wraps;           /* the grid that a :T or :P suffix names; all 0 without one */
    int64_t width, height;
} life_rule;

/* Gives NULL, or why the text is no rule that we can run, to follow the rule's name. */
const char *life_rule_parse(life_rule *rule, const char *text, size_t size);

/* The usual spelling, with a suffix if the rule has a width. Returns `name`. */
char *life_rule_name(char name[LIFE_RULE_NAME], const life_rule *rule);

int life_rule_is_conway(const life_rule *rule);
#endif
