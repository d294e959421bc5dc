//! The suite `cocos`.

mod differential;
mod inputs;
mod probe;
mod stage;
mod wrong_ports;
