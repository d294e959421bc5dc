use shakedown_diff::float::{Console, Float};
use shakedown_diff::prelude::*;

guest_struct! {
    struct Enemy {
        hp: i32,
        speed: f32,
    }
}

/// The port.
fn hit(enemy: &mut Enemy, damage: i32, push: f32) {
    let ps2 = Float::<Console>::new;
    enemy.speed = (ps2(enemy.speed) * ps2(0.75) + ps2(push)).to_f32();
    enemy.hp -= damage;
    if enemy.hp <= 0 {
        enemy.hp = 100;
    }
}

#[test]
fn enemy_hit() {
    let start = Enemy {
        hp: 100,
        speed: 0.0,
    };
    SuiteBuilder::new("enemy", "guest/game.elf")
        .stub("play_sound", 0)
        .draw(|rng| (rng.random_range(0..60), rng.random_range(-8.0..8.0_f32)))
        .original(|_, m, &(damage, push), out| {
            m.call("enemy_hit", args![damage, push])?;
            out.add("enemy", m.get::<Enemy>("enemy")?);
            Ok(())
        })
        .port(start, |enemy, &(damage, push), out| {
            hit(enemy, damage, push);
            out.add("enemy", *enemy);
        })
        .test();
}
