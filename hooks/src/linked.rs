//! What a real C library gets from its dynamic linker and its start-up code, of which neither runs.

use shakedown_machine::{Machine, Ptr, Register, Result, Symbol, args};
use shakedown_program::{Program, TLS_OFFSET};

use crate::{Runtime, finish, library, words};

/// How far before the thread pointer the address of the thread's table of blocks is.
const TABLE_OFFSET: u32 = 0x7008;
/// The id of the one thread, and of its process.
pub(crate) const THREAD_ID: u32 = 1;

/// A library's own would ask the kernel for memory, and its blocks would have no guard zones.
#[rustfmt::skip]
const ALLOCATOR: [&str; 10] = [
    "malloc", "calloc", "realloc", "free", "memalign", "aligned_alloc", "posix_memalign",
    "malloc_usable_size", "_Znwj", "_Znaj",
];
/// These would read the dynamic linker's list of libraries, or raise a signal.
const OTHERS: [&str; 3] = ["_dl_find_object", "dl_iterate_phdr", "abort"];

/// Makes the program's own C library, or the one among its libraries, ready for calls.
pub(crate) fn prepare(machine: &mut Machine, runtime: &Runtime) -> Result<()> {
    let program = machine.program().clone();
    program.require_libraries()?;
    let pointer = program.thread_pointer();
    if pointer.is_none() && program.mappings().len() < 2 {
        return Ok(());
    }
    machine.set_register(Register::UserLocal, pointer.unwrap_or(0).into());

    // A game's own allocator is part of the game, and stays.
    let is_system =
        |it: &Symbol| it.library != 0 || address(&program, "__libc_malloc") == Some(it.address);
    let has_system_malloc = program.exact_symbol("malloc").is_some_and(is_system);
    let allocator = ALLOCATOR.iter().filter(|_| has_system_malloc);
    for name in allocator.chain(&OTHERS) {
        let symbol = program.exact_symbol(name);
        let symbol = symbol.filter(|it| it.library != 0 || !name.starts_with("_Z"));
        if let Some((symbol, kind)) = symbol.zip(library::for_import(name)) {
            runtime.hook(machine, symbol.address, kind)?;
        }
    }
    start_glibc(machine, &program)
}

fn address(program: &Program, name: &str) -> Option<u32> {
    program.exact_symbol(name).map(|symbol| symbol.address)
}

fn start_glibc(machine: &mut Machine, program: &Program) -> Result<()> {
    if let Some(function) = address(program, "__ctype_init") {
        machine.call(function, &[])?;
    }
    if let Some(flag) = address(program, "__libc_single_threaded") {
        // Without glibc it is a word of the loader's; with it, a byte.
        machine.write(Ptr::new(flag), 1_u8)?;
    }
    // With the id 0, the thread would seem to hold every lock. glibc tells debuggers where the id is.
    let names = ["pthread_self", "_thread_db_pthread_tid"];
    if let [Some(function), Some(field)] = names.map(|name| address(program, name)) {
        let [_bits, _count, offset] = machine.read(Ptr::<[u32; 3]>::new(field))?;
        let thread = machine.call(function, &[])?.pointer::<u8>();
        machine.write(thread.field(offset as usize), THREAD_ID)?;
    }
    // A buffer would hold text back past the end of the call.
    let names = ["setvbuf", "_IO_2_1_stdout_"];
    if let [Some(function), Some(stream)] = names.map(|name| address(program, name)) {
        const UNBUFFERED: i32 = 2;
        machine.call(function, args![stream, 0, UNBUFFERED, 0])?;
    }
    Ok(())
}

pub(crate) fn tls_get_addr(machine: &mut Machine) -> Result<()> {
    let [module, offset] = machine.read(machine.args().pointer::<[u32; 2]>()?)?;
    let pointer = (machine.register(Register::UserLocal) as u32).wrapping_sub(TABLE_OFFSET);
    let table = machine.read(Ptr::<Ptr<[u32; 2]>>::new(pointer))?;
    let [block, _] = machine.read(table.at(module as usize))?;
    finish(machine, block.wrapping_add(offset).wrapping_add(TLS_OFFSET))
}

/// Tells the unwinder of C++ exceptions about the file that holds an address.
pub(crate) fn find_object(machine: &mut Machine) -> Result<()> {
    let [address, result] = words(machine)?;
    let mappings = machine.program().mappings();
    let Some(file) = mappings.iter().find(|it| it.range.contains(&address)) else {
        return finish(machine, -1);
    };
    // 64 bits of flags, both ends, the linker's own record, and the index.
    let found = [
        0,
        0,
        file.range.start,
        file.range.end,
        0,
        file.unwind_index.unwrap_or(0),
    ];
    machine.write(Ptr::new(result), found)?;
    finish(machine, 0)
}

/// The same for older unwinders, which search the program headers of each file.
pub(crate) fn iterate_headers(machine: &mut Machine) -> Result<()> {
    const HEADERS_OFFSET: u32 = 28;
    const HEADER_COUNT: u32 = 44;
    let [callback, argument] = words(machine)?;
    // Its last word is zero, and serves as each file's name.
    let record = machine.services().alloc_private(20)?;
    let mut result = 0;
    for file in machine.program().clone().mappings() {
        let start = file.range.start;
        if result == 0 && machine.bytes(start, 4)? == b"\x7fELF" {
            let headers = start.wrapping_add(machine.read(Ptr::new(start + HEADERS_OFFSET))?);
            let count: u16 = machine.read(Ptr::new(start + HEADER_COUNT))?;
            machine.write(
                Ptr::new(record),
                [file.bias, record + 16, headers, count.into()],
            )?;
            result = machine.call(callback, args![record, 16, argument])?.int();
        }
    }
    machine.free(record)?;
    finish(machine, result)
}
