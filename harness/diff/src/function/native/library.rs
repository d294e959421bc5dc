//! Loads a function from a shared library and calls it. This runs only in a worker.

use std::ffi::{CStr, CString, c_void};
use std::mem::{self, MaybeUninit};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{ptr, slice};

use shakedown_machine::Model;

/// How many integers and pointers a function can take, and how many floats.
pub(super) const MOST_OF_A_KIND: usize = 8;

/// A library's own `floorf` must serve its own calls, though the process has another.
#[cfg(target_env = "gnu")]
const OWN_SYMBOLS_FIRST: i32 = libc::RTLD_DEEPBIND;
#[cfg(not(target_env = "gnu"))]
const OWN_SYMBOLS_FIRST: i32 = 0;

/// Copying more than this takes as long as a fork.
const MOST_RESTORED: usize = 4 << 20;
/// No page is larger.
const PAGE: usize = 64 << 10;
/// How many bytes before a pointee are watched, and what they hold.
const MARGIN: [u8; 64] = [0xa5; 64];

/// On x86-64 and AArch64, integers and floats each fill their own places in order, and a function
/// reads only the low bits of those that it has parameters for. So one type calls them all.
#[rustfmt::skip]
type Widest<R> = unsafe extern "C" fn(
    u64, u64, u64, u64, u64, u64, u64, u64, f64, f64, f64, f64, f64, f64, f64, f64,
) -> R;

pub(super) const IS_SUPPORTED: bool =
    cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) && cfg!(target_endian = "little");

/// It is never closed.
pub(super) struct Library(*mut c_void);

impl Library {
    /// `path` is absolute. If the library uses `ps2float`, that is set to `model`.
    pub fn open(path: &Path, model: Model) -> Result<Self, String> {
        let file = CString::new(path.as_os_str().as_bytes()).map_err(|it| it.to_string())?;
        // SAFETY: the strings end with zeros, results are checked for null, and whatever the
        // library's own code does stays in this process.
        unsafe {
            let library = libc::dlopen(file.as_ptr(), libc::RTLD_NOW | OWN_SYMBOLS_FIRST);
            if library.is_null() {
                let cause = CStr::from_ptr(libc::dlerror()).to_string_lossy();
                return Err(cause.replace(&format!("{}: ", path.display()), ""));
            }
            let use_model = libc::dlsym(library, c"ps2_use_model".as_ptr());
            if !use_model.is_null() {
                mem::transmute::<*mut c_void, extern "C" fn(u32) -> bool>(use_model)(model as u32);
            }
            Ok(Self(library))
        }
    }

    fn symbol(&self, name: &str) -> Result<*mut c_void, String> {
        let (symbol, mut place) = (
            CString::new(name).unwrap_or_default(),
            MaybeUninit::uninit(),
        );
        // SAFETY: the handle is open, and `dladdr` fills `place` when it succeeds.
        let (address, owner) = unsafe {
            let address = libc::dlsym(self.0, symbol.as_ptr());
            let owner = (libc::dladdr(address, place.as_mut_ptr()) != 0).then(|| {
                libc::dlopen(
                    place.assume_init().dli_fname,
                    libc::RTLD_NOW | libc::RTLD_NOLOAD,
                )
            });
            (address, owner)
        };
        // The search goes on in what the library links, where the host's `sinf` would answer.
        match owner == Some(self.0) {
            true => Ok(address),
            false => Err(format!(
                "it does not export `{name}`, which must not be static or hidden, and in C++ must \
                 be `extern \"C\"`"
            )),
        }
    }

    pub fn function(&self, name: &str) -> Result<Function, String> {
        self.symbol(name).map(Function)
    }

    pub fn global(&self, name: &str, size: usize) -> Result<Pointee, String> {
        let (start, margin) = (self.symbol(name)?.cast(), 0);
        Ok(Pointee {
            start,
            size,
            margin,
        })
    }
}

pub(super) struct Function(*mut c_void);

impl Function {
    /// A copy of its library's variables as they are now. Very large ones are left out.
    pub fn globals(&self) -> Globals {
        type Found = (usize, Vec<Range<usize>>);
        unsafe extern "C" fn look(
            info: *mut libc::dl_phdr_info,
            _: usize,
            found: *mut c_void,
        ) -> i32 {
            // SAFETY: the loader describes an object, and passes on the pointer that it was given.
            let (info, (function, writable)) = unsafe { (&*info, &mut *found.cast::<Found>()) };
            // SAFETY: it has that many headers.
            let headers = unsafe { slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
            let segments = |kind, flags| {
                let fitting =
                    (headers.iter()).filter(move |it| it.p_type == kind && it.p_flags & flags != 0);
                fitting.map(|it| {
                    let start = info.dlpi_addr.wrapping_add(it.p_vaddr) as usize;
                    start..start + it.p_memsz as usize
                })
            };
            if segments(libc::PT_LOAD, libc::PF_X).any(|it| it.contains(function)) {
                // The loader has made the first of those bytes read-only.
                let sealed = segments(libc::PT_GNU_RELRO, libc::PF_R)
                    .next()
                    .map_or(0, |it| it.end);
                writable.extend(
                    segments(libc::PT_LOAD, libc::PF_W).map(|it| it.start.max(sealed)..it.end),
                );
            }
            0
        }

        let mut found: Found = (self.0.addr(), Vec::new());
        // SAFETY: `look` takes the pointer for what it is.
        unsafe { libc::dl_iterate_phdr(Some(look), (&raw mut found).cast()) };
        let small = (found.1.into_iter()).filter(|it| (1..=MOST_RESTORED).contains(&it.len()));
        let copies = small.map(|it| {
            let start = ptr::with_exposed_provenance_mut::<u8>(it.start);
            // SAFETY: the segment is loaded, and the port is not running.
            (
                start,
                unsafe { slice::from_raw_parts(start, it.len()) }.to_vec(),
            )
        });
        Globals(copies.collect())
    }

    /// Gives the bits of the result's register.
    pub fn call(
        &self,
        [a, b, c, d, e, f, g, h]: [u64; MOST_OF_A_KIND],
        floats: [u64; MOST_OF_A_KIND],
        returns_float: bool,
    ) -> u64 {
        let [s, t, u, v, w, x, y, z] = floats.map(f64::from_bits);
        // SAFETY: see `Widest`. If the prototype is wrong, only this process suffers.
        unsafe {
            let bits = if returns_float {
                let function = mem::transmute::<*mut c_void, Widest<f64>>(self.0);
                function(a, b, c, d, e, f, g, h, s, t, u, v, w, x, y, z).to_bits()
            } else {
                let function = mem::transmute::<*mut c_void, Widest<u64>>(self.0);
                function(a, b, c, d, e, f, g, h, s, t, u, v, w, x, y, z)
            };
            // The process ends without flushing what the port has printed.
            libc::fflush(ptr::null_mut());
            bits
        }
    }
}

/// Where a library's variables lie, and what they held.
pub(super) struct Globals(Vec<(*mut u8, Vec<u8>)>);

impl Globals {
    pub fn restore(&self) {
        for (start, bytes) in &self.0 {
            // SAFETY: the library is never closed, and the port is not running.
            unsafe { start.copy_from(bytes.as_ptr(), bytes.len()) };
        }
    }
}

/// Bytes that the port reaches through a pointer or as a global.
pub(super) struct Pointee {
    start: *mut u8,
    size: usize,
    /// How many bytes before the start are watched.
    margin: usize,
}

impl Pointee {
    /// New room, where any access just past the end is a crash.
    pub fn new(size: usize) -> Result<Self, String> {
        let margin = MARGIN.len();
        let open = (margin + size).next_multiple_of(PAGE);
        // SAFETY: the margin and the bytes end the open part of a mapping that is never removed.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let pages = libc::mmap(ptr::null_mut(), open + PAGE, libc::PROT_NONE, flags, -1, 0);
            if pages == libc::MAP_FAILED
                || libc::mprotect(pages, open, libc::PROT_READ | libc::PROT_WRITE) != 0
            {
                return Err(std::io::Error::last_os_error().to_string());
            }
            let start = pages.cast::<u8>().add(open - size);
            start.sub(margin).copy_from(MARGIN.as_ptr(), margin);
            Ok(Self {
                start,
                size,
                margin,
            })
        }
    }

    /// Gives its address.
    pub fn fill(&mut self, bytes: &[u8]) -> u64 {
        // SAFETY: the port is not running. A global of the wrong size harms only this process.
        unsafe { slice::from_raw_parts_mut(self.start, self.size) }.copy_from_slice(bytes);
        self.start.expose_provenance() as u64
    }

    /// Says whether the margin is whole.
    pub fn read(&self, bytes: &mut [u8]) -> bool {
        // SAFETY: as in `fill`.
        let all =
            unsafe { slice::from_raw_parts(self.start.sub(self.margin), self.margin + self.size) };
        bytes.copy_from_slice(&all[self.margin..]);
        all[..self.margin] == MARGIN[..self.margin]
    }
}
