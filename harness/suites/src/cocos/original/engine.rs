//! Starts a game's library as far as actions need it, with no window and no files.

use shakedown_diff::prelude::*;
use shakedown_hooks::{Runtime, attempt_constructors, returning};

use super::factories::Factories;
use super::node::{GuestNode, first_holding};
use crate::cocos::Action;

/// What is skipped, if the library has it. No action depends on any of them.
const SKIPPED: [&str; 3] = [
    // It reads the configuration, and sets the format of textures.
    "CCDirector::setDefaultValues",
    // A debug build logs when an action that has ended is cancelled.
    "cocos2d::CCLog",
    // `std::ios_base::Init::Init()` opens the standard streams, in each file with `<iostream>`.
    "_ZNSt8ios_base4InitC1Ev",
];

/// What a call of `rand` becomes, by C library. Android's headers before API 21 make it `lrand48`.
/// All have the same range, and the port takes whatever numbers it is given.
const RANDS: [&str; 2] = ["rand", "lrand48"];

/// The engine in a machine. It holds the addresses that events need, so that none is looked up by
/// name again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Engine {
    /// The state of the `rand` that the library calls.
    pub rand_state: Ptr<u64>,
    /// The scheduler's time scale.
    pub time_scale: Ptr<F32>,
    /// `CCNode`'s methods that take no argument.
    pub methods: NodeMethods,
    /// Whether the library may draw through `lrand48`.
    pub has_lrand48: bool,
    /// How many constructors ended at an import that nothing serves.
    pub cut_short: usize,
    factories: Factories,
    scheduler: Ptr<()>,
    update: u32,
    pools: Ptr<()>,
    drain: u32,
    retain: u32,
    release: u32,
    run_action: u32,
    stop_action: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NodeMethods {
    pub running: u32,
    pub cancel_all: u32,
    pub pause: u32,
    pub resume: u32,
    pub enter: u32,
    pub exit: u32,
}

impl Engine {
    /// Serves the library's imports, runs its constructors, and makes the director.
    pub fn start(m: &mut Machine) -> Result<Self> {
        let program = m.program().clone();
        let runtime = Runtime::new(m)?;
        runtime.serve_imports(m)?;
        let present = |name: &str| program.address(name).ok();
        for address in SKIPPED.into_iter().filter_map(present) {
            returning(m, address, 0)?;
        }
        for address in RANDS.into_iter().filter_map(present) {
            runtime.rand.hook(m, address)?;
        }
        // Menus and the like make strings in theirs, which takes the C++ library.
        let cut_short = attempt_constructors(m)?.len();

        let update = program.address("CCScheduler::update")?;
        let director: Ptr<()> = m.call("CCDirector::sharedDirector", &[])?.pointer();
        let scheduler = (m.call("CCDirector::getScheduler", args![director])?).pointer();
        Ok(Self {
            rand_state: runtime.rand.pointer(m)?,
            // `setTimeScale` is inline, so the member is known by the value that it starts with.
            time_scale: first_holding(m, scheduler, 1.0.into())
                .ok_or_else(|| Error::invalid("a new `CCScheduler` holds no time scale of 1"))?,
            methods: NodeMethods {
                running: program.address("CCNode::numberOfRunningActions")?,
                cancel_all: program.address("CCNode::stopAllActions")?,
                pause: program.address("CCNode::pauseSchedulerAndActions")?,
                resume: program.address("CCNode::resumeSchedulerAndActions")?,
                enter: program.address("CCNode::onEnter")?,
                exit: program.address("CCNode::onExit")?,
            },
            has_lrand48: present("lrand48").is_some(),
            cut_short,
            factories: Factories::find(m)?,
            scheduler,
            update,
            pools: m.call("CCPoolManager::sharedPoolManager", &[])?.pointer(),
            drain: program.address("CCPoolManager::pop")?,
            retain: program.address("CCObject::retain")?,
            release: program.address("CCObject::release")?,
            run_action: program.address("CCNode::runAction")?,
            stop_action: program.address("CCNode::stopAction")?,
        })
    }

    /// Makes `action` and runs it on `node`. The caller has to [`release`](Self::release) it.
    pub fn run(&self, m: &mut Machine, node: &GuestNode, action: &Action) -> Result<Ptr<()>> {
        let action = self.factories.create(m, action)?;
        m.call(self.retain, args![action])?;
        m.call(self.run_action, args![node.this, action])?;
        // The director does this after each frame. Nothing else fills the pool.
        m.call(self.drain, args![self.pools])?;
        Ok(action)
    }

    /// Cancels `action`, which may have ended.
    pub fn cancel(&self, m: &mut Machine, node: &GuestNode, action: Ptr<()>) -> Result {
        m.call(self.stop_action, args![node.this, action])?;
        Ok(())
    }

    pub fn release(&self, m: &mut Machine, action: Ptr<()>) -> Result {
        m.call(self.release, args![action])?;
        Ok(())
    }

    /// Runs one frame.
    pub fn step(&self, m: &mut Machine, dt: F32) -> Result {
        m.call(self.update, args![self.scheduler, dt])?;
        Ok(())
    }
}
