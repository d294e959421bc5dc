/* The decompilation. One function matches, one only behaves alike, and one has a mistake. */

#include "../ctx.c"

void enemy_heal(struct Enemy *enemy)
{
    enemy->hp = 100;
}

int enemy_count(struct Enemy *enemy)
{
    int alive = 0;
    while (enemy != 0) {
        alive += enemy->hp >= 1;
        enemy = enemy->next;
    }
    return alive;
}

void enemy_hit(struct Enemy *enemy, int damage)
{
    if (difficulty > 3 && roll() == 2)
        damage -= enemy->armour;
    enemy->hp -= damage;
    if (enemy->hp <= 0)
        play_sound(7);
}
