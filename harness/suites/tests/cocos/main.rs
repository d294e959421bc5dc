//! The suite `cocos`.

mod cues;
mod differential;
mod inputs;
mod probe;
mod wrong_ports;
