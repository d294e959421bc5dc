//! Objects and archives. The tests of `shakedown call` run what is linked here.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shakedown_program::object::{self, Content, Linked, Plan};
use shakedown_program::{Abi, Program, Result};

use crate::assert_fails;

const EABI: &[u8] = include_bytes!("../objects/eabi.a");
const N32: &[u8] = include_bytes!("../objects/n32.a");
const LITTLE: &[u8] = include_bytes!("../objects/little.o");
const BIG: &[u8] = include_bytes!("../objects/big.o");

fn link(bytes: Vec<u8>) -> Result<Linked> {
    let objects: Vec<_> = object::read("parts", bytes)?
        .into_iter()
        .flatten()
        .collect();
    let names = object::needs(&objects)
        .into_keys()
        .zip((0x20_0000..).step_by(16))
        .collect();
    object::near_size(&objects)?;
    object::link(
        &objects,
        &Plan {
            base: 0x12_7f00,
            gp: 0x10_8000,
            near: 0x10_0000,
            names,
        },
    )
}

#[test]
fn an_archive_is_a_program_whose_undefined_functions_are_imports() {
    for (bytes, abi) in [(EABI, Abi::Eabi64), (N32, Abi::N32)] {
        let program = Program::from_bytes("parts.a", bytes).unwrap();
        assert_eq!(program.abi(), abi);
        let imports: Vec<_> = program.imports().iter().map(|it| &it.name).collect();
        assert_eq!(imports, ["missing"]);
        // The common `shared` of one member yields to the other's, which has a value.
        assert_eq!(
            crate::word(&program, program.address("shared").unwrap()),
            10
        );
    }
}

#[test]
fn both_byte_orders_link_to_the_same_words() {
    let (little, big) = (link(LITTLE.into()).unwrap(), link(BIG.into()).unwrap());
    assert!(little.references.len() > 15 && little.failures.is_empty());
    let targets =
        |linked: &Linked| Vec::from_iter(linked.references.iter().map(|it| (it.place, it.target)));
    assert_eq!(targets(&little), targets(&big));
    let code = |linked: &Linked, read: fn([u8; 4]) -> u32| {
        let wanted = linked
            .sections
            .iter()
            .filter(|it| it.content == Content::Code || it.name == ".got");
        Vec::from_iter(
            wanted
                .flat_map(|it| it.bytes.as_chunks().0)
                .map(|word| read(*word)),
        )
    };
    assert_eq!(
        code(&little, u32::from_le_bytes),
        code(&big, u32::from_be_bytes)
    );
}

#[test]
fn a_damaged_member_is_named_and_the_others_are_read() {
    let mut bytes = EABI.to_vec();
    let first = bytes.windows(4).position(|it| it == b"\x7fELF").unwrap();
    bytes[first + 34] = 0x7f;
    let members = object::read("parts.a", bytes.clone()).unwrap();
    let [damaged, sound] = <[_; 2]>::try_from(members).unwrap();
    assert_fails(
        damaged,
        &["parts.a(eabi-parts.o)", "short of the section table"],
    );
    assert_eq!(sound.unwrap().name, "parts.a(eabi-twice.o)");
    assert_fails(
        Program::from_bytes("parts.a", bytes),
        &["parts.a: member eabi-parts.o"],
    );
    assert_fails(
        Program::from_bytes("thin.a", &b"!<thin>\n"[..]),
        &["thin archive"],
    );
}

#[test]
fn random_damage_gives_an_error_or_a_result() {
    let mut random = ChaCha8Rng::seed_from_u64(13);
    let mut refused = 0;
    for round in 0..8000 {
        let mut bytes = [EABI, N32, LITTLE, BIG][round % 4].to_vec();
        for _ in 0..random.random_range(1..6) {
            let at = random.random_range(0..bytes.len() - 4);
            match random.random_range(0..3) {
                0 => bytes[at] = random.random(),
                1 => bytes[at] ^= 1 << random.random_range(0..8),
                _ => bytes[at & !3..][..4].fill(0xff),
            }
        }
        if round % 9 == 0 {
            bytes.truncate(random.random_range(0..bytes.len()));
        }
        _ = Program::from_bytes("damaged", bytes.clone());
        refused += usize::from(link(bytes).is_err());
    }
    assert!((400..7000).contains(&refused), "{refused}");
}
