//! The guest's globals and structs, by name and type.

use bytemuck::Pod;
use shakedown_machine::{Machine, Ptr, Sample};

use crate::Result;

/// Reads and writes a [`Machine`]'s data by name and type.
pub trait GuestData {
    /// The global `name`. Observe the sample itself, so that a report can name its last writer.
    fn get<T: Pod>(&self, name: &str) -> Result<Sample<T>>;

    /// Sets the global `name`.
    fn set<T: Pod>(&mut self, name: &str, value: T) -> Result;

    /// Copies `value` into new guest memory, to pass by pointer. It lasts to the scenario's end.
    fn alloc_with<T: Pod>(&mut self, value: T) -> Result<Ptr<T>>;
}

impl GuestData for Machine {
    fn get<T: Pod>(&self, name: &str) -> Result<Sample<T>> {
        Ok(self.sample(global(self, name)?)?)
    }

    fn set<T: Pod>(&mut self, name: &str, value: T) -> Result {
        Ok(self.write(global(self, name)?, value)?)
    }

    fn alloc_with<T: Pod>(&mut self, value: T) -> Result<Ptr<T>> {
        let pointer = self.alloc()?;
        self.write(pointer, value)?;
        Ok(pointer)
    }
}

fn global<T>(machine: &Machine, name: &str) -> Result<Ptr<T>> {
    Ok(Ptr::new(machine.program().global(name, size_of::<T>())?))
}

/// Declares structs with C's layout that can be read from the guest, written to it and observed.
///
/// Padding has to be spelt out, or the struct does not compile. A field whose name begins with
/// `_` is not observed; every other is. The console gives the fields their byte order.
///
/// ```
/// shakedown_diff::guest_struct! {
///     pub struct Enemy {
///         pub kind: u8,
///         _padding: [u8; 3],
///         pub position: [f32; 3],
///     }
/// }
/// ```
#[macro_export]
macro_rules! guest_struct {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),+ $(,)?
        }
    )+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, $crate::bytemuck::Pod, $crate::bytemuck::Zeroable)]
        #[bytemuck(crate = "::shakedown_diff::bytemuck")]
        #[repr(C)]
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $type),+
        }

        const _: () = assert!(
            size_of::<$name>() == 0 $(+ size_of::<$type>())+,
            concat!("`", stringify!($name), "` has padding: spell it out, as in `_padding: [u8; 3]`"),
        );

        $crate::machine::declare_fields!($name { $($field: $type),+ });

        impl $crate::Observe for $name {
            fn shape() -> $crate::Shape {
                $crate::Shape::Struct(vec![$(if $crate::guest_struct!(@observed $field) {
                    $crate::observe!(@member $field)
                } else {
                    $crate::Member::at(
                        stringify!($field),
                        ::std::mem::offset_of!(Self, $field) as u32,
                        $crate::Shape::Unobserved { size: size_of::<$type>() as u32 },
                    )
                }),+])
            }

            #[inline]
            fn push(&self, bits: &mut Vec<u64>) {
                $(if $crate::guest_struct!(@observed $field) {
                    $crate::Observe::push(&self.$field, bits);
                })+
            }
        }
    )+};
    (@observed $field:ident) => { const { stringify!($field).as_bytes()[0] != b'_' } };
}
