//! No file, however damaged, stops the comparison or gets past it as a failure of ours.

use std::fs;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use shakedown_compare::{Compare, Verdict};

use crate::{Bench, guest};

#[test]
fn random_damage_gives_an_error_or_verdicts() {
    let (bench, mut random) = (Bench::new(), Xoshiro256PlusPlus::seed_from_u64(13));
    let rounds = std::env::var("DAMAGE_ROUNDS").map_or(60, |it| it.parse().unwrap());
    let mut diverged = 0;
    for round in 0..rounds {
        let name = ["original.o", "typed.o", "pic.o", "game.elf", "plain.o"][round % 5];
        let mut bytes = fs::read(guest(name)).unwrap();
        // The code comes first in each file, and the tables last.
        let part = if round % 3 == 0 {
            0..bytes.len() - 4
        } else {
            64..3000
        };
        for _ in 0..random.random_range(1..40) {
            let at = random.random_range(part.clone());
            match random.random_range(0..3) {
                0 => bytes[at] = random.random(),
                1 => bytes[at] ^= 1 << random.random_range(0..8),
                _ => bytes[at & !3..][..4].copy_from_slice(&random.random::<[u8; 4]>()),
            }
        }
        let (sound, damaged) = (guest(name), bench.write("damaged", bytes));
        let compare = if round % 2 == 0 {
            bench.files(sound, damaged)
        } else {
            bench.files(damaged, sound)
        };
        if let Ok(report) = (Compare {
            search: 5,
            uses_cache: false,
            has_listings: true,
            ..compare
        })
        .run()
        {
            assert!(
                !report.to_string().contains("Shakedown failed"),
                "round {round}: {report}"
            );
            diverged += report.count(Verdict::Diverged);
        }
    }
    assert!(diverged > rounds, "{diverged}");
}
