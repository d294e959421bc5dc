//! What we use of Unicorn beyond its headers. This is why its version is pinned and its library
//! is static.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::io;
use std::ptr::{self, NonNull};

use shakedown_program::ByteOrder;
use unicorn_engine::{RegisterMIPS, uc_engine, uc_version};

use super::Engine;

/// The C core of the pinned crate: major, minor and patch.
const VERSION: [u8; 3] = [2, 1, 4];
/// How far into Unicorn's CPU structure its registers may lie. The jump cache comes before them.
const CORE_SEARCH_WORDS: usize = 8192;
/// The index that Unicorn leaves on its only CPU.
const UNASSIGNED_CPU_INDEX: c_int = -1;

/// The start of Unicorn's `TCState`. Its second HI and LO are unused, and hold the R5900's.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Core {
    pub gpr: [u64; 32],
    pc: u64,
    pub hi: [u64; 4],
    pub lo: [u64; 4],
}

/// What Unicorn's compiler knows of a function that compiled code calls.
#[repr(C)]
struct HelperInfo {
    function: unsafe extern "C" fn(),
    name: *const c_char,
    flags: c_uint,
    sizes: c_uint,
}

// SAFETY: it is never written.
unsafe impl Sync for HelperInfo {}

unsafe extern "C" {
    fn qemu_get_cpu_mips64el(uc: *mut uc_engine, index: c_int) -> Option<NonNull<u64>>;
    fn qemu_get_cpu_mips64(uc: *mut uc_engine, index: c_int) -> Option<NonNull<u64>>;
    fn helper_check_exit_request_mips64el();
    fn helper_check_exit_request_mips64();
    fn g_hash_table_lookup(table: *mut c_void, key: *const c_void) -> *const HelperInfo;
    fn g_hash_table_insert(table: *mut c_void, key: *const c_void, value: *const HelperInfo);
}

fn wrong_version() -> io::Error {
    io::Error::other("this is not the version of Unicorn that Shakedown needs")
}

pub fn check_version() -> io::Result<()> {
    // SAFETY: null pointers ask for the combined number alone.
    let number = unsafe { uc_version(ptr::null_mut(), ptr::null_mut()) };
    let [major, minor, patch, _] = number.to_be_bytes();
    if [major, minor, patch] == VERSION {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "the system's Unicorn {major}.{minor}.{patch} was linked in place of the bundled one: \
         build again with UNICORN_NO_PKG_CONFIG=1"
    )))
}

impl Engine {
    fn cpu(&self) -> io::Result<NonNull<u64>> {
        let get = match self.order {
            ByteOrder::Little => qemu_get_cpu_mips64el,
            ByteOrder::Big => qemu_get_cpu_mips64,
        };
        // SAFETY: the engine is open, and is of this architecture.
        unsafe { get(self.handle, UNASSIGNED_CPU_INDEX) }.ok_or_else(wrong_version)
    }

    /// Finds the registers by writing marks into them, so no offset depends on the C compiler.
    pub(super) fn find_core(&self) -> io::Result<NonNull<Core>> {
        use RegisterMIPS as R;
        const MARK: u64 = 0x5348_414b_4544_4f57;
        let mark = |value| {
            let mut marked = [R::AT, R::RA, R::HI, R::LO].into_iter();
            marked.try_for_each(|register| self.set_register(register, value))
        };
        mark(MARK)?;
        let cpu = self.cpu()?;
        // SAFETY: the CPU's structure contains the registers. The search reads it in order and
        // stops at register 1, and the pinned version has a whole `Core` there.
        let core = unsafe {
            let at = (1..CORE_SEARCH_WORDS).find(|&word| cpu.add(word).read() == MARK);
            let core = at.map(|at| cpu.add(at - 1).cast::<Core>());
            core.filter(
                |core| matches!(core.read(), c if [c.gpr[31], c.hi[0], c.lo[0]] == [MARK; 3]),
            )
        };
        mark(0)?;
        core.ok_or_else(wrong_version)
    }

    /// Unicorn asks at each block, load and store whether `uc_emu_stop` was called, which takes a
    /// third of its time. We call that only to stop between blocks. Once the question is declared free of effects, the
    /// compiler drops it as dead code. On hosts whose layout we have not checked, it stays.
    pub(super) fn drop_exit_checks(&self) -> io::Result<()> {
        // In pointers: `cpu` and `tcg_ctx` in `uc_struct`, `helper_table` and `uc` in `TCGContext`.
        const CPU: usize = 55;
        const COMPILER: usize = 96;
        const HELPERS: usize = 5404;
        const OWNER: usize = 5422;
        const LITTLE: HelperInfo = HelperInfo {
            function: helper_check_exit_request_mips64el,
            name: c"check_exit_request".as_ptr(),
            // It reads no register, writes none, and has no side effect.
            flags: 1 | 2 | 4,
            // Its first argument is a pointer.
            sizes: 1 << 2,
        };
        static DEAD: [HelperInfo; 2] = [
            LITTLE,
            HelperInfo {
                function: helper_check_exit_request_mips64,
                ..LITTLE
            },
        ];
        let dead = &DEAD[usize::from(self.order == ByteOrder::Big)];
        if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
            return Ok(());
        }
        let (cpu, key) = (self.cpu()?, dead.function as *const c_void);
        // SAFETY: the pinned version's structures are longer than these offsets on this host, and
        // each pointer is followed only after a known neighbour has confirmed the layout. The
        // table neither frees nor writes its values.
        unsafe {
            let field = |of: *mut c_void, index| of.cast::<*mut c_void>().add(index).read();
            let engine = self.handle.cast();
            let table = (field(engine, CPU) == cpu.as_ptr().cast())
                .then(|| field(engine, COMPILER))
                .filter(|&compiler| field(compiler, OWNER) == engine)
                .map(|compiler| field(compiler, HELPERS))
                .filter(|&table| !g_hash_table_lookup(table, key).is_null());
            g_hash_table_insert(table.ok_or_else(wrong_version)?, key, dead);
        }
        Ok(())
    }
}
