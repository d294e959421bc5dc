//! The suite `cocos`.

mod cues;
mod differential;
mod inputs;
mod other_game;
mod probe;
mod wrong_ports;
