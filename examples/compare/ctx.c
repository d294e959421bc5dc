struct Enemy {
    int hp;
    float speed;
    int armour;
    struct Enemy *next;
};

extern int difficulty;
int roll(void);
void play_sound(int id);
void enemy_heal(struct Enemy *enemy);
int enemy_count(struct Enemy *enemy);
void enemy_hit(struct Enemy *enemy, int damage);
