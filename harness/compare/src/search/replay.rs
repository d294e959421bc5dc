//! An input as it is saved. Addresses go by name, so that it outlives a rebuild.

use serde::{Deserialize, Serialize};

use crate::trial::{Cell, Input, Key, Modes, Trial};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Case {
    modes: Modes,
    followed: Vec<String>,
    inputs: Vec<Saved>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Saved {
    /// For the reader alone.
    name: String,
    place: Key,
    /// The symbol from which the address in `place` counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    place_from: Option<String>,
    value: i64,
    /// The symbol from which `value` counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    value_from: Option<String>,
}

fn address(key: &mut Key) -> Option<&mut u32> {
    match key {
        Key::Memory { address, .. }
        | Key::Result {
            callee: address, ..
        }
        | Key::Filled {
            callee: address, ..
        } => Some(address),
        _ => None,
    }
}

fn resolve(trial: &Trial, name: &str) -> Option<u32> {
    (0..2).find_map(|side| {
        Some(
            trial
                .pair
                .common(side, trial.pair.images[side].address(name)?),
        )
    })
}

impl Case {
    /// The input of the last trial.
    pub(super) fn new(trial: &Trial) -> Self {
        let symbol = |address: u32| {
            let name = &trial.pair.home(address)?.0.piece.name;
            Some((name.clone(), resolve(trial, name)?))
        };
        let cells = trial
            .source
            .input
            .cells
            .iter()
            .enumerate()
            .filter(|it| it.1.read != 0);
        let inputs = cells.map(|(index, cell)| {
            let name = trial
                .source
                .names
                .of(index)
                .map(|it| it.typed.clone())
                .unwrap_or_default();
            let mut saved = Saved {
                name,
                place: cell.key,
                place_from: None,
                value: cell.value as i64,
                value_from: None,
            };
            if let Some(address) = address(&mut saved.place)
                && let Some((name, start)) = symbol(*address)
            {
                (*address, saved.place_from) = (address.wrapping_sub(start), Some(name));
            }
            if let Some((name, start)) =
                symbol(cell.value as u32).filter(|_| trial.is_address(cell))
            {
                (saved.value, saved.value_from) =
                    ((cell.value as u32).wrapping_sub(start).into(), Some(name));
            }
            saved
        });
        let mut followed: Vec<_> = trial
            .followed
            .iter()
            .filter_map(|it| Some(symbol(*it)?.0))
            .collect();
        followed.sort();
        Self {
            modes: trial.source.input.modes,
            followed,
            inputs: inputs.collect(),
        }
    }

    /// Inputs whose symbols are gone are left out.
    pub(super) fn input(&self, trial: &mut Trial) -> Input {
        for callee in self
            .followed
            .iter()
            .filter_map(|it| resolve(trial, it))
            .collect::<Vec<_>>()
        {
            trial.follow(callee);
        }
        let start = |name: &Option<String>| name.as_ref().map_or(Some(0), |it| resolve(trial, it));
        let cells = self.inputs.iter().filter_map(|saved| {
            let mut key = saved.place;
            if let Some(address) = address(&mut key) {
                *address = address.wrapping_add(start(&saved.place_from)?);
            }
            Some(Cell::new(
                key,
                saved.value.wrapping_add(start(&saved.value_from)?.into()) as u64,
            ))
        });
        Input {
            cells: cells.collect(),
            seed: None,
            modes: self.modes,
        }
    }
}
