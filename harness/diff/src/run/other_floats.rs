//! Tells a difference in rounding from one in logic, by playing under the other float models.

use shakedown_machine::Model;

use super::comparison::Comparison;
use crate::play::{Case, Pair, Played};
use crate::{Divergence, Event, FloatHint, Side};

impl<'a, E: Event> Comparison<'a, E> {
    /// Looks for a change of model under which the whole scenario is equal.
    pub(super) fn try_other_floats(
        &self,
        pair: &mut Pair<'a, E>,
        case: &Case<E>,
        divergence: &mut Divergence,
    ) {
        // Neither a recording nor a port in another process has a model to switch.
        let choices: &[_] = match (pair.machine(), self.port.identity()) {
            _ if self.is_ieee => &[],
            (None, None) => &[],
            (Some(_), Some(_)) => &[None, Some(Side::Original)],
            (Some(_), None) => &[Some(Side::Original)],
            (None, Some(_)) => &[Some(Side::Port)],
        };
        let mut next_difference = None;
        for model in Model::ALL.into_iter().filter(|&model| model != self.model) {
            for &only in choices {
                let hint = FloatHint { model, only };
                let Some(played) = self.play_switched(case, hint) else {
                    continue;
                };
                if played.passed() {
                    return divergence.vanishes = Some(hint);
                }
                if (model, only) == (Model::Ieee, Some(Side::Original)) {
                    next_difference = played.failure.map(|failure| failure.at);
                }
            }
        }
        // A port in plain floats may have a mistake too, which its rounding hides.
        let here = (divergence.site.frame, divergence.site.index);
        if let Some(next) = next_difference.filter(|next| (next.frame, next.index) > here) {
            divergence.site.notes.push(format!(
                "this difference vanishes under ieee floats in the original, but another comes in \
                 frame {}; if the port uses plain floats, the float model `ieee` shows that one",
                next.frame
            ));
        }
    }

    fn play_switched(&self, case: &Case<E>, hint: FloatHint) -> Option<Played> {
        let model = |side| match hint.only.is_none_or(|only| only == side) {
            true => hint.model,
            false => self.model,
        };
        let mut pair = self
            .pair_with([Side::Original, Side::Port].map(model))
            .ok()?;
        pair.play_case(case, &mut ()).ok()
    }
}
