//! A map whose opposite edges meet.

use shakedown_float::{Arithmetic, Float};

use crate::maths::Vector;

/// The bounds of the map, as `worldman` holds them. A town reaches 24,000 each way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Map<A> {
    /// The lowest x and y.
    pub min: [Float<A>; 2],
    /// The highest x and y.
    pub max: [Float<A>; 2],
}

impl<A: Arithmetic> Map<A> {
    /// `W2PPos`: a point of the world as seen from the player, the short way round.
    pub fn to_player(&self, player: Vector<A>, point: Vector<A>) -> Vector<A> {
        self.each_axis(player, point, Span::to_player)
    }

    /// `P2WPos`: a point seen from the player, in the world's coordinates.
    pub fn to_world(&self, player: Vector<A>, point: Vector<A>) -> Vector<A> {
        self.each_axis(player, point, Span::to_world)
    }

    /// `ccTransPosFW2LW`: the copy of a point nearest the player. It loses low bits even when
    /// the point stays where it is.
    pub fn wrap(&self, player: Vector<A>, point: Vector<A>) -> Vector<A> {
        self.to_world(player, self.to_player(player, point))
    }

    fn each_axis(
        &self,
        player: Vector<A>,
        point: Vector<A>,
        convert: impl Fn(Span<A>, Float<A>, Float<A>) -> Float<A>,
    ) -> Vector<A> {
        Vector {
            x: convert(Span::new(self.min[0], self.max[0]), player.x, point.x),
            y: convert(Span::new(self.min[1], self.max[1]), player.y, point.y),
            z: point.z,
            w: Float::ONE,
        }
    }
}

/// The map along one axis.
#[derive(Clone, Copy)]
struct Span<A> {
    low: Float<A>,
    middle: Float<A>,
    high: Float<A>,
}

impl<A: Arithmetic> Span<A> {
    fn new(low: Float<A>, high: Float<A>) -> Self {
        Self {
            low,
            middle: (low + high) / Float::new(2.0),
            high,
        }
    }

    fn to_player(self, player: Float<A>, point: Float<A>) -> Float<A> {
        let Self { low, middle, high } = self;
        let relative = point - player;
        if relative < low - middle {
            relative + (high - low)
        } else if relative > high - middle {
            relative + (low - high)
        } else {
            relative
        }
    }

    fn to_world(self, player: Float<A>, point: Float<A>) -> Float<A> {
        let Self { low, middle, high } = self;
        let absolute = point + player;
        if player < middle && point > high - middle {
            absolute + (low - high)
        } else if player >= middle && point < low - middle {
            absolute + (high - low)
        } else {
            absolute
        }
    }
}
