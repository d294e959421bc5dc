//! The names of what both sides observe.

use super::NODES;

pub const RAND_STATE: &str = "rand_state";

/// How the names of all nodes but the first begin.
pub const OTHER_NODES: &str = "nodes";

/// The names of one node's values.
pub struct NodeNames {
    pub position: &'static str,
    pub rotation_x: &'static str,
    pub rotation_y: &'static str,
    pub running: &'static str,
}

macro_rules! node_names {
    ($prefix:literal) => {
        NodeNames {
            position: concat!($prefix, "position"),
            rotation_x: concat!($prefix, "rotation_x"),
            rotation_y: concat!($prefix, "rotation_y"),
            running: concat!($prefix, "running"),
        }
    };
}

pub const FIRST: NodeNames = node_names!("");
static ALL: [NodeNames; NODES] = [FIRST, node_names!("nodes[1]."), node_names!("nodes[2].")];

/// The names of the nodes that are observed: all of them once a scene has had a cue.
pub fn of_nodes(cued: bool) -> &'static [NodeNames] {
    if cued { &ALL } else { &ALL[..1] }
}
