//! The shake in its surroundings: the player, the map, and whatever raises a shake.

use shakedown_float::{Arithmetic, Float};

use crate::camera::Camera;
use crate::map::Map;
use crate::maths::{Vector, atan2f, to_angle};
use crate::rand::Rand;
use crate::shake::{Request, Shake};

/// A marker that an enemy's animation has passed (`ccAnmNote`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    /// What should happen.
    pub event: u32,
    /// For [`Note::SHAKE`], the power. Above 2 nothing happens.
    pub parameter: u32,
}

impl Note {
    /// The event that shakes the camera.
    pub const SHAKE: u32 = 0x8002;
}

/// Everything that decides what the camera shows.
///
/// A frame is [`Shake::absorb`], [`camera_set`](Self::camera_set), the frame's notes and effects,
/// and [`end_frame`](Self::end_frame). So a shake first shows in the frame after it was raised.
#[derive(Clone, Debug)]
pub struct FieldWorld<A> {
    /// The shake's own state.
    pub shake: Shake<A>,
    /// The active camera, unshaken.
    pub camera: Camera<A>,
    /// `camID`. Only [`MAIN_CAMERA`](Self::MAIN_CAMERA) shakes.
    pub camera_id: i16,
    /// The player's position, if there is a player.
    pub player: Option<Vector<A>>,
    /// The bounds at which the world wraps.
    pub map: Map<A>,
    /// The effects' shakes that wait for the end of the frame, oldest first.
    pub pending: Vec<Request>,
}

impl<A: Arithmetic> FieldWorld<A> {
    /// The camera that follows the player.
    pub const MAIN_CAMERA: i16 = 1;
    /// How far to either side of the line of sight a shake is felt: 67.5 degrees.
    pub const SHAKE_CONE: i16 = 0x3000;
    /// How far from the eye a shake is felt.
    pub const SHAKE_RANGE: Float<A> = Float::new(2000.0);

    /// A still world with the main camera active and no player yet.
    pub fn new(map: Map<A>) -> Self {
        Self {
            shake: Shake::default(),
            camera: Camera::default(),
            camera_id: Self::MAIN_CAMERA,
            player: None,
            map,
            pending: Vec::new(),
        }
    }

    /// `cameraSet`: the camera to draw this frame with.
    pub fn camera_set(&self) -> Camera<A> {
        let mut camera = self.camera;
        if self.camera_id == Self::MAIN_CAMERA {
            camera = self.shake.apply(camera);
        }
        if let Some(player) = self.player {
            camera.eye = self.map.wrap(player, camera.eye);
            camera.target = self.map.wrap(player, camera.target);
        }
        camera
    }

    /// The 16-bit angle from the line of sight to a point, seen from above.
    ///
    /// Without a player the map wraps about the origin. What the game does then is not known.
    pub fn bearing(&self, point: Vector<A>) -> i16 {
        let player = self.player.unwrap_or_default();
        let eye = self.map.to_player(player, self.camera.eye);
        let angle = |point| {
            let point = self.map.to_player(player, point);
            to_angle(atan2f(point.y - eye.y, point.x - eye.x))
        };
        angle(point).wrapping_sub(angle(self.camera.target))
    }

    /// `ccCheckCameraDeg`: whether a point is less than `half_angle` to either side.
    pub fn in_cone(&self, point: Vector<A>, half_angle: i16) -> bool {
        let from_edge = i32::from(half_angle.wrapping_add(self.bearing(point)));
        0 < from_edge && from_edge < 2 * i32::from(half_angle)
    }

    /// `checkCameraShakeRange`. The cone wraps round the map, but the distance does not.
    pub fn in_shake_range(&self, point: Vector<A>) -> bool {
        self.in_cone(point, Self::SHAKE_CONE)
            && (point - self.camera.eye).length() < Self::SHAKE_RANGE
    }

    /// Starts a shake at once, with no range test. `rand` is the battle's generator.
    pub fn camera_shake(&mut self, request: Request, rand: &mut Rand) {
        self.shake.start(request, rand);
    }

    /// The shake's part of `ccEnemyCheckNote`: acts at once if the enemy is in range.
    pub fn enemy_note(&mut self, note: Note, enemy: Vector<A>, rand: &mut Rand) {
        if note.event == Note::SHAKE && self.in_shake_range(enemy) && note.parameter <= 2 {
            let power = note.parameter as i32;
            self.camera_shake(
                Request {
                    power,
                    cycle: 2,
                    time: 20,
                    dirc: 2,
                },
                rand,
            );
        }
    }

    /// An effect fires. Its range is tested now, and its shake waits for the end of the frame.
    pub fn effect(&mut self, request: Request, position: Vector<A>) {
        if self.in_shake_range(position) {
            self.pending.push(request);
        }
    }

    /// Starts the shakes of this frame's effects, oldest first.
    pub fn end_frame(&mut self, rand: &mut Rand) {
        for request in self.pending.drain(..) {
            self.shake.start(request, rand);
        }
    }
}
