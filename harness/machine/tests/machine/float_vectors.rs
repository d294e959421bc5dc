//! Float results recorded on consoles, through the instructions themselves.

use std::path::Path;

use crate::rig::Rig;

/// Code for an operation on f1 and f2, and where its result is.
fn on_the_fpu(operation: &str) -> (String, &'static str) {
    match operation {
        "sqrt" => ("sqrt.s f3, f2".into(), "f3"),
        "abs" | "neg" | "mov" => (format!("{operation}.s f3, f1"), "f3"),
        "cvt.w.s" | "cvt.s.w" => (format!("{operation} f3, f1"), "f3"),
        _ if operation.starts_with("c.") => {
            let flag = "cfc1 v0, 31; srl v0, v0, 23; andi v0, v0, 1";
            (format!("{operation}.s f1, f2; {flag}"), "v0")
        }
        _ if operation.ends_with('a') => (format!("{operation}.s f1, f2"), "acc"),
        _ => (format!("{operation}.s f3, f1, f2"), "f3"),
    }
}

/// The same on vf1 and vf2, if VU0 has the operation.
fn on_vu0(operation: &str) -> Option<(String, &'static str)> {
    Some(match operation {
        "neg" => return None,
        _ if operation.starts_with("c.") => return None,
        "sqrt" => ("vsqrt Q, vf2x".into(), "q"),
        "div" | "rsqrt" => (format!("v{operation} Q, vf1x, vf2x"), "q"),
        "abs" => ("vabs.xyzw vf3, vf1".into(), "vf3"),
        "mov" => ("vmove.xyzw vf3, vf1".into(), "vf3"),
        "cvt.w.s" => ("vftoi0.xyzw vf3, vf1".into(), "vf3"),
        "cvt.s.w" => ("vitof0.xyzw vf3, vf1".into(), "vf3"),
        "min" => ("vmini.xyzw vf3, vf1, vf2".into(), "vf3"),
        _ if operation.ends_with('a') => (format!("v{operation}.xyzw ACC, vf1, vf2"), "vuacc"),
        _ => (format!("v{operation}.xyzw vf3, vf1, vf2"), "vf3"),
    })
}

/// The units compute alike, so each row is tried on both, whichever it was recorded on.
#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn both_units_give_every_recorded_result() {
    let folder = std::env::var("SHAKEDOWN_REFERENCE").unwrap();
    let table = std::fs::read_to_string(Path::new(&folder).join("ee-float-vectors.tsv")).unwrap();
    let (mut rig, mut on_fpu, mut on_vector) = (Rig::ps2(), 0, 0);
    for row in table.lines().filter(|row| !row.starts_with('#')).skip(1) {
        let cells: Vec<_> = row.split('\t').collect();
        let operation = cells[0].trim_start_matches('v').replace("mini", "min");
        let [s, t, acc] = [1, 2, 3].map(|column| cells[column].replace('-', "0"));
        let recorded = u32::from_str_radix(cells[4], 16).unwrap();

        let (code, place) = on_the_fpu(&operation);
        let result = rig.evaluate(&code, &format!("f1={s} f2={t} acc={acc}"), place);
        assert_eq!(result as u32, recorded, "{row}");
        on_fpu += 1;

        if let Some((code, place)) = on_vu0(&operation) {
            let [s, t, acc] = [s, t, acc].map(|lane| format!("[{lane},{lane},{lane},{lane}]"));
            let result = rig.evaluate(&code, &format!("vf1={s} vf2={t} vuacc={acc}"), place);
            let lanes = if place == "q" { 1 } else { 4 };
            let result: [u32; 4] = bytemuck::cast(result);
            assert_eq!(result[..lanes], [recorded; 4][..lanes], "{row}");
            on_vector += 1;
        }
    }
    assert_eq!((on_fpu, on_vector), (1300, 1121));
}
