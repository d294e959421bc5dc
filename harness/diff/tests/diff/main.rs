//! The harness, on small suites for the program in `tests/guest`.

mod bit_fields;
mod builder;
mod c_ports;
mod commands;
mod effects;
mod explaining;
mod external;
mod function;
mod hanging;
mod mirror;
mod plain_numbers;
mod recordings;
mod registers;
mod regressions;
mod running;
mod scenario_files;
mod search;
mod serving;
mod shards;
mod shrinking;
mod support;
mod tank;
mod tutorial;
mod unseen;
mod values;
