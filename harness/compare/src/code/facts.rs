//! What a whole program shows about each of its functions.

use rustc_hash::FxHashMap;

use super::{Convention, Outline, Regs};

/// All that is known of one function, from its code and from its callers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Summary {
    pub has_code: bool,
    /// What it, or something that it calls, reads before writing it.
    pub reads: Regs,
    /// What it may hand to code that is not known.
    pub passes: Regs,
    pub writes: Regs,
    /// The results that it, or a callee whose result it hands on, sets explicitly.
    pub gives: Regs,
    pub is_variadic: bool,
    /// Whether it may change memory outside its frame.
    pub stores: bool,
    pub never_returns: bool,
    pub is_called: bool,
    /// The results that some caller reads.
    pub used: Regs,
    /// The arguments that some caller sets explicitly.
    pub given: Regs,
    /// The registers that some caller leaves with no value.
    pub withheld: Regs,
}

/// Summaries by [`Piece::identity`](crate::build::Piece::identity).
#[derive(Default)]
pub(crate) struct Facts(FxHashMap<u64, Summary>);

impl Facts {
    pub fn get(&self, identity: u64) -> Option<Summary> {
        self.0.get(&identity).copied()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Each function comes with the identity of the callee at each of its sites. `outer` knows the
    /// rest of the program.
    pub fn solve(
        functions: &[(u64, &Outline, Vec<Option<u64>>)],
        outer: impl Fn(u64) -> Option<Summary>,
        convention: &Convention,
    ) -> Self {
        let mut all: FxHashMap<u64, Summary> = FxHashMap::default();
        for (identity, outline, _) in functions {
            all.insert(
                *identity,
                Summary {
                    has_code: true,
                    reads: outline.reads,
                    passes: outline.unnamed,
                    writes: outline.writes,
                    gives: outline.explicit,
                    is_variadic: !outline.unnamed.is_empty(),
                    stores: outline.stores,
                    never_returns: !outline.returns,
                    ..outer(*identity).unwrap_or_default()
                },
            );
        }
        for (_, outline, callees) in functions {
            for (site, callee) in outline.sites.iter().zip(callees) {
                let Some(callee) = callee else { continue };
                let summary = all
                    .entry(*callee)
                    .or_insert_with(|| outer(*callee).unwrap_or_default());
                summary.is_called = true;
                summary.given |= site.explicit;
                summary.withheld |= site.stale & convention.arguments;
            }
        }
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for (identity, outline, callees) in functions {
                for (site, callee) in outline.sites.iter().zip(callees) {
                    let (before, inner) =
                        (all[identity], callee.map(|it| all[&it]).unwrap_or_default());
                    let (mut own, mut used) = (
                        before,
                        (site.used | site.forwarded & before.used) & convention.results,
                    );
                    if inner.has_code {
                        own.reads |= inner.reads & site.untouched;
                        own.passes |= inner.passes & site.untouched;
                        own.writes |= inner.writes;
                        own.gives |= inner.gives & site.forwarded;
                        own.stores |= inner.stores;
                        used = used & inner.writes;
                    } else {
                        own.passes |= ((convention.arguments - inner.withheld) | inner.given)
                            & site.untouched;
                        own.writes |= convention.scratch;
                        own.gives |= site.forwarded;
                        own.stores = true;
                    }
                    all.insert(*identity, own);
                    is_settled &= own == before;
                    if let Some(callee) = callee.filter(|_| !(used - inner.used).is_empty()) {
                        all.entry(callee).or_default().used |= used;
                        is_settled = false;
                    }
                }
            }
        }
        Self(all)
    }
}
