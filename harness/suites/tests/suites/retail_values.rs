//! The stand-in's routines against values that Toyz/piney_apples recorded from the retail code.
//!
//! Floats are bit patterns throughout. The arithmetic between calls is that of the retail callers.

use std::array::from_fn;
use std::path::Path;

use bytemuck::Pod;
use serde_json::Value as Json;
use shakedown_float::{Arithmetic, Truncate};
use shakedown_machine::{Machine, Model, Program, Value, args};

type Vector = [u32; 4];
type Matrix = [Vector; 4];

const PI: u32 = std::f32::consts::PI.to_bits();

fn cases(group: &str) -> Vec<Json> {
    let folder = std::env::var_os("SHAKEDOWN_REFERENCE").expect("SHAKEDOWN_REFERENCE is set");
    let file = std::fs::read(Path::new(&folder).join("retail-values.json")).unwrap();
    let groups: Json = serde_json::from_slice(&file).unwrap();
    let cases = groups[group]["cases"].as_array().unwrap();
    assert!(!cases.is_empty(), "{group} has no cases");
    cases.clone()
}

fn bits(json: &Json) -> u32 {
    u32::from_str_radix(json.as_str().unwrap(), 16).unwrap()
}

fn angle(json: &Json) -> i16 {
    json.as_i64().unwrap().try_into().unwrap()
}

fn lanes<const N: usize>(json: &Json) -> [u32; N] {
    from_fn(|i| bits(&json[i]))
}

fn matrix(json: &Json) -> Matrix {
    from_fn(|i| lanes(&json[i]))
}

fn mul(s: u32, t: u32) -> u32 {
    Truncate::mul(s, t).bits
}

struct StandIn(Machine);

impl StandIn {
    fn new() -> Self {
        let program = Program::from_bytes("STANDIN.ELF", shakedown_fixtures::CAMERA).unwrap();
        Self(Machine::new(&program, Model::Truncate).unwrap())
    }

    /// A pointer to a copy of `value` in the guest.
    fn put<T: Pod>(&mut self, value: T) -> Value {
        let pointer = self.0.alloc().unwrap();
        self.0.write(pointer, value).unwrap();
        pointer.into()
    }

    /// Calls a routine that writes its result through its first argument.
    fn vu0<T: Pod>(&mut self, name: &str, inputs: &[Value]) -> T {
        let out = self.0.alloc().unwrap();
        self.0.call(name, &[args![out], inputs].concat()).unwrap();
        self.0.read(out).unwrap()
    }

    fn float(&mut self, name: &str, input: Value) -> u32 {
        self.0.call(name, &[input]).unwrap().float().to_bits()
    }

    fn deg2rad(&mut self, angle: i16) -> u32 {
        self.float("DEG2RAD__Fs", angle.into())
    }

    fn rad2deg(&mut self, radians: u32) -> i16 {
        let returned = self.0.call("RAD2DEG__Ff", &[Value::Float(radians)]);
        returned.unwrap().int().try_into().unwrap()
    }

    fn sin_cos(&mut self, angle: i16) -> [u32; 2] {
        let radians = Value::Float(self.deg2rad(angle));
        ["sinf", "cosf"].map(|name| self.float(name, radians))
    }
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn rotations_give_the_retail_camera_matrices() {
    let mut game = StandIn::new();
    for case in cases("camera_matrix") {
        let [x, y, z] = lanes(&case["degrees"])
            .map(|degrees| Truncate::div(mul(PI, degrees), 180f32.to_bits()).bits);
        let mut turned: Matrix = game.vu0("sceVu0UnitMatrix", &[]);
        for (axis, radians) in [('X', PI), ('X', x), ('Y', y), ('Z', z)] {
            let inputs = [game.put(turned), Value::Float(radians)];
            turned = game.vu0(&format!("sceVu0RotMatrix{axis}"), &inputs);
        }

        // The camera's matrix is the inverse: transposed, with the position turned and negated.
        let mut inverse: Matrix = from_fn(|i| from_fn(|j| turned[j][i]));
        let [x, y, z] = lanes(&case["pos"]);
        let position = game.put([x, y, z, 0]);
        for (row, shift) in turned.into_iter().zip(&mut inverse[3]).take(3) {
            let inputs = [game.put(row), position];
            let along = game.0.call("sceVu0InnerProduct", &inputs).unwrap();
            *shift = Truncate::sub(0, along.float().to_bits()).bits;
        }
        assert_eq!(inverse, matrix(&case["matrix"]), "{case}");
    }
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn sines_and_cosines_give_the_retail_camera_positions() {
    let mut game = StandIn::new();
    for case in cases("camera_placement") {
        let heading = game.deg2rad(angle(&case["heading"]));
        let behind = game.rad2deg(heading).wrapping_add(i16::MIN);
        let [sin_behind, cos_behind] = game.sin_cos(behind);
        let [sin_pitch, cos_pitch] = game.sin_cos(angle(&case["pitch"]));
        let distance = bits(&case["distance"]);
        let level = mul(distance, cos_pitch);
        let offset = [
            mul(level, sin_behind),
            mul(mul((-1f32).to_bits(), level), cos_behind),
            mul(distance, sin_pitch),
            0,
        ];
        let inputs = [game.put::<Vector>(lanes(&case["view"])), game.put(offset)];
        let position: Vector = game.vu0("sceVu0AddVector", &inputs);
        assert_eq!(position, lanes(&case["pos"]), "{case}");
    }
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn matrix_products_are_the_retail_ones() {
    let mut game = StandIn::new();
    for case in cases("mul_matrix") {
        let inputs = ["a", "b"].map(|name| game.put(matrix(&case[name])));
        let product: Matrix = game.vu0("sceVu0MulMatrix", &inputs);
        assert_eq!(product, matrix(&case["out"]), "{case}");
    }
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn angle_conversions_are_the_retail_ones() {
    let mut game = StandIn::new();
    for case in cases("deg2rad") {
        assert_eq!(game.deg2rad(angle(&case["in"])), bits(&case["out"]));
    }
    for case in cases("rad2deg") {
        assert_eq!(game.rad2deg(bits(&case["in"])), angle(&case["out"]));
    }
}
