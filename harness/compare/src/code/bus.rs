//! Stands between the machine and memory for one instruction at a time.

use shakedown_machine::{Comparison, Observer};

#[derive(Default)]
pub(crate) struct Bus {
    /// The aligned bytes that the next load may read, or those that the last store wrote.
    pub address: u32,
    pub length: usize,
    pub bytes: [u8; 16],
    pub comparison: Option<Comparison>,
}

impl Observer for Bus {
    fn serve_read(&mut self, _: u32, address: u32, bytes: &mut [u8]) -> bool {
        let offset = address.wrapping_sub(self.address) as usize;
        let ready = self.bytes[..self.length]
            .get(offset..)
            .and_then(|it| it.get(..bytes.len()));
        ready.map(|ready| bytes.copy_from_slice(ready)).is_some()
    }

    fn serve_write(&mut self, _: u32, address: u32, bytes: &[u8]) -> bool {
        (self.address, self.length) = (address, bytes.len());
        self.bytes[..bytes.len()].copy_from_slice(bytes);
        true
    }

    fn compare(&mut self, _: u32, comparison: Comparison) {
        self.comparison = Some(comparison);
    }
}
