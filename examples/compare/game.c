/* Stands for the game. A real project has only what this compiles to. */

struct Enemy {
    int hp;
    float speed;
    int armour;
    struct Enemy *next;
};

extern int difficulty;
int roll(void);
void play_sound(int id);

void enemy_heal(struct Enemy *enemy)
{
    enemy->hp = 100;
}

int enemy_count(struct Enemy *enemy)
{
    int alive = 0;
    for (; enemy; enemy = enemy->next)
        if (enemy->hp > 0)
            alive++;
    return alive;
}

void enemy_hit(struct Enemy *enemy, int damage)
{
    if (difficulty >= 3 && roll() == 2)
        damage -= enemy->armour;
    enemy->hp -= damage;
    if (enemy->hp <= 0)
        play_sound(7);
}
