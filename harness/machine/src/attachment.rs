//! Values that other crates keep with a machine.

use std::any::Any;

use crate::machine::Machine;

impl Machine {
    /// Keeps `value` with the machine, in place of any other of its type. A reset leaves it alone.
    pub fn attach<T: Any + Send + Sync>(&mut self, value: T) {
        self.attachments.retain(|other| !other.is::<T>());
        self.attachments.push(Box::new(value));
    }

    /// The value of this type that was last [attached](Self::attach).
    pub fn attached<T: Any>(&self) -> Option<&T> {
        self.attachments.iter().find_map(|it| it.downcast_ref())
    }
}
