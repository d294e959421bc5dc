//! Runs an original and its port on random scenarios, and compares them bit for bit.
//!
//! Write a [`Suite`], which draws events and applies them to the original, and a [`Port`]. After
//! each event both add named values to their [`Observations`]. A [`Diff`] joins the two, and its
//! [`Harness`] methods run, replay, record, check and serve them. Most give a [`Report`].
//! For one function, a [`SuiteBuilder`] makes both sides from closures.
//!
//! ```
//! use shakedown_diff::prelude::*;
//!
//! struct Add;
//!
//! impl Suite for Add {
//!     type Event = [i32; 2];
//!     type Guest = ();
//!
//!     fn name(&self) -> &str {
//!         "add"
//!     }
//!
//!     fn program(&self) -> Result<Program> {
//!         // jr ra; addu v0, a0, a1
//!         let code = [0x03e0_0008_u32, 0x0085_1021].map(u32::to_le_bytes).concat();
//!         Ok(Program::from_segments("add", Abi::Eabi64, None, vec![(0x10_0000, code)])?)
//!     }
//!
//!     fn set_up(&self, _: &mut Machine) -> Result {
//!         Ok(())
//!     }
//!
//!     fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<[i32; 2]>) {
//!         |random, _frame, events| events.push(random.random())
//!     }
//!
//!     fn apply(&self, _: &mut (), m: &mut Machine, &[a, b]: &[i32; 2], out: &mut Observations) -> Result {
//!         out.add("sum", m.call(0x10_0000, args![a, b])?.int());
//!         Ok(())
//!     }
//! }
//!
//! struct AddPort;
//!
//! impl Port<[i32; 2]> for AddPort {
//!     fn apply(&mut self, &[a, b]: &[i32; 2], out: &mut Observations) -> Result {
//!         out.add("sum", a.wrapping_add(b));
//!         Ok(())
//!     }
//! }
//!
//! let report = Diff::new(Add, |_model| AddPort).run(&Options::default())?;
//! assert_eq!((report.status, report.frames), (Status::Equal, 4800));
//! # Ok::<(), Error>(())
//! ```

mod error;
mod files;
pub mod function;
mod options;
mod panic;
mod play;
mod report;
mod run;
mod scenario;
mod search;
mod shrink;
mod side;
mod suite;
mod testing;
mod values;

pub use {
    bytemuck, rand, shakedown_float as float, shakedown_hooks as hooks,
    shakedown_machine as machine,
};

pub use crate::error::{Error, Result};
pub use crate::files::{Draft, Recording, ScenarioFile};
pub use crate::function::{CFunction, CScenario, Function, c_function, function};
pub use crate::options::{Cancel, MAX_FRAMES, Options, Progress, Shard, Trace, View};
pub use crate::report::{
    Divergence, Executable, Field, FloatHint, Frame, FunctionReport, HookedCalls, LastWriter, Plan,
    Reached, Reason, Report, SearchCount, Shrunk, SideFault, Site, Status, Step, Timeline, words,
};
pub use crate::run::{Checker, Diff, ExternalPort, Harness, ShowValues, TRACED_STEPS, trace_lines};
pub use crate::scenario::{Event, Random, Scenario, Source};
pub use crate::side::{Interrupt, JsonLines, Protocol, Replies, Served, Side};
pub use crate::suite::{ClosureSuite, GuestData, Port, Suite, SuiteBuilder, WithEvents};
pub use crate::testing::Test;
pub use crate::values::{ByteOrder, Declaration, Layout, Number, Packing, Slot, Tiling};
pub use crate::values::{F32, Member, NumberKind, Observations, Observe, Scalar, Shape};
#[doc(hidden)]
pub use crate::values::{NoProbe, Probe};

/// What a suite and its test need, in one `use`.
pub mod prelude {
    pub use rand::RngExt as _;
    pub use rand::seq::IndexedRandom as _;
    pub use shakedown_machine::{
        Abi, Console, Machine, Model, Program, Ptr, Sample, args, declare_fields,
    };

    pub use crate::c_function;
    pub use crate::function::{Fixed, function};
    pub use crate::{
        Checker as _, Diff, Error, F32, GuestData as _, Harness, Observations, Options, Port,
        Random, Result, Scenario, Status, Suite, SuiteBuilder, guest_struct, observe,
    };
}
