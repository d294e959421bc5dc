//! Turns the host's values into a big-endian guest's, and back.
//!
//! `Pod` says nothing of where a type's numbers lie, so the type's name has to. One that is not
//! known is refused.

use std::any::type_name;

use crate::error::{Error, Result};
use crate::pointer::Ptr;

/// A struct whose fields [`declare_fields!`](crate::declare_fields) has listed.
#[doc(hidden)]
pub struct Declared {
    pub name: fn() -> &'static str,
    pub size: usize,
    pub reverse: fn(&mut [u8]) -> Result<()>,
}

inventory::collect!(Declared);

/// Reverses each number in the bytes of a `T`.
#[doc(hidden)]
pub fn reverse_numbers<T>(bytes: &mut [u8]) -> Result<()> {
    let element = type_name::<T>().trim_start_matches('[');
    let pointer = type_name::<Ptr<u8>>().trim_end_matches("u8>");
    let size = match element.split(';').next().unwrap_or(element) {
        "u8" | "i8" | "()" => 1,
        "u16" | "i16" => 2,
        "u32" | "i32" | "f32" => 4,
        "u64" | "i64" | "f64" => 8,
        "u128" | "i128" => 16,
        name if name.starts_with(pointer) => 4,
        name => {
            let mut found = inventory::iter::<Declared>().filter(|it| (it.name)() == name);
            return match (found.next(), found.next()) {
                (Some(it), None) => bytes.chunks_mut(it.size.max(1)).try_for_each(it.reverse),
                _ => Err(Error::ByteOrder(name)),
            };
        }
    };
    bytes.chunks_mut(size).for_each(<[u8]>::reverse);
    Ok(())
}

/// Lists every field of a `Pod` struct, so that it can be read and written on a big-endian console.
/// `guest_struct!` does this by itself.
///
/// ```
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Slot { id: u16, flags: [u8; 2] }
///
/// shakedown_machine::declare_fields!(Slot { id: u16, flags: [u8; 2] });
/// ```
#[macro_export]
macro_rules! declare_fields {
    ($name:ident { $($field:tt: $type:ty),+ $(,)? }) => {
        $crate::inventory::submit! {
            $crate::Declared {
                name: ::std::any::type_name::<$name>,
                size: size_of::<$name>(),
                reverse: |bytes| {
                    // This compiles only if the list is whole and its types are right.
                    let _ = |value: $name| $name { $($field: { let it: $type = value.$field; it }),+ };
                    $({
                        let start = ::std::mem::offset_of!($name, $field);
                        $crate::reverse_numbers::<$type>(&mut bytes[start..][..size_of::<$type>()])?;
                    })+
                    Ok(())
                },
            }
        }
    };
}
