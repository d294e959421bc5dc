/* The tutorial's "game": one function to port, and one that has to be hooked. */

struct Enemy {
    int hp;
    float speed;
} enemy = {100, 0.0f};

/* Touches the hardware, which is not emulated. */
void play_sound(int id)
{
    *(volatile int *)0x1000f200 = id;
}

void enemy_hit(int damage, float push)
{
    enemy.speed = enemy.speed * 0.75f + push;
    enemy.hp -= damage;
    if (enemy.hp <= 0) {
        enemy.hp = 100;
        play_sound(7);
    }
}
