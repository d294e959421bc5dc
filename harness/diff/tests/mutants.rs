//! What `ci/mutants values` runs on each mutant: the tests of comparing, which build quickly alone.

#![allow(dead_code)]

#[path = "diff/arguments.rs"]
mod arguments;
#[path = "diff/bit_fields.rs"]
mod bit_fields;
#[path = "diff/calls.rs"]
mod calls;
#[path = "diff/effects.rs"]
mod effects;
#[path = "diff/kept_stores.rs"]
mod kept_stores;
#[path = "diff/mirror.rs"]
mod mirror;
#[path = "diff/order.rs"]
mod order;
#[path = "diff/places.rs"]
mod places;
#[path = "diff/plain_numbers.rs"]
mod plain_numbers;
#[path = "diff/registers.rs"]
mod registers;
#[path = "diff/support.rs"]
mod support;
#[path = "diff/unseen.rs"]
mod unseen;
#[path = "diff/values.rs"]
mod values;
