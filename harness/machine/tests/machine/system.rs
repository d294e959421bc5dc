//! COP0, caches, and the hardware that is not there.

use crate::rig::Rig;

#[test]
fn hints_do_nothing_even_at_a_wild_address() {
    Rig::ps2().check("sync; sync.p; cache 0x18, 1(a0); pref 0, 1(a0) | a0=dead0000 |");
}

#[test]
fn interrupts_can_be_turned_off_and_on() {
    let enabled = "mfc0 v0, 12; srl v0, v0, 16; andi v0, v0, 1";
    Rig::ps2().check(&format!(
        "{enabled}         | | v0=1
         di; {enabled}     | | v0=0
         di; ei; {enabled} | | v0=1
         mtc0 a0, 14; mfc0 v0, 14 | a0=80001234 | v0=ffffffff_80001234"
    ));
}

#[test]
fn what_depends_on_time_or_on_the_kernel_is_a_fault() {
    Rig::ps2().check(
        "mfc0 v0, 9             | | ! a read of the cycle counter, which is not emulated
         mtc0 a0, 9; mfc0 v0, 9 | | ! a read of the cycle counter, which is not emulated
         mfc0 v0, 14            | | ! a read of the kernel's COP0 state, which is not emulated
         0x4002c801             | | ! a read of a performance counter, which is not emulated",
    );
}

#[test]
fn a_vu1_that_was_started_is_never_seen_to_end() {
    let started = "ctc2 zero, vi31";
    Rig::ps2().check(&format!(
        "cfc2 v0, vi29            | | v0=0
         {started}; cfc2 v0, vi29 | | ! a wait for a microprogram on VU1, which is not emulated
         {started}; .wait: bc2t .wait; nop | | ! step limit of 5000 exceeded"
    ));
}

#[test]
fn a_plain_branch_on_the_fpu_in_a_delay_slot_is_a_fault() {
    Rig::ps2().check(
        "bc1f .a; bc1f .a; .a: nop | | ! a branch on a coprocessor in a delay slot, which is not emulated",
    );
}

#[test]
fn what_is_not_emulated_stops_by_name() {
    let mut rig = Rig::ps2();
    for name in ["tlbr", "tlbwi", "tlbwr", "tlbp", "eret"] {
        rig.check(&format!(
            "{name} | | ! a kernel's TLB or exception instruction, which is not emulated"
        ));
    }
    rig.check(
        "vcallms         |             | ! start of a VU microprogram, which is not emulated
         vcallmsr        |             | ! start of a VU microprogram, which is not emulated
         .wait: bc0f .wait; nop |      | ! a wait for the DMA controller, which is not emulated
         lw v0, 0(a0)    | a0=1000a000 | ! read of hardware register 0x1000a000, which is not emulated
         sd v0, 0(a0)    | a0=12001000 | ! write to hardware register 0x12001000, which is not emulated
         sq v0, 0(a0)    | a0=1100c000 | ! write to hardware register 0x1100c000, which is not emulated
         lwc1 f0, 0(a0)  | a0=b000f000 | ! read of hardware register 0xb000f000, which is not emulated
         syscall         | v1=-43      | ! system call -67, which nothing serves
         break           |             | ! break",
    );
}

#[test]
fn words_of_other_mips_cpus_are_unknown() {
    let mut rig = Rig::ps2();
    for (word, _what) in [
        (0x0085_001c_u32, "dmult"),
        (0x0085_001e, "ddiv"),
        (0x0025_1102, "ror"),
        (0x0080_1001, "movf"),
        (0x7085_1002, "mul"),
        (0xc382_0000, "ll"),
        (0xe382_0000, "sc"),
        (0xd782_0000, "ldc1"),
        (0x4422_0800, "dmfc1"),
        (0x4622_0800, "add.d"),
        (0x4600_080d, "trunc.w.s"),
        (0x4602_083c, "c.lt.s"),
        (0x4c22_1820, "madd.s"),
        (0x4200_0020, "wait"),
    ] {
        rig.check(&format!("{word:#x} | | ! unknown instruction"));
    }
}
