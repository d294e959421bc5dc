//! The random generators.

use shakedown_hooks::{Rand, Runtime};
use shakedown_machine::{Abi, Machine, Ptr, args};

use crate::asm::{DATA, ps2};
use crate::support::{failure, int, library};

const NEWLIB_FROM_1: [i32; 3] = [1_481_765_933, 1_085_377_743, 1_270_216_262];

fn draws<const N: usize>(machine: &mut Machine, name: &str) -> [i32; N] {
    [(); N].map(|()| int(machine, name, &[]))
}

#[test]
fn rand_is_newlibs_and_starts_again_at_a_reset() {
    let (mut machine, runtime, _) = library(Abi::Eabi64);
    assert_eq!(draws(&mut machine, "rand"), NEWLIB_FROM_1);
    assert_eq!(runtime.rand.state(&machine).unwrap(), 0xcbb5_f646_404a_560c);
    machine.reset();
    assert_eq!(draws(&mut machine, "rand"), NEWLIB_FROM_1);
    int(&mut machine, "srand", args![-1]);
    assert_eq!(runtime.rand.state(&machine).unwrap(), 0xffff_ffff);
}

#[test]
fn lrand48_and_random_give_glibcs_first_and_thousandth_numbers() {
    let (mut machine, ..) = library(Abi::O32);
    assert_eq!(draws(&mut machine, "lrand48"), [851_401_618]);
    assert_eq!(draws(&mut machine, "random"), [1_804_289_383]);
    for (sow, draw, seed, expected) in [
        ("srand48", "lrand48", 0_u32, [366_850_414, 83_733_187]),
        (
            "srand48",
            "lrand48",
            0xdead_beef,
            [768_226_383, 1_273_053_162],
        ),
        ("srandom", "random", 0, [1_804_289_383, 1_143_565_421]),
        ("srandom", "random", 42, [71_876_166, 896_784_309]),
        ("srandom", "random", 0xdead_beef, [352_217_057, 993_976_480]),
    ] {
        int(&mut machine, sow, args![seed]);
        let [first, .., last] = draws::<1000>(&mut machine, draw);
        assert_eq!([first, last], expected, "{sow}({seed})");
    }
}

#[test]
fn rand_uses_the_programs_own_state_when_it_has_one() {
    let mut machine = ps2(&format!("rand: break; _impure_ptr: {DATA}"));
    let state = Ptr::<u64>::new(DATA + 168);
    machine.write(state, 1).unwrap();
    let rand = Rand::find(&mut machine).unwrap();
    rand.hook(&mut machine, "rand").unwrap();
    assert_eq!(draws(&mut machine, "rand"), NEWLIB_FROM_1);
    assert_eq!(machine.read(state).unwrap(), 0xcbb5_f646_404a_560c);

    let error = Rand::of_program(&ps2("_impure_ptr: 0")).unwrap_err();
    assert!(error.to_string().starts_with("`_impure_ptr` is null"));
}

#[test]
fn a_forgotten_checkpoint_is_explained_even_when_the_memory_is_reused() {
    let mut machine = ps2("rand: break");
    Rand::new(&mut machine)
        .unwrap()
        .hook(&mut machine, "rand")
        .unwrap();
    machine.reset();
    assert!(failure(&mut machine, "rand", &[]).contains("call `checkpoint`"));
    Runtime::new(&mut machine).unwrap();
    assert!(failure(&mut machine, "rand", &[]).contains("call `checkpoint`"));
}
