//! A port with the bug that the first comparison with the retail code found.

use shakedown_camera::Camera;
use shakedown_diff::prelude::*;
use shakedown_float::Arithmetic;
use shakedown_suites::camera::{CameraPort, Event, observe_camera, observe_state};

/// Moves the target only by the scaled part of the shake.
#[derive(Default)]
pub struct ScaledTarget<A: Arithmetic>(CameraPort<A>);

impl<A: Arithmetic> Port<Event> for ScaledTarget<A> {
    fn apply(&mut self, event: &Event, out: &mut Observations) -> Result {
        let Event::Set(view) = *event else {
            return self.0.apply(event, out);
        };
        let mut camera = Camera::from(view);
        let (offset, share) = (
            self.0.shake.displacement(camera.heading()),
            camera.leverage(),
        );
        camera.eye = camera.eye + offset;
        camera.target = camera.target + offset * share;
        observe_camera(camera, out);
        observe_state(&self.0.shake, self.0.rand, out);
        Ok(())
    }
}
