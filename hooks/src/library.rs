//! Every function that has a ready-made hook, by name.

use shakedown_machine::{Error, Machine, Ptr, Result, Value};

use crate::error::stop;
use crate::{Arithmetic, Runtime, STRING_FUNCTIONS, arithmetic, finish, linked, words};

/// The body of a ready-made hook. Floats come from `pxfm`, which rounds correctly on every host.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Function {
    Plain(fn(&mut Machine) -> Result<()>),
    Stateful(fn(&Runtime, &mut Machine) -> Result<()>),
    Constant(Value),
    Fatal(&'static str),
    Arithmetic(Arithmetic),
    Float(fn(f32) -> f32),
    Floats(fn(f32, f32) -> f32),
    Double(fn(f64) -> f64),
    Doubles(fn(f64, f64) -> f64),
}

use Function::{Constant, Double, Doubles, Fatal, Float, Floats, Plain, Stateful};

impl Function {
    pub fn run(self, runtime: &Runtime, m: &mut Machine) -> Result<()> {
        let mut arguments = m.args();
        let result = match self {
            Plain(body) => return body(m),
            Stateful(body) => return body(runtime, m),
            Fatal(reason) => return Err(stop(m, reason)),
            Self::Arithmetic(routine) => return routine.run(m),
            Constant(value) => value,
            Float(function) => float(function(arguments.float()?)),
            Floats(function) => float(function(arguments.float()?, arguments.float()?)),
            Double(function) => double(function(arguments.double()?)),
            Doubles(function) => double(function(arguments.double()?, arguments.double()?)),
        };
        finish(m, result)
    }
}

/// The bits of a NaN depend on the host, and MIPS would take them for a signalling one.
pub(crate) fn float(result: f32) -> Value {
    Value::Float(if result.is_nan() {
        0x7fbf_ffff
    } else {
        result.to_bits()
    })
}

pub(crate) fn double(result: f64) -> Value {
    Value::Double(if result.is_nan() {
        0x7ff7_ffff_ffff_ffff
    } else {
        result.to_bits()
    })
}

/// The functions that a [`Kind`](crate::Kind) can name.
pub(crate) fn kinds() -> impl Iterator<Item = (&'static str, Function)> {
    let strings = STRING_FUNCTIONS.map(|(name, body)| (name, Plain(body)));
    KINDS.iter().copied().chain(strings)
}

/// The label of a hook that serves many functions, and itself notes those that matter.
pub(crate) const DISPATCHER: &str = "dispatcher";
const ARITHMETIC: &str = "arithmetic";

/// Whether the ready-made hook for the C function `name` leaves all that it does in guest memory and its
/// result. One that prints, or that draws from a generator of its own, does not.
pub fn is_served_in_full(name: &str) -> bool {
    let is_partial = name.contains("rand") || ["nop", "write", "puts", "putchar"].contains(&name);
    [DISPATCHER, ARITHMETIC].contains(&name) || for_import(name).is_some() && !is_partial
}

/// The ready-made hook for the import with exactly this name.
pub(crate) fn for_import(import: &str) -> Option<crate::Kind> {
    let mut all = kinds().chain(COMPILER_SUPPORT.iter().copied());
    all.find(|&(name, _)| name == import)
        .or_else(|| Some((ARITHMETIC, Function::Arithmetic(arithmetic(import)?))))
        .map(|(name, body)| crate::Kind(name, body))
}

#[rustfmt::skip]
const KINDS: &[(&str, Function)] = &[
    ("nop",     Plain(|_| Ok(()))),
    ("rand",    Stateful(|r, m| r.rand.draw(m).and_then(|drawn| finish(m, drawn)))),
    ("srand",   Stateful(|r, m| r.rand.set_state(m, first(m)?.into()))),
    ("lrand48", Stateful(|r, m| r.lrand48.draw(m).and_then(|drawn| finish(m, drawn)))),
    ("srand48", Stateful(|r, m| r.lrand48.seed(m, first(m)?))),
    ("random",  Stateful(|r, m| r.random.draw(m).and_then(|drawn| finish(m, drawn)))),
    ("srandom", Stateful(|r, m| r.random.seed(m, first(m)?))),
    ("write",   Stateful(write)),
    ("puts",    Stateful(puts)),
    ("putchar", Stateful(putchar)),
    ("exit",    Plain(|m| Err(Error::Exit(first(m)? as i32)))),
    ("abort",   Fatal("the program called abort")),
    ("__cxa_pure_virtual", Fatal("call of a pure virtual method")),
    ("malloc",  Stateful(malloc)),
    ("calloc",  Stateful(calloc)),
    ("realloc", Stateful(realloc)),
    ("free",    Stateful(free)),
    ("memalign", Stateful(memalign)),
    ("new",     Stateful(malloc)),
    ("delete",  Stateful(free)),
    ("sinf",    Float(pxfm::f_sinf)),       ("sin",   Double(pxfm::f_sin)),
    ("cosf",    Float(pxfm::f_cosf)),       ("cos",   Double(pxfm::f_cos)),
    ("tanf",    Float(pxfm::f_tanf)),       ("tan",   Double(pxfm::f_tan)),
    ("asinf",   Float(pxfm::f_asinf)),      ("asin",  Double(pxfm::f_asin)),
    ("acosf",   Float(pxfm::f_acosf)),      ("acos",  Double(pxfm::f_acos)),
    ("atanf",   Float(pxfm::f_atanf)),      ("atan",  Double(pxfm::f_atan)),
    ("atan2f",  Floats(pxfm::f_atan2f)),    ("atan2", Doubles(pxfm::f_atan2)),
    ("expf",    Float(pxfm::f_expf)),       ("exp",   Double(pxfm::f_exp)),
    ("logf",    Float(pxfm::f_logf)),       ("log",   Double(pxfm::f_log)),
    ("powf",    Floats(pxfm::f_powf)),      ("pow",   Doubles(pxfm::f_pow)),
    // These have one exact result, which every host gives.
    ("sqrtf",   Float(f32::sqrt)),          ("sqrt",  Double(f64::sqrt)),
    ("fabsf",   Float(f32::abs)),           ("fabs",  Double(f64::abs)),
    ("floorf",  Float(f32::floor)),         ("floor", Double(f64::floor)),
    ("ceilf",   Float(f32::ceil)),          ("ceil",  Double(f64::ceil)),
    ("roundf",  Float(f32::round)),         ("round", Double(f64::round)),
    ("fmodf",   Floats(|x, y| x % y)),      ("fmod",  Doubles(|x, y| x % y)),
];

/// What compilers and their libraries call, with C++ under the names of the Itanium ABI.
#[rustfmt::skip]
const COMPILER_SUPPORT: &[(&str, Function)] = &[
    ("_Znwj",   Stateful(malloc)),          ("_Znaj",   Stateful(malloc)),
    ("_ZdlPv",  Stateful(free)),            ("_ZdaPv",  Stateful(free)),
    ("_ZdlPvj", Stateful(free)),            ("_ZdaPvj", Stateful(free)),
    // The library is never unloaded, so its destructors never run.
    ("__cxa_atexit",        Constant(Value::Int(0))),
    ("__cxa_guard_acquire", Plain(|m| finish(m, m.read(guard(m)?)? == 0))),
    ("__cxa_guard_release", Plain(|m| m.write(guard(m)?, 1))),
    ("__stack_chk_fail",    Fatal("the program found its stack overwritten")),
    ("__tls_get_addr",      Plain(linked::tls_get_addr)),
    ("_dl_find_object",     Plain(linked::find_object)),
    ("dl_iterate_phdr",     Plain(linked::iterate_headers)),
    ("aligned_alloc",       Stateful(memalign)),
    ("posix_memalign",      Stateful(posix_memalign)),
    ("malloc_usable_size",  Stateful(|r, m| r.heap.size(m, first(m)?).and_then(|size| finish(m, size)))),
];

fn first(machine: &Machine) -> Result<u32> {
    words(machine).map(|[word]| word)
}

/// The byte that says whether a function's static variable has been initialised.
fn guard(machine: &Machine) -> Result<Ptr<u8>> {
    machine.args().pointer()
}

fn write(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    let [descriptor, buffer, length] = words(machine)?;
    runtime.write(machine, descriptor, buffer, length)?;
    finish(machine, length)
}

fn puts(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    let line = [machine.c_string(first(machine)?)?, b"\n"].concat();
    runtime.output(1, &line)?;
    machine.charge(line.len() as u64);
    finish(machine, line.len() as u32)
}

fn putchar(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    let byte = first(machine)? as u8;
    runtime.output(1, &[byte])?;
    finish(machine, byte)
}

fn malloc(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    let block = runtime.heap.allocate(machine, first(machine)?)?;
    finish(machine, block)
}

fn calloc(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    let [count, size] = words(machine)?;
    let block = runtime.heap.allocate(machine, count.saturating_mul(size))?;
    finish(machine, block)
}

fn memalign(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    let [alignment, size] = words(machine)?;
    let block = runtime.heap.allocate_aligned(machine, alignment, size)?;
    finish(machine, block)
}

fn posix_memalign(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    let [result, alignment, size] = words(machine)?;
    let block = runtime.heap.allocate_aligned(machine, alignment, size)?;
    machine.write(Ptr::new(result), block)?;
    finish(machine, 0)
}

fn realloc(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    let [block, size] = words(machine)?;
    let block = runtime.heap.reallocate(machine, block, size)?;
    finish(machine, block)
}

fn free(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    runtime.heap.free(machine, first(machine)?)
}
