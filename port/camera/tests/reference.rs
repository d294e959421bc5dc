//! Values that Toyz/piney_apples recorded from the retail code, which follow `Truncate`.

use std::array;
use std::f32::consts::PI;
use std::path::Path;

use serde_json::Value;
use shakedown_camera::maths::{Axis, Matrix, Vector, cos, sin, to_angle, to_radians};
use shakedown_float::Truncate;

type Float = shakedown_float::Float<Truncate>;

fn cases(group: &str, count: usize) -> Vec<Value> {
    let folder = std::env::var("SHAKEDOWN_REFERENCE").unwrap();
    let text = std::fs::read_to_string(Path::new(&folder).join("retail-values.json")).unwrap();
    let values: Value = serde_json::from_str(&text).unwrap();
    let cases = values[group]["cases"].as_array().unwrap();
    assert_eq!(cases.len(), count);
    cases.clone()
}

fn float(value: &Value) -> Float {
    Float::from_bits(u32::from_str_radix(value.as_str().unwrap(), 16).unwrap())
}

fn angle(value: &Value) -> i16 {
    value.as_i64().unwrap().try_into().unwrap()
}

fn vector(value: &Value) -> Vector<Truncate> {
    array::from_fn(|lane| float(&value[lane])).into()
}

fn matrix(value: &Value) -> Matrix<Truncate> {
    Matrix(array::from_fn(|row| vector(&value[row])))
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn rotations_give_the_recorded_camera_matrices() {
    let pi = Float::new(PI);
    for case in cases("camera_matrix", 24) {
        let mut turned = Matrix::rotation(Axis::X, pi);
        for (index, axis) in [Axis::X, Axis::Y, Axis::Z].into_iter().enumerate() {
            let radians = pi * float(&case["degrees"][index]) / Float::new(180.0);
            turned = Matrix::rotation(axis, radians) * turned;
        }
        let [x, y, z] = array::from_fn(|lane| float(&case["pos"][lane]));
        let shift = |row: Vector<Truncate>| Float::ZERO - row.dot([x, y, z, Float::ONE].into());
        let [a, b, c, _] = turned.0;
        let inverse = [
            [a.x, b.x, c.x, Float::ZERO],
            [a.y, b.y, c.y, Float::ZERO],
            [a.z, b.z, c.z, Float::ZERO],
            [shift(a), shift(b), shift(c), Float::ONE],
        ];
        assert_eq!(
            Matrix(inverse.map(Vector::from)).to_bits(),
            matrix(&case["matrix"]).to_bits(),
            "{case}"
        );
    }
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn sines_give_the_recorded_camera_placements() {
    for case in cases("camera_placement", 4) {
        let (pitch, distance) = (angle(&case["pitch"]), float(&case["distance"]));
        let back = to_angle::<Truncate>(to_radians(angle(&case["heading"]))).wrapping_add(i16::MIN);
        let level = distance * cos(pitch);
        let arm = [
            level * sin(back),
            Float::new(-1.0) * level * cos(back),
            distance * sin(pitch),
            Float::ZERO,
        ];
        let placed = vector(&case["view"]) + arm.into();
        assert_eq!(placed.to_bits(), vector(&case["pos"]).to_bits(), "{case}");
    }
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn matrices_multiply_as_recorded() {
    for case in cases("mul_matrix", 1) {
        let product = matrix(&case["a"]) * matrix(&case["b"]);
        assert_eq!(product.to_bits(), matrix(&case["out"]).to_bits());
    }
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn angles_convert_as_recorded() {
    for case in cases("deg2rad", 2) {
        let radians: Float = to_radians(angle(&case["in"]));
        assert_eq!(radians.to_bits(), float(&case["out"]).to_bits());
    }
    for case in cases("rad2deg", 2) {
        assert_eq!(to_angle(float(&case["in"])), angle(&case["out"]));
    }
}
