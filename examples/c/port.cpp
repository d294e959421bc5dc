// A port of the tutorial's game, in the console's floats.
#include "ps2float.hpp"

extern "C" {

struct Enemy {
    int hp;
    ps2::Float speed;
} enemy = {100, 0.0f};

void enemy_hit(int damage, ps2::Float push) {
    enemy.speed = enemy.speed * 0.75f + push;
    enemy.hp = enemy.hp > damage ? enemy.hp - damage : 100;
}

}
